package ci_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/githubtest"
)

const (
	pullNumber  = 7
	changedPath = "cart.go"
	failedLog   = "cart.go:4:9: undefined: sumPrices"
	// Every run has these two jobs, and only testJobName can fail.
	lintJobName = "Lint"
	testJobName = "Test"
)

// A runSpec describes a run in terms that every service supports.
type runSpec struct {
	// workflow defaults to "ci".
	workflow string
	// commit is a name for makeSHA.
	commit string
	// base, if not empty, makes it a run of the pull request, merged into this commit of main.
	base      string
	isFork    bool
	hasFailed bool
}

// A fakeService is a CI service's fake server. Each added run starts after the previous one has ended.
type fakeService interface {
	// addRun returns a name of the run that GetRun accepts.
	addRun(spec runSpec) string
	deleteAllRuns()
	denyAllRequests()
	newProvider() ci.Provider
}

// A contractEnv is a fake service and its provider. The repository has a pull request whose head is "head".
type contractEnv struct {
	*testing.T
	fakeService
	provider ci.Provider
}

func makeSHA(name string) string { return fmt.Sprintf("%040x", name) }

// runOnEachProvider runs test once for each implementation of [ci.Provider].
func runOnEachProvider(t *testing.T, test func(env *contractEnv)) {
	t.Helper()
	constructors := map[string]func(*testing.T) fakeService{"githubactions": newFakeActions, "jenkins": newFakeJenkins}
	for name, newService := range constructors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			service := newService(t)
			test(&contractEnv{T: t, fakeService: service, provider: service.newProvider()})
		})
	}
}

func (env *contractEnv) getRun(id string) ci.Run {
	env.Helper()
	run, err := env.provider.GetRun(env.Context(), id)
	env.requireNoError(err)
	return run
}

func (env *contractEnv) addAndGetRun(spec runSpec) ci.Run {
	env.Helper()
	return env.getRun(env.addRun(spec))
}

func (env *contractEnv) listRuns(filter ci.RunFilter) []ci.Run {
	env.Helper()
	var runs []ci.Run
	for run, err := range env.provider.ListRuns(env.Context(), filter) {
		env.requireNoError(err)
		runs = append(runs, run)
	}
	return runs
}

func (env *contractEnv) getJob(run ci.Run, filter ci.JobFilter, name string) ci.Job {
	env.Helper()
	jobs, err := env.provider.ListJobs(env.Context(), run, filter)
	env.requireNoError(err)
	index := slices.IndexFunc(jobs, func(job ci.Job) bool { return job.Name == name })
	if index < 0 {
		env.Fatalf("no job named %q in %+v", name, jobs)
	}
	return jobs[index]
}

func (env *contractEnv) readLog(job ci.Job) string {
	env.Helper()
	log, err := job.Log(env.Context())
	env.requireNoError(err)
	defer log.Close()
	content, err := io.ReadAll(log)
	env.requireNoError(err)
	return string(content)
}

func (env *contractEnv) requireNoError(err error) {
	env.Helper()
	if err != nil {
		env.Fatal(err)
	}
}

func (env *contractEnv) assertEqual(name string, actual, expected any) {
	env.Helper()
	if actual != expected {
		env.Errorf("%s = %v, expected %v", name, actual, expected)
	}
}

// assertHeads compares the runs' commits, in order, with commit names.
func (env *contractEnv) assertHeads(runs []ci.Run, expectedCommits ...string) {
	env.Helper()
	if !slices.EqualFunc(runs, expectedCommits, func(run ci.Run, commit string) bool { return run.Head == makeSHA(commit) }) {
		env.Errorf("got runs %+v, expected those of commits %q", runs, expectedCommits)
	}
}

