package comment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/internal/quota"
)

const (
	// maxRounds is far more than concurrent runs need, since each round of each includes
	// what the others found.
	maxRounds = 16
	// maxRetries is how many rounds may end in an error, such as a lost response.
	maxRetries     = 5
	retryBaseDelay = 100 * time.Millisecond
	// maxSiblingRunRetries is the number of retryable errors after which a failure to read
	// another workflow's run becomes a warning.
	maxSiblingRunRetries = 2
	// updateRequestCount is that of a usual update: read, write, and read again.
	updateRequestCount = 7
)

var errUnsettled = fmt.Errorf("the comment was still changing after %d rounds of updates", maxRounds)

// A SkipReason says why a run was not published.
type SkipReason int

// The reasons.
const (
	NotSkipped SkipReason = iota
	NoPullRequest
	// Superseded means that a newer commit or run has replaced the triggering one.
	Superseded
)

// A Result is the effect of publishing.
type Result struct {
	// CommentURL is empty if the pull request has no comment about this commit.
	CommentURL string
	Skipped    SkipReason
	// Feedback is that on the pull request PullNumber, if the comment was rendered.
	Feedback   []history.Feedback
	PullNumber int
	Warnings   []string
}

// An UnreadRun is a run whose status the comment needs, with what is known of it.
type UnreadRun struct {
	Run   ci.Run
	Known WorkflowStatus
}

// Options configure a [Publisher].
type Options struct {
	Host Host
	// Lister is nil if the CI service cannot list the runs of a head.
	Lister ci.HeadLister
	Quota  quota.Meter
	// Run is the triggering run.
	Run ci.Run
	// MaskedTextURL is where a reader finds text that the comment may not quote.
	MaskedTextURL string
	// SettleDelay is the wait before verifying a write whose status no other job could read again.
	SettleDelay time.Duration
}

// A Publisher reconciles the comment with the runs of its pull request.
//
// The host has no conditional write, so a write may overwrite another's. Every writer
// therefore reads everything again afterwards, and writes until the comment is right.
// The last to write sees all the others.
type Publisher struct {
	Options
	// local has the statuses that this process has read.
	local         State
	hasOwnFailure bool
	// isCommentsOnly is true while the triggering run has no failure and only the comments
	// have been fetched. It avoids the request that lists the head's runs.
	isCommentsOnly bool
	// hasWritten is true once a write has been sent, whatever its result.
	hasWritten bool
	// written is the comment as last written, which a listing may not show yet.
	written Comment
	// pending is the snapshot whose unread runs the caller was asked for.
	pending    *snapshot
	round      int
	retryCount int
	result     Result
}

// NewPublisher returns a Publisher for the status of options.Run.
func NewPublisher(options Options, status WorkflowStatus) *Publisher {
	if options.Lister == nil {
		options.Run.StatusKey = hashStatusKey(options.Run.StatusKey)
		status.Key = options.Run.StatusKey
		status.IsUnlisted = true
	}
	hasFailure := status.Phase() == Failing
	local := MergeStatus(State{}, status)
	return &Publisher{Options: options, local: local, hasOwnFailure: hasFailure, isCommentsOnly: !hasFailure}
}

// Result returns the effect of the calls to Reconcile so far.
func (p *Publisher) Result() Result { return p.result }

// HasWritten reports whether a write was sent, which must be verified even after a cancellation.
func (p *Publisher) HasWritten() bool { return p.hasWritten }

// A Progress is the state in which [Publisher.Reconcile] returns.
type Progress struct {
	IsDone bool
	// Unread are the runs for which the caller must call AddStatus or AddReadError.
	Unread []UnreadRun
}

// Reconcile performs one round: it reads the pull request, and writes the comment if that
// differs. The caller repeats it until it is done or returns an error.
func (p *Publisher) Reconcile(ctx context.Context) (Progress, error) {
	if p.pending == nil {
		p.round++
	}
	if p.round > maxRounds {
		return Progress{}, errUnsettled
	}
	progress, err := p.runRound(ctx)
	if errors.Is(err, quota.ErrReserve) {
		return progress, fmt.Errorf("the comment was not updated: %w", err)
	}
	if err != nil && p.waitBeforeRetry(ctx, err) {
		return Progress{}, nil
	}
	return progress, err
}

func (p *Publisher) runRound(ctx context.Context) (Progress, error) {
	if s := p.pending; s != nil {
		p.pending = nil
		return p.updateComment(ctx, s)
	}
	if p.isCommentsOnly && p.Run.Pull.Number == 0 && p.Run.Pull.IsUnlikely {
		p.result.Skipped = NoPullRequest
		return Progress{IsDone: true}, nil
	}
	if p.round == 1 {
		if err := p.Quota.GetQuota(ctx).Check(quota.Essential, updateRequestCount); err != nil {
			return Progress{}, err
		}
	}
	s, err := p.fetchSnapshot(ctx)
	if s == nil || err != nil {
		return Progress{IsDone: err == nil}, err
	}
	// Once it has written, even a superseded run must repair what it may have overwritten.
	isCurrent := slices.ContainsFunc(s.runs, func(run ci.Run) bool { return GetVersion(&run) == GetVersion(&p.Run) })
	if !p.hasWritten && !isCurrent {
		p.result.Skipped = Superseded
		return Progress{IsDone: true}, nil
	}
	if p.local.Head != "" && p.local.Head != s.Pull.Head {
		p.local = State{}
	}
	p.local.Head = s.Pull.Head

	unread := p.findUnreadRuns(s)
	if len(unread) == 0 {
		return p.updateComment(ctx, s)
	}
	if !p.hasWritten && !p.hasOwnFailure {
		if err := p.Quota.GetQuota(ctx).Check(quota.SiblingRuns, 1); err != nil {
			return Progress{}, fmt.Errorf("update is deferred to the job that follows workflow %s: %w", unread[0].Run.Name, err)
		}
	}
	p.pending = s
	return Progress{Unread: unread}, nil
}

