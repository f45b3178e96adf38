package analyzer

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/culprit/analyzer/format"
)

// Fingerprint identifies an error message. It ignores values that differ between runs: times,
// durations, directories, addresses, ports, IDs and line numbers.
func Fingerprint(text string) string {
	sum := sha256.Sum256([]byte(normalizeVolatileTokens(text)))
	return hex.EncodeToString(sum[:8])
}

// computeFingerprint hashes the headline with the command, test or file that distinguishes the error.
func (f *Failure) computeFingerprint() string {
	parts := []string{f.Headline}
	frame := findProjectFrame(f.Frames)
	switch {
	case f.Generic:
		parts = append(parts, f.Command)
	case f.Kind == format.Infrastructure || f.Kind == format.Dependency:
		// The location of the code that encountered the error is irrelevant.
	case len(f.Tests) > 0 && (frame.File == "" || isAssertion(f.ErrorType)):
		// "assert False" is ambiguous without its test. Test order varies, so use the smallest name.
		key := canonicalizeTestName(slices.Min(f.Tests))
		key, _, _ = strings.Cut(key, "[")
		parts = append(parts, key[strings.LastIndexByte(key, '.')+1:])
		fallthrough
	case frame.File != "":
		parts = append(parts, path.Base(frame.File))
	}
	return Fingerprint(strings.Join(parts, " "))
}

func isAssertion(errorType string) bool {
	lower := strings.ToLower(errorType)
	isNamedLikeOne := func(word string) bool { return strings.Contains(lower, word) }
	return lower == "" || slices.ContainsFunc([]string{"assert", "expect", "comparison"}, isNamedLikeOne)
}

type normalizationRule struct {
	// requiredBytes is a prefilter: pattern applies only to text that contains one of these bytes.
	requiredBytes string
	pattern       *regexp.Regexp
	replacement   string
}

func newNormalizationRule(requiredBytes, expr, replacement string) normalizationRule {
	return normalizationRule{requiredBytes, regexp.MustCompile(expr), replacement}
}

const digits = "0123456789"

// normalizationRules lists, in order, the replacements that make a message equal in every run.
var normalizationRules = []normalizationRule{
	newNormalizationRule(`\`, `\\+`, "/"),
	newNormalizationRule("?", `(://[^\s?]+)\?[^\s'"]+`, "$1"),
	// A temporary file's name is random. Any other path is reduced to its file name.
	newNormalizationRule("/", `(?i)(^|[\s'"(\[=<])(?:file://)?(?:[a-z]:)?(?:/[^\s/'":]+)*?/(?:tmp|_?temp|`+
		`var/folders)/(?:[^\s/'":]+/)*(?:[^\s/'":.]+|[^\s/'":]*(?:\d|tmp|temp)[^\s/'":]*)([\s'":,)]|$)`, "$1<temp>$2"),
	newNormalizationRule("/", `(^|[\s'"(\[=<])(?:file://)?(?:[A-Za-z]:)?(?:/[^\s/'":]+)+/`, "$1"),
	newNormalizationRule(digits, `\d{4}[-/]\d\d[-/]\d\d(?:[T _]\d\d[:_-]\d\d[:_-]\d\d(?:[.,_]\d+)?(?:Z|`+
		`[+-]\d\d:?\d\d)?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?\b`, "<time>"),
	newNormalizationRule(digits, `\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|`+
		`Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d+`, "<time>"),
	newNormalizationRule(digits, `(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{5,}\b|`+
		`@[0-9a-f]{5,8}\b`, "<id>"),
	newNormalizationRule(digits, `\b\d{1,3}(?:\.\d{1,3}){3}\b|\[?::1\b\]?`, "localhost"),
	newNormalizationRule(digits, `(?i)(localhost|\.[a-z]\w*|\]|://[\w-]+):\[?\d+(?:[:,]\d+)*\]?|`+
		`(\.[a-z]\w*)\(\d+(?:, ?\d+)*\)|^\s*\d+:\d+\b`, "$1$2"),
	newNormalizationRule(":", `(^|[\s:@'"(]|[a-z]):[1-9]\d{3,4}\b`, "$1"),
	newNormalizationRule(digits, `(?i)\b(line|lines|column|col|port|pid|process|thread|goroutine|worker|attempt|`+
		`seed|id|gw)[ =:#-]*\d+(?:-+\d+)?|==\d+==|' \(\d+\)|^\s*(?:#\d+|\d+\))`, "$1"),
	newNormalizationRule(digits, `\b(?:\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?|milliseconds?|m|min|minutes?|h|`+
		`[KMG]i?B|kB|bytes))+\b`, "<amount>"),
}

// normalizeVolatileTokens returns text without the values that differ between runs.
func normalizeVolatileTokens(text string) string {
	// An invalid byte does not split a word.
	text = strings.ReplaceAll(text, "\ufffd", "")
	for _, r := range normalizationRules {
		if strings.ContainsAny(text, r.requiredBytes) {
			text = r.pattern.ReplaceAllString(text, r.replacement)
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("<>=!+*&|", r)
	})
	for i, word := range words {
		if isGeneratedID(word) {
			words[i] = "<id>"
		}
	}
	return strings.Join(words, " ")
}

// isGeneratedID reports whether word is probably a hash, a long number or a random suffix.
func isGeneratedID(word string) bool {
	const minLength = 7
	if len(word) < minLength || !strings.ContainsAny(word, digits) {
		return false
	}
	transitionCount := 0
	for i := 1; i < len(word); i++ {
		if strings.Contains(digits, word[i:i+1]) != strings.Contains(digits, word[i-1:i]) {
			transitionCount++
		}
	}
	return transitionCount >= 4 || strings.Trim(word, digits+"abcdef") == ""
}
