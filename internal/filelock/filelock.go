// Package filelock provides exclusive locks between processes.
package filelock

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const pollInterval = 50 * time.Millisecond

// ErrLocked is the error of [TryAcquire] when another process holds the lock.
var ErrLocked = errors.New("locked by another process")

// TryAcquire locks the file at path without waiting, and creates the file and
// its directory if necessary. Closing the result releases the lock.
func TryAcquire(path string) (io.Closer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	// A container creates the file as root, and the runner's user must be able
	// to read it to save the Actions cache.
	lock := flock.New(path, flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, ErrLocked
	}
	return lock, nil
}

// Acquire is [TryAcquire], but waits until the lock is free or ctx is done.
// It calls onWait, which may be nil, once before it starts to wait.
func Acquire(ctx context.Context, path string, onWait func()) (io.Closer, error) {
	lock, err := TryAcquire(path)
	if errors.Is(err, ErrLocked) && onWait != nil {
		onWait()
	}
	for errors.Is(err, ErrLocked) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
			lock, err = TryAcquire(path)
		}
	}
	return lock, err
}
