package comment

import (
	"context"
	"maps"
	"slices"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/internal/quota"
)

// maxPassedRunRequests is the most that a passed run spends on finding nothing to do.
const maxPassedRunRequests = 3

// A snapshot is a pull request, its comments and its runs at one time.
type snapshot struct {
	Thread
	// markers are those of Thread.Own.
	markers []marker
	// runs has the latest run of each workflow that tests the head.
	runs []ci.Run
	// listErr is the reason that runs has at most the triggering run.
	listErr error
}

// fetchSnapshot returns nil if there is no pull request, or a passed run has nothing to do there.
func (p *Publisher) fetchSnapshot(ctx context.Context) (*snapshot, error) {
	priority := quota.Essential
	// A second attempt mostly follows a failure, which the comment then shows.
	if p.isCommentsOnly && p.Run.Attempt <= 1 {
		priority = quota.PassedRuns
	}
	thread, err := p.Host.GetThread(quota.WithPriority(ctx, priority), p.Run.Pull)
	if err != nil {
		return nil, err
	}
	if thread.Pull.Number == 0 {
		p.result.Skipped = NoPullRequest
		return nil, nil
	}
	p.Run.Pull.Number = thread.Pull.Number
	if p.written.ID != 0 {
		thread.include(p.written)
	}
	s := &snapshot{Thread: thread}
	for _, c := range thread.Own {
		s.markers = append(s.markers, decodeMarker(c.Body))
	}
	if p.isCommentsOnly && !p.hasStatusToUpdate(s) && !p.canAffordRecovery(ctx, s) {
		p.recordCommentURL(s, p.Run.Head)
		return nil, nil
	}

	p.isCommentsOnly = false
	if s.Pull.Head == "" {
		if s.Pull, err = p.Host.GetPullRequest(ctx, s.Pull.Number); err != nil {
			return nil, err
		}
	}
	s.runs, s.listErr = p.listLatestRuns(ctx, s.Pull)
	if _, isRetryable := ci.GetRetryDelay(s.listErr); isRetryable {
		// Only the listing shows that a later attempt has passed.
		return nil, s.listErr
	}
	return s, nil
}

// hasStatusToUpdate reports whether the pass of the triggering run can change the comment.
func (p *Publisher) hasStatusToUpdate(s *snapshot) bool {
	if len(s.markers) != 1 {
		return len(s.markers) > 1
	}
	m := s.markers[0]
	isCurrent := p.Run.IsQueued || m.Head == p.Run.Head
	own, hasOwn := m.Statuses[p.Run.StatusKey]
	showsOnlyOthers := isCurrent && m.Outcome == OutcomeFailing && (!hasOwn || !own.needsPass())
	return !m.isSettled(p.Run.Head) && !showsOnlyOthers
}

// canAffordRecovery reports whether a passed run should also look for a failure whose own
// job was dropped or killed before it wrote.
func (p *Publisher) canAffordRecovery(ctx context.Context, s *snapshot) bool {
	requestCount := 1 // The head's runs.
	if s.Pull.Head == "" {
		requestCount++
	}
	return !p.Run.IsQueued && p.Quota.RequestCount()+requestCount <= maxPassedRunRequests &&
		p.Quota.GetQuota(ctx).Check(quota.Recovery, requestCount) == nil
}

func (p *Publisher) recordCommentURL(s *snapshot, head string) {
	if len(s.markers) > 0 && s.markers[0].Head == head {
		p.result.CommentURL = s.Own[0].URL
	}
}

func (p *Publisher) listLatestRuns(ctx context.Context, pull ci.PullRequest) ([]ci.Run, error) {
	if p.Lister == nil {
		if p.Run.Head != pull.Head {
			return nil, nil
		}
		return []ci.Run{p.Run}, nil
	}
	runs, err := p.Lister.ListHeadRuns(ctx, p.Run, pull)
	var latest []ci.Run
	for _, run := range runs {
		i := slices.IndexFunc(latest, func(other ci.Run) bool { return other.StatusKey == run.StatusKey })
		if i < 0 {
			latest = append(latest, run)
			continue
		}
		order := GetVersion(&run).Compare(GetVersion(&latest[i]))
		if order > 0 || (order == 0 && run.Conclusion != ci.Running) {
			latest[i] = run
		}
	}
	return latest, err
}

// computeState returns what the comment should show, from the stored states, what this
// process has read, and the listed runs.
func (p *Publisher) computeState(s *snapshot) State {
	state := State{Head: s.Pull.Head}
	for _, m := range s.markers {
		state = mergeState(state, m.State)
	}
	state = mergeState(state, p.local)
	isListed := map[string]bool{}
	for _, run := range s.runs {
		isListed[run.StatusKey] = true
		if p.Lister != nil {
			state = MergeStatus(state, getKnownStatus(state, &run))
		}
	}
	// A merge queue's runs are listed only for their own kind, and must not keep the others waiting.
	maps.DeleteFunc(state.Statuses, func(key string, status WorkflowStatus) bool {
		isOnlyInComment := status.IsUnlisted || p.Lister == nil
		phase := status.Phase()
		return !isListed[key] && phase != Failing && (!isOnlyInComment || phase == Undecided)
	})
	return state
}

// getKnownStatus returns the state's status of run's workflow, unless run supersedes it.
func getKnownStatus(state State, run *ci.Run) WorkflowStatus {
	status, exists := state.Statuses[run.StatusKey]
	if !exists || status.Compare(GetVersion(run)) < 0 || run.Conclusion == ci.Passed {
		return NewStatus(run)
	}
	return status
}

// findUnreadRuns returns the runs that may have a failure which the comment lacks.
func (p *Publisher) findUnreadRuns(s *snapshot) []UnreadRun {
	if p.Lister == nil {
		return nil
	}
	state := p.computeState(s)
	var unread []UnreadRun
	for _, run := range s.runs {
		known := getKnownStatus(state, &run)
		if known.Version == GetVersion(&run) && !known.IsFinal && p.mayHaveFailure(&run) {
			unread = append(unread, UnreadRun{Run: run, Known: known})
		}
	}
	return unread
}

func (p *Publisher) mayHaveFailure(run *ci.Run) bool {
	switch run.Conclusion {
	case ci.Running:
		// Where culprit runs inside workflows, their failures are posted before they end.
		return p.Run.ContainsSelf && p.hasWritten
	case ci.Cancelled:
		// Most were cancelled by a person, and a passed run has no requests to spare on that.
		return p.hasWritten || p.hasOwnFailure
	}
	return run.Conclusion == ci.Failed
}