func TestGetRunDescribesBranchRun(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		run := env.addAndGetRun(runSpec{commit: "a"})
		env.assertEqual("Conclusion", run.Conclusion, ci.Passed)
		env.assertEqual("Head", run.Head, makeSHA("a"))
		env.assertEqual("IsOnBranch(main)", run.IsOnBranch("main"), true)
		env.assertEqual("Attempt", run.Attempt, 1)
		env.assertEqual("Started", run.Started, run.Created)
		env.assertEqual("Ended is after Started", run.Ended.After(run.Started), true)
		if slices.Contains([]string{run.ID, run.Name, run.URL, run.Workflow, run.StatusKey, run.Tree}, "") {
			env.Errorf("a required field is empty in %+v", run)
		}
	})
}

func TestGetRunDescribesPullRequestRun(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		run := env.addAndGetRun(runSpec{commit: "head", base: "a", hasFailed: true})
		env.assertEqual("Conclusion", run.Conclusion, ci.Failed)
		env.assertEqual("Head", run.Head, makeSHA("head"))
		env.assertEqual("IsProposed", run.IsProposed, true)
		env.assertEqual("Pull.Number", run.Pull.Number, pullNumber)
		env.assertEqual("Repository.Name", run.Repository.Name, githubtest.Repository)
		env.assertEqual("Fork", run.Fork, "")

		forkRun := env.addAndGetRun(runSpec{commit: "other", base: "a", isFork: true})
		env.assertEqual("Fork is set", forkRun.Fork != "", true)
		env.assertEqual("HasSameBranch", forkRun.HasSameBranch(&run), false)
	})
}

func TestGetRunAcceptsRunID(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		run := env.addAndGetRun(runSpec{commit: "a"})
		env.provider = env.newProvider()
		env.assertEqual("run", env.getRun(run.ID), run)
	})
}

func TestRunKeysRelateRuns(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		first := env.addAndGetRun(runSpec{commit: "a"})
		repeated := env.addAndGetRun(runSpec{commit: "a"})
		env.assertEqual("ID is equal", repeated.ID == first.ID, false)
		env.assertEqual("StatusKey", repeated.StatusKey, first.StatusKey)
		env.assertEqual("Number increases", repeated.Number > first.Number, true)
		env.assertEqual("Precedes", first.Precedes(&repeated), true)
		env.assertEqual("Tree", repeated.Tree, first.Tree)

		pullRun := env.addAndGetRun(runSpec{commit: "head", base: "a"})
		remerged := env.addAndGetRun(runSpec{commit: "head", base: "b"})
		env.assertEqual("Workflow of the pull request", pullRun.Workflow, first.Workflow)
		env.assertEqual("Tree is equal on another base", remerged.Tree == pullRun.Tree, false)

		docsRun := env.addAndGetRun(runSpec{workflow: "docs", commit: "a"})
		env.assertEqual("Workflow is equal to that of docs", docsRun.Workflow == first.Workflow, false)
		env.assertEqual("StatusKey is equal to that of docs", docsRun.StatusKey == first.StatusKey, false)
	})
}

func TestListJobsReturnsConclusionsAndLogs(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		run := env.addAndGetRun(runSpec{commit: "a", hasFailed: true})
		for _, filter := range []ci.JobFilter{{}, {IsEvidence: true}} {
			env.assertEqual("Conclusion of the passed job", env.getJob(run, filter, lintJobName).Conclusion, ci.Passed)
			job := env.getJob(run, filter, testJobName)
			env.assertEqual("Conclusion", job.Conclusion, ci.Failed)
			env.assertEqual("IsContainer", job.IsContainer, false)
			env.assertEqual("Stop", job.Stop, ci.Stop{})
			env.assertEqual("URL is set", job.URL != "", true)
			env.assertEqual("len(FailedSteps)", len(job.FailedSteps), 1)
			log := env.readLog(job)
			env.assertEqual("log has the error", strings.Contains(log, failedLog), true)
			env.assertEqual("reopened log", env.readLog(job), log)
		}
	})
}

