package filelock

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
)

func TestLockIsExclusiveUntilClosed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new-directory", "lock")
	first, err := TryAcquire(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := TryAcquire(path); !errors.Is(err, ErrLocked) {
		t.Errorf("TryAcquire: got error %v, expected %v", err, ErrLocked)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Acquire(ctx, path, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled Acquire: got error %v, expected %v", err, context.Canceled)
	}

	second, err := Acquire(t.Context(), path, func() { first.Close() })
	if err != nil {
		t.Fatalf("Acquire after Close: got error %v, expected none", err)
	}
	second.Close()
}
