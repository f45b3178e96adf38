package config

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// A Redaction matches text that must not be shown or stored.
type Redaction struct{ *regexp.Regexp }

// UnmarshalYAML compiles a pattern. It rejects one that cannot match what its
// author meant, because the text would then be published without any warning.
func (r *Redaction) UnmarshalYAML(node *yaml.Node) error {
	pattern, err := compileRedaction(node)
	if err != nil {
		return fmt.Errorf("line %d: redact pattern %w", node.Line, err)
	}
	r.Regexp = pattern
	return nil
}

func compileRedaction(node *yaml.Node) (*regexp.Regexp, error) {
	if isAlteredByYAML(node) {
		return nil, errors.New("is altered by YAML; put it in single quotes")
	}
	// An escaped backslash must not be read as the start of another escape.
	notation := strings.ReplaceAll(node.Value, `\\`, "\x00")
	for _, mistake := range notationMistakes {
		if mistake.pattern.MatchString(notation) {
			return nil, errors.New(mistake.message)
		}
	}
	expression := "(?m)" + node.Value
	tree, err := syntax.Parse(expression, syntax.Perl)
	if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
		// The error's own text would quote the pattern.
		return nil, fmt.Errorf("is not a regular expression in RE2's syntax: %s", syntaxErr.Code)
	}
	pattern, err := regexp.Compile(expression)
	switch {
	case err != nil:
		return nil, err
	case pattern.MatchString("") || !containsNode(tree, consumesText):
		return nil, errors.New("matches empty text; make it require at least one character")
	case containsNode(tree, hasMisplacedAnchor):
		return nil, errors.New(`has text before ^ or after $; write \^ or \$ for the character itself`)
	}
	return pattern, nil
}

// isAlteredByYAML reports whether YAML took part of a pattern for a comment, a
// tag or an escape sequence.
func isAlteredByYAML(node *yaml.Node) bool {
	isPlain := node.Style == 0
	endsInComment := isPlain && node.LineComment != "" && !strings.HasPrefix(node.LineComment, "# ")
	return endsInComment || node.Style&yaml.TaggedStyle != 0 || strings.ContainsFunc(node.Value, unicode.IsControl)
}

// notationMistakes lists the notations of other tools that RE2 misreads or
// rejects obscurely. In the text that they match, \x00 is an escaped backslash.
var notationMistakes = []struct {
	pattern *regexp.Regexp
	message string
}{
	{
		curlyQuotedPattern,
		"is in curly quotes, which would have to match too; use straight single quotes",
	},
	{
		regexp.MustCompile("^`.*`$|^r['\"].*['\"]$"),
		"is in another language's quotes, which would have to match too; use single quotes",
	},
	{
		regexp.MustCompile(`^/(?:[^/\\]|\\.|\[[^\]]*\])+/[gimsuxy]*$|^/.*/[gim]{1,3}$`),
		`is written as /.../; remove the slashes and use (?i) to ignore case, or write \/ to match the first slash`,
	},
	{
		regexp.MustCompile(`\x00[dwsDWS][+*{]|^\x00b|\x00\.[A-Za-z]`),
		`has a doubled backslash; write \d, not \\d, outside double quotes, or [\\] to match a backslash`,
	},
	{
		regexp.MustCompile(`^\*|[\w][-_]\*$`),
		`is a glob; write \S* or .* for any text`,
	},
	{
		regexp.MustCompile(`(?:^|[^\\])\(\?<?[=!]`),
		"has a lookahead or lookbehind, which RE2 lacks; match the surrounding text too",
	},
	{
		regexp.MustCompile(`\w–\w[^\[]*\]`),
		"has an en dash in a character class; use a hyphen",
	},
	{
		regexp.MustCompile(`[^\\]\{(?:,\d+|\d+, +\d*)\}`),
		"has a repetition that RE2 reads as text; write {0,3} or {1,3}, without spaces",
	},
	{
		regexp.MustCompile(`(?:^|^\]|[^:]\])[^\[]*\[:[a-z]+:\]`),
		"has a class such as [:digit:] outside brackets; write [[:digit:]]",
	},
	{
		regexp.MustCompile(`\p{Cf}`),
		"contains an invisible character; type the pattern again",
	},
}

func containsNode(tree *syntax.Regexp, matches func(*syntax.Regexp) bool) bool {
	return matches(tree) || slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool {
		return containsNode(sub, matches)
	})
}

func consumesText(node *syntax.Regexp) bool {
	switch node.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	default:
		return false
	}
}

// hasMisplacedAnchor reports whether node requires text before the start or after the end of a line.
func hasMisplacedAnchor(node *syntax.Regexp) bool {
	if node.Op != syntax.OpConcat {
		return false
	}
	for i := 1; i < len(node.Sub); i++ {
		previous, next := node.Sub[i-1], node.Sub[i]
		hasTextAfterEnd := previous.Op == syntax.OpEndLine && requiresText(next)
		hasTextBeforeStart := next.Op == syntax.OpBeginLine && requiresText(previous)
		if hasTextAfterEnd || hasTextBeforeStart {
			return true
		}
	}
	return false
}

// requiresText reports whether node must match a character other than a line break.
func requiresText(node *syntax.Regexp) bool {
	pattern := regexp.MustCompile(node.String())
	return containsNode(node, consumesText) && !pattern.MatchString("\n")
}
