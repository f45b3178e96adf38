package githubactions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/internal/githubapi"
)

// A LastFailure is the newest failed run of a branch.
type LastFailure struct {
	RunID int64
	Head  string
	// HasPassedSince is true if a later run of the same workflow passed.
	HasPassedSince bool
}

// FindLastFailure looks among a branch's newest page of runs, and returns nil if none failed.
// Any fork can have a branch of that name, so its repository must be one of headRepositories.
func FindLastFailure(ctx context.Context, api *githubapi.Repository, branch string, headRepositories []string) (*LastFailure, error) {
	runs, err := api.ListNewestRuns(ctx, githubapi.RunQuery{Branch: branch})
	if err != nil {
		return nil, fmt.Errorf("list the runs of %s: %w; culprit doctor checks the token", api.Name, err)
	}
	hasPassed := map[int64]bool{}
	for _, run := range runs {
		isHead := func(name string) bool { return strings.EqualFold(name, run.GetHeadRepository().GetFullName()) }
		// A run that follows another workflow, as culprit's own do, claims the default branch.
		if run.GetEvent() == "workflow_run" || !slices.ContainsFunc(headRepositories, isHead) {
			continue
		}
		switch convertConclusion(run.GetStatus(), run.GetConclusion()) {
		case ci.Passed:
			hasPassed[run.GetWorkflowID()] = true
		case ci.Failed:
			return &LastFailure{RunID: run.GetID(), Head: run.GetHeadSHA(), HasPassedSince: hasPassed[run.GetWorkflowID()]}, nil
		}
	}
	return nil, nil
}