// AddStatus supplies the status of an unread run.
func (p *Publisher) AddStatus(run UnreadRun, status WorkflowStatus) {
	p.local = MergeStatus(p.local, status)
	if len(status.FailedJobIDs) > 0 && !slices.Equal(status.FailedJobIDs, run.Known.FailedJobIDs) {
		// Reading logs took long enough for the snapshot to be stale.
		p.pending = nil
	}
}

// AddReadError reports that an unread run could not be read.
func (p *Publisher) AddReadError(ctx context.Context, run UnreadRun, err error) {
	if p.retryCount < maxSiblingRunRetries && p.waitBeforeRetry(ctx, err) {
		p.pending = nil
		return
	}
	p.addWarning("the comment may lack the failures of %s: %v", run.Run.Name, err)
}

// RecordRerun notes that the triggering run's failed jobs were started again, as shown at url.
// The caller must then repeat Reconcile.
func (p *Publisher) RecordRerun(url string) {
	status, exists := p.local.Statuses[p.Run.StatusKey]
	if exists {
		status.RerunURL = url
		p.local = MergeStatus(p.local, status)
	}
	p.hasWritten = true
}

func (p *Publisher) updateComment(ctx context.Context, s *snapshot) (Progress, error) {
	state := p.computeState(s)
	if state.Outcome() != OutcomeFailing && s.listErr != nil {
		return Progress{}, s.listErr
	}
	p.recordCommentURL(s, state.Head)
	getBody := sync.OnceValue(func() string { return renderBody(p.newDraft(ctx, s, state)) })
	if p.isUpToDate(s, state, getBody) {
		return Progress{IsDone: true}, nil
	}
	body := getBody()
	if err := ctx.Err(); err != nil {
		return Progress{}, err
	}

	ctx, cancel := Detach(ctx)
	defer cancel()
	p.hasWritten = true
	err := p.writeComment(ctx, s, body)
	if own := p.local.Statuses[p.Run.StatusKey]; len(own.SelfReports) > 0 || own.IsUnlisted {
		sleep(ctx, p.SettleDelay)
	}
	// Concurrent runs, and a listing that lags, both need only a little time.
	sleep(ctx, time.Duration(max(p.round-2, 0))*p.SettleDelay/8)
	return Progress{}, err
}

// Detach returns a context with the deadline of ctx, but without its cancellation. A job
// that is cancelled has a moment left, and uses it to verify what it wrote.
func Detach(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(context.WithoutCancel(ctx), deadline)
	}
	return context.WithCancel(context.WithoutCancel(ctx))
}

func (p *Publisher) newDraft(ctx context.Context, s *snapshot, state State) draft {
	d := draft{state: state, pullNumber: s.Pull.Number, maskedTextURL: p.MaskedTextURL, isFullyListed: p.Lister != nil}
	if len(s.Own) > 0 {
		d.revisions = decodeRevisions(s.Own[0])
	}
	if source, ok := p.Host.(FeedbackSource); ok {
		var err error
		if d.feedback, err = ReadFeedback(ctx, source, &s.Thread); err != nil {
			p.addWarning("some feedback was not read: %v", err)
		}
	}
	p.result.Feedback = d.feedback
	p.result.PullNumber = d.pullNumber
	return d
}

func (p *Publisher) isUpToDate(s *snapshot, state State, getBody func() string) bool {
	isFailing := state.Outcome() == OutcomeFailing
	switch {
	case len(s.Own) == 0:
		return !isFailing || s.Pull.IsClosed
	case len(s.Own) > 1:
		return false
	case !isFailing && s.markers[0].isSettled(state.Head):
		return true
	case s.markers[0].Digest != state.computeDigest():
		return false
	case p.hasOwnFailure && !p.hasWritten:
		// A second look at the same jobs may have found more, with a better index.
		return stripMarker(s.Own[0].Body) == stripMarker(getBody())
	}
	return true
}

// writeComment puts body in the oldest comment, or in a new one, and deletes the others.
func (p *Publisher) writeComment(ctx context.Context, s *snapshot, body string) error {
	var id int64
	if len(s.Own) > 0 {
		id = s.Own[0].ID
	}
	var err error
	if p.written, err = p.Host.UpsertComment(ctx, s.Pull.Number, id, body); err != nil {
		return err
	}
	for _, duplicate := range s.Own[min(len(s.Own), 1):] {
		if err := p.Host.DeleteComment(ctx, duplicate.ID); err != nil {
			return err
		}
	}
	return nil
}

// waitBeforeRetry reports, after a backoff, whether another round may get past err.
func (p *Publisher) waitBeforeRetry(ctx context.Context, err error) bool {
	delay, isRetryable := ci.GetRetryDelay(err)
	// A concurrent run may have deleted the comment that was to be edited.
	if !isRetryable && !errors.Is(err, ci.ErrGone) {
		return false
	}
	p.retryCount++
	if p.retryCount >= maxRetries {
		return false
	}
	if p.hasWritten {
		var cancel context.CancelFunc
		ctx, cancel = Detach(ctx)
		defer cancel()
	}
	sleep(ctx, max(delay, retryBaseDelay<<p.retryCount))
	return ctx.Err() == nil
}

func (p *Publisher) addWarning(format string, args ...any) {
	p.result.Warnings = append(p.result.Warnings, fmt.Sprintf(format, args...))
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
