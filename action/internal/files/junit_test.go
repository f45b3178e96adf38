package files

import (
	"slices"
	"testing"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/action/internal/report"
)

func formatReport(testName, message string) string {
	return `<testsuite><testcase name="` + testName + `"><failure message="` + message + `"/></testcase></testsuite>`
}

func TestJUnitReadsEveryReportInArchive(t *testing.T) {
	input := gzipText(createTar(
		member{"reports/a.xml", formatReport("test_a", "KeyError: cents")},
		member{"reports/a.txt", "not a report"},
		member{"reports/b.XML.gz", gzipText(formatReport("test_b", "timeout while connecting"))},
		member{"reports/c.xml", "<testsuite><testcase"},
	))
	failures, err := mergeReports(t, writeFile(t, input))
	assertErrorContains(t, err, "input/reports/c.xml: ")
	var got []string
	for _, failure := range failures {
		got = append(got, failure.Tests...)
	}
	if expected := []string{"test_a", "test_b"}; !slices.Equal(got, expected) {
		t.Errorf("got tests %q, expected %q", got, expected)
	}
}

func TestJUnitRejectsArchiveWithoutReport(t *testing.T) {
	_, err := mergeReports(t, writeFile(t, createZip(member{"a.log", "A"})))
	assertErrorContains(t, err, "contains no .xml file")
}

func mergeReports(t *testing.T, pattern string) ([]report.Failure, error) {
	t.Helper()
	result := new(extract.Extractor).Extract(t.Context(), &ci.Job{Reports: NewReportSource(pattern)}, nil)
	return result.Failures, result.ReadErr
}
