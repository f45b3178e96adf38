package quota

import (
	"context"
	"errors"
	"sync/atomic"
)

// ErrRequestLimit means that the limit of [WithRequestLimit] was reached.
var ErrRequestLimit = errors.New("request limit reached")

type (
	priorityKey     struct{}
	requestLimitKey struct{}
)

// WithPriority returns a context whose requests have the given priority.
func WithPriority(ctx context.Context, priority Priority) context.Context {
	return context.WithValue(ctx, priorityKey{}, priority)
}

// HasPriority reports whether ctx comes from [WithPriority].
func HasPriority(ctx context.Context) bool { return ctx.Value(priorityKey{}) != nil }

// Admit returns [ErrReserve] if status leaves no room for a request under ctx.
func Admit(ctx context.Context, status Status) error {
	priority, _ := ctx.Value(priorityKey{}).(Priority)
	return status.Check(max(priority, reserve), 1)
}

// WithRequestLimit returns a context that allows at most limit requests.
func WithRequestLimit(ctx context.Context, limit int) context.Context {
	remaining := new(atomic.Int64)
	remaining.Store(int64(limit))
	return context.WithValue(ctx, requestLimitKey{}, remaining)
}

// CountRequest counts one request against the limit of ctx, if it has one.
func CountRequest(ctx context.Context) error {
	remaining, isLimited := ctx.Value(requestLimitKey{}).(*atomic.Int64)
	if isLimited && remaining.Add(-1) < 0 {
		return ErrRequestLimit
	}
	return nil
}
