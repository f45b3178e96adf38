package config

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const sampleFile = `---
sources:
  docs: manual
  github: [acme/shop, acme/platform]
  jira:
    - project in (SHOP, PAY)
      order by created, key
ignore:
  - lint [experimental] *
  - test (linux, 3.12)
redact:
  - '\bcust -\d+' # customers
hints:
  - when: 137
    say: |
      Ask for a larger runner.
`

func mustParse(t *testing.T, content string) Config {
	t.Helper()
	config, err := Parse("file", []byte(content))
	if err != nil {
		t.Fatalf("Parse(%q): %v", content, err)
	}
	return config
}

func TestParseAcceptsAnyEncoding(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleFile)
	if err != nil {
		t.Fatal(err)
	}
	expected := Config{
		Name: "file",
		Sources: Sources{
			Docs:   []string{"manual"},
			GitHub: []string{"acme/shop", "acme/platform"},
			Jira:   []string{"project in (SHOP, PAY) order by created, key"},
		},
		Ignore: []string{"lint [experimental] *", "test (linux, 3.12)"},
		Hints:  []Hint{{When: "137", Say: "Ask for a larger runner."}},
	}
	for name, content := range map[string]string{
		"UTF-8":           sampleFile,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(sampleFile, "\n", "\r\n"),
		"UTF-16":          utf16,
		"final separator": sampleFile + "---\n",
		"no-break spaces": strings.ReplaceAll(sampleFile, " ", "\u00a0"),
	} {
		config := mustParse(t, content)
		if actual := config.Redactor().Redact("for cust -42."); actual != "for [REDACTED]." {
			t.Errorf("%s: Redact returned %q, expected the customer to be masked", name, actual)
		}
		config.Redact = nil
		if diff := cmp.Diff(expected, config); diff != "" {
			t.Errorf("%s: (-expected +actual)\n%s", name, diff)
		}
	}
}

func TestIgnores(t *testing.T) {
	config := mustParse(t, sampleFile)
	for name, expected := range map[string]bool{
		"lint [experimental] (a/b)":   true,
		"lint e (a)":                  false,
		"the lint [experimental] (a)": false,
	} {
		if actual := config.Ignores(name); actual != expected {
			t.Errorf("Ignores(%q) = %t, expected %t", name, actual, expected)
		}
	}
}

func TestParseAcceptsEmptyFile(t *testing.T) {
	for _, content := range []string{"", "# later\n", "---\n", "redact:\nsources:\n"} {
		if diff := cmp.Diff(Config{Name: "file"}, mustParse(t, content)); diff != "" {
			t.Errorf("Parse(%q): (-expected +actual)\n%s", content, diff)
		}
	}
}

func TestParseAcceptsPatternsThatResembleMistakes(t *testing.T) {
	for pattern, text := range map[string]string{
		`/home/\w+/`:              "/home/ci/",
		`'\/vault/'`:              "/vault/",
		`'CORP\\\w+'`:             `CORP\ann`,
		`'CORP\\.+'`:              `CORP\ann`,
		`"cust-\\d+"`:             "cust-1",
		`Acme, Inc`:               "Acme, Inc",
		`Acme Corp`:               "Acme Corp",
		`'it''s \d{1,3}'`:         "it's 12",
		`'^id [_[:digit:]]+$'`:    "id 1_2",
		`'[[:alpha:][:digit:]]+'`: "a1",
		`'(^|/)\$ID'`:             "$ID",
		`'-----BEGIN'`:            "-----BEGIN",
		">-\n    cust-\\d+":       "cust-1",
	} {
		config := mustParse(t, "redact:\n  - "+pattern)
		if actual := config.Redactor().RedactCustom(text); actual != "[REDACTED]" {
			t.Errorf("pattern %s: RedactCustom(%q) = %q, expected one mask", pattern, text, actual)
		}
	}
}

