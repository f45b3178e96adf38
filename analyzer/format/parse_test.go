package format

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Properties are seeded unless -rapid.seed says otherwise.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func readAllFixtures(tb testing.TB) (logs [][]string) {
	tb.Helper()
	for _, path := range listFixtures(tb, "*.log") {
		logs = append(logs, readLines(tb, path))
	}
	return logs
}

// checkContract returns the first violation of the invariants of [Finding] and [Parse].
func checkContract(lines []string) error {
	previous := 0
	for _, f := range Parse(lines) {
		switch {
		case f.Start < previous || f.Headline < f.Start || f.End <= f.Headline || f.End > len(lines):
			return fmt.Errorf("got %+v, expected ordered positions within %d lines", f, len(lines))
		case !slices.IsSorted(f.Excerpt) || !slices.Contains(f.Excerpt, f.Headline) || f.Excerpt[0] < f.Start ||
			slices.Max(f.Excerpt) >= f.End:
			return fmt.Errorf("got %+v, expected a sorted excerpt within the finding that has the headline", f)
		case f.Format == "" || f.Kind == "" || f.Message == "" || slices.Contains(f.Tests, ""):
			return fmt.Errorf("got %+v, expected a format, a kind, a message and no empty test name", f)
		}
		previous = f.Start
	}
	return nil
}

func TestReportsCutAtAnyLine(t *testing.T) {
	for _, lines := range readAllFixtures(t) {
		for i := range lines {
			for _, part := range [][]string{lines[:i], lines[i:], lines[i : i+1]} {
				if err := checkContract(part); err != nil {
					t.Fatalf("%v in:\n%s", err, strings.Join(part, "\n"))
				}
			}
		}
	}
}

func TestInterleavedAndTruncatedReports(t *testing.T) {
	logs := readAllFixtures(t)
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		for range 100 {
			log := logs[rapid.IntRange(0, len(logs)-1).Draw(t, "log")]
			from := rapid.IntRange(0, len(log)-1).Draw(t, "from")
			lines = append(lines, log[from:min(len(log), from+rapid.IntRange(1, 12).Draw(t, "count"))]...)
			last := &lines[len(lines)-1]
			*last = (*last)[:len(*last)-rapid.IntRange(0, len(*last)).Draw(t, "removedBytes")]
		}
		if err := checkContract(lines); err != nil {
			t.Fatal(err)
		}
	})
}

func TestIndentationChangesNothing(t *testing.T) {
	for _, path := range listFixtures(t, "*.log") {
		lines := readLines(t, path)
		indented := make([]string, len(lines))
		for i, line := range lines {
			indented[i] = "    " + line + " "
		}
		if !reflect.DeepEqual(Parse(lines), Parse(indented)) {
			t.Errorf("%s, indented: got\n%s\nexpected\n%s", path, formatFindings(indented), formatFindings(lines))
		}
	}
}

func TestProgressAroundAReportChangesNoMessage(t *testing.T) {
	progress := slices.Repeat([]string{"Downloading packages", "", "Done in 3s"}, 5)
	messages := func(lines []string) (all []string) {
		for _, f := range Parse(lines) {
			all = append(all, f.Message)
		}
		return all
	}
	for _, path := range listFixtures(t, "*.log") {
		lines := readLines(t, path)
		got, expected := messages(slices.Concat(progress, lines, progress)), messages(lines)
		if !slices.Equal(got, expected) {
			t.Errorf("%s: got %q, expected %q", path, got, expected)
		}
	}
}

func TestEveryRuleIsValidAndHasAFixture(t *testing.T) {
	seen := map[string]bool{}
	for _, lines := range readAllFixtures(t) {
		for _, f := range Parse(lines) {
			seen[f.Format] = true
		}
	}
	existing := []string{"", "file", "line", "message", "type", "test", "warning"}
	for _, r := range loadRuleIndex().rules {
		if !seen[r.format] {
			t.Errorf("format %s: got no finding in any fixture, expected one", r.format)
		}
		if r.match == nil {
			continue
		}
		for _, name := range r.match.compile().SubexpNames() {
			if !slices.Contains(existing, name) {
				t.Errorf("format %s: got a group named %q, expected one of %q", r.format, name, existing)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, lines := range readAllFixtures(f) {
		f.Add(strings.Join(lines, "\n"))
	}
	f.Fuzz(func(t *testing.T, log string) {
		if err := checkContract(strings.Split(log, "\n")); err != nil {
			t.Fatal(err)
		}
	})
}

func benchmarkParse(b *testing.B, lines []string) {
	b.Helper()
	b.SetBytes(int64(len(strings.Join(lines, "\n"))))
	b.ReportAllocs()
	for b.Loop() {
		Parse(lines)
	}
}

// BenchmarkParse reads passing runs, which is what most of a log is, and
// failures. The larger sizes show that time grows with the input.
func BenchmarkParse(b *testing.B) {
	var passing, failing []string
	for _, path := range listFixtures(b, "*.log") {
		if strings.HasPrefix(filepath.Base(path), "green-") {
			passing = append(passing, readLines(b, path)...)
		} else {
			failing = append(failing, readLines(b, path)...)
		}
	}
	for _, n := range []int{1, 10} {
		b.Run(fmt.Sprintf("passing/x%d", n), func(b *testing.B) { benchmarkParse(b, slices.Repeat(passing, 20*n)) })
		b.Run(fmt.Sprintf("failing/x%d", n), func(b *testing.B) { benchmarkParse(b, slices.Repeat(failing, n)) })
	}
}

// BenchmarkIndex measures the initialization that every process runs once.
func BenchmarkIndex(b *testing.B) {
	for b.Loop() {
		newRuleIndex(loadRuleIndex().rules)
	}
}

func TestBothEndsOfALongLineAreRead(t *testing.T) {
	findings := Parse([]string{
		"error: could not compile `shop`", "", "Caused by:",
		"  process didn't exit successfully: `rustc" + strings.Repeat(" --cfg é", 1<<20) +
			"` (signal: 9, SIGKILL: kill)",
	})
	if len(findings) != 1 || findings[0].Kind != Infrastructure || findings[0].Summary {
		t.Errorf("got %+v, expected one kill for memory", findings)
	}
}
