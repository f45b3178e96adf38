// Package memo makes each request once, however many goroutines need its result.
package memo

import "sync"

// A Map keeps what was fetched, by key. The zero Map is ready to use.
type Map[T any] struct{ entries sync.Map }

// A call is waited for through a WaitGroup. Unlike sync.Once, that lets a test's
// simulated clock go on meanwhile.
type call[T any] struct {
	done  sync.WaitGroup
	value T
	err   error
}

// Get returns the key's value, which the first caller fetches. An error is not
// kept, so a later call tries again.
func (m *Map[T]) Get(key string, fetch func() (T, error)) (T, error) {
	c := &call[T]{}
	c.done.Add(1)
	defer c.done.Done()
	if entry, isStarted := m.entries.LoadOrStore(key, c); isStarted {
		first := entry.(*call[T])
		first.done.Wait()
		return first.value, first.err
	}
	if c.value, c.err = fetch(); c.err != nil {
		m.entries.Delete(key)
	}
	return c.value, c.err
}

// Delete removes the value of key, so that the next Get fetches it again.
func (m *Map[T]) Delete(key string) { m.entries.Delete(key) }

// Once is [sync.OnceValues] for a request: its error is kept too.
func Once[T any](fetch func() (T, error)) func() (T, error) {
	var kept Map[func() (T, error)]
	return func() (T, error) {
		result, _ := kept.Get("", func() (func() (T, error), error) {
			value, err := fetch()
			return func() (T, error) { return value, err }, nil
		})
		return result()
	}
}
