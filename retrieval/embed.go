package retrieval

import (
	"context"
	"slices"
	"strings"

	"example.com/culprit/internal/text"

	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval/store"
)

// Embedding dominates the indexing time, so only the start of a document is embedded. The
// sparse fields cover the rest.
const (
	maxTextChunks    = 2
	maxCommentChunks = 3
)

// An embedderError is an error of the model, as opposed to the store.
type embedderError struct{ error }

func (e embedderError) Unwrap() error { return e.error }

// recordEmbedder stores the name and dimensions of the embedder, if there is one, in m.
func (ix *Index) recordEmbedder(ctx context.Context, m *metadata) error {
	if ix.opts.Embedder == nil {
		return nil
	}
	sample, err := ix.opts.Embedder.Embed(ctx, []string{"error"})
	if err == nil {
		m.Embedder = ix.opts.Embedder.Name()
		m.Dimensions = len(sample[0])
	}
	return err
}

// embedMissing embeds the entries that lack current vectors, and writes each batch so that
// an interrupted run can resume. It returns the number of documents passed to the model.
func (ix *Index) embedMissing(ctx context.Context, entries []store.Entry) (int, error) {
	if ix.opts.Embedder == nil || ix.metadata.Embedder == "" {
		return 0, nil
	}
	missing := collectIDs(slices.DeleteFunc(entries, func(e store.Entry) bool {
		_, embedded := parseStamp(e.Stamp)
		return embedded
	}))
	slices.Sort(missing)
	done, embeddedCount := 0, 0
	for ids := range slices.Chunk(missing, 256) {
		docs, err := fetchDocuments(ctx, ix.store, ids)
		if err != nil {
			return embeddedCount, err
		}
		n, err := ix.embedDocuments(ctx, docs)
		if err != nil {
			return embeddedCount, embedderError{err}
		}
		if err := writeDocuments(ctx, ix.store, docs, ix.getNGramModel(ix.metadata)); err != nil {
			return embeddedCount, err
		}
		done += len(ids)
		embeddedCount += n
		ix.reportProgress("embedding", done, len(missing))
	}
	return embeddedCount, nil
}

// embedDocuments computes a vector for each new chunk, and returns the number of documents that had one.
func (ix *Index) embedDocuments(ctx context.Context, docs []*storedDocument) (int, error) {
	chunks := make([][]string, len(docs))
	parallel.For(len(docs), func(i int) {
		chunks[i] = ix.splitChunks(docs[i].Document)
	})
	var texts []string
	var targets []*[]float32
	embeddedCount := 0
	for i, s := range docs {
		digests := make([]string, len(chunks[i]))
		vectors := make([][]float32, len(chunks[i]))
		before := len(texts)
		for c, chunk := range chunks[i] {
			digests[c] = computeDigest(chunk)
			if old := slices.Index(s.Chunks, digests[c]); old >= 0 {
				vectors[c] = s.vectors[old]
			} else {
				texts = append(texts, chunk)
				targets = append(targets, &vectors[c])
			}
		}
		s.Chunks = digests
		s.vectors = vectors
		s.embedded = true
		if len(texts) > before {
			embeddedCount++
		}
	}
	if len(texts) == 0 {
		return 0, nil
	}
	vectors, err := ix.opts.Embedder.Embed(ctx, texts)
	if err != nil {
		return 0, err
	}
	for i, target := range targets {
		*target = vectors[i]
	}
	return embeddedCount, nil
}

// splitChunks returns the embedder's inputs for a document. Each comment is a separate
// chunk, so a new comment leaves the other chunks unchanged.
func (ix *Index) splitChunks(d Document) []string {
	split := func(body string, limit int) []string {
		return ix.opts.Embedder.Chunks(d.Title, text.Truncate(body, maxSearchedBytes), limit)
	}
	chunks := split(d.Text, maxTextChunks)
	if len(chunks) == 0 {
		chunks = []string{""}
	}
	limit := len(chunks) + maxCommentChunks
	for _, c := range d.Comments {
		if len(chunks) < limit {
			chunks = append(chunks, split(c.Text, 1)...)
		}
	}
	for i, chunk := range chunks {
		chunks[i] = strings.TrimSpace(d.Title + "\n" + chunk)
	}
	return chunks
}
