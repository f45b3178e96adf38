package analyzer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/culprit/analyzer"
)

func mergeReport(t *testing.T, failures []analyzer.Failure, report string) []analyzer.Failure {
	t.Helper()
	merged, err := analyzer.MergeJUnit(failures, strings.NewReader(report))
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

func formatFailedCase(name, message string) string {
	return fmt.Sprintf(`<testcase name=%q><failure message=%q/></testcase>`, name, message)
}

func formatSuite(elements ...string) string {
	return `<testsuite name="shop">` + strings.Join(elements, "") + "</testsuite>"
}

func listHeadlines(failures []analyzer.Failure) []string {
	var headlines []string
	for _, failure := range failures {
		headlines = append(headlines, failure.Headline)
	}
	return headlines
}

func TestMergeJUnitKeepsEveryFailure(t *testing.T) {
	failed := formatFailedCase("adds", "too low")
	const passed = `<testcase name="adds"/>`
	for name, test := range map[string]struct {
		stepOutput, report string
		expected           []string
	}{
		"cases with one name": {
			report:   formatSuite(failed, formatFailedCase("adds", "too high")),
			expected: []string{"too low", "too high"},
		},
		"a passed case with the same name": {report: formatSuite(failed, passed), expected: []string{"too low"}},
		"a retried case that the log omits": {
			stepOutput: fmt.Sprintf(goTestTemplate, "TestTax", "0.01s", 9, "no rate"),
			report:     formatSuite(failed, passed), expected: []string{"no rate"},
		},
		"two errors of one case": {
			report: formatSuite(`<testcase name="adds"><failure message="too low"/><error message="no ` +
				`button"/></testcase>`),
			expected: []string{"too low", "no button"},
		},
		"an error of the suite": {report: formatSuite(`<error message="no driver"/>`), expected: []string{"no driver"}},
	} {
		got := listHeadlines(mergeReport(t, analyzeStep(test.stepOutput, analyzer.Options{}), test.report))
		if !slices.Equal(got, test.expected) {
			t.Errorf("%s: got %q, expected %q", name, got, test.expected)
		}
	}
}

func TestMergeJUnitAddsAnItemForEachCase(t *testing.T) {
	old := formatFailedCase("adds", "too low")
	base := mergeReport(t, analyzeStep("ran 40 checks", analyzer.Options{}), formatSuite(old))
	for report, expected := range map[string]bool{
		formatSuite(old):      true,
		formatSuite(old, old): false,
		formatSuite(old, formatFailedCase("removes", "too low")): false,
		formatSuite(formatFailedCase("adds", "too high")):        false,
	} {
		current := mergeReport(t, analyzeStep("ran 41 checks", analyzer.Options{}), report)
		if got := isCleared(current, base); got != expected {
			t.Errorf("%s: got cleared %v, expected %v", report, got, expected)
		}
	}
}

func TestACorruptReportSetsIncomplete(t *testing.T) {
	report := strings.NewReader("<testsuite>" + formatFailedCase("adds", "too low") + "<testca")
	failures, err := analyzer.MergeJUnit(nil, report)
	if err == nil || !isIncomplete(failures) {
		t.Errorf("got Incomplete %v and error %v, expected true and an error", isIncomplete(failures), err)
	}
}

func TestSkipSignaturesDoesNotChangeWhatIsMerged(t *testing.T) {
	const stepOutput = "--- FAIL: TestAdds (0.00s)\n    cart_test.go:9: too low\n"
	report := formatSuite(formatFailedCase("TestAdds", "too high"), formatFailedCase("TestAdds", "too low"))
	expected := listHeadlines(mergeReport(t, analyzeStep(stepOutput, analyzer.Options{}), report))
	got := listHeadlines(mergeReport(t, analyzeStep(stepOutput, analyzer.Options{SkipSignatures: true}), report))
	if len(expected) != 2 || !slices.Equal(got, expected) {
		t.Errorf("got %q without signatures and %q with them, expected the same two", got, expected)
	}
}
