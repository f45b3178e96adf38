package format

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files")

func readLines(tb testing.TB, path string) []string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

func listFixtures(tb testing.TB, pattern string) []string {
	tb.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", pattern))
	if err != nil || len(paths) == 0 {
		tb.Fatalf("pattern %s: got no fixture and error %v, expected at least one fixture", pattern, err)
	}
	return paths
}

// formatFinding writes a finding for review: its fields, then the lines that it
// shows, with the headline marked.
func formatFinding(f Finding, lines []string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d-%d %s %s", f.Start+1, f.End, f.Format, f.Kind)
	if f.Summary {
		b.WriteString(" summary")
	}
	if f.Warning {
		b.WriteString(" warning")
	}
	fmt.Fprintf(&b, ": %s\n", f.Message)
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&b, "  %s: %s\n", name, value)
		}
	}
	field("type", f.ErrorType)
	field("tests", strings.Join(f.Tests, " | "))
	field("remedy", f.Remedy)
	if len(f.Frames) > 0 {
		var projectLine []string
		for _, frame := range f.Frames {
			if !frame.Dependency {
				projectLine = append(projectLine,
					strings.TrimSpace(fmt.Sprintf("%s:%d %s", frame.File, frame.Line, frame.Function)))
			}
		}
		field("frames", fmt.Sprintf("%s (+%d)", strings.Join(projectLine, " | "), len(f.Frames)-len(projectLine)))
	}
	if f.End-f.Start > 1 {
		for _, i := range f.Excerpt {
			mark := "|"
			if i == f.Headline {
				mark = ">"
			}
			fmt.Fprintf(&b, "  %s %s\n", mark, strings.TrimSpace(lines[i]))
		}
	}
	return b.String()
}

func formatFindings(lines []string) string {
	var b strings.Builder
	for _, f := range Parse(lines) {
		b.WriteString(formatFinding(f, lines))
	}
	return b.String()
}

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if got == "" {
		t.Fatalf("%s: got no finding, expected at least one", path)
	}
	if *updateGolden {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	expected := readLines(t, path)
	if !slices.Equal(expected, strings.Split(strings.TrimSuffix(got, "\n"), "\n")) {
		t.Errorf("got:\n%s\nwant:\n%s", got, strings.Join(expected, "\n"))
	}
}

func TestFixtures(t *testing.T) {
	for _, path := range listFixtures(t, "*.log") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got := formatFindings(readLines(t, path))
			if !strings.HasPrefix(filepath.Base(path), "green-") {
				checkGolden(t, strings.TrimSuffix(path, ".log")+".golden", got)
			} else if got != "" {
				t.Errorf("got findings in a passing run, expected none:\n%s", got)
			}
		})
	}
}