func TestParseErrorNamesCauseWithoutValue(t *testing.T) {
	for content, expected := range map[string]string{
		"ignore: x\nredactions: [hunter2]":         `line 2: unknown key "redactions"; did you mean "redact"?`,
		"sources:\n  doc: hunter2":                 `did you mean "docs"?`,
		"hints:\n  - whem: hunter2":                `did you mean "when"?`,
		"hints: [hunter2]":                         `expected the keys ["say" "url" "when"]`,
		"hints: {when: hunter2}":                   `hint 1: "when" and "say" are both required`,
		"hints: {when: a, say: b, url: hunter2}":   `"url" must start with https://`,
		"hints: {when: “hunter2”, say: b}":         "when is in curly quotes",
		"hints: &loop [{when: *loop, say: twice}]": "when is a list or a mapping",
		"sources: {docs: ../hunter2}":              "item 1 of sources.docs must be a relative path",
		"ignore:\n  nightly\n  hunter2":            "an item of ignore spans several lines",
		"ignore: a\n---\nredact: hunter2":          "line 2: multiple YAML documents",
		"ignore: a\n---\n---\nredact: hunter2":     "multiple YAML documents",

		"redact: a\nredact: hunter2":        `"redact" already defined`,
		"redact:\n\t- hunter2":              "line 2: indented with a tab",
		"```yaml\nredact: hunter2\n```":     "line 1: a Markdown code fence",
		"redact: @hunter2":                  "single quotes",
		"redact:\n  hunter2\n  corp":        `line 2: an item of redact spans several lines`,
		"redact:\n  - hunter2\n    corp":    "spans several lines",
		"redact: >-\n  hunter2\n  corp":     "spans several lines",
		"redact: 'hunter2\n  corp'":         "spans several lines",
		"redact: \"hunter2\n  corp\"":       "spans several lines",
		"redact:\n  -hunter2":               "looks like a list",
		"redact:\n  – hunter2":              "looks like a list",
		"redact: hunter2, corp":             "looks like a list",
		"redact: [A-Z0-9]":                  "character class",
		"redact:\n  - #hunter2":             "an item of redact is empty",
		`redact: "\bhunter2\b"`:             "single quotes",
		"redact:\n  - hunter2 #\\d+":        "single quotes",
		"redact:\n  - [hunter2]":            "single quotes",
		"redact:\n  - key: hunter2":         "single quotes",
		"redact:\n  - |\n    hunter2\n":     "single quotes",
		"redact: hunter2(":                  "line 1: redact pattern is not a regular expression in RE2's syntax: missing",
		"redact: hunter2|":                  "matches empty text",
		`redact: \b`:                        "matches empty text",
		"redact: ‘hunter2’":                 "curly quotes",
		"redact: '“hunter2”'":               "curly quotes",
		"redact: r'hunter2'":                "another language's quotes",
		"redact: /hunter2/":                 "remove the slashes",
		"redact: '/a/hunter2/gi'":           "remove the slashes",
		`redact: 'hunter2-\\d+'`:            "doubled backslash",
		`redact: 'hunter2\\.example\\.com'`: "doubled backslash",
		"redact: '*.hunter2.com'":           "is a glob",
		"redact: hunter2-*":                 "is a glob",
		"redact: (?<=id=)hunter2":           "lookbehind",
		"redact: hunter2[0–9]+":             "en dash",
		"redact: 'hunter2{1, 3}'":           "without spaces",
		"redact: hunter2[:digit:]+":         "[[:digit:]]",
		"redact: hunter2\u200b":             "invisible character",
		"redact: pa$$hunter2":               "after $",
		`redact: \w+^hunter2`:               "before ^",
	} {
		_, err := Parse("file", []byte(content))
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), expected) {
			t.Errorf("Parse(%q) returned %v, expected ErrInvalid with %q", content, err, expected)
		} else if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Parse(%q) returned %q, which quotes a value", content, err)
		}
	}
}
