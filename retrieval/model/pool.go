package model

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// A workerPool has one worker for each core. Concurrent calls share them, which bounds
// memory use. Workers are reused, because waking a new thread can leave a core idle for
// milliseconds.
type workerPool struct {
	jobs  chan func()
	close func()
}

func newWorkerPool() workerPool {
	jobs := make(chan func())
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for job := range jobs {
				job()
			}
		}()
	}
	return workerPool{jobs, sync.OnceFunc(func() { close(jobs) })}
}

// runAll calls work for each index below n on the available workers, and stops at the first error.
func (p workerPool) runAll(ctx context.Context, n int, work func(i int) error) error {
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	hasWork, markNoWork := context.WithCancel(running)
	defer markNoWork()
	var nextIndex atomic.Int64
	var working sync.WaitGroup
	job := func() {
		defer working.Done()
		defer markNoWork()
		for i := nextIndex.Add(1) - 1; i < int64(n) && running.Err() == nil; i = nextIndex.Add(1) - 1 {
			if err := work(int(i)); err != nil {
				fail(err)
			}
		}
	}
	for startedCount := 0; startedCount < n && hasWork.Err() == nil; startedCount++ {
		working.Add(1)
		select {
		case p.jobs <- job:
		case <-hasWork.Done():
			working.Done()
		}
	}
	working.Wait()
	return context.Cause(running)
}
