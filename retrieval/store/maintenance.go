package store

import (
	"context"
	"errors"
)

// ErrCorrupt matches the errors of a store whose content fails validation.
var ErrCorrupt = errors.New("corrupt")

// A Compactor is a store whose files keep deleted and replaced records until it
// is compacted.
type Compactor interface {
	// Compact removes deleted and replaced records from the store's files,
	// along with their terms and vectors.
	Compact(ctx context.Context) error
}

// A Salvager is a store that can be opened although some of its files are
// corrupt. List and Get then omit the records in those files, Metadata returns
// [ErrCorrupt], and the only write allowed is a Rebuild, which deletes the files.
type Salvager interface {
	// Salvage returns the payloads in the corrupt files that start with prefix,
	// newest first. They are unverified, and may be truncated or have trailing bytes.
	Salvage(ctx context.Context, prefix []byte) ([][]byte, error)
}
