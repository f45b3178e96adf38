package local_test

import (
	"testing"

	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
	"example.com/culprit/retrieval/store/storetest"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return local.Memory() })
}

func TestDirectory(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		t.Helper()
		return editStore(t, t.TempDir())
	})
}

func editStore(t *testing.T, path string) *local.Store {
	t.Helper()
	s, err := local.Edit(t.Context(), path, func() {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}
