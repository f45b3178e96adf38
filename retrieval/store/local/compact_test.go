package local_test

import (
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/retrieval/store"
)

// A compacted segment equals one that never had the deleted record, so neither
// its payload nor its terms or vectors remain.
func TestCompactRewritesOnlySegmentsWithDeletedRecords(t *testing.T) {
	records := makeRecords(50)
	path := t.TempDir()
	s := editStore(t, path)
	rebuildStore(t, s, records[:40])
	largeSegment := listSegments(path)[0]
	writeRecords(t, s, records[40:])
	requireNoError(t, s.Write(t.Context(), store.Change{Delete: []string{records[49].ID}}))
	requireNoError(t, s.Compact(t.Context()))

	files := listSegments(path)
	if len(files) != 2 || !slices.Contains(files, largeSegment) {
		t.Fatalf("got segments %q, expected %q and one other", files, largeSegment)
	}
	got, err := os.ReadFile(files[1-slices.Index(files, largeSegment)])
	requireNoError(t, err)

	referencePath := t.TempDir()
	rebuildStore(t, editStore(t, referencePath), records[40:49])
	expected, err := os.ReadFile(listSegments(referencePath)[0])
	requireNoError(t, err)
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Errorf("compacted segment (-expected +got):\n%s", diff)
	}

	requireNoError(t, s.Compact(t.Context()))
	if got := listSegments(path); !slices.Equal(got, files) {
		t.Errorf("second compaction: got segments %q, expected %q", got, files)
	}
}
