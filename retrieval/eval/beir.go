package eval

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/culprit/retrieval/source/jsonl"
)

// ReadQueries reads a file of BEIR queries, with no labels.
func ReadQueries(path string) ([]Case, error) {
	var cases []Case
	for row, err := range jsonl.ReadRows(path) {
		if err != nil {
			return nil, err
		}
		cases = append(cases, toCase(row))
	}
	return cases, nil
}

// ReadBEIR returns the queries in the file queries that have labels in the given splits of
// the BEIR directory dir.
func ReadBEIR(dir, queries string, splits ...string) ([]Case, error) {
	labels := map[string]map[string]float64{}
	for _, split := range splits {
		if err := readLabels(filepath.Join(dir, "qrels", split+".tsv"), labels); err != nil {
			return nil, err
		}
	}
	cases, err := ReadQueries(queries)
	for i := range cases {
		cases[i].Relevant = labels[cases[i].ID]
	}
	return slices.DeleteFunc(cases, func(c Case) bool { return c.Relevant == nil }), err
}

func readLabels(path string, labels map[string]map[string]float64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	rows := csv.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	rows.Comma = '\t'
	rows.LazyQuotes = true
	rows.FieldsPerRecord = -1
	for first := true; ; first = false {
		fields, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for len(fields) > 0 && strings.TrimSpace(fields[len(fields)-1]) == "" {
			fields = fields[:len(fields)-1]
		}
		if len(fields) == 0 {
			continue
		}
		grade, err := strconv.ParseFloat(strings.TrimSpace(fields[len(fields)-1]), 64)
		switch {
		case len(fields) == 3 && err != nil && first: // the header
		case len(fields) != 3 || err != nil || math.IsNaN(grade) || math.IsInf(grade, 0):
			line, _ := rows.FieldPos(0)
			return fmt.Errorf("%s:%d: expected a query ID, a document ID and a score, separated by tabs", path, line)
		case grade > 0:
			query := strings.TrimSpace(fields[0])
			if labels[query] == nil {
				labels[query] = map[string]float64{}
			}
			labels[query][strings.TrimSpace(fields[1])] = grade
		}
	}
}