func TestListJobsMarksOnlyCausesAsFailed(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		jobs, err := env.provider.ListJobs(env.Context(), env.addAndGetRun(runSpec{commit: "a", hasFailed: true}), ci.JobFilter{})
		env.requireNoError(err)
		causes := slices.DeleteFunc(jobs, func(job ci.Job) bool { return job.Conclusion != ci.Failed || job.IsContainer })
		env.assertEqual("number of causes", len(causes), 1)
	})
}

func TestListJobsReturnsCounterpartOfListedRun(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		env.addRun(runSpec{commit: "a"})
		run := env.addAndGetRun(runSpec{commit: "b", hasFailed: true})
		counterparts := []ci.Job{env.getJob(run, ci.JobFilter{}, testJobName)}
		passedRun := env.listRuns(ci.RunFilter{SameWorkflowAs: &run, Counterparts: counterparts})[1]
		env.assertEqual("Cost.ListJobs", passedRun.Cost.ListJobs, 1)

		job := env.getJob(passedRun, ci.JobFilter{IsEvidence: true, Counterparts: counterparts}, testJobName)
		env.assertEqual("Conclusion", job.Conclusion, ci.Passed)
		env.assertEqual("ID is equal", job.ID == counterparts[0].ID, false)
		env.assertEqual("log has the error", strings.Contains(env.readLog(job), failedLog), false)
	})
}

func TestListRunsYieldsScopeNewestFirst(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		env.addRun(runSpec{commit: "a"})
		env.addRun(runSpec{commit: "head", base: "a", hasFailed: true})
		env.addRun(runSpec{workflow: "docs", commit: "b"})
		env.addRun(runSpec{commit: "c"})
		for _, filter := range []ci.RunFilter{{}, {FirstAttemptsOnly: true}} {
			runs := env.listRuns(filter)
			env.assertHeads(runs, "c", "b", "head", "a")
			for _, run := range runs {
				env.assertEqual("Conclusion from GetRun", env.getRun(run.ID).Conclusion, run.Conclusion)
			}
		}
	})
}

func TestListRunsSelectsWorkflowOnAnyBranch(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		env.addRun(runSpec{commit: "a"})
		env.addRun(runSpec{workflow: "docs", commit: "b"})
		env.addRun(runSpec{commit: "other", base: "a", isFork: true})
		env.addRun(runSpec{commit: "c"})
		run := env.addAndGetRun(runSpec{commit: "head", base: "c", hasFailed: true})
		runs := env.listRuns(ci.RunFilter{SameWorkflowAs: &run, IncludeBranch: "main"})
		env.assertHeads(runs, "head", "c", "other", "a")
		for _, listed := range runs {
			env.assertEqual("Workflow", listed.Workflow, run.Workflow)
		}
	})
}

func TestListRunsIncludesBranchThatOthersDisplace(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		env.addRun(runSpec{commit: "a"})
		env.addRun(runSpec{commit: "b"})
		for range githubapi.PageSize {
			env.addRun(runSpec{commit: "draft", base: "b"})
		}
		run := env.addAndGetRun(runSpec{commit: "head", base: "b", hasFailed: true})
		runs := env.listRuns(ci.RunFilter{SameWorkflowAs: &run, IncludeBranch: "main"})
		env.assertHeads(slices.DeleteFunc(runs, func(run ci.Run) bool { return !run.IsOnBranch("main") }), "b", "a")
	})
}

// A provider may ignore Since and Cutoff, but must not omit a run between them.
func TestListRunsKeepsRunsWithinTimeBounds(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		env.addRun(runSpec{commit: "a"})
		run := env.addAndGetRun(runSpec{commit: "b"})
		env.addRun(runSpec{commit: "c"})
		runs := env.listRuns(ci.RunFilter{SameWorkflowAs: &run, Since: run.Created, Cutoff: run.Created})
		env.assertHeads(slices.DeleteFunc(runs, func(listed ci.Run) bool { return !listed.Created.Equal(run.Created) }), "b")
	})
}

