package parallel

import "golang.org/x/sync/errgroup"

// Map returns the result of work for each item, in order. It is for I/O-bound work, so
// limit sets the concurrency instead of the number of cores.
func Map[T, R any](limit int, items []T, work func(T) R) []R {
	results := make([]R, len(items))
	var workers errgroup.Group
	workers.SetLimit(limit)
	for i, item := range items {
		workers.Go(func() error {
			results[i] = work(item)
			return nil
		})
	}
	_ = workers.Wait() // no worker gives an error
	return results
}
