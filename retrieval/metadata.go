package retrieval

import (
	"encoding/json"
	"fmt"

	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/store"
)

// formatVersion is the version of the metadata, and of the payloads and stamps of records.
const formatVersion = 1

// redactionRulesVersion identifies the built-in rules of package redact.
// Increment it when they mask more, so that stored documents are redacted again.
const redactionRulesVersion = 1

// metadata describes an index. It is the zero value for an empty store.
type metadata struct {
	Format int `json:"format"`
	// Terms is the [terms.Version] under which records were derived.
	Terms int `json:"terms"`
	// Embedder is the name of the embedder, or "" if the index has no dense field.
	Embedder   string `json:"embedder,omitempty"`
	Dimensions int    `json:"dimensions,omitempty"`
	// NGrams is the name of the trained n-gram embedder, or "" if the index has no field for one.
	NGrams          string `json:"ngrams,omitempty"`
	NGramDimensions int    `json:"ngram_dimensions,omitempty"`
	// Redactions is the digest of the custom patterns that were applied to all documents.
	Redactions string `json:"redactions,omitempty"`
	// RedactionRules is the [redactionRulesVersion] that was applied to the documents.
	RedactionRules int `json:"redaction_rules,omitempty"`
	// Cursors maps the name of each source to the position of its next update.
	Cursors map[string]string `json:"cursors,omitempty"`
}

func (m metadata) buildSchema() store.Schema {
	fields := store.Schema{Sparse: append(terms.ListFields(), pinsField), Dense: map[string]int{}}
	if m.Embedder != "" {
		fields.Dense[denseField] = m.Dimensions
	}
	if m.NGrams != "" {
		fields.Dense[ngramField] = m.NGramDimensions
	}
	return fields
}

// decodeMetadata returns the zero value for the nil data of an empty store.
func decodeMetadata(data []byte) (metadata, error) {
	if data == nil {
		return metadata{}, nil
	}
	var m metadata
	if err := json.Unmarshal(data, &m); err != nil {
		return metadata{}, fmt.Errorf("index metadata is %w (%w); run culprit index to repair it, which keeps "+
			"all readable documents",
			store.ErrCorrupt, err)
	}
	if m.Format > formatVersion {
		return metadata{}, fmt.Errorf("index format is %d, expected at most %d; a newer culprit wrote it, so upgrade",
			m.Format, formatVersion)
	}
	return m, nil
}

func (m metadata) encode() []byte {
	data, _ := json.Marshal(m) // numbers and strings always encode
	return data
}

// upgrade returns m in the current format, for the given n-gram embedder and redactor.
func (m metadata) upgrade(ngrams *ngram.Model, redactor *redact.Redactor) metadata {
	m.Format = formatVersion
	m.Terms = terms.Version
	// N-gram vectors are cheap to compute, so they are replaced without --rebuild.
	m.NGrams = ""
	m.NGramDimensions = 0
	if ngrams != nil {
		m.NGrams = ngrams.Name()
		m.NGramDimensions = ngrams.Dimensions()
	}
	m.Redactions = digestPatterns(redactor)
	m.RedactionRules = redactionRulesVersion
	return m
}

// needsRedaction reports whether the stored documents may contain text that redactor masks.
func (m metadata) needsRedaction(redactor *redact.Redactor) bool {
	patterns := digestPatterns(redactor)
	return m.RedactionRules != redactionRulesVersion || (patterns != "" && patterns != m.Redactions)
}

// digestPatterns returns the digest of the custom patterns, or "" if there are none.
func digestPatterns(redactor *redact.Redactor) string {
	patterns := redactor.Patterns()
	if len(patterns) == 0 {
		return ""
	}
	return computeDigest(fmt.Sprint(patterns))
}
