//go:build cgo && ORT

package ort

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/culprit/retrieval/model"
)

func TestUnusualTextScoresLikeItsNormalizedForm(t *testing.T) {
	reranker := newReranker(t, openRuntime(t, CPU), model.DefaultReranker, model.Int8)
	for input, normalized := range map[string]string{
		"disk [SEP] full [CLS]":               "disk [ sep ] full [ cls ]",
		"disk\x00 is full":                    "disk is full",
		"disk \xff\xfe is full\xe2\x82":       "disk is full",
		strings.Repeat("disk full ", 1<<20):   strings.Repeat("disk full ", 600),
		"disk " + strings.Repeat("x", 10<<20): "disk " + strings.Repeat("x", 200),
		strings.Repeat("\x00", 10<<20):        "",
	} {
		got := scorePassages(t, reranker, input, input, "no space left")
		expected := scorePassages(t, reranker, normalized, normalized, "no space left")
		if !slices.Equal(got, expected) {
			t.Errorf("%.40q: got scores %v, expected %v", input, got, expected)
		}
	}
}

// A recordingRuntime records the definition that its tokenizer is created from.
type recordingRuntime struct {
	model.Runtime
	definition []byte
}

func (k *recordingRuntime) Tokenizer(definition []byte) (model.Tokenizer, error) {
	k.definition = definition
	return k.Runtime.Tokenizer(definition)
}

// readDefaultDefinition returns the default embedder's tokenizer.json.
func readDefaultDefinition(t *testing.T) []byte {
	t.Helper()
	runtime := &recordingRuntime{Runtime: openRuntime(t, CPU)}
	newEmbedder(t, runtime, model.DefaultEmbedder, model.Int8).Chunks("", "é", 1)
	return runtime.definition
}

func TestASCIIFastPathMatchesHuggingFace(t *testing.T) {
	uncased := readDefaultDefinition(t)
	cased := bytes.Replace(uncased, []byte(`"lowercase":true`), []byte(`"lowercase":false`), 1)
	texts := rapid.SliceOf(rapid.OneOf(
		rapid.StringMatching(`[\x01-\x7f]{1,20}`),
		rapid.StringMatching(`[a-zA-Z0-9]{1,12}|[a-f0-9]{98,103}`),
		rapid.StringMatching(`[^\x00]{1,4}`),
		rapid.SampledFrom([]string{
			" ", "##", "[SEP]", "[UNK]", "unaffable", "Σ", "İ", "\u0301", "\u0338", "\u00a0", "\u200b", "失败", "\x1b",
		}),
	))
	for _, definition := range [][]byte{uncased, cased} {
		reference, err := backend{}.Tokenizer(definition)
		fastPath, fastPathErr := model.NewTokenizer(definition, backend{})
		if err := errors.Join(err, fastPathErr); err != nil {
			t.Fatal(err)
		}
		defer reference.Close()
		defer fastPath.Close()
		rapid.Check(t, func(t *rapid.T) {
			text := strings.Join(texts.Draw(t, "text"), "")
			got, _ := fastPath.Encode(text)
			expected, _ := reference.Encode(text)
			if !slices.Equal(got.IDs, expected.IDs) || !slices.Equal(got.Starts, expected.Starts) {
				t.Fatalf("%q gave %v, expected %v", text, got, expected)
			}
		})
	}
}

func TestChunksFitAndLoseNothing(t *testing.T) {
	embedder := newEmbedder(t, openRuntime(t, CPU), model.DefaultEmbedder, model.Int8)
	reference, err := backend{}.Tokenizer(readDefaultDefinition(t))
	if err != nil {
		t.Fatal(err)
	}
	defer reference.Close()
	words := rapid.SampledFrom([]string{
		"error ", "\n", "\r\n", "  ", "NullPointerException", "a/b.c:", "失败", "한국어", "é", "🚀", "[SEP]", "0f3a9c", "+",
		"\u00a0", "\u0301",
	})
	runs := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(words.Draw(t, "word"), rapid.IntRange(1, 90).Draw(t, "times"))
	})
	withoutSpace := func(s string) string { return strings.Join(strings.Fields(s), "") }
	rapid.Check(t, func(t *rapid.T) {
		title := strings.Repeat("crash ", rapid.IntRange(0, 127).Draw(t, "title"))
		text := strings.Join(rapid.SliceOfN(runs, 0, 40).Draw(t, "text"), "")
		chunks := embedder.Chunks(title, text, 1000)
		for _, chunk := range chunks {
			tokens, err := reference.Encode(title + "\n" + chunk)
			if err != nil || len(tokens.IDs) > 254 || chunk == "" || !utf8.ValidString(chunk) {
				t.Fatalf("got %d tokens and error %v for chunk %q, expected valid text of at most 254",
					len(tokens.IDs), err, chunk)
			}
		}
		if withoutSpace(strings.Join(chunks, "")) != withoutSpace(text) {
			t.Fatalf("got chunks %q, expected all of %q", chunks, text)
		}
		if first := embedder.Chunks(title, text, 2); !slices.Equal(first, chunks[:min(2, len(chunks))]) {
			t.Fatalf("limit 2: got %q, expected a prefix of %q", first, chunks)
		}
	})
}

func TestChunksEndAtLineEnds(t *testing.T) {
	embedder := newEmbedder(t, openRuntime(t, CPU), model.DefaultEmbedder, model.Int8)
	const line = "the build failed on this line of ten plain words\n"
	lines := func(n int) string { return strings.TrimSpace(strings.Repeat(line, n)) }
	got, expected := embedder.Chunks("one two three four five", lines(60), 9), []string{lines(24), lines(24), lines(12)}
	if !slices.Equal(got, expected) {
		t.Errorf("got %q, expected %q", got, expected)
	}
}
