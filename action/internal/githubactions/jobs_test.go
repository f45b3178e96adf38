package githubactions_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

func TestJobsWithOneCauseAreGrouped(t *testing.T) {
	env := newTestEnv(t)
	run := env.addFailedRun("CI",
		newPytestJob("test (3.11)"),
		newPytestJob("test (3.12)"),
		newPytestJob("test (3.13)"),
		newBuildJob("cart"),
		&fake.Job{Name: "docs", Conclusion: "success"},
	)
	result := env.runActionAfter(run)

	link := fmt.Sprintf("[log](https://github.com/acme/shop/actions/runs/%d/job/%d#step:14:1)", run.ID, run.Jobs[0].ID)
	assertContains(t, env.getComment(), "### 2 causes behind 4 failed jobs", "`"+refundTestName+"` failed")
	assertContains(t, env.getComment(), "test (3.11), test (3.12) +1", link, compileError, "commit a1b2c3d")
	overview, _, _ := strings.Cut(env.getComment(), "<details>")
	assertNotContains(t, overview, "exit code", "docs")
	if actual := result.Report.Failures[0].Jobs[0].Step; actual != "Run tests" {
		t.Errorf(`got step %q, expected "Run tests"`, actual)
	}
	if len(result.Report.Warnings) > 0 {
		t.Errorf("unexpected warnings: %s", result.joinWarnings())
	}
}

// setTiming sets when job started within its run and how long it took, and returns job.
func setTiming(job *fake.Job, startOffset, duration time.Duration) *fake.Job {
	job.StartOffset = startOffset
	job.Duration = duration
	return job
}

func TestCascadingFailuresAreOmitted(t *testing.T) {
	const artifactError = "##[error]Unable to download artifact(s): Artifact not found for name: wheels"
	newDependentJob := func(name, command, output string) *fake.Job {
		return setTiming(newFailedJob(name, command, output), 3*time.Minute, 4*time.Second)
	}
	for name, job := range map[string]*fake.Job{
		"fail-fast matrix job":       newCancelledJob("test (3.12)", failFastAnnotation),
		"gate by name":               newDependentJob("all-green", "check", "Error: not good"),
		"gate without output":        newDependentJob("finish", "exit 1", ""),
		"gate that compares results": newDependentJob("finish", `test "failure" = "success"`, ""),
		"gate with a message":        newDependentJob("finish", "check", "##[error]One or more jobs failed"),
		"missing artifact":           newDependentJob("publish", "fetch", artifactError),
	} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			env.runActionAfter(env.addFailedRun("CI", newPytestJob("test (3.11)"), job))
			assertContains(t, env.getComment(), "1 cause behind 1 failed job", refundTestName)
		})
	}
}

func TestIndependentFailuresThatResembleGatesAreKept(t *testing.T) {
	const lateStart = 3 * time.Minute
	serviceJob := newFailedJob("smoke", "./start", "Job for app.service failed")
	dependencyJob := newFailedJob("deps", "pip", "ERROR: No matching distribution found for reqeusts")
	dependencyJob.Step = "Run all checks"
	for name, job := range map[string]*fake.Job{
		"compile error in a late job": setTiming(newBuildJob("ci-success"), lateStart, 5*time.Second),
		"early job without output":    setTiming(newFailedJob("lint", "./lint", ""), 0, 5*time.Second),
		"queued job without output":   setTiming(newFailedJob("changelog", "grep -q x CHANGELOG.md", ""), lateStart, time.Second),
		"step named like a gate":      setTiming(dependencyJob, 0, time.Second),
		"failed systemd job":          setTiming(serviceJob, lateStart, time.Second),
		"early missing artifact":      newFailedJob("e2e", "fetch", "##[error]Artifact not found for name: seed"),
	} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			env.runActionAfter(env.addFailedRun("CI", newPytestJob("test"), job))
			assertContains(t, env.getComment(), "2 causes behind 2 failed jobs")
		})
	}
}

func TestStartupFailureNamesWorkflowFile(t *testing.T) {
	env := newTestEnv(t)
	env.runActionAfter(env.addRunAt(branchHead, "CI", "startup_failure"))
	assertContains(t, env.getComment(), "did not start; check .github/workflows/CI.yml")
}

func TestEachAttemptHasItsOwnJobs(t *testing.T) {
	env := newTestEnv(t)
	first := env.addFailedRun("CI", newPytestJob("test"))
	env.runActionAfter(first)
	env.runActionAfter(env.addSecondAttempt(first, "failure", newBuildJob("cart")))

	lateResult := env.runActionAfter(first)
	if tests := lateResult.Report.Failures[0].Tests; len(tests) != 1 {
		t.Errorf("got tests %q for attempt 1, expected one", tests)
	}
	assertContains(t, lateResult.Notice, "replaced")
	assertContains(t, env.getComment(), compileError)
	assertNotContains(t, env.getComment(), refundTestName)
}

func TestJobsBeyondFirstPageAreRead(t *testing.T) {
	env := newTestEnv(t)
	var jobs []*fake.Job
	for i := range 250 {
		jobs = append(jobs, &fake.Job{Name: fmt.Sprintf("test (%d)", i), Conclusion: "success"})
	}
	env.runActionAfter(env.addFailedRun("CI", append(jobs, newBuildJob("cart"))...))
	assertContains(t, env.getComment(), compileError)
}

func TestJobListingFallsBackToSmallerPages(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		env := newTestEnvOn(t, fake.NewInMemory(t))
		env.AddHook(fake.Hook{PathSuffix: "/jobs", Handle: func(w http.ResponseWriter, r *http.Request) bool {
			return r.FormValue("per_page") == "100" && respondWithError(http.StatusBadGateway)(w, r)
		}})
		env.runActionAfter(env.addFailedRun("CI", newBuildJob("cart")))
		assertContains(t, env.getComment(), compileError)
	})
}
