// Package parallel runs work concurrently.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls do for each index below n, on every core.
func For(n int, do func(i int)) {
	var workers sync.WaitGroup
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}
