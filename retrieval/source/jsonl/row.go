package jsonl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"example.com/culprit/retrieval"
)

// ReadRows yields the BEIR rows of a file as documents, in order. Queries have the same
// format. It stops at the first error, which names the file and line.
func ReadRows(path string) iter.Seq2[retrieval.Document, error] {
	return func(yield func(retrieval.Document, error) bool) {
		firstLine := map[string]int{}
		for line, err := range ReadLines[row](path) {
			if err != nil {
				yield(retrieval.Document{}, err)
				return
			}
			doc, err := line.Value.toDocument()
			if first := firstLine[doc.ID]; err == nil && first != 0 {
				err = fmt.Errorf("duplicate _id %q, first used on line %d", doc.ID, first)
			}
			if err != nil {
				yield(retrieval.Document{}, fmt.Errorf("%s:%d: %w", path, line.Number, err))
				return
			}
			firstLine[doc.ID] = line.Number
			if !yield(doc, nil) {
				return
			}
		}
	}
}

type row struct {
	ID rowID `json:"_id"`
	// Title and Text are pointers, to distinguish empty values from missing keys.
	Title    *string `json:"title"`
	Text     *string `json:"text"`
	Metadata struct {
		Created     string   `json:"created"`
		URL         string   `json:"url"`
		State       string   `json:"state"`
		Labels      []string `json:"labels"`
		DuplicateOf rowID    `json:"duplicate_of"`
	} `json:"metadata"`
}

func (r *row) toDocument() (retrieval.Document, error) {
	if r.ID == "" {
		return retrieval.Document{}, errors.New(`row has no "_id"`)
	}
	if r.Title == nil && r.Text == nil {
		return retrieval.Document{}, errors.New(`row has neither "text" nor "title"`)
	}
	created, err := parseTime(r.Metadata.Created)
	return retrieval.Document{
		ID:          string(r.ID),
		Title:       *cmp.Or(r.Title, new("")),
		Text:        *cmp.Or(r.Text, new("")),
		URL:         r.Metadata.URL,
		State:       strings.ToLower(r.Metadata.State),
		Labels:      r.Metadata.Labels,
		Created:     created,
		DuplicateOf: string(r.Metadata.DuplicateOf),
	}, err
}

// A rowID is a JSON string, or a number kept digit for digit.
type rowID string

func (i *rowID) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || ('0' <= data[0] && data[0] <= '9') {
		*i = rowID(data)
		return nil
	}
	if json.Unmarshal(data, (*string)(i)) != nil {
		return fmt.Errorf("id is %.40s, expected a string or a number", data)
	}
	return nil
}

// isoLayouts are the forms of ISO 8601 that exports use. No zone means UTC.
var isoLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05", "2006-01-02T15:04",
	time.DateOnly,
}

func parseTime(value string) (time.Time, error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return time.Time{}, nil
	}
	for _, layout := range isoLayouts {
		if parsed, err := time.Parse(layout, strings.Replace(value, " ", "T", 1)); err == nil {
			return parsed.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf(`"metadata.created" is %.40q, expected a time such as 2026-01-31T09:30:00Z`, value)
}
