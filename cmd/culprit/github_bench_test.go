package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	fake "example.com/culprit/internal/githubtest"
)

// BenchmarkAction times the whole process on a failed run. CULPRIT_BENCH_LOGS is a
// pattern for real GitHub logs, CULPRIT_BENCH_ISSUES a BEIR corpus of at least 1,000
// issues, and CULPRIT_BENCH_INDEX a saved index.
func BenchmarkAction(b *testing.B) {
	logPaths, _ := filepath.Glob(os.Getenv("CULPRIT_BENCH_LOGS"))
	if len(logPaths) == 0 {
		b.Skip("set CULPRIT_BENCH_LOGS, CULPRIT_BENCH_ISSUES and CULPRIT_BENCH_INDEX")
	}
	b.Run("usual", func(b *testing.B) {
		if os.Getenv("CULPRIT_BENCH_INDEX") == "" {
			b.Skip("set CULPRIT_BENCH_INDEX")
		}
		benchmarkRun(b, logPaths, 3, 1<<20, os.Getenv("CULPRIT_BENCH_INDEX"))
	})
	b.Run("20x5MB", func(b *testing.B) { benchmarkRun(b, logPaths, 20, 5<<20, "") })
	b.Run("256x4MB", func(b *testing.B) { benchmarkRun(b, logPaths, 256, 4<<20, "") })
}

// benchmarkRun measures a run of jobCount failed jobs that last passed on main, each with a log of logSize bytes.
func benchmarkRun(b *testing.B, logPaths []string, jobCount, logSize int, indexPath string) {
	b.Helper()
	server := newServerWithIssues(b, 1000)
	passedRun := &fake.Run{Workflow: "CI", Event: "push", Head: fake.Head{SHA: "1", Branch: "main"}, Conclusion: "success"}
	var failedJobs []*fake.Job
	for i := range jobCount {
		passedJob := &fake.Job{Name: fmt.Sprint("job ", i), Conclusion: "success"}
		failedJob := &fake.Job{Name: passedJob.Name, Conclusion: "failure"}
		if i < len(logPaths) {
			passedJob.Log, failedJob.Log = padLog(b, logPaths[i], logSize)
		} else {
			// Jobs share their logs, to limit the benchmark's own memory.
			passedJob.Log = passedRun.Jobs[i-len(logPaths)].Log
			failedJob.Log = failedJobs[i-len(logPaths)].Log
		}
		passedRun.Jobs = append(passedRun.Jobs, passedJob)
		failedJobs = append(failedJobs, failedJob)
	}
	server.AddRun(passedRun)
	env := server.NewWorkflowRunEnv(addFailedRun(server, failedJobs...))
	env["INPUT_INDEX"] = indexPath

	initialComments := server.Comments
	var usage resourceUsage
	for b.Loop() {
		server.Update(func() {
			server.Comments = initialComments
			server.RESTQuota = 1000
			server.GraphQLQuota = 1000
		})
		server.TakeRequests()
		stdout := usage.measureCommand(b, newCommand(b, env, "github"))
		assertCommentContains(b, server, fmt.Sprint("behind ", jobCount))
		if _, warning, hasWarning := strings.Cut(stdout, "::warning::"); hasWarning {
			b.Log("the action warned: ", warning)
		}
	}
	b.ReportMetric(usage.cpuTime.Seconds()/float64(b.N), "cpu-s")
	b.ReportMetric(float64(usage.peakKiB>>10), "peak-MB")
	b.ReportMetric(float64(len(server.TakeRequests())), "requests")
}
