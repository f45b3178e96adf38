package retrieval

import (
	"bytes"
	"sync"
	"sync/atomic"

	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
)

// maxCachedPayloadBytes limits the payloads in a documentCache. Its memory use is about four times that.
const maxCachedPayloadBytes = 8 << 20

// A documentCache keeps documents decoded and tokenized, which saves a third of the search
// time because long documents are candidates for many queries. It never evicts, and is
// safe for concurrent use.
type documentCache struct {
	byID         sync.Map
	payloadBytes atomic.Int64
}

// A cachedDocument is shared by searches and must not be modified.
type cachedDocument struct {
	payload   []byte
	document  Document
	traces    terms.Traces
	getTokens func() terms.Content
}

// getDocument returns the document of r, from the cache if its payload is unchanged.
func (s *documentCache) getDocument(r store.Record) (*cachedDocument, error) {
	if known, ok := s.byID.Load(r.ID); ok && bytes.Equal(known.(*cachedDocument).payload, r.Payload) {
		return known.(*cachedDocument), nil
	}
	decoded, err := decodeRecord(store.Record{Entry: r.Entry, Payload: r.Payload})
	if err != nil {
		return nil, err
	}
	d := &cachedDocument{r.Payload, decoded.Document, decoded.Traces, sync.OnceValue(decoded.tokenize)}
	if s.payloadBytes.Add(int64(len(r.Payload))) <= maxCachedPayloadBytes {
		s.byID.Store(r.ID, d)
	}
	return d, nil
}

// getAsOfQuery returns the document and its tokens, without the comments after the query's cutoff.
func (d *cachedDocument) getAsOfQuery(q Query) (Document, terms.Content) {
	seen := storedDocument{Document: d.document.AsOf(q.Before), Traces: d.traces}
	if len(seen.Document.Comments) < len(d.document.Comments) {
		return seen.Document, seen.tokenize()
	}
	return seen.Document, d.getTokens()
}
