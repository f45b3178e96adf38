package format

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A TestFailure is a failed test case of a JUnit report.
type TestFailure struct {
	// The positions in Finding are indexes into Lines.
	Finding
	// Lines are the failure's message and trace.
	Lines []string
}

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr"`
	Line     string         `xml:"line,attr"`
	Failures []junitProblem `xml:"failure"`
	Skipped  *struct{}      `xml:"skipped"`
	Errors   []junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// ParseJUnit returns each failure and error of a JUnit XML report, however deeply
// its suites nest. An error outside any case has the name of its suite.
//
// A case that passed when rerun, which Surefire and nextest record
// as flakyFailure or flakyError, is not one. Gradle and gotestsum list such a
// case again instead; as two tests may share a name, its failure is then kept
// as a warning. With an error ParseJUnit also returns the failures before it.
func ParseJUnit(r io.Reader) ([]TestFailure, error) {
	decoder, err := newXMLDecoder(r)
	if err != nil {
		return nil, fmt.Errorf("read JUnit XML: %w", err)
	}
	failures, err := readJUnitCases(decoder)
	if err != nil {
		return failures, fmt.Errorf("read JUnit XML: %w", err)
	}
	return failures, nil
}

func readJUnitCases(decoder *xml.Decoder) ([]TestFailure, error) {
	reader := junitReader{decoder: decoder}
	for {
		token, err := decoder.Token()
		if err == nil {
			err = reader.readToken(token)
		}
		switch {
		case errors.Is(err, io.EOF) && reader.failureIndexes == nil:
			return nil, errors.New("report has no testsuite element")
		case errors.Is(err, io.EOF):
			return reader.failures, nil
		case err != nil:
			return reader.failures, err
		}
	}
}

type junitReader struct {
	decoder  *xml.Decoder
	failures []TestFailure
	// suiteNames holds the names of the open suites, the outermost first.
	suiteNames []string
	// failureIndexes maps the names of the current suite's tests to indexes in failures. It is nil outside a report.
	failureIndexes map[string][]int
}

func (r *junitReader) readToken(token xml.Token) error {
	if end, ok := token.(xml.EndElement); ok && hasPrefix(end.Name.Local, "testsuite") {
		r.suiteNames = r.suiteNames[:max(len(r.suiteNames)-1, 0)]
		r.failureIndexes = map[string][]int{}
	}
	element, _ := token.(xml.StartElement)
	switch name := element.Name.Local; {
	case hasPrefix(name, "testsuite"):
		r.suiteNames = append(r.suiteNames, getAttribute(element, "name"))
		r.failureIndexes = map[string][]int{}
	case name == "testcase" && r.failureIndexes != nil:
		return r.readCase(&element)
	case (name == "error" || name == "failure") && len(r.suiteNames) > 0:
		return r.readSuiteProblem(&element)
	}
	return nil
}

func getAttribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

func (r *junitReader) readCase(element *xml.StartElement) error {
	var testCase junitCase
	if err := r.decoder.DecodeElement(&testCase, element); err != nil {
		return err
	}
	name := testCase.getFullName()
	problems := slices.Concat(testCase.Failures, testCase.Errors)
	for _, problem := range problems {
		r.failureIndexes[name] = append(r.failureIndexes[name], len(r.failures))
		r.failures = append(r.failures, testCase.parseProblem(problem))
	}
	if len(problems) == 0 && testCase.Skipped == nil {
		for _, index := range r.failureIndexes[name] {
			r.failures[index].Warning = true
		}
		delete(r.failureIndexes, name)
	}
	return nil
}

// readSuiteProblem reads an error outside any case, such as that of a suite's set-up. The suite stands for the test.
func (r *junitReader) readSuiteProblem(element *xml.StartElement) error {
	var problem junitProblem
	if err := r.decoder.DecodeElement(&problem, element); err != nil {
		return err
	}
	suite := junitCase{Name: cmp.Or(r.suiteNames[len(r.suiteNames)-1], "unnamed suite")}
	r.failures = append(r.failures, suite.parseProblem(problem))
	return nil
}

func (c *junitCase) getFullName() string {
	if strings.HasPrefix(c.Name, c.Class) {
		return cmp.Or(c.Name, "unnamed test")
	}
	if strings.Contains(c.Class, "/") { // A file or a Go package.
		return c.Class + " > " + c.Name
	}
	return c.Class + "." + c.Name
}

func (c *junitCase) parseProblem(problem junitProblem) TestFailure {
	name := c.getFullName()
	body := cmp.Or(strings.TrimSpace(problem.Text), strings.TrimSpace(problem.Message), problem.Type, name+" failed")
	p := newParser(strings.Split(strings.ReplaceAll(body, "\u00a0", " "), "\n"))
	f := Finding{Format: "junit-xml", Kind: Test, End: len(p.lines), Tests: []string{name}}
	traceback := p.findLine(0, f.End, isTraceback)
	panicked := p.findLine(0, f.End, newContainsMatcher(" panicked at "))
	switch {
	case p.extractPytestError(&f, f.End):
	case traceback >= 0 && p.extractTraceback(&f, traceback):
	case panicked >= 0:
		p.extractRustPanic(&f, panicked)
	case p.extractGoTestError(&f, 0):
	case f.End > 1 && bareLocation.fillFinding(&f, p.lines[0]): // GoogleTest.
		p.extractError(&f, 1)
	default:
		p.extractError(&f, 0)
		if message, _, _ := strings.Cut(strings.TrimSpace(problem.Message), "\n"); isFrame(p.lines[0]) &&
			message != "" {
			f.Message = message
		}
	}
	f.ErrorType = cmp.Or(f.ErrorType, problem.Type)
	if len(f.Frames) == 0 && c.File != "" {
		f.Frames = []Frame{newFrame(c.File, parseLineNumber(c.Line), "")}
	}
	p.addFinding(f)
	return TestFailure{Finding: p.findings[0], Lines: p.raw}
}
