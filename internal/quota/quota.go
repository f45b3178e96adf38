// Package quota is the policy for spending API requests. A repository's hourly
// quota is shared with its other workflows, so work of a lower priority stops
// earlier. Callers put a priority or a request limit in a context, and HTTP
// clients apply it with [Admit] and [CountRequest].
package quota

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A Priority is the percentage of the quota that a kind of request must leave at
// the start of the hour. Unspent quota expires with the hour, so every priority
// falls linearly to [Essential] by then.
type Priority int

const (
	// Recovery is a passed run's search for a failure that no run has posted.
	Recovery Priority = 90
	// EphemeralIndex is fetching issues when there is no saved index.
	EphemeralIndex Priority = 75
	// SiblingRuns is a passed run reading the logs of another workflow's failed run.
	SiblingRuns Priority = 65
	// History is the diff and the earlier runs that verdicts need.
	History Priority = 65
	// Baselines is the logs of passed runs.
	Baselines Priority = 60
	// PassedRuns is a passed run's search for a comment to resolve.
	PassedRuns Priority = 50
	// ExtraMatrixJobs is the logs of every job of a matrix but the first.
	ExtraMatrixJobs Priority = 45
	// Indexing is the scheduled update, which resumes where it stopped.
	Indexing Priority = 45
	// Essential is the failed run's logs and the comment.
	Essential Priority = 33
	// reserve stops every request. Other workflows are promised 30%, and each
	// concurrent job may send one request before it learns the current count.
	reserve Priority = 32
	// TokenIdentity is the one query for the token's account, without which no comment can be edited.
	TokenIdentity = reserve
)

// ErrReserve means that a request was not sent, to preserve the quota.
var ErrReserve = errors.New("the GitHub API quota is near the reserve kept for other workflows")

// A Status is the state of one quota. The zero Status has no limit.
type Status struct {
	Limit     int
	Remaining int
	// ResetTime is by the local clock.
	ResetTime time.Time
}

// Check returns [ErrReserve] unless requestCount more requests leave what priority requires.
func (s Status) Check(priority Priority, requestCount int) error {
	untilReset := time.Until(s.ResetTime)
	if s.Limit == 0 || untilReset <= 0 {
		return nil
	}
	declining := float64(Essential) + float64(priority-Essential)*untilReset.Hours()
	requiredPercent := min(float64(priority), declining)
	if float64(s.Remaining-requestCount)*100 >= float64(s.Limit)*requiredPercent {
		return nil
	}
	return fmt.Errorf("%w, until %s", ErrReserve, s.ResetTime.UTC().Format("15:04 MST"))
}

// IsNearReserve reports whether a client must send one request at a time, so that
// concurrent jobs together stay above the reserve.
func (s Status) IsNearReserve() bool {
	return s.Remaining*100 < s.Limit*int(ExtraMatrixJobs)
}

// A Meter reports a client's use of its quota.
type Meter interface {
	GetQuota(ctx context.Context) Status
	// RequestCount is the number of requests that the client has been charged for.
	RequestCount() int
}

// Unlimited is the [Meter] of a service without a quota.
type Unlimited struct{}

// GetQuota returns a Status without a limit.
func (Unlimited) GetQuota(context.Context) Status { return Status{} }

// RequestCount is always 0.
func (Unlimited) RequestCount() int { return 0 }
