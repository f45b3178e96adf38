package render

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"example.com/culprit/action/internal/report"
)

func TestPaletteAddsOnlyItsOwnEscapeSequences(t *testing.T) {
	failure := report.Failure{
		Headline: "no route to host",
		Excerpt:  "\x1b[2Jdialling\nerror: no route to host",
		Verdict:  report.Verdict{Class: report.Flaky, Summary: "flaky"},
	}
	r := &report.Report{Failures: []report.Failure{failure}}
	colored := Palette(true).Text(r)
	if stripped := ansi.Strip(colored); stripped != Text(r) {
		t.Errorf("got %q without colors, expected %q", stripped, Text(r))
	}
	if strings.Contains(colored, "\x1b[2J") {
		t.Errorf("output %q contains an escape sequence from the log", colored)
	}
	if expected := "\x1b[31m   | error: no route"; !strings.Contains(colored, expected) {
		t.Errorf("missing %q in %q", expected, colored)
	}
}
