// Package redact masks secrets in text.
//
// A secret is recognized by its format (gitleaks' rules, token prefixes and
// private keys), by the syntax around it (the value of a credential key, a URL's
// password or a command's option), or by a custom pattern.
package redact

import (
	"regexp"
	"strings"

	"example.com/culprit/analyzer/internal/logscan"
)

// A Redactor masks the secrets that the built-in rules find, and every match of
// its custom patterns. A nil Redactor has no custom patterns.
type Redactor struct {
	patterns []*regexp.Regexp
}

// New returns a Redactor with the given custom patterns.
func New(patterns ...*regexp.Regexp) *Redactor {
	return &Redactor{patterns: patterns}
}

// Patterns returns the custom patterns.
func (r *Redactor) Patterns() []*regexp.Regexp {
	if r == nil {
		return nil
	}
	return r.patterns
}

// Redact returns text with each secret replaced by [Mask], and with the same
// number of lines. It removes ANSI escape sequences, which could split a secret,
// and replaces no-break spaces, which could hide a separator.
func (r *Redactor) Redact(text string) string {
	if strings.ContainsAny(text, "\x1b\x00") || strings.Contains(text, "\u00a0") {
		text = logscan.StripControlCodes(text)
	}
	lines := strings.Split(text, "\n")
	if MaskPrivateKeys(lines) {
		text = strings.Join(lines, "\n")
	}
	secrets := loadScanner().findSecrets(text)
	return maskSpans(text, append(secrets, r.findCustomMatches(text)...))
}

// RedactCustom masks only the matches of the custom patterns.
func (r *Redactor) RedactCustom(text string) string {
	return maskSpans(text, r.findCustomMatches(text))
}

func (r *Redactor) findCustomMatches(text string) []span {
	var matches []span
	for _, pattern := range r.Patterns() {
		for _, offsets := range pattern.FindAllStringIndex(text, -1) {
			match := span{offsets[0], offsets[1]}
			if match.length() > 0 && !isInsideMask(text, match) {
				matches = append(matches, match)
			}
		}
	}
	return matches
}
