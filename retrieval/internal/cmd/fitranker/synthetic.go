package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/culprit/analyzer"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
)

// The labelled trackers are large, and few of their queries are CI failures. So small
// synthetic trackers are added: real failures from CI logs become issues, among hard
// negatives and real issues of other projects.

// A failure is the first that the analyzer finds in a project's log.
type failure struct {
	analyzer.Failure
	project string
}

// readFailures returns the distinct failures of each project, limited so that no project dominates.
func readFailures(logs []failedLog) ([]failure, error) {
	const maxPerProject = 12
	var failures []failure
	headlines := map[string][]string{}
	for _, log := range logs {
		if len(headlines[log.project]) == maxPerProject {
			continue
		}
		file, err := os.Open(log.path)
		if err != nil {
			return nil, err
		}
		found, err := analyzer.Analyze(file, analyzer.Options{})
		file.Close()
		if err != nil {
			return nil, err
		}
		if len(found) == 0 || found[0].Generic {
			continue
		}
		if headline := analyzer.Fingerprint(found[0].Headline); !slices.Contains(headlines[log.project], headline) {
			headlines[log.project] = append(headlines[log.project], headline)
			failures = append(failures, failure{found[0], log.project})
		}
	}
	return failures, nil
}

// A syntheticTracker is a generated corpus with its queries.
type syntheticTracker struct {
	docs  []retrieval.Document
	cases []eval.Case
}

type trackerGenerator struct {
	*rand.Rand
	failures []failure
	// distractors are issues unrelated to the failures.
	distractors []retrieval.Document
	// hasOldAnswers gives relevant issues the same age distribution as the others.
	hasOldAnswers bool
}

var queryTime = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// generateTrackers uses each failure once, in trackers of various sizes.
func (p *trackerGenerator) generateTrackers() []syntheticTracker {
	sizes := []int{1, 2, 3, 3, 3, 5, 8, 8, 15, 30, 30, 100, 300, 1000}
	var trackers []syntheticTracker
	for rest := p.failures; len(rest) > 0; {
		size := chooseRandom(p, sizes)
		failureCount := min(len(rest), 1+size/8, 12)
		trackers = append(trackers, p.generateTracker(rest[:failureCount], size))
		rest = rest[failureCount:]
	}
	return trackers
}

func (p *trackerGenerator) generateTracker(failures []failure, size int) syntheticTracker {
	var t syntheticTracker
	addAged := func(d retrieval.Document, hours float64) string {
		d.ID = fmt.Sprint(len(t.docs))
		d.Created = queryTime.Add(-time.Duration(1+hours) * time.Hour)
		t.docs = append(t.docs, d)
		return d.ID
	}
	// As in real trackers, ages are uniform, and relevant issues are mostly recent.
	const trackerHours = 3 * 365 * 24
	add := func(d retrieval.Document) { addAged(d, trackerHours*p.Float64()) }
	for _, f := range failures {
		issue := p.generateIssue(f.Failure)
		hours := math.Pow(trackerHours, math.Sqrt(p.Float64()))
		if p.hasOldAnswers {
			hours = trackerHours * p.Float64()
		}
		answer := addAged(issue, hours)
		t.cases = append(t.cases, eval.Case{
			ID:       f.project,
			Query:    p.generateQuery(f.Failure),
			Relevant: map[string]float64{answer: 1},
		})
		if len(t.docs) < size && p.IntN(3) == 0 {
			add(p.generateIssue(p.generateHardNegative(f.Failure)))
		}
	}
	for len(t.docs) < size {
		other := chooseRandom(p, p.failures)
		unrelated := !slices.ContainsFunc(failures, func(f failure) bool { return f.project == other.project })
		if unrelated && p.IntN(size+6) < 4 {
			add(p.generateIssue(other.Failure))
		} else {
			add(chooseRandom(p, p.distractors))
		}
	}
	return t
}

// generateQuery returns the action's query for f, or a part of the failure as a user would paste it.
func (p *trackerGenerator) generateQuery(f analyzer.Failure) retrieval.Query {
	q := retrieval.FailureQuery(f)
	switch p.IntN(5) {
	case 0:
		q = retrieval.Query{Text: f.Headline}
	case 1:
		q = retrieval.Query{Text: f.Excerpt}
	}
	q.Before = queryTime
	return q
}

var (
	numberPattern = regexp.MustCompile(`\b\d+\b`)
	namePattern   = regexp.MustCompile(`[A-Za-z]\w{3,}`)
)

// generateIssue returns a realistic report of f: it quotes a varying part of the log,
// possibly with other numbers, under a title that may not name the error.
func (p *trackerGenerator) generateIssue(f analyzer.Failure) retrieval.Document {
	prose := chooseRandom(p, p.distractors)
	quote := chooseRandom(p, []string{f.Headline, f.Headline, f.Excerpt, f.Excerpt, retrieval.FailureQuery(f).Text})
	if p.IntN(2) == 0 {
		quote = numberPattern.ReplaceAllStringFunc(quote, func(string) string { return fmt.Sprint(p.IntN(500)) })
	}
	titles := []string{prose.Title, prose.Title, takeWords(f.Headline, 4+p.IntN(12))}
	if len(f.Tests) > 0 {
		titles = append(titles, f.Tests[0]+" fails", "Flaky "+f.Tests[0])
	}
	quote = strings.ToValidUTF8(quote[:min(len(quote), 4000)], "")
	text := takeWords(prose.Text, p.IntN(60)) + "\n\n```\n" + quote + "\n```\n"
	return retrieval.Document{Title: chooseRandom(p, titles), Text: text}
}

// generateHardNegative returns a different failure that resembles f: the same location
// with another error, or the same error with other names.
func (p *trackerGenerator) generateHardNegative(f analyzer.Failure) analyzer.Failure {
	other := chooseRandom(p, p.failures).Headline
	replacements := []string{f.Headline, other}
	if p.IntN(2) == 0 {
		replacements = nil
		// The longest words are the likeliest to be names.
		names := namePattern.FindAllString(strings.Join(append([]string{f.Headline}, f.Tests...), " "), -1)
		names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(f.ErrorType, name) })
		slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
		for _, name := range names[:min(len(names), 2+len(names)/4)] {
			otherNames := append(namePattern.FindAllString(other, -1), "other")
			replacements = append(replacements, name, chooseRandom(p, otherNames))
		}
	}
	if len(replacements) == 0 {
		replacements = []string{f.Headline, other}
	}
	replace := strings.NewReplacer(replacements...).Replace
	f.Headline = replace(f.Headline)
	f.Excerpt = replace(f.Excerpt)
	f.Trace = replace(f.Trace)
	f.Tests = slices.Clone(f.Tests)
	for i, test := range f.Tests {
		f.Tests[i] = replace(test)
	}
	return f
}

func chooseRandom[T any](p *trackerGenerator, from []T) T { return from[p.IntN(len(from))] }

func takeWords(text string, n int) string {
	words := strings.Fields(text)
	return strings.Join(words[:min(n, len(words))], " ")
}
