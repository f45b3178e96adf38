package githubactions

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/internal/githubapi"
)

const (
	queueEvent = "merge_group"
	// awaitingApproval is the conclusion of a fork's first attempt, which has no jobs.
	awaitingApproval = "action_required"
)

var (
	// headEvents start the runs that test a pull request's head.
	headEvents = []string{"pull_request", "pull_request_target", "push", "workflow_dispatch"}
	// attributableEvents start the runs whose branch is the code that they test. A merge queue's
	// include other changes, and those of workflow_run claim the default branch whatever they test.
	attributableEvents = append([]string{"schedule"}, headEvents...)

	queueBranchPattern = regexp.MustCompile(`gh-readonly-queue/(.+)/pr-(\d+)-([0-9a-f]+)$`)
)

func convertConclusion(status, conclusion string) ci.Conclusion {
	if status != "completed" {
		return ci.Running
	}
	switch conclusion {
	case "success", "neutral":
		return ci.Passed
	case "failure", "timed_out", "startup_failure":
		return ci.Failed
	case "cancelled":
		return ci.Cancelled
	}
	return ci.Skipped
}

func (p *Provider) convertRun(source *githubapi.Run) ci.Run {
	attempt := max(source.GetRunAttempt(), 1)
	event := source.GetEvent()
	run := ci.Run{
		ID:               fmt.Sprintf("%d/%d", source.GetID(), attempt),
		Name:             source.GetName(),
		URL:              fmt.Sprintf("%s/attempts/%d", source.GetHTMLURL(), attempt),
		LatestAttemptURL: source.GetHTMLURL(),
		Workflow:         fmt.Sprint(source.GetWorkflowID()),
		// A workflow that runs on both push and pull_request tests two different trees.
		StatusKey:     fmt.Sprintf("%d %s", source.GetWorkflowID(), event),
		Number:        source.GetID(),
		Attempt:       attempt,
		Conclusion:    convertConclusion(source.GetStatus(), source.GetConclusion()),
		Created:       source.GetCreatedAt().Time,
		Started:       cmp.Or(source.GetRunStartedAt(), source.GetCreatedAt()).Time,
		Ended:         source.GetUpdatedAt().Time,
		Repository:    p.repository,
		Branch:        source.GetHeadBranch(),
		DefaultBranch: p.event.defaultBranch,
		Head:          source.GetHeadSHA(),
		Tree:          source.GetHeadSHA(),
		IsProposed:    event == "pull_request" || event == "pull_request_target" || event == queueEvent,
		IsQueued:      event == queueEvent,
		ContainsSelf:  p.event.isInsideRun && p.event.RunID == fmt.Sprint(source.GetID()),
		Cost:          ci.Cost{ListJobs: 1, OpenLog: 1},
	}
	if headID := source.GetHeadRepository().GetID(); headID != source.GetRepository().GetID() {
		run.Fork = fmt.Sprint("repository ", headID)
	}
	if run.IsProposed {
		// Only attempts of one run test the same merge.
		run.Tree += fmt.Sprint("@", run.Number)
	}
	run.Pull = p.getPullRef(source, &run)
	p.runs.Store(run.ID, source)
	return run
}

// getSource returns the API's form of a run that convertRun has returned.
func (p *Provider) getSource(run *ci.Run) *githubapi.Run {
	source, _ := p.runs.Load(run.ID)
	return source.(*githubapi.Run)
}

func (p *Provider) getPullRef(source *githubapi.Run, run *ci.Run) ci.PullRef {
	ref := ci.PullRef{HeadBranch: run.Branch, HeadRepositoryID: source.GetHeadRepository().GetID()}
	if slices.Contains(headEvents, source.GetEvent()) {
		ref.HeadOwner = source.GetHeadRepository().GetOwner().GetLogin()
	}
	if run.IsProposed {
		ref.Title = source.GetDisplayTitle()
	}
	listed := listPullNumbers(source)
	ref.IsUnlikely = run.Fork == "" && !run.IsProposed && len(listed) == 0

	queueGroups := queueBranchPattern.FindStringSubmatch(run.Branch)
	switch {
	case run.ContainsSelf && p.event.pullNumber != 0:
		ref.Number = p.event.pullNumber
	case run.IsQueued && queueGroups != nil:
		ref.Number, _ = strconv.Atoi(queueGroups[2])
	case len(listed) == 1:
		ref.Number = listed[0]
	}
	return ref
}

// listPullNumbers returns the open pull requests of the run's branch, as far as the run
// lists them. It lists none for a fork, and can list other repositories'.
func listPullNumbers(source *githubapi.Run) []int {
	var numbers []int
	for _, pull := range source.PullRequests {
		isFromBranch := pull.GetHead().GetRef() == source.GetHeadBranch() &&
			pull.GetHead().GetRepo().GetID() == source.GetHeadRepository().GetID()
		if isFromBranch && pull.GetBase().GetRepo().GetID() == source.GetRepository().GetID() {
			numbers = append(numbers, pull.GetNumber())
		}
	}
	return numbers
}
