package trainer

import (
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/passage"
)

// ToNGramText returns the n-gram embedder's input for a document.
func ToNGramText(d retrieval.Document) ngram.Text {
	return ngram.Text{Title: d.Title, Body: d.Body(), Tags: d.Labels}
}

// buildPairs returns the cross-encoder's input for q and for each of ids, with
// the documents as they were at the time of the query.
func buildPairs(q retrieval.Query, docs map[string]retrieval.Document, ids []string) (string, []string) {
	texts := make([]passage.Text, len(ids))
	for i, id := range ids {
		d := docs[id].AsOf(q.Before)
		texts[i] = passage.Text{Title: d.Title, Body: d.Body()}
	}
	return passage.BuildPairs(passage.Text{Title: q.Title, Body: q.Text}, texts)
}
