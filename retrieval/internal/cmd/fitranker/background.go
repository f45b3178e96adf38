package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/internal/terms"
	"example.com/culprit/retrieval/source/jsonl"
)

// A failedLog is one case of a set of CI logs.
type failedLog struct {
	project, path string
}

func listLogs(dir string) ([]failedLog, error) {
	lists, err := filepath.Glob(filepath.Join(dir, "*", "cases.jsonl"))
	if err != nil {
		return nil, err
	}
	var logs []failedLog
	for _, list := range lists {
		for line, err := range jsonl.ReadLines[struct{ ID, Repo, Log string }](list) {
			if err != nil {
				return nil, err
			}
			set := filepath.Dir(list)
			logs = append(logs, failedLog{
				cmp.Or(line.Value.Repo, filepath.Base(set)), filepath.Join(set, line.Value.Log),
			})
		}
	}
	return logs, nil
}

// A termCounter counts the texts that contain each term.
type termCounter struct {
	documentFrequencies map[uint32]int
	textCount           int
}

func (t *termCounter) add(text string) {
	if t.documentFrequencies == nil {
		t.documentFrequencies = map[uint32]int{}
	}
	for _, term := range slices.Compact(slices.Sorted(slices.Values(rank.ExtractBackgroundTerms(terms.Tokenize(text))))) {
		t.documentFrequencies[term]++
	}
	t.textCount++
}

func (t *termCounter) getFrequency(term uint32) float64 {
	return float64(t.documentFrequencies[term]) / float64(t.textCount)
}

// The thresholds from which a term is common.
const (
	minCommonProjects  = 4
	minCommonFrequency = 0.002
)

// computeBackground finds the terms that occur in the error lines of many projects' logs,
// or are frequent in at least two corpora. The vocabulary of a single project is thus
// never common.
func computeBackground(logs []failedLog, corpora []string) (rank.BackgroundFrequencies, error) {
	logCounter, err := countLogTerms(logs)
	if err != nil {
		return nil, err
	}
	common := map[uint32]float64{}
	for term, projects := range logCounter.documentFrequencies {
		if projects >= minCommonProjects {
			common[term] = logCounter.getFrequency(term)
		}
	}
	maxFrequencies := map[uint32]float64{}
	for _, corpus := range corpora {
		var t termCounter
		for d, err := range jsonl.ReadRows(corpus) {
			if err != nil {
				return nil, err
			}
			t.add(d.Title + "\n" + d.Text)
		}
		for term := range t.documentFrequencies {
			if both := min(maxFrequencies[term], t.getFrequency(term)); both >= minCommonFrequency {
				common[term] = max(common[term], both)
			}
			maxFrequencies[term] = max(maxFrequencies[term], t.getFrequency(term))
		}
	}
	return rank.NewBackgroundFrequencies(common), nil
}

func countLogTerms(logs []failedLog) (*termCounter, error) {
	keywords := []string{
		"error", "fail", "exception", "fatal", "panic", "cannot", "could not", "denied", "timed out", "traceback",
		"not found", "exit", "assert", "\tat ", "  at ", "file \"",
	}
	byProject := map[string][]string{}
	for _, log := range logs {
		data, err := os.ReadFile(log.path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(data)) {
			lower := strings.ToLower(line)
			hasKeyword := slices.ContainsFunc(keywords, func(keyword string) bool {
				return strings.Contains(lower, keyword)
			})
			if len(line) < 500 && hasKeyword {
				byProject[log.project] = append(byProject[log.project], strings.Clone(ansi.Strip(line)))
			}
		}
	}
	var t termCounter
	for _, lines := range byProject {
		t.add(strings.Join(lines, "\n"))
	}
	return &t, nil
}
