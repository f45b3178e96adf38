package jenkins_test

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/render"
	fake "example.com/culprit/internal/jenkinstest"
)

func (env *testEnv) addNightlyBuild(branchParameter string) *fake.Build {
	build := env.addFreestyleBuild("job/nightly/", fake.Failure, assertionOutput)
	build.Parameters = map[string]string{"BRANCH": branchParameter}
	return build
}

func TestHistoryIsEvidenceAfterBuildsAreDeleted(t *testing.T) {
	tests := []struct {
		name           string
		addSavedBuilds func(env *testEnv)
		// addFailedBuild defaults to a build of the pull request with failedStage, on the passed commit "z".
		addFailedBuild func(env *testEnv) *fake.Build
		expectedText   []string
		unexpectedText []string
	}{
		{
			name: "full disks on one agent",
			addSavedBuilds: func(env *testEnv) {
				for i := range 7 {
					env.addMainBuild(fmt.Sprint(i), diskFullStage).Agent = "builder02"
					env.addMainBuild(fmt.Sprint(i), passedStage)
				}
			},
			addFailedBuild: func(env *testEnv) *fake.Build { return env.addPullBuild("z", diskFullStage) },
			expectedText:   []string{"7 times", "all on builder02"},
		},
		{
			name:           "a flake",
			addSavedBuilds: func(env *testEnv) { env.addFlakeOnMain(failedStage) },
			expectedText:   []string{"· flaky"},
		},
		{
			name: "a flake in a downstream job",
			addSavedBuilds: func(env *testEnv) {
				env.addMainBuild("a", env.newDownstreamStage(failedStage))
				env.addMainBuild("a", env.newDownstreamStage(passedStage))
			},
			addFailedBuild: func(env *testEnv) *fake.Build { return env.addPullBuild("z", env.newDownstreamStage(failedStage)) },
			expectedText:   []string{"· flaky"},
		},
		{
			name: "a fix",
			addSavedBuilds: func(env *testEnv) {
				env.addMainBuild("a", failedStage)
				env.addMainBuild("b", failedStage)
				env.addMainBuild("fix", passedStage).ChangedPaths = []string{"money.py"}
			},
			expectedText: []string{"Last fixed by [" + makeSHA("fix")[:7]},
		},
		{
			name:           "a fix that an aborted build may have had",
			addSavedBuilds: func(env *testEnv) { env.addFixInUndecidedBuild(fake.Aborted) },
			expectedText:   []string{"2 times"},
			unexpectedText: []string{"Last fixed"},
		},
		{
			name:           "a fix that a skipped build may have had",
			addSavedBuilds: func(env *testEnv) { env.addFixInUndecidedBuild("NOT_BUILT") },
			expectedText:   []string{"2 times"},
			unexpectedText: []string{"Last fixed"},
		},
		{
			name: "a fork's builds are not saved",
			addSavedBuilds: func(env *testEnv) {
				for _, stage := range []fake.Stage{failedStage, failedStage, passedStage} {
					env.addOtherPullBuild(8, "x", "z", stage).Revision.Fork = "visitor"
				}
			},
			unexpectedText: []string{"flaky", "Seen"},
		},
		{
			name: "a race on the pull request's own branch",
			addSavedBuilds: func(env *testEnv) {
				env.addBranchBuild("refunds", "draft", failedStage)
				env.addBranchBuild("refunds", "draft", passedStage)
			},
			unexpectedText: []string{"flaky"},
		},
		{
			name: "another project",
			addSavedBuilds: func(env *testEnv) {
				env.jenkins.AddBuild(newPipelineBuild("job/shopping/", failedStage))
				env.jenkins.AddBuild(newPipelineBuild("job/shopping/", failedStage))
			},
			unexpectedText: []string{"Seen"},
		},
		{
			name: "only builds with the same parameters",
			addSavedBuilds: func(env *testEnv) {
				for _, branch := range []string{"main", "spike", "main"} {
					env.addNightlyBuild(branch)
				}
			},
			addFailedBuild: func(env *testEnv) *fake.Build { return env.addNightlyBuild("main") },
			expectedText:   []string{"Seen [2 times"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t)
			env.setPatch("README.md", readmePatch)
			test.addSavedBuilds(env)
			warnings := env.syncHistory(&history.History{})
			env.jenkins.DeleteAllBuilds()
			env.addMainBuild("z", passedStage)
			if test.addFailedBuild == nil {
				test.addFailedBuild = func(env *testEnv) *fake.Build { return env.addPullBuild("z", failedStage) }
			}
			result := env.explainBuild(test.addFailedBuild(env))
			env.assertContains(renderMarkdown(result), test.expectedText...)
			env.assertNotContains(renderMarkdown(result), test.unexpectedText...)
			warnings = append(warnings, result.Report.Warnings...)
			if len(warnings) > 0 {
				t.Errorf("got warnings %q, expected none", warnings)
			}
		})
	}
}

// addFixInUndecidedBuild adds two failed builds of main, one with result, and a passed one.
func (env *testEnv) addFixInUndecidedBuild(result string) {
	env.addMainBuild("a", failedStage)
	env.addMainBuild("b", failedStage)
	env.addMainBuild("fix", passedStage).Result = result
	env.addMainBuild("c", passedStage).ChangedPaths = []string{"README.md"}
}

func TestUnreadableBuildIsSavedByNextUpdateAndCountedOnce(t *testing.T) {
	env := newTestEnv(t)
	env.pipeline.HasPrivateLogs = true
	for _, commit := range []string{"a", "b", "c"} {
		env.addMainBuild(commit, diskFullStage).Agent = "builder02"
	}
	env.addMainBuild("d", passedStage)
	var saved history.History
	removeHook := env.jenkins.InjectStatus("/2/consoleText", http.StatusForbidden)
	env.assertContains(fmt.Sprint(env.syncHistory(&saved)), "main/2/ is left")
	if len(saved.Runs) != 3 {
		t.Errorf("got %d saved runs, expected 3", len(saved.Runs))
	}

	removeHook()
	env.jenkins.TakeRequests()
	env.syncHistory(&saved)
	requests := fmt.Sprint(env.jenkins.TakeRequests())
	env.assertContains(requests, "main/2/consoleText")
	env.assertNotContains(requests, "main/1/", "main/3/")
	env.assertContains(renderMarkdown(env.explainBuild(env.addPullBuild("d", diskFullStage))), "3 times")

	// The agent's name comes from a private console.
	env.jenkins.DeleteAllBuilds()
	result := env.explainBuild(env.addPullBuild("d", diskFullStage))
	env.assertContains(render.Text(&result.Report), "builder02")
	env.assertNotContains(env.getComment(), "builder02")
}

// A downstream job can have a shorter retention than its upstream job.
func TestDeletedDownstreamBuildsDoNotBlockUpdate(t *testing.T) {
	const buildCount = 8
	env := newTestEnv(t)
	for i := range buildCount {
		stage := env.newDownstreamStage(failedStage)
		stage.Steps[0].Downstream.Deleted = true
		env.addMainBuild(fmt.Sprint(i), stage)
	}
	var saved history.History
	warnings := env.syncHistory(&saved)
	if len(saved.Runs) != buildCount || len(warnings) > 0 {
		t.Errorf("got %d saved runs and warnings %q, expected %d and none", len(saved.Runs), warnings, buildCount)
	}
}
