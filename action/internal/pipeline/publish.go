package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/verdict"
	"example.com/culprit/internal/quota"
)

var skipNotices = map[comment.SkipReason]string{
	comment.NoPullRequest: "No comment was posted: the run belongs to no open pull request.",
	comment.Superseded:    "No comment was posted: a newer commit or run has replaced this one.",
}

func (p *Pipeline) publishAndRerun(ctx context.Context, status comment.WorkflowStatus, result *Result) error {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	publisher, err := p.newPublisher(ctx, status, result)
	if publisher == nil {
		if err == nil || comment.IsDenied(err) {
			p.rerunIfTransient(ctx, result)
		}
		return err
	}

	err = p.reconcile(ctx, publisher)
	published := publisher.Result()
	result.Notice = skipNotices[published.Skipped]
	result.CommentURL = published.CommentURL
	result.Report.AddWarnings(published.Warnings...)
	verdict.ApplyFeedback(&result.Report, published.Feedback, published.PullNumber)
	if published.Skipped == comment.Superseded || (err != nil && !comment.IsDenied(err)) {
		return err
	}

	p.rerunIfTransient(ctx, result)
	if result.IsRerun && result.CommentURL != "" {
		// A re-run that the job's token started may trigger no workflow, so the comment links to it.
		publisher.RecordRerun(result.Run.LatestAttemptURL)
		err = p.reconcile(ctx, publisher)
	}
	return err
}

// newPublisher returns nil if the run is not to be posted.
func (p *Pipeline) newPublisher(
	ctx context.Context, status comment.WorkflowStatus, result *Result,
) (*comment.Publisher, error) {
	run := &result.Run
	if p.OpenHost == nil || result.Notice != "" {
		return nil, nil
	}
	if run.Pull == (ci.PullRef{}) {
		result.Notice = skipNotices[comment.NoPullRequest]
		return nil, nil
	}
	host, err := p.OpenHost(run.Repository)
	if err == nil && run.Head == "" {
		err = errors.New("the run does not state which commit of the pull request it tested")
	}
	if err != nil {
		result.Notice = fmt.Sprintf("No comment was posted: %v.", err)
		return nil, nil
	}

	if p.HasPrivateLogs && status.Phase() == comment.Failing {
		pull, err := host.GetPullRequest(quota.WithPriority(ctx, quota.Essential), run.Pull.Number)
		if err != nil {
			return nil, fmt.Errorf("no comment was posted: %w", err)
		}
		if !pull.IsPrivate {
			status.Report = status.Report.MarkLogsPrivate()
			result.Report.AddWarnings("the pull request is public, so its comment quotes no log; " +
				"pass --shareable if everyone may read the logs")
		}
	}
	lister, _ := p.Provider.(ci.HeadLister)
	options := comment.Options{
		Host:          host,
		Lister:        lister,
		Quota:         p.getQuota(),
		Run:           *run,
		MaskedTextURL: cmp.Or(p.MaskedTextURL, run.URL),
		SettleDelay:   p.SettleDelay,
	}
	return comment.NewPublisher(options, status), nil
}

// reconcile runs the publisher's rounds, and reads the other workflows' runs that it asks for.
func (p *Pipeline) reconcile(ctx context.Context, publisher *comment.Publisher) error {
	detached, cancel := comment.Detach(ctx)
	defer cancel()
	for {
		if publisher.HasWritten() {
			ctx = detached
		}
		progress, err := publisher.Reconcile(ctx)
		if progress.IsDone || err != nil {
			return err
		}
		for _, unread := range progress.Unread {
			reading, err := p.readRun(quota.WithPriority(ctx, quota.Essential), &unread.Run, unread.Known, time.Time{})
			if err != nil {
				publisher.AddReadError(ctx, unread, err)
			} else {
				publisher.AddStatus(unread, reading.status)
			}
		}
	}
}
