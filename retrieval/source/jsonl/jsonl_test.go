package jsonl

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/unicode"

	st "example.com/culprit/internal/sourcetest"
	"example.com/culprit/retrieval"
)

func writeRowsFile(tb testing.TB, content string) string {
	tb.Helper()
	return filepath.Join(st.WriteFiles(tb, tb.TempDir(), map[string]string{"rows.jsonl": content}), "rows.jsonl")
}

func readDocuments(path string) (docs []retrieval.Document, err error) {
	for doc, err := range ReadRows(path) {
		if err != nil {
			return docs, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

func updateIndex(t *testing.T, ix *st.Index, path string) error {
	t.Helper()
	src, err := New(path)
	st.RequireNoError(t, err)
	return ix.Update(t.Context(), src)
}

func TestEncodingsAndLineEndings(t *testing.T) {
	const clean = `{"_id": 12345678901234567890, "title": "Café", "text": "a\nb", "metadata": {"created": "2026-01-31T10:30:00+01:00", "url": "u", "state": "Closed", "labels": ["bug"], "duplicate_of": 7}}
{"_id": "007", "title": null, "text": "", "metadata": null, "extra": [1]}
`
	expected := []retrieval.Document{
		{
			ID: "12345678901234567890", Title: "Café", Text: "a\nb", URL: "u", State: "closed", Labels: []string{"bug"},
			DuplicateOf: "7",
			Created:     time.Date(2026, 1, 31, 9, 30, 0, 0, time.UTC),
		},
		{ID: "007"},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	st.RequireNoError(t, err)
	for _, content := range []string{
		clean, utf16, "\uFEFF" + clean, strings.TrimSpace(clean),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\n \n\n"),
		strings.ReplaceAll(clean, "\n", "\n\uFEFF"),
		strings.ReplaceAll(clean, "T10:30:00+01:00", " 09:30:00"),
		strings.ReplaceAll(clean, ":00+01:00", ":00.000+0100"),
	} {
		got, err := readDocuments(writeRowsFile(t, content))
		st.RequireNoError(t, err)
		st.AssertEqual(t, got, expected)
	}
}

func TestBadRowIsNamed(t *testing.T) {
	for row, expected := range map[string]string{
		`{"_id": "b", "text": "cut`:                 "expected one JSON object per line",
		`["b"]`:                                     "expected one JSON object per line, found a JSON array",
		`{"text": "b"}`:                             `row has no "_id"`,
		`{"_id": true, "text": "b"}`:                "id is true, expected a string or a number",
		`{"_id": "b", "body": "b"}`:                 `row has neither "text" nor "title"`,
		`{"_id": "b", "text": 5}`:                   `"text" cannot be a JSON number`,
		`{"_id": "a", "text": "again"}`:             `duplicate _id "a", first used on line 1`,
		`{"_id": "b", "text": "caf` + "\xe9" + `"}`: "line is not valid UTF-8",
		`{"_id": "b", "text": "", "metadata": {"created": "01/02/2026"}}`: `"metadata.created" is "01/02/2026"`,
	} {
		_, err := readDocuments(writeRowsFile(t, `{"_id": "a", "text": "a"}`+"\n\n"+row+"\n"))
		st.AssertError(t, err, "rows.jsonl:3: "+expected)
	}
}

func TestLongLines(t *testing.T) {
	text := strings.Repeat("a", 1<<20)
	docs, err := readDocuments(writeRowsFile(t, formatRows(1, 2, text)+strings.Repeat(text, maxLineBytes>>20+1)))
	st.AssertError(t, err, "rows.jsonl:2: line is longer than 64 MiB")
	st.AssertEqual(t, len(docs[0].Text), len(text))
}

func formatRows(from, to int, text string) string {
	var out strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&out, `{"_id": %d, "text": %q}`+"\n", i, text)
	}
	return out.String()
}

func TestOnlyACompleteFileDeletesRows(t *testing.T) {
	var ix st.Index
	path := writeRowsFile(t, formatRows(0, 5000, "text"))
	rewrite := func(content string) error {
		st.WriteFiles(t, filepath.Dir(path), map[string]string{"rows.jsonl": content})
		return updateIndex(t, &ix, path)
	}
	st.RequireNoError(t, updateIndex(t, &ix, path))
	st.AssertError(t, rewrite(formatRows(0, 4500, "text")+"{"), "rows.jsonl:4501:")
	st.AssertEqual(t, len(ix.Docs), 5000)
	st.RequireNoError(t, rewrite(formatRows(1, 3, "text")))
	st.AssertEqual(t, ix.IDs(), []string{"1", "2"})
	st.RequireNoError(t, rewrite("\n"))
	st.AssertEqual(t, ix.IDs(), nil)
}

func TestFilesOfOneNameAreDifferentSources(t *testing.T) {
	a, err := New(writeRowsFile(t, ""))
	st.RequireNoError(t, err)
	b, err := New(writeRowsFile(t, ""))
	st.RequireNoError(t, err)
	if a.Name() == b.Name() {
		t.Errorf("got source name %q for both files, expected different names", a.Name())
	}
}

func TestOnlyTrackedFilesBelongToTheRepository(t *testing.T) {
	dir := st.CreateCheckout(t, "https://example.com/acme/shop", map[string]string{"known.jsonl": formatRows(1, 2, "text")})
	st.WriteFiles(t, dir, map[string]string{"export.jsonl": formatRows(1, 2, "text")})
	for name, expected := range map[string]string{"known.jsonl": "acme/shop", "export.jsonl": ""} {
		var ix st.Index
		st.RequireNoError(t, updateIndex(t, &ix, filepath.Join(dir, name)))
		st.AssertEqual(t, ix.Docs["1"].Repository, expected)
	}
}

func BenchmarkRows(b *testing.B) {
	content := formatRows(0, 100_000, strings.Repeat("panic: \"index\" out of range [3]\n\tmain.go:12 +0x1d\n", 27))
	path := writeRowsFile(b, content)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		for _, err := range ReadRows(path) {
			st.RequireNoError(b, err)
		}
	}
}

func TestALineFromAPipeDoesNotWaitForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		input, pipe := io.Pipe()
		defer pipe.Close()
		go fmt.Fprintln(pipe, `{"_id": "a"}`)
		for block, err := range readBlocks(input) {
			if len(block) != 1 || err != nil {
				t.Errorf("got %d lines and error %v, expected 1 line", len(block), err)
			}
			break
		}
	})
}
