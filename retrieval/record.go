package retrieval

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
)

// A storedDocument is the content of a record. All fields except Document and digest are derived.
type storedDocument struct {
	Document Document     `json:"document"`
	Traces   terms.Traces `json:"traces,omitzero"`
	// Chunks has the digest of the input text of each vector.
	Chunks  []string `json:"chunks,omitempty"`
	vectors [][]float32
	// digest is that of the document before redaction.
	digest string
	// embedded is false if the vectors are missing or were computed from an older text.
	embedded bool
}

// A record's stamp is its digest, then this suffix once it is embedded.
const embeddedSuffix = "+dense"

func parseStamp(stamp string) (digest string, embedded bool) {
	return strings.CutSuffix(stamp, embeddedSuffix)
}

func computeDigest(texts ...string) string {
	sum := sha256.New()
	for _, text := range texts {
		fmt.Fprint(sum, len(text), " ")
		_, _ = io.WriteString(sum, text)
	}
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

func (d Document) computeDigest() (string, error) {
	text := d.Text
	d.Text = "" // hashed directly, because encoding it as JSON is slow
	encoded, err := json.Marshal(d)
	if err != nil {
		return "", fmt.Errorf("document %q: %w", d.ID, err)
	}
	return computeDigest(string(encoded), text), nil
}

// redactAndParse redacts the document and extracts its stack traces.
func (s *storedDocument) redactAndParse(redactor *redact.Redactor) {
	original := s.Document
	s.Document = original.redactSecrets(redactor)
	body := s.Document.Body()
	s.Traces = terms.ExtractTraces(analyzer.Extract(body))
	// If redaction changed the text, its vectors are out of date.
	s.embedded = s.embedded && original.Title == s.Document.Title && original.Body() == body
}

func (s *storedDocument) tokenize() terms.Content {
	return terms.Content{
		Title:  terms.Tokenize(s.Document.Title),
		Body:   terms.Tokenize(s.Document.Body()),
		Traces: s.Traces,
	}
}

func (s *storedDocument) toRecord(ngrams *ngram.Model) (store.Record, error) {
	payload, err := json.Marshal(s)
	r := store.Record{
		ID: s.Document.ID, Source: s.Document.Source, Stamp: s.digest,
		Created: s.Document.Created,
		Payload: payload,
		Sparse:  map[string][]store.Term{},
		Dense:   map[string][][]float32{},
	}
	subject := s.tokenize()
	for _, field := range terms.ListFields() {
		r.Sparse[field] = subject.ComputeDocumentVector(field)
	}
	if s.embedded {
		r.Stamp += embeddedSuffix
	}
	if len(s.Document.Pins) > 0 {
		r.Sparse[pinsField] = newPinVector()
	}
	if len(s.vectors) > 0 {
		r.Dense[denseField] = s.vectors
	}
	if ngrams != nil {
		d := s.Document
		r.Dense[ngramField] = ngrams.EmbedDocument(ngram.Text{Title: d.Title, Body: d.Body(), Tags: d.Labels})
	}
	return r, err
}

// decodeRecord is the inverse of [storedDocument.toRecord].
func decodeRecord(r store.Record) (*storedDocument, error) {
	s := &storedDocument{vectors: r.Dense[denseField]}
	s.digest, s.embedded = parseStamp(r.Stamp)
	if err := json.Unmarshal(r.Payload, s); err != nil {
		return nil, fmt.Errorf("index record %q is %w (%w); run culprit index --rebuild, which keeps all "+
			"readable documents",
			r.ID, store.ErrCorrupt, err)
	}
	return s, nil
}
