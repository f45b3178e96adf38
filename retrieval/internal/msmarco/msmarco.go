// Package msmarco reads JSON lines in the format of MS MARCO: a query with a list of passages.
package msmarco

import (
	"errors"
	"fmt"
	"iter"

	"example.com/culprit/retrieval/source/jsonl"
)

// A Row is a query with its passages.
type Row struct {
	Query    string
	Passages []string

	// location is the file and line, for error messages.
	location string
	// labels has each passage's grade, or else its is_selected, or nil.
	labels []any
}

type encodedRow struct {
	Query    *string `json:"query"`
	Passages []struct {
		Text *string `json:"passage_text"`
		// Only training reads the labels, so their types are checked by [Row.ParseGrades].
		Selected any `json:"is_selected"`
		Grade    any `json:"grade"`
	} `json:"passages"`
}

// Read yields the rows of the file at path, or of standard input for "-". It
// stops at the first error, which names the file and line.
func Read(path string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for line, err := range jsonl.ReadLines[encodedRow](path) {
			if err != nil {
				yield(Row{}, err)
				return
			}
			location := fmt.Sprintf("%s:%d", path, line.Number)
			row, err := line.Value.toRow(location)
			if err != nil {
				yield(Row{}, fmt.Errorf("%s: %w", location, err))
				return
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

func (e encodedRow) toRow(location string) (Row, error) {
	if e.Query == nil || e.Passages == nil {
		return Row{}, errors.New(`row has no query or no passages, ` +
			`expected {"query": "…", "passages": [{"passage_text": "…"}]}`)
	}
	row := Row{Query: *e.Query, Passages: make([]string, len(e.Passages)), location: location}
	for i, passage := range e.Passages {
		if passage.Text == nil {
			return Row{}, fmt.Errorf("passage %d has no passage_text", i+1)
		}
		row.Passages[i] = *passage.Text
		label := passage.Grade
		if label == nil {
			label = passage.Selected
		}
		row.labels = append(row.labels, label)
	}
	return row, nil
}

// ParseGrades returns the grade of each passage, or nil if none has a label.
// A negative grade, which TREC uses for spam and unjudged passages, becomes 0.
func (r Row) ParseGrades() ([]float32, error) {
	var grades []float32
	for i, label := range r.labels {
		if label != nil && grades == nil {
			grades = make([]float32, len(r.labels))
		}
		switch label := label.(type) {
		case nil:
		case float64:
			grades[i] = float32(max(label, 0))
		case bool:
			if label {
				grades[i] = 1
			}
		default:
			return nil, fmt.Errorf("%s: grade or is_selected of passage %d is %#v, expected a number",
				r.location, i+1, label)
		}
	}
	return grades, nil
}
