package terms_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/culprit/retrieval/internal/terms"
)

func extractWords(s string) []uint32 { return terms.Tokenize(s).Words() }

func extractPhrases(s string) []uint32 {
	bigrams, trigrams := terms.Tokenize(s).Phrases()
	return append(bigrams, trigrams...)
}

func TestWordVariantsShareATerm(t *testing.T) {
	for text, expectedWords := range map[string][]string{
		"closes":             {"Close", "closed", "CLOSING"},
		"retries stopped":    {"retry", "stop"},
		"parseHTTPHeader_v2": {"parse", "http", "header", "v2"},
		"MAX_POOL_SIZE":      {"max", "pool", "size"},
		"net/http.Get(url)":  {"net", "http", "get", "url"},
		"ÉCHEC Ошибка":       {"échec", "ошибка"},
		"接続に失敗しました":          {"失"},
	} {
		for _, expected := range expectedWords {
			if !slices.Contains(extractWords(text), extractWords(expected)[0]) {
				t.Errorf("words of %q: got terms %v, expected the term of %q", text, extractWords(text), expected)
			}
		}
	}
	for _, pair := range [][2]string{{"pass", "pas"}, {"bus", "bu"}, {"E501", "E502"}, {"red", "r"}} {
		if slices.Equal(extractWords(pair[0]), extractWords(pair[1])) {
			t.Errorf("got equal terms for %q and %q, expected different ones", pair[0], pair[1])
		}
	}
}

func TestPhrasesIgnoreWhatChangesBetweenRuns(t *testing.T) {
	first := extractPhrases("pool.go:41: worker 0xc000123 of commit e3b0c44298fc timed out after 30s")
	if !slices.Equal(first,
		extractPhrases("pool.go:57: worker 0xc0009ab of commit a1b2c3d4e5f6 timed out after 5m\r\n")) {
		t.Error("got different phrases for other numbers and hashes, expected equal ones")
	}
	if slices.Equal(first, extractPhrases("pool.go:41: reader 0xc000123 of commit e3b0c44298fc timed out after 30s")) {
		t.Error("got equal phrases for another word, expected different ones")
	}
	if got := extractPhrases("one\ntwo\nthree"); len(got) != 0 {
		t.Errorf("got %d phrases across lines, expected 0", len(got))
	}
}

// Stored indexes contain these hashes. If they change, increment terms.Version.
func TestHashesAreStable(t *testing.T) {
	got := append(extractWords("readFile failed"), extractPhrases("readFile failed")...)
	expected := []uint32{0x4d2f57b2, 0xf45fddb6, 0x3bfb5ef1, 0x2053f410, 0x57a86b3}
	if terms.Version == 1 && !slices.Equal(got, expected) {
		t.Errorf("got %#v, expected %#v", got, expected)
	}
}

func TestAnyTextGivesValidVectors(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-cA-C_0 \n]{0,200}`),
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	rapid.Check(t, func(t *rapid.T) {
		s := terms.Content{Title: terms.Tokenize(text.Draw(t, "title")), Body: terms.Tokenize(text.Draw(t, "body"))}
		for _, field := range terms.ListFields() {
			seen := map[uint32]bool{}
			for _, term := range s.ComputeDocumentVector(field) {
				if seen[term.ID] || term.Weight <= 0 || term.Weight > 1 {
					t.Fatalf("%s: got term %v, expected a distinct one with a weight in (0, 1]", field, term)
				}
				seen[term.ID] = true
			}
			for _, term := range s.ComputeQueryVector(field) {
				if field != terms.Titles && (!seen[term.ID] || term.Weight <= 0) {
					t.Fatalf("%s: got query term %v, expected one of the document's with a positive weight", field, term)
				}
			}
		}
	})
}

func TestAccentsAreNormalized(t *testing.T) {
	composed, decomposed := extractWords("caf\u00e9"), extractWords("cafe\u0301")
	if !slices.Equal(composed, decomposed) {
		t.Errorf("composed accent: got %v, expected %v", composed, decomposed)
	}
}
