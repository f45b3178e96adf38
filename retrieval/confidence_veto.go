package retrieval

import (
	"regexp"
	"slices"
	"strings"

	"example.com/culprit/analyzer"
)

// vetoesConfidence reports whether d must not be a confident match, regardless of its
// score. Two failures may differ in a single name, which barely changes the ranker's
// score.
func (q Query) vetoesConfidence(d Document) bool {
	if q.isGeneric() {
		return true
	}
	if len(q.Failures) == 0 || q.Title != "" {
		return false
	}
	f := q.Failures[0]
	text := d.Title + "\n" + d.Body()
	mentioned := func(name string) bool { return strings.Contains(text, name) }
	if len(f.Tests) > 0 && assertionOrTimeout.MatchString(f.Headline) &&
		!slices.ContainsFunc(shortenTestNames(f.Tests), mentioned) {
		return true
	}
	return slices.ContainsFunc(extractMissingNames(f.Headline), func(name string) bool { return !mentioned(name) })
}

// isGeneric reports whether the query has only generic lines, such as an exit code.
func (q Query) isGeneric() bool {
	if len(q.Failures) == 1 && q.Failures[0].Generic && q.Title == "" {
		return true
	}
	return !slices.ContainsFunc(strings.Split(q.joinText(), "\n"), func(line string) bool {
		return strings.TrimSpace(line) != "" && !analyzer.IsGeneric(line)
	})
}

var (
	// assertionOrTimeout matches headlines that are identical for unrelated tests.
	assertionOrTimeout = regexp.MustCompile(`(?i)assert|expect|timeout of|timeout >|test timed out|exceeded timeout`)
	testParameters     = regexp.MustCompile(`[\[(].*`)
	suiteSeparator     = regexp.MustCompile(`::|#| [>›] `)

	nameNotFound = regexp.MustCompile(`(?i)not ?found|no such|can(?:not|'t) (?:find|resolve|import)|` +
		`undefined|undeclared|not defined|unresolved|\bno (?:field|method|module|attribute|member)`)
	quotedName = regexp.MustCompile("[`'\"‘]([\\w./\\\\:@-]+)[`'\"’]|: ([\\w.$/-]+)$")
)

// shortenTestNames removes the file, class and parameters from each test name, because an
// issue may omit them. Of a name with several words it keeps the last three.
func shortenTestNames(tests []string) []string {
	names := make([]string, len(tests))
	for i, test := range tests {
		parts := suiteSeparator.Split(testParameters.ReplaceAllString(test, ""), -1)
		words := strings.Fields(parts[len(parts)-1])
		if len(words) == 1 {
			name, _, _ := strings.Cut(words[0][strings.LastIndex(words[0], ".")+1:], "/")
			words[0] = name
		}
		names[i] = strings.Join(words[max(0, len(words)-3):], " ")
	}
	return names
}

// extractMissingNames returns the names that headline reports as not found, without
// directories. It omits names with digits, which differ between runs.
func extractMissingNames(headline string) []string {
	if !nameNotFound.MatchString(headline) {
		return nil
	}
	var names []string
	for _, match := range quotedName.FindAllStringSubmatch(headline, -1) {
		name := match[1] + match[2]
		name = name[strings.LastIndexAny(name, `/\`)+1:]
		if !strings.ContainsAny(name, "0123456789") {
			names = append(names, name)
		}
	}
	return names
}
