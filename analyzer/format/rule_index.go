package format

import (
	"slices"
	"strings"

	"example.com/culprit/analyzer/internal/phrase"
)

// A ruleIndex finds the rules whose keywords are in a line in one pass, so a format adds
// almost no cost to the lines of other formats.
type ruleIndex struct {
	rules []rule
	// unconditional are the rules that read every line.
	unconditional []int
	// prefixKeywords holds the anchored keywords, by their first byte.
	prefixKeywords [256][]ruleKeyword
	// innerKeywords holds the others, in the order of phrases.
	innerKeywords []ruleKeyword
	phrases       *phrase.Set
}

type ruleKeyword struct {
	text string
	rule int
}

func newRuleIndex(rules []rule) *ruleIndex {
	index := &ruleIndex{rules: rules}
	var texts []string
	for n, r := range rules {
		if r.keywords == nil {
			index.unconditional = append(index.unconditional, n)
		}
		for _, text := range r.keywords {
			if prefix, ok := strings.CutPrefix(text, "^"); ok {
				index.prefixKeywords[prefix[0]] = append(index.prefixKeywords[prefix[0]], ruleKeyword{prefix, n})
			} else {
				index.innerKeywords = append(index.innerKeywords, ruleKeyword{text, n})
				texts = append(texts, text)
			}
		}
	}
	index.phrases = phrase.NewSet(texts)
	return index
}

// findRules appends to found the indexes of the rules that apply to line, in order.
func (index *ruleIndex) findRules(line string, found []int) []int {
	if line == "" {
		return found
	}
	found = append(found, index.unconditional...)
	for _, c := range index.prefixKeywords[line[0]] {
		if strings.HasPrefix(line, c.text) {
			found = append(found, c.rule)
		}
	}
	phrase.VisitMatches(index.phrases, line, func(phraseIndex, offset int) bool {
		// The phrase search ignores case, and keywords are case-sensitive.
		if c := index.innerKeywords[phraseIndex]; strings.HasPrefix(line[offset:], c.text) {
			found = append(found, c.rule)
		}
		return true
	})
	slices.Sort(found)
	return slices.Compact(found)
}

// digitKeywords match a line that starts with a digit.
var digitKeywords = []string{"^0", "^1", "^2", "^3", "^4", "^5", "^6", "^7", "^8", "^9"}
