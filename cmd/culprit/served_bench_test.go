package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/internal/jenkinstest"
)

// BenchmarkServed is the part of `make bench` that needs a loopback server. It measures the binary
// at CULPRIT on a typical input and on ten times that, built from the logs and issues of BenchmarkAction.
func BenchmarkServed(b *testing.B) {
	logPaths, _ := filepath.Glob(os.Getenv("CULPRIT_BENCH_LOGS"))
	if len(logPaths) == 0 || os.Getenv("CULPRIT") == "" {
		b.Skip("run make bench")
	}
	for _, benchmark := range []struct {
		name        string
		typicalSize int
		prepare     func(b *testing.B, logPaths []string, size int) (cmd *exec.Cmd, expectedOutput string)
	}{
		{name: "github/failed jobs", typicalSize: 3, prepare: prepareGitHubCommand},
		{name: "replay/failed runs", typicalSize: 2, prepare: prepareReplayCommand},
		{name: "jenkins/MB of console", typicalSize: 2, prepare: prepareJenkinsCommand},
		{name: "index --github/issues", typicalSize: 500, prepare: prepareIndexCommand},
	} {
		for _, size := range []int{benchmark.typicalSize, 10 * benchmark.typicalSize} {
			b.Run(fmt.Sprint(benchmark.name, "/", size), func(b *testing.B) {
				var usage resourceUsage
				for b.Loop() {
					cmd, expectedOutput := benchmark.prepare(b, logPaths, size)
					cmd.Path = os.Getenv("CULPRIT")
					assertContains(b, usage.measureCommand(b, cmd), expectedOutput)
				}
				b.ReportMetric(float64(usage.wallTime)/float64(b.N), "ns/op")
				b.ReportMetric(float64(usage.cpuTime)/float64(b.N), "cpu-ns/op")
				b.ReportMetric(float64(usage.peakKiB), "peak-KiB")
			})
		}
	}
}

// newLargeJob returns a failed job whose log is one of logPaths, padded to 1 MB.
func newLargeJob(b *testing.B, name string, logPaths []string, jobIndex int) *fake.Job {
	b.Helper()
	_, log := padLog(b, logPaths[jobIndex%len(logPaths)], 1<<20)
	return &fake.Job{Name: name, Conclusion: "failure", Log: log}
}

func prepareGitHubCommand(b *testing.B, logPaths []string, jobCount int) (*exec.Cmd, string) {
	b.Helper()
	server := newServerWithIssues(b, 1000)
	var jobs []*fake.Job
	for i := range jobCount {
		jobs = append(jobs, newLargeJob(b, fmt.Sprint("job ", i), logPaths, i))
	}
	env := server.NewWorkflowRunEnv(addFailedRun(server, jobs...))
	return newCommand(b, env, "github"), fmt.Sprint("behind ", jobCount)
}

func prepareReplayCommand(b *testing.B, logPaths []string, runCount int) (*exec.Cmd, string) {
	b.Helper()
	server := newServerWithIssues(b, 1000)
	for i := range runCount {
		run := addMainRun(server, fmt.Sprint(i), "failure", newLargeJob(b, "test", logPaths, i))
		run.StartOffset = time.Duration(i) * time.Hour
	}
	env := server.NewWorkflowRunEnv(server.Runs[0])
	return newCommand(b, env, "replay", "--last", fmt.Sprint(runCount), fake.Repository), fmt.Sprint(runCount, " failed runs")
}

func prepareJenkinsCommand(b *testing.B, logPaths []string, consoleMegabytes int) (*exec.Cmd, string) {
	b.Helper()
	_, console := padLog(b, logPaths[0], consoleMegabytes<<20)
	build := jenkinstest.New(b).AddBuild(&jenkinstest.Build{Job: "job/shop/", Result: "FAILURE", Output: console})
	return newCommand(b, nil, "jenkins", build.URL), "behind 1"
}

func prepareIndexCommand(b *testing.B, _ []string, issueCount int) (*exec.Cmd, string) {
	b.Helper()
	env := newTokenEnv(newServerWithIssues(b, issueCount))
	cmd := newCommand(b, env, "index", "--index", "index", "--embedder", noModel, "--github", fake.Repository)
	return cmd, fmt.Sprint(issueCount, " added")
}
