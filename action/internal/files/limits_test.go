package files

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

var testLimits = limits{maxBytes: 1 << 20, maxEntries: 10, maxDepth: 4}

// readWithinTestLimits reads every entry of input, and returns their total size.
func readWithinTestLimits(t *testing.T, input string) (int, error) {
	t.Helper()
	entries, err := readPath(writeFile(t, input), testLimits)
	errs := []error{err}
	size := 0
	for _, entry := range entries {
		text, err := readAndClose(entry.open())
		size += len(text)
		errs = append(errs, err)
	}
	return size, errors.Join(errs...)
}

func TestLimitsCoverNestedContent(t *testing.T) {
	// Two of these fit the size limit, and three do not.
	text := strings.Repeat("x", 400<<10)
	threeOf := func(content string) []member { return slices.Repeat([]member{{"a", content}}, 3) }
	fourFiles := createTar(slices.Repeat([]member{{"a", ""}}, 4)...)
	for _, test := range []struct{ name, input, expected string }{
		{"gzip streams", strings.Repeat(gzipText(text), 3), "expanded size exceeds"},
		{"ZIP entries", createZip(threeOf(text)...), "expanded size exceeds"},
		{"compressed members", createTar(threeOf(gzipText(text))...), "expanded size exceeds"},
		{"nested archives", createZip(threeOf(createZip(member{"b", text}))...), "expanded size exceeds"},
		{"entry count", createTar(threeOf(fourFiles)...), "entries exceeds the limit of 10"},
		{"depth", gzipText(createTar(member{"a", gzipText(gzipText(gzipText("x")))})), "depth exceeds the limit of 4"},
	} {
		t.Run(test.name, func(t *testing.T) {
			size, err := readWithinTestLimits(t, test.input)
			assertErrorContains(t, err, test.expected)
			if int64(size) > testLimits.maxBytes {
				t.Errorf("got %d bytes, expected at most %d", size, testLimits.maxBytes)
			}
		})
	}
}

func TestContentWithinLimitsIsRead(t *testing.T) {
	for name, test := range map[string]struct {
		input        string
		expectedSize int
	}{
		"each byte counts once":     {gzipText(gzipText(createTar(member{"a", strings.Repeat("x", 900<<10)}))), 900 << 10},
		"a plain file has no limit": {strings.Repeat("x", 2<<20), 2 << 20},
	} {
		if size, err := readWithinTestLimits(t, test.input); size != test.expectedSize || err != nil {
			t.Errorf("%s: got %d bytes and error %v, expected %d bytes", name, size, err, test.expectedSize)
		}
	}
}
