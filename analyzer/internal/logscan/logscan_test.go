package logscan

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func scanLines(log io.Reader) (lines []string) {
	for s := NewScanner(log); s.Scan(); {
		lines = append(lines, fmt.Sprintf("%d %s", s.Line().Number, s.Line().Text))
	}
	return lines
}

func TestLinesAreNumberedByLF(t *testing.T) {
	long := strings.Repeat("x", 3*maxRawLineBytes)
	got := scanLines(strings.NewReader("a\r\n\nb\r\rc\r\r\nerror: " + long + "\nd"))
	expected := []string{"1 a", "2 ", "3 b", "3 ", "3 c", "4 " + ("error: " + long)[:MaxLineBytes], "5 d"}
	if !slices.Equal(got, expected) {
		t.Errorf("got %.80q, expected %q", got, expected)
	}
}

func TestLinesDoNotDependOnReadSize(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"\n", "\r", "\r\n", "word ", "\x1b[1m",
		strings.Repeat("y ", maxRawLineBytes/2-1),
	}), 0, 12)
	rapid.Check(t, func(t *rapid.T) {
		log := strings.Join(pieces.Draw(t, "pieces"), "")
		whole := scanLines(strings.NewReader(log))
		halved := scanLines(iotest.HalfReader(strings.NewReader(log)))
		if !slices.Equal(whole, halved) {
			t.Fatalf("got %.40q with short reads, expected %.40q", halved, whole)
		}
	})
}

func TestStripControlCodes(t *testing.T) {
	for raw, expected := range map[string]string{
		"\x1b[1;31merror\x1b[0m\x1b[K: \x1b(Bé":                "error: é",
		"\x1b[8mha:////4Jx9AAAA=\x1b[0m[Pipeline] sh":          "[Pipeline] sh",
		"\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07 on": "link on",
		"^[[31mred^[[0m ^[[a-z]+ ^":                            "red ^[[a-z]+ ^",
		"\ufeffa\x00b\xffc\td\x1b":                             "ab\ufffdc\td",
	} {
		if got := StripControlCodes(raw); got != expected {
			t.Errorf("StripControlCodes(%q) = %q, expected %q", raw, got, expected)
		}
	}
}

func TestRoles(t *testing.T) {
	type line struct {
		raw  string
		role Role
	}
	for name, log := range map[string][]line{
		"GitHub": {
			{"##[group]Run make test", Metadata},
			{"make test", Step},
			{`echo "error: no"`, Script},
			{"shell: /usr/bin/bash -e {0}", Metadata},
			{"##[endgroup]", Metadata},
			{"##[group]Run the slow tests", Metadata},
			{"FAIL slow", Output},
			{"Finished: SUCCESS", Output},
			{"##[error]a.go:1: oops", Error},
			{"##[error]Process completed with exit code 2.", Failed},
			{"##[group]Run actions/cache@v4", Metadata},
			{"with:", Action},
			{"  fail-on-cache-miss: true", Metadata},
			{"##[endgroup]", Metadata},
			{"##[error]The operation was canceled.", Canceled},
			{"Post job cleanup.", Cleanup},
		},
		"GitLab": {
			{"2026-01-02T03:04:05.123456Z 00O section_start:1:step_script", Section},
			{"2026-01-02T03:04:05.123456Z 00O+Executing", Metadata},
			{"2026-01-02T03:04:05.123456Z 01O $ make", Command},
			{"section_start:2:after_script", Metadata},
			{"Running after_script", Metadata},
			{"rm: cannot remove", Metadata},
			{"ERROR: Job failed: exit code 1", Failed},
		},
		"Travis": {
			{"travis_time:start:1", Metadata},
			{"$ make", Step},
			{`The command "make" exited with 0.`, Passed},
			{`fi" exited with 1.`, Failed},
			{"Done. Your build exited with 1.", Metadata},
		},
		"Jenkins": {
			{"12:00:01 Started by timer", Output},
			{"[2026-01-02T03:04:05.678Z] [Pipeline] { (Test)", Stage},
			{"+ make", Command},
			{"Finished: UNSTABLE", Failed},
		},
		"Jenkins freestyle": {
			{"Running as SYSTEM", Output},
			{"Build step 'Execute shell' marked build as failure", Failed},
			{"ERROR: No test report files were found.", Metadata},
		},
		"none": {
			{"::error file=a.py,line=1::oops", Error},
			{"@@ -1 +1 @@", Output},
			{"+ added line", Output},
			{"done", Output},
			{"+ make all", Command},
		},
	} {
		var text strings.Builder
		for _, l := range log {
			text.WriteString(l.raw + "\n")
		}
		s := NewScanner(strings.NewReader(text.String()))
		for _, expected := range log {
			if !s.Scan() || s.Line().Role != expected.role {
				t.Errorf("%s: %q has role %d, expected %d", name, expected.raw, s.Line().Role, expected.role)
			}
		}
	}
}

func TestUnwrapKeepsOrdinaryPrefixes(t *testing.T) {
	lines := []string{
		"error: ", "error: bad", "[ERROR] ", "[ERROR] bad", "remote: ", "remote: denied", "a.go:12: ",
		"a.go:12: > x", "1.5 seconds", "#3 0x1f in main", "12 | code",
	}
	got := slices.Clone(lines)
	Unwrap(got)
	if !slices.Equal(got, lines) {
		t.Errorf("got %q, expected %q", got, lines)
	}
}

func TestUnwrapKeepsTheStartOfAnErrorMessage(t *testing.T) {
	for _, lines := range [][]string{
		{"ReferenceError: $ is not defined", "ReferenceError: total is not defined"},
		{"KeyError: cache miss for user 7", "KeyError: 'total'"},
		{"Expected: > 5", "Expected: 3"},
		{"Shop::NotFound:", "Shop::NotFound: no cart"},
		{"panic: $ is unset", "panic: $ is unset"},
	} {
		got := slices.Clone(lines)
		Unwrap(got)
		if !slices.Equal(got, lines) {
			t.Errorf("got %q, expected %q", got, lines)
		}
	}
}

func TestCutOverflow(t *testing.T) {
	padding := strings.Repeat("x", MaxLineBytes-10)
	for name, test := range map[string]struct{ line, expected string }{
		"between words":  {padding + " ghp_0123456789abcdef", padding},
		"between tokens": {padding + "?ghp_0123456789abcdef", padding},
		"between characters": {
			"e: " + strings.Repeat("在", MaxLineBytes),
			"e: " + strings.Repeat("在", MaxLineBytes/3-1),
		},
		"inside one word": {strings.Repeat("x", 2*MaxLineBytes), strings.Repeat("x", MaxLineBytes)},
	} {
		got, overflow := cutOverflow([]byte(test.line))
		if string(got) != test.expected || string(got)+string(overflow) != test.line {
			t.Errorf("%s: got %q and overflow %q, expected %q", name, got, overflow, test.expected)
		}
	}
}