func TestListRunsStopsWhenConsumerDoes(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		env.addRun(runSpec{commit: "a"})
		env.addRun(runSpec{commit: "b"})
		callCount := 0
		env.provider.ListRuns(env.Context(), ci.RunFilter{})(func(ci.Run, error) bool {
			callCount++
			return false
		})
		env.assertEqual("number of yield calls", callCount, 1)
	})
}

func TestErrorEndsListRuns(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		env.addRun(runSpec{commit: "a"})
		env.denyAllRequests()
		var errs []error
		for _, err := range env.provider.ListRuns(env.Context(), ci.RunFilter{}) {
			errs = append(errs, err)
		}
		if len(errs) != 1 || errs[0] == nil || errors.Is(errs[0], ci.ErrGone) {
			env.Errorf("got errors %v, expected one that is not ErrGone", errs)
		}
	})
}

func TestFindBaseOfPullRequestRun(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		run := env.addAndGetRun(runSpec{commit: "head", base: "a", hasFailed: true})
		// The pipeline sets this from the checkout step's log.
		run.Merge = ci.Merge{Head: makeSHA("head"), Base: makeSHA("a")}
		base, err := env.provider.FindBase(env.Context(), run)
		env.requireNoError(err)
		env.assertEqual("Branch", base.Branch, "main")
		env.assertEqual("PullNumber", base.PullNumber, pullNumber)
		env.assertEqual("Commit", base.Commit, makeSHA("a"))
		env.assertEqual("IsTip", base.IsTip, true)
		env.assertDiff(base, nil)
		if base.ListAncestors != nil {
			ancestors, err := base.ListAncestors(env.Context())
			env.requireNoError(err)
			env.assertEqual("ancestors", fmt.Sprint(ancestors), fmt.Sprint([]string{makeSHA("a"), makeSHA("root")}))
		}
	})
}

func TestFindBaseOfBranchRun(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		previous := env.addAndGetRun(runSpec{commit: "a"})
		base, err := env.provider.FindBase(env.Context(), env.addAndGetRun(runSpec{commit: "head", hasFailed: true}))
		env.requireNoError(err)
		env.assertEqual("Branch", base.Branch, "main")
		env.assertEqual("PullNumber", base.PullNumber, 0)
		env.assertEqual("IsTip", base.IsTip, true)
		env.assertDiff(base, &previous)
	})
}

// assertDiff checks that the diff is complete, and has only changedPath.
func (env *contractEnv) assertDiff(base ci.Base, nearest *ci.Run) {
	env.Helper()
	change, err := base.ReadDiff(env.Context(), nearest)
	env.requireNoError(err)
	if len(change.Files) != 1 || change.Files[0].Path != changedPath || change.IsIncomplete {
		env.Errorf("got diff %+v, expected a complete one of %s", change, changedPath)
	}
}

func TestDeletedRunIsGone(t *testing.T) {
	runOnEachProvider(t, func(env *contractEnv) {
		passedRun := env.addAndGetRun(runSpec{commit: "a"})
		job := env.getJob(passedRun, ci.JobFilter{IsEvidence: true}, testJobName)
		failedRun := env.addAndGetRun(runSpec{commit: "b", hasFailed: true})
		env.deleteAllRuns()

		run, runErr := env.provider.GetRun(env.Context(), failedRun.ID)
		env.assertEqual("ID", run.ID, "")
		_, jobsErr := env.provider.ListJobs(env.Context(), failedRun, ci.JobFilter{IsEvidence: true})
		_, logErr := job.Log(env.Context())
		for operation, err := range map[string]error{"GetRun": runErr, "ListJobs": jobsErr, "Log": logErr} {
			if !errors.Is(err, ci.ErrGone) {
				env.Errorf("%s returned %v, expected ErrGone", operation, err)
			}
		}
	})
}
