package jenkins_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/culprit/action/internal/jenkins"
	"example.com/culprit/internal/githubtest"
	fake "example.com/culprit/internal/jenkinstest"
)

func (env *testEnv) newStatePath() string { return filepath.Join(env.TempDir(), "sweep.json") }

// runSweep checks the report directories of the failed builds that a sweep visits, and returns its error.
func (env *testEnv) runSweep(statePath string, expected ...string) error {
	env.Helper()
	var directories []string
	sweep := jenkins.Sweep{
		Client:    env.jenkinsClient,
		Scope:     env.parseURL(env.jenkins.URL),
		Excluded:  env.parseURL(env.jenkins.URL + "job/culprit/9/"),
		StatePath: statePath,
	}
	sweep.Visit = func(ctx context.Context, build jenkins.URL) error {
		result, err := env.newPipeline(build).Run(ctx, build.Path())
		if len(result.Report.Failures) > 0 {
			directories = append(directories, filepath.ToSlash(build.GetReportDirectory()))
		}
		return err
	}
	err := sweep.Run(env.Context())
	slices.Sort(directories)
	if !slices.Equal(directories, expected) {
		env.Errorf("got visited builds %q and error %v, expected %q", directories, err, expected)
	}
	return err
}

func (env *testEnv) mustRunSweep(statePath string, expected ...string) {
	env.Helper()
	if err := env.runSweep(statePath, expected...); err != nil {
		env.Fatal(err)
	}
}

func TestSweepVisitsEachBuildOnce(t *testing.T) {
	env := newTestEnv(t)
	statePath := env.newStatePath()
	env.addMainBuild("old", failedStage).Started = time.Now().AddDate(0, 0, -3)
	slowBuild := env.addMainBuild("a", failedStage)
	slowBuild.Running = true
	env.addMainBuild("b", failedStage)
	env.addPullBuild("a", failedStage)
	env.addFreestyleBuild("job/culprit/", fake.Failure, compileErrorOutput)
	env.addFreestyleBuild("job/qa/job/web/job/release%252F2/", fake.Unstable, compileErrorOutput)
	env.mustRunSweep(statePath, "qa/web/release%2F2/1", "shop/PR-7/1", "shop/main/3")
	env.mustRunSweep(statePath)

	// A build ends after a later one, another is deleted, and the pull request passes.
	slowBuild.Running = false
	env.addMainBuild("c", failedStage).Deleted = true
	env.addMainBuild("d", failedStage)
	env.addPullBuild("a", passedStage)
	env.mustRunSweep(statePath, "shop/main/2", "shop/main/5")
	env.assertContains(env.getVisibleComment(), "Resolved")

	env.jenkins.TakeRequests()
	env.mustRunSweep(statePath)
	if requests := env.jenkins.TakeRequests(); len(requests) != 4 {
		t.Errorf("idle sweep made requests %q, expected one for each of the 4 folders", requests)
	}
}

func TestSweepWithoutStateFilePostsNoSecondComment(t *testing.T) {
	env := newTestEnv(t)
	env.addPullBuild("a", failedStage)
	for range 2 {
		env.mustRunSweep(env.newStatePath(), "shop/PR-7/1")
	}
	env.assertContains(env.getVisibleComment(), "Decimal")
}

func TestSweepRetriesBuildAfterError(t *testing.T) {
	env := newTestEnv(t)
	statePath := env.newStatePath()
	env.addPullBuild("a", failedStage)
	removeHook := env.github.AddHook(githubtest.Hook{Handle: func(w http.ResponseWriter, _ *http.Request) bool {
		githubtest.WriteError(w, http.StatusUnauthorized, "Bad credentials")
		return true
	}})
	env.assertContains(fmt.Sprint(env.runSweep(statePath, "shop/PR-7/1")), "401")
	removeHook()
	env.mustRunSweep(statePath, "shop/PR-7/1")
	env.assertContains(env.getVisibleComment(), "Decimal")
}

func TestSweepReadsStateFile(t *testing.T) {
	env := newTestEnv(t)
	statePath := env.newStatePath()
	writeState := func(content string) {
		if err := os.WriteFile(statePath, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, commit := range []string{"a", "b", "c"} {
		env.addMainBuild(commit, failedStage)
	}
	writeState(`{"version": 1, "jobs": {"` + env.jenkins.URL + mainJobPath + `": {"last": 2, "waiting": [1], "started": 1}}}`)
	env.mustRunSweep(statePath, "shop/main/1", "shop/main/3")

	// The job was deleted and recreated.
	writeState(`{"version": 1, "jobs": {"` + env.jenkins.URL + mainJobPath + `": {"last": 40, "started": 1}}}`)
	env.mustRunSweep(statePath, "shop/main/1", "shop/main/2", "shop/main/3")

	// Only a deleted job of this Jenkins is removed from the file.
	deletedJobURL := env.jenkins.URL + pullJobPath
	writeState(`{"version": 1, "jobs": {"` + deletedJobURL + `": {"last": 4}, "https://other.test/job/a/": {"last": 4}}}`)
	env.mustRunSweep(statePath, "shop/main/1", "shop/main/2", "shop/main/3")
	content, err := os.ReadFile(statePath)
	if err != nil {
		t.Fatal(err)
	}
	env.assertContains(string(content), mainJobPath, "other.test")
	env.assertNotContains(string(content), pullJobPath)

	writeState(`{"version": 2}`)
	env.assertContains(fmt.Sprint(env.runSweep(statePath)), "upgrade culprit")
	writeState(`{"vers`)
	env.assertContains(fmt.Sprint(env.runSweep(statePath)), "without the file")
}
