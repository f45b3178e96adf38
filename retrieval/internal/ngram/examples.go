package ngram

import (
	"math/rand/v2"
	"slices"
	"strings"

	"example.com/culprit/analyzer"
	"example.com/culprit/internal/parallel"
)

// An example is a query and its positive text.
type example struct {
	query, positive Text
	// document is the index of the document that the positive is from.
	document int
	mined    []int
}

// A splitText is a text with its failure lines separated from the rest.
type splitText struct {
	Text
	// trace is those lines, and prose the others.
	trace, prose string
}

func newSplitText(t Text) splitText {
	t.Body = normalizePrefix(t.Body, maxBodyBytes)
	lines := strings.SplitAfter(t.Body, "\n")
	var trace strings.Builder
	for _, failure := range analyzer.Extract(t.Body) {
		for _, span := range failure.Lines {
			for i := span[0] - 1; i < min(span[1], len(lines)); i++ {
				trace.WriteString(lines[i])
				lines[i] = ""
			}
		}
	}
	if trace.Len() == 0 {
		return splitText{Text: t}
	}
	return splitText{t, trace.String(), strings.Join(lines, "")}
}

// An exampleSampler samples training examples.
type exampleSampler struct {
	documents []splitText
	// trainingIndexes are the documents that are not held out for validation.
	trainingIndexes []int
	pairs           []Pair
	// queries are those of the pairs.
	queries []splitText
}

func newExampleSampler(documents []Text, pairs []Pair) *exampleSampler {
	e := &exampleSampler{
		documents: make([]splitText, len(documents)),
		pairs:     pairs,
		queries:   make([]splitText, len(pairs)),
	}
	parallel.For(len(documents), func(i int) { e.documents[i] = newSplitText(documents[i]) })
	parallel.For(len(pairs), func(i int) { e.queries[i] = newSplitText(pairs[i].Query) })
	return e
}

// pairWeight is the sampling weight of a labelled pair, relative to a document.
const pairWeight = 3

func (e *exampleSampler) size() int { return len(e.trainingIndexes) + pairWeight*len(e.pairs) }

func (e *exampleSampler) sampleExample(random *rand.Rand) example {
	i := random.IntN(e.size())
	if i < len(e.trainingIndexes) {
		query, positive := e.documents[e.trainingIndexes[i]].splitRandomly(random)
		return example{query: query, positive: positive, document: e.trainingIndexes[i]}
	}
	i = (i - len(e.trainingIndexes)) / pairWeight
	pair := e.pairs[i]
	query := e.queries[i].Text
	if random.IntN(2) == 0 {
		query, _ = e.queries[i].splitRandomly(random)
	}
	return example{query, e.documents[pair.Document].Text, pair.Document, pair.Mined}
}

// splitRandomly returns a random part of the text as the query, and the rest as its positive.
func (s splitText) splitRandomly(random *rand.Rand) (query, positive Text) {
	// Half of the queries have no tags, like many searches.
	positive = s.Text
	if random.IntN(2) == 0 {
		query.Tags = s.Tags
	}
	lines := slices.DeleteFunc(strings.SplitAfter(s.Body, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == ""
	})
	strategy := random.IntN(3)
	switch {
	case strategy == 0 && s.trace != "":
		query.Body = s.trace
		positive.Body = s.prose
	case strategy == 1 && s.Title != "", len(lines) == 0:
		query.Title = s.Title
		positive.Title = ""
	default:
		size := 1 + random.IntN(min(8, (len(lines)+1)/2))
		start := random.IntN(len(lines) - size + 1)
		query.Body = strings.Join(lines[start:start+size], "")
		positive.Body = strings.Join(slices.Delete(lines, start, start+size), "")
	}
	return query, positive
}
