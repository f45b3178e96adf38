package rank

import (
	"slices"
	"strings"
	"testing"

	"example.com/culprit/analyzer/internal/steps"
)

const exitLine = "Process completed with exit code 1."

// rankLog ranks the lines of log. baseline is the log of a passing run.
func rankLog(t *testing.T, model *Model, log, baseline string) []Candidate {
	t.Helper()
	failedSteps, err := steps.CollectAndParse(strings.NewReader(log), false)
	if err != nil {
		t.Fatal(err)
	}
	if err := steps.MarkBaselineLines(failedSteps, strings.NewReader(baseline)); err != nil {
		t.Fatal(err)
	}
	return model.RankHeadlines(ExtractFeatures(failedSteps), false)
}

func formatFailedStep(lines ...string) string {
	const header = "##[group]Run make\nmake\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n"
	return header + strings.Join(lines, "\n") + "\n##[error]" + exitLine + "\n"
}

func TestHeadlineOfAFailedStep(t *testing.T) {
	const cause = "orders.avsc: field total is missing a default"
	const noise = "ERROR: cannot reach the telemetry server"
	const diagnostic = "a.c:1:1: error: no member 'x'"
	for name, test := range map[string]struct {
		lines              []string
		baseline, expected string
	}{
		"only an exit code":         {lines: []string{"Unpacking tools"}, expected: exitLine},
		"an error before a wrapper": {lines: []string{cause, "make: *** [all] Error 1"}, expected: cause},
		"a parsed error":            {lines: []string{noise, diagnostic}, expected: diagnostic},
		"the first diagnostic": {
			lines:    []string{diagnostic, "a.c:2:1: error: no member 'y'"},
			expected: diagnostic,
		},
		"an error before its count": {
			lines:    []string{"[FAIL] " + cause, "1 check failed"},
			expected: "[FAIL] " + cause,
		},
		"an error in the baseline":  {lines: []string{cause, noise}, baseline: noise, expected: cause},
		"an error of passing tests": {lines: []string{noise, "12 passed in 0.3s", cause}, expected: cause},
		"an error of the exit trap": {
			lines:    []string{"+ trap report EXIT", cause, "+ report", noise},
			expected: cause,
		},
		"an error of a passed layer": {lines: []string{"#7 0.912 " + noise, "#7 DONE 2s", cause}, expected: cause},
	} {
		for modelName, model := range map[string]*Model{"priors": {}, "built-in model": LoadDefaultModel()} {
			ranked := rankLog(t, model, formatFailedStep(test.lines...), test.baseline)
			if got := ranked[0].getLine().Text; got != test.expected {
				t.Errorf("%s, %s: got %q, expected %q", name, modelName, got, test.expected)
			}
		}
	}
}

func TestOverridesReplaceTheBestCandidate(t *testing.T) {
	const retried = "curl: (22) The requested URL returned error: 404"
	for name, test := range map[string]struct {
		lines []string
		// bestIndex is the line that is put first, and expectedIndex the one that must replace it.
		bestIndex, expectedIndex int
	}{
		"an exit code": {[]string{"[FAIL] the schema has no default"}, 1, 0},
		"an unparsed line before a timeout": {
			[]string{"error: the cache is cold", "##[error]The action 'Test' has timed out after 5 minutes."}, 0, 1,
		},
		"a summary":          {[]string{"--- FAIL: TestAdd (0s)", "    a_test.go:9: got 3", "FAIL\tshop\t0.1s"}, 2, 1},
		"a counter":          {[]string{"[FAIL] the schema has no default", "checked orders, 2 failed"}, 1, 0},
		"a later diagnostic": {[]string{"a.c:1:1: error: no 'x'", "a.c:2:1: error: no 'y'"}, 1, 0},
		"a later file":       {[]string{"docs/a.md", "docs/b.md"}, 1, 0},
		"an earlier attempt": {[]string{retried, "Sleeping", retried}, 0, 2},
	} {
		ranked := rankLog(t, &Model{}, formatFailedStep(test.lines...), "")
		best := slices.IndexFunc(ranked, func(c Candidate) bool { return c.Index == test.bestIndex })
		ranked[0], ranked[best] = ranked[best], ranked[0]
		applyOverrides(ranked)
		if got := ranked[0].Index; got != test.expectedIndex {
			t.Errorf("%s: got line %d, expected line %d", name, got, test.expectedIndex)
		}
	}
}

func TestALogWithoutAnOutcomeMustShowAFailure(t *testing.T) {
	const errorLine = "error: cannot open the cache\n"
	for name, test := range map[string]struct {
		log      string
		expected bool
	}{
		"an error at the end":        {errorLine, true},
		"a diagnostic":               {"a.c:1:1: error: no 'x'\n" + strings.Repeat("Copying a file\n", 100), true},
		"an error long before":       {errorLine + strings.Repeat("Copying a file\n", 100), false},
		"an error and passing tests": {errorLine + "12 passed in 0.3s\n", false},
		"an error and a built jar":   {errorLine + "[INFO] BUILD SUCCESS\n", false},
		"a warning":                  {"warning: cannot open the cache\n", false},
	} {
		if got := len(rankLog(t, LoadDefaultModel(), test.log, "")) > 0; got != test.expected {
			t.Errorf("%s: got a failure: %v, expected %v", name, got, test.expected)
		}
	}
}

func TestContextHasTheListUnderAHeadline(t *testing.T) {
	expected := []string{"These files are out of date:", "  docs/a.md", "  docs/b.md"}
	progress := slices.Repeat([]string{"Downloading a tool"}, 10)
	ranked := rankLog(t, LoadDefaultModel(), formatFailedStep(slices.Concat(progress, expected)...), "")
	var got []string
	for _, selected := range LoadDefaultModel().SelectContext(ranked) {
		got = append(got, selected.Text)
	}
	isMissing := func(line string) bool { return !slices.Contains(got, line) }
	if slices.ContainsFunc(expected, isMissing) || len(got) >= len(progress) {
		t.Errorf("got %q, expected %q and few other lines", got, expected)
	}
}
