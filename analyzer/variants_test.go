package analyzer_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"example.com/culprit/analyzer"
)

var sampleFixtures = []string{
	"pytest.log", "jest.log", "gotest-testify.log", "rustc.log", "eslint.log",
	"maven-compile.log", "npm-eresolve.log", "python-chained.log",
}

func assertSameFailure(t *testing.T, name string, got, expected analyzer.Failure) {
	t.Helper()
	if expected.Headline == "" || got.Headline != expected.Headline || got.Fingerprint != expected.Fingerprint {
		t.Errorf("%s: got %q %s, expected %q %s", name, got.Headline, got.Fingerprint, expected.Headline,
			expected.Fingerprint)
	}
}

func TestCorruptLogsGiveTheSameFailure(t *testing.T) {
	newReplacer := func(old, replacement string) func(string) string {
		return func(log string) string { return strings.ReplaceAll(log, old, replacement) }
	}
	variants := map[string]func(string) string{
		"CRLF":            newReplacer("\n", "\r\n"),
		"bare CR":         newReplacer("\n", "\r"),
		"colours":         newReplacer("e", "\x1b[1;31me\x1b[0m"),
		"recurring BOMs":  newReplacer("\n", "\n\ufeff"),
		"invalid UTF-8":   newReplacer("git fetch", "git \xfffetch"),
		"no-break spaces": newReplacer("  ", "\u00a0\u00a0"),
		"NUL":             newReplacer("\n", "\x00\n\x00"),
		"a huge line":     newReplacer("git fetch\n", "git fetch\n"+strings.Repeat("x", 10<<20)+"\n"),
		"truncated":       func(log string) string { return log[:strings.Index(log, "##[error]Process")-12] },
		"UTF-16": func(log string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log)
			return encoded
		},
	}
	for _, sample := range sampleFixtures {
		log := formatGitHubJob(formatRunStep("make", readFixture(t, sample)+exitCodeLine))
		for name, corrupt := range variants {
			assertSameFailure(t, sample+", "+name, getFirstFailure(t, corrupt(log)), getFirstFailure(t, log))
		}
	}
}

func TestEveryServiceAndWrapperGivesTheSameResult(t *testing.T) {
	newWrapper := func(header, prefix, other string) func(string) string {
		return func(output string) string {
			return formatGitHubJob(formatRunStep("make", header+addPrefix(other+prefix, output)+exitCodeLine))
		}
	}
	markupByName := map[string]func(string) string{
		"GitLab": func(output string) string {
			return "Running with gitlab-runner 17.0\nsection_start:1:step_script\r\x1b[0KExecuting\n$ make\n" + output +
				"section_end:2:step_script\r\x1b[0Ksection_start:2:after_script\r\x1b[0KRunning\n" +
				"fatal: no logs\nERROR: Job failed: exit code 1\n"
		},
		"Travis": func(output string) string {
			return "travis_time:start:1\r\x1b[0K$ make\r\n" + output +
				"travis_time:end:1\r\x1b[0KThe command \"make\" exited with 2.\r\n" +
				"travis_time:start:2\r\x1b[0K$ report\r\nfatal: no logs\r\nDone. Your build exited with 1.\r\n"
		},
		"Jenkins": func(output string) string {
			return "\x1b[8mha:////4Jx9=\x1b[0m[Pipeline] { (Test)\n" +
				addPrefix("[2026-01-02T03:04:05.678Z] ", "+ make\n"+output) +
				"[Pipeline] End of Pipeline\nERROR: script returned exit code 2\nFinished: FAILURE\n"
		},
		"BuildKit": newWrapper("#9 [4/5] RUN make\n", "#9 1.250 ", "#8 0.100 Unpacking libc\n"),
		"Compose":  newWrapper("", "app-1  | ", "db-1   | ready\n"),
		"Turborepo": newWrapper("web:test: cache miss, executing 1a2b\napi:test: cache miss, executing 3c4d\n",
			"web:test: ", "api:test: watching\n"),
		"pnpm":     newWrapper("packages/web test$ make\n", "packages/web test: ", ""),
		"branches": newWrapper("[linux] + make\n[mac] + make\n", "[linux] ", "[mac] Unpacking\n"),
		"Bazel":    newWrapper("", "(12:00:01) ", ""),
	}
	for _, sample := range sampleFixtures {
		output := readFixture(t, sample)
		for name, addMarkup := range markupByName {
			assertSameFailure(t, sample+", "+name, getFirstFailure(t, addMarkup(output)),
				getFirstFailure(t, formatGitHubJob(formatRunStep("make", output+exitCodeLine))))
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, sample := range sampleFixtures {
		f.Add(formatGitHubJob(formatRunStep("make", readFixture(f, sample)+exitCodeLine)))
		f.Add(addPrefix("#9 1.250 ", readFixture(f, sample)))
	}
	f.Add("travis_time:start:1\r$ make\nThe command \"make\" exited with 2.\nsection_start:1:x\n" +
		"[Pipeline] { (a)\n::error::x\n^[[")
	f.Fuzz(func(t *testing.T, log string) {
		failures, err := analyzer.Analyze(strings.NewReader(log),
			analyzer.Options{Failed: len(log)%2 == 0, Baseline: strings.NewReader(log[:len(log)/3])})
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range append(failures, analyzer.Extract(log)...) {
			if failure.HeadlineLine < 1 || failure.HeadlineLine > strings.Count(log, "\n")+1 || failure.Count < 1 ||
				len(failure.Lines) == 0 ||
				!utf8.ValidString(failure.Headline+failure.Excerpt) ||
				strings.ContainsAny(failure.Headline, "\x1b\x00\n") {
				t.Errorf("got %+v, expected lines within the log, a positive count and valid one-line text", failure)
			}
		}
	})
}

func BenchmarkAnalyze(b *testing.B) {
	for name, line := range map[string]string{
		"normal": "[INFO] Downloaded from central: https://repo.example.com/org/shop/core/1.2/core-1.2.jar " +
			"(31 kB at 2 MB/s)\n",
		"errors": "src/cart.c:12:3: error: use of undeclared identifier 'total'\n",
	} {
		log := formatGitHubJob(formatRunStep("make",
			strings.Repeat(line, 300_000)+readFixture(b, "pytest.log")+exitCodeLine))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				analyzeLog(b, log, analyzer.Options{})
			}
		})
	}
}
