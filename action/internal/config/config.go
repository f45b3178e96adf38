// Package config parses a repository's optional settings. A file with any error
// is rejected as a whole, since a setting that was skipped could be a redaction.
package config

import (
	"regexp"
	"slices"
	"strings"

	"example.com/culprit/analyzer/redact"
)

// A Config holds a repository's settings. The zero value changes nothing.
type Config struct {
	// Name is the path of the file that was read, or empty if there is none.
	Name    string  `yaml:"-"`
	Sources Sources `yaml:"sources"`
	// Ignore holds job names, in which * matches any text.
	Ignore []string    `yaml:"ignore"`
	Redact []Redaction `yaml:"redact"`
	Hints  []Hint      `yaml:"hints"`
}

// Sources lists what is indexed, under the names of the index command's flags.
// Paths are relative to the repository's root.
type Sources struct {
	GitHub []string `yaml:"github"`
	Docs   []string `yaml:"docs"`
	Jira   []string `yaml:"jira"`
	JSONL  []string `yaml:"jsonl"`
	Runs   string   `yaml:"runs"`
}

// A Hint is the advice to show when a line of a failed job contains When.
type Hint struct {
	When string `yaml:"when" json:"-"`
	Say  string `yaml:"say"  json:"text"`
	URL  string `yaml:"url"  json:"url,omitempty"`
}

// Patterns returns the regular expressions of Redact.
func (c Config) Patterns() []*regexp.Regexp {
	var patterns []*regexp.Regexp
	for _, redaction := range c.Redact {
		patterns = append(patterns, redaction.Regexp)
	}
	return patterns
}

// Redactor returns a redactor that applies the built-in rules and the patterns of Redact.
func (c Config) Redactor() *redact.Redactor {
	return redact.New(c.Patterns()...)
}

// Ignores reports whether an element of Ignore matches any of a job's names.
func (c Config) Ignores(names ...string) bool {
	return slices.ContainsFunc(c.Ignore, func(glob string) bool {
		// path.Match would treat the slashes and brackets of job names as syntax.
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + "$")
		return slices.ContainsFunc(names, pattern.MatchString)
	})
}
