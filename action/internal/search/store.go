package search

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/culprit/action/internal/console"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
	"example.com/culprit/retrieval/store/qdrant"
)

// A Layout configures a Qdrant collection when it is created or rebuilt.
type Layout struct{ Shards, Replicas uint32 }

// IsQdrant reports whether index is a Qdrant URL, not a directory.
func IsQdrant(index string) bool { return qdrant.IsURL(index) }

// ResolveIndexFile returns path, or if that is empty the path of name in a local index, or else "".
func ResolveIndexFile(path, index, name string) string {
	if path != "" || index == "" || IsQdrant(index) {
		return path
	}
	return filepath.Join(index, name)
}

// OpenStore opens an existing index for reading.
func OpenStore(ctx context.Context, index string) (store.Store, error) {
	var opened store.Store
	var err error
	if IsQdrant(index) {
		opened, err = openQdrant(ctx, index, Layout{})
	} else {
		opened, err = local.Open(index)
	}
	if err != nil {
		return nil, err
	}
	metadata, err := opened.Metadata(ctx)
	if err == nil && metadata == nil {
		err = fmt.Errorf("no index at %s: %w", index, fs.ErrNotExist)
	}
	if err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

// EditStore opens an index for writing, and creates or repairs it if necessary.
func EditStore(
	ctx context.Context, con *console.Console, index string, layout Layout, redactor *redact.Redactor,
) (store.Store, error) {
	var opened store.Store
	var err error
	if IsQdrant(index) {
		opened, err = openQdrant(ctx, index, layout)
	} else {
		opened, err = local.Edit(ctx, index, func() { con.Warnf("waiting for another process to finish writing %s", index) })
	}
	if err != nil {
		return nil, err
	}
	if err := retrieval.Repair(ctx, opened, new(Models).NewIndexOptions(con, redactor)); err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

func openQdrant(ctx context.Context, rawURL string, layout Layout) (store.Store, error) {
	options := qdrant.Options{APIKey: os.Getenv("QDRANT_API_KEY"), Shards: layout.Shards, Replicas: layout.Replicas}
	return qdrant.Open(ctx, rawURL, options)
}
