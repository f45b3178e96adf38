package jenkins

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"iter"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"example.com/culprit/action/internal/ci"
)

const suiteFields = "suites[enclosingBlocks,cases[className,name,status,errorDetails,errorStackTrace]]"

// A testSuite is a suite of a test report, as Jenkins returns it.
type testSuite struct {
	// EnclosingBlocks are the IDs of the nodes that start the stages around the junit step.
	EnclosingBlocks []string
	Cases           []testCase
}

type testCase struct{ ClassName, Name, Status, ErrorDetails, ErrorStackTrace string }

// A junitSuite is a report in the form that the analyzer reads.
type junitSuite struct {
	XMLName xml.Name    `xml:"testsuite"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	Failure junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Trace   string `xml:",chardata"`
}

// newReportSource yields the failed tests of a build's selected suites as one report, if there are any.
func (p *Provider) newReportSource(ref buildRef, isSelected func(*testSuite) bool) ci.ReportSource {
	return func(ctx context.Context) iter.Seq2[ci.TestReport, error] {
		return func(yield func(ci.TestReport, error) bool) {
			suites, err := p.suites.Get(ref.getPath(), func() ([]testSuite, error) { return p.client.getFailedSuites(ctx, ref) })
			if err != nil {
				yield(ci.TestReport{}, fmt.Errorf("read the test report: %w", err))
				return
			}
			var converted junitSuite
			for _, s := range suites {
				if isSelected(&s) {
					converted.Cases = append(converted.Cases, convertCases(s.Cases)...)
				}
			}
			if len(converted.Cases) > 0 {
				encoded, err := xml.Marshal(converted)
				yield(ci.TestReport{Name: "the test report", Content: bytes.NewReader(encoded)}, err)
			}
		}
	}
}

// getFailedSuites returns a build's suites with only their failed cases, so that the cache stays small.
func (c *Client) getFailedSuites(ctx context.Context, ref buildRef) ([]testSuite, error) {
	var testReport struct {
		Suites []testSuite
		// ChildReports are those of a Maven project's modules.
		ChildReports []struct{ Result struct{ Suites []testSuite } }
	}
	err := c.getJSON(ctx, ref.getPath()+"testReport/", suiteFields+",childReports[result["+suiteFields+"]]", &testReport)
	suites := testReport.Suites
	for _, child := range testReport.ChildReports {
		suites = append(suites, child.Result.Suites...)
	}
	isNotFailed := func(c testCase) bool { return c.Status != "FAILED" && c.Status != "REGRESSION" }
	for i := range suites {
		suites[i].Cases = slices.Clone(slices.DeleteFunc(suites[i].Cases, isNotFailed))
	}
	return suites, err
}

func convertCases(cases []testCase) []junitCase {
	var converted []junitCase
	for _, c := range cases {
		details := junitFailure{Message: ansi.Strip(c.ErrorDetails), Trace: ansi.Strip(c.ErrorStackTrace)}
		converted = append(converted, junitCase{Class: c.ClassName, Name: c.Name, Failure: details})
	}
	return converted
}

// attachTestReports gives each failed node the suites that its stage recorded. The first also
// gets those that no failed stage recorded.
func (w *buildWalker) attachTestReports(nodes []jobNode, failedStages []*stage) {
	for i := range nodes {
		node := &nodes[i]
		if !node.isCause() || !node.build.hasFailedTests() {
			continue
		}
		node.Reports = w.provider.newReportSource(node.build.getRef(), func(recorded *testSuite) bool {
			encloses := func(s *stage) bool { return slices.Contains(recorded.EnclosingBlocks, s.start.ID) }
			stageIndex := slices.IndexFunc(failedStages, encloses)
			return stageIndex == i || (stageIndex < 0 && (i == 0 || len(failedStages) == 0))
		})
	}
}
