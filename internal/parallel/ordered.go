package parallel

import (
	"context"
	"iter"
	"runtime"
	"sync"
)

// readAhead is the number of results that may wait for one slow item before them.
const readAhead = 64

// InOrder calls do for each item on every core, and consume for each result in the order
// of the items. It stops at the first error. It then waits for the running calls of do,
// but not for items, which may be blocked on a pipe.
func InOrder[K, V, R any](
	ctx context.Context, items iter.Seq2[K, V], do func(context.Context, K, V) (R, error), consume func(K, V, R) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()

	// A worker runs each task, which sends the function that consumes its result.
	tasks := make(chan func())
	results := make(chan chan func() error, readAhead)
	go func() {
		defer close(results)
		for key, value := range items {
			pending := make(chan func() error, 1)
			task := func() {
				if result, err := do(ctx, key, value); err != nil {
					pending <- func() error { return err }
				} else {
					pending <- func() error { return consume(key, value, result) }
				}
			}
			if !send(ctx, results, pending) || !send(ctx, tasks, task) {
				return
			}
		}
	}()
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for task, ok := receive(ctx, tasks); ok; task, ok = receive(ctx, tasks) {
				task()
			}
		})
	}
	for result, ok := receive(ctx, results); ok; result, ok = receive(ctx, results) {
		consumeResult, ok := receive(ctx, result)
		if !ok {
			break
		}
		if err := consumeResult(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func send[T any](ctx context.Context, channel chan<- T, value T) bool {
	select {
	case channel <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

func receive[T any](ctx context.Context, channel <-chan T) (value T, ok bool) {
	select {
	case value, ok = <-channel:
	case <-ctx.Done():
	}
	return value, ok
}
