package format

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestJUnitFixtures(t *testing.T) {
	for _, path := range listFixtures(t, "*.xml") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			failures, err := ParseJUnit(bytes.NewReader(data))
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			for _, f := range failures {
				got.WriteString(formatFinding(f.Finding, f.Lines))
			}
			checkGolden(t, path+".golden", got.String())
		})
	}
}

func TestJUnitCases(t *testing.T) {
	const failed = `<testcase classname="Cart" name="adds"><failure message="3 is not 4"/></testcase>`
	suite := func(cases string) string { return "<testsuite>" + cases + "</testsuite>" }
	for name, c := range map[string]struct{ report, expected, expectedError string }{
		"nested suites": {
			report:   "<testsuites>" + suite(suite(failed)) + "</testsuites>",
			expected: "Cart.adds: 3 is not 4",
		},
		"error without text": {
			report:   suite(`<testcase name="adds"><error/></testcase>`),
			expected: "adds: adds failed",
		},
		"passed when rerun": {report: suite(`<testcase name="adds"><flakyFailure message="once"/></testcase>`)},
		"listed again": {
			report:   suite(failed + `<testcase classname="Cart" name="adds"/>`),
			expected: "Cart.adds: 3 is not 4 (warning)",
		},
		"skipped later": {report: suite(failed +
			`<testcase classname="Cart" name="adds"><skipped/></testcase>`), expected: "Cart.adds: 3 is not 4"},
		"passed in another": {
			report:   suite(failed) + suite(`<testcase classname="Cart" name="adds"/>`),
			expected: "Cart.adds: 3 is not 4",
		},
		"colour codes": {report: suite("<testcase name=\"adds\"><failure>\x1b[31m3&#27;[0m is#x1B[1m " +
			"not\x00 4</failure></testcase>"), expected: "adds: 3 is not 4"},
		"character reference": {
			report:   suite(`<testcase name="adds"><failure>&#x1B0;</failure></testcase>`),
			expected: "adds: ư",
		},
		"control references": {report: suite(`<testcase name="adds"><failure>3&#0; ` +
			`is&#x7;&#9;not&#x001F;&#32;4</failure></testcase>`), expected: "adds: 3 is\tnot 4"},
		"binary output": {report: suite("<testcase name=\"ok\"><system-out>\xe9\uffff</system-out></testcase>" +
			failed), expected: "Cart.adds: 3 is not 4"},
		"undeclared entities": {report: suite(`<testcase name="a&b"><failure>3&nbsp;&ne; 4 && ` +
			`&shop;&#xFFFF;</failure></testcase>` + failed), expected: "a&b: 3 ≠ 4 && &shop;Cart.adds: 3 is not 4"},
		"version 1.1": {
			report:   `<?xml version="1.1" encoding="UTF-8"?>` + suite(failed),
			expected: "Cart.adds: 3 is not 4",
		},
		"cut between cases": {
			report: "<testsuite>" + failed, expected: "Cart.adds: 3 is not 4",
			expectedError: "unexpected EOF",
		},
		"cut short": {
			report: "<testsuite>" + failed + "<testca", expected: "Cart.adds: 3 is not 4",
			expectedError: "unexpected EOF",
		},
		"another format": {report: "<coverage/>", expectedError: "no testsuite element"},
		"empty":          {expectedError: "no testsuite element"},
	} {
		t.Run(name, func(t *testing.T) {
			failures, err := ParseJUnit(strings.NewReader(c.report))
			if (err == nil) != (c.expectedError == "") ||
				err != nil && !strings.Contains(err.Error(), c.expectedError) {
				t.Errorf("error %v, expected %q", err, c.expectedError)
			}
			var got strings.Builder
			for _, f := range failures {
				got.WriteString(f.Tests[0] + ": " + f.Message)
				if f.Warning {
					got.WriteString(" (warning)")
				}
			}
			if got.String() != c.expected {
				t.Errorf("got %q, expected %q", got.String(), c.expected)
			}
		})
	}
}

func TestJUnitEncodings(t *testing.T) {
	for label, e := range map[string]encoding.Encoding{
		"UTF-8":      unicode.UTF8BOM,
		"UTF-16":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"ISO-8859-1": charmap.ISO8859_1,
	} {
		report, err := e.NewEncoder().String(`<?xml version="1.0" encoding="` + label + `"?>` + "\r\n" +
			"<testsuite><testcase name=\"café\"><failure>\x1b[31mdéjà vu\r\n</failure></testcase></testsuite>")
		if err != nil {
			t.Fatal(err)
		}
		failures, err := ParseJUnit(strings.NewReader(report))
		if err != nil || len(failures) != 1 || failures[0].Tests[0] != "café" || failures[0].Message != "déjà vu" {
			t.Errorf("%s: got %+v and error %v, expected test café with message déjà vu", label, failures, err)
		}
	}
}

func FuzzParseJUnit(f *testing.F) {
	for _, path := range listFixtures(f, "*.xml") {
		f.Add(strings.Join(readLines(f, path), "\n"))
	}
	f.Fuzz(func(t *testing.T, report string) {
		failures, _ := ParseJUnit(strings.NewReader(report))
		for _, failure := range failures {
			if failure.Headline >= len(failure.Lines) || failure.End > len(failure.Lines) {
				t.Fatalf("got %+v, expected positions within %d lines", failure, len(failure.Lines))
			}
		}
	})
}
