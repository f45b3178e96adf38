package ngram

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/culprit/retrieval/internal/trainrun"
	"example.com/culprit/retrieval/internal/vec"
)

func TestAnyTextGetsUnitVectors(t *testing.T) {
	m := getSmallModel(t)
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"", "\xff", "\n", "a b ", "aB_cD", "語", makeWord("body", 1, 1), strings.Repeat("x_y zZ\n", 3000),
	}))
	text := rapid.Map(rapid.SliceOfN(piece, 0, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		sampled := Text{text.Draw(t, "title"), text.Draw(t, "body"), rapid.SliceOfN(text, 0, 2).Draw(t, "tags")}
		for _, vector := range append(m.EmbedDocument(sampled), m.EmbedQuery(sampled)) {
			length := vec.Dot(vector, vector)
			if len(vector) != m.Dimensions() || !(math.Abs(float64(length-1)) < 1e-4) {
				t.Fatalf("got %d dimensions and squared norm %g, expected %d and 1", len(vector), length, m.Dimensions())
			}
		}
	})
}

func TestVolatileTokensAreIgnored(t *testing.T) {
	m := getSmallModel(t)
	expected := m.EmbedQuery(Text{Body: "panic at 0x4008fd\nmain.go:12 in commit 9f2c41a\n", Tags: []string{"linux"}})
	for _, body := range []string{
		"\ufeffpanic at 0x4008fd\r\nmain.go:12 in commit 9f2c41a\r\n",
		"PANIC at 0x4008fd\n\nmain.go:977 in commit 9f2c41a",
		"panic at 0xdeadbeef\nmain.go:12 in commit 0abcdef",
	} {
		if cosine := vec.Dot(expected, m.EmbedQuery(Text{Body: body, Tags: []string{"Linux"}})); cosine < 0.9999 {
			t.Errorf("%q: got cosine %g, expected at least 0.9999", body, cosine)
		}
	}
}

func TestOutOfVocabularyNamesMatch(t *testing.T) {
	m := getSmallModel(t)
	_, projection := m.GetPartRange(0)
	document := m.EmbedDocument(Text{Title: "TestRefundRounding fails in websocket"})[0][:projection]
	other := vec.Dot(document, m.EmbedQuery(Text{Body: "login timeout"}))
	for _, query := range []string{"TestRefundRounding", "refund rounding", "websocketpool"} {
		if cosine := vec.Dot(document, m.EmbedQuery(Text{Body: query})); cosine <= max(0.05, other) {
			t.Errorf("%q: got cosine %g, expected more than 0.05 and than an unrelated query's %g", query, cosine, other)
		}
	}
}

func TestSerializationRoundTrip(t *testing.T) {
	m := getSmallModel(t)
	query := makeIssues(1)[0]
	var encoded bytes.Buffer
	if err := m.Write(&encoded); err != nil {
		t.Fatal(err)
	}
	read, err := Read(&encoded)
	if err != nil {
		t.Fatal(err)
	}
	if read.Name() != m.Name() || !slices.Equal(read.EmbedQuery(query), m.EmbedQuery(query)) {
		t.Errorf("model %s: got %s after decoding, expected the same name and vectors", m.Name(), read.Name())
	}
}

func TestCorruptionIsDetected(t *testing.T) {
	encoded := getSmallModel(t).encoded
	rapid.Check(t, func(t *rapid.T) {
		offset := rapid.IntRange(0, len(encoded)-1).Draw(t, "offset")
		flipped := slices.Clone(encoded)
		flipped[offset] ^= rapid.ByteMin(1).Draw(t, "bits")
		for _, corrupt := range [][]byte{flipped, encoded[:offset], slices.Insert(slices.Clone(encoded), offset, 0)} {
			if _, err := Decode(corrupt); err == nil {
				t.Fatal("corrupt model: got no error, expected one")
			}
		}
	})
	newer := slices.Clone(encoded)
	newer[len(magic)]++
	for expected, content := range map[string][]byte{
		"upgrade culprit":     newer,
		"is corrupt":          encoded[:len(encoded)/2],
		"not an n-gram model": nil,
	} {
		path := filepath.Join(t.TempDir(), "model")
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := Open(path)
		if err == nil || !strings.Contains(err.Error(), expected) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, expected %q and the path", err, expected)
		}
	}
}

var update = flag.Bool("update", false, "write the fixture of a new format")

// Every later release must open this model and give the same vectors, because
// indexes hold vectors that it gave.
func TestFormat1EmbeddingsAreStable(t *testing.T) {
	const path = "testdata/format1"
	vectors := func(m *Model) [][]float32 {
		text := Text{
			"Refunds failed", "KeyError: 'currency' at 0x4008fd\n  in parseHTTPHeader_v2, Größe 語\n" +
				strings.Repeat("the refund timed out\n", 500), []string{"Linux"},
		}
		return append(m.EmbedDocument(text), m.EmbedQuery(text))
	}
	if _, err := os.Stat(path + ".ngram"); *update && err != nil {
		documents := slices.Repeat([]Text{
			{Title: "refund failed", Body: "KeyError"}, {Body: "timed out", Tags: []string{"linux"}},
		}, 50)
		m := trainModel(t, Data{Documents: documents}, Options{}, &trainrun.Run{})
		golden, err := json.Marshal(vectors(m))
		err = cmp.Or(err, os.WriteFile(path+".ngram", m.encoded, 0o666), os.WriteFile(path+".json", golden, 0o666))
		if err != nil {
			t.Fatal(err)
		}
	}
	m, err := Open(path + ".ngram")
	golden, goldenErr := os.ReadFile(path + ".json")
	var expected [][]float32
	if err := cmp.Or(err, goldenErr, json.Unmarshal(golden, &expected)); err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(vectors(m), expected, func(a, b []float32) bool {
		return len(a) == len(b) &&
			vec.Dot(a, b) > 0.99999
	}) {
		t.Error("got different vectors, expected those of the fixture")
	}
}
