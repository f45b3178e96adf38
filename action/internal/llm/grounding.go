package llm

import (
	"regexp"
	"slices"
	"strings"

	"example.com/culprit/internal/text"
)

const (
	// urlStartPattern matches a scheme, or a host that has a www prefix or a path.
	urlStartPattern = `(?:\b[a-z][\w+-]*://|\bwww\.|\bmailto:|\b[\w.-]+\.[a-z]{2,}(?::\d+)?/)`
	// urlRestPattern excludes trailing punctuation. \x60 is a backtick.
	urlRestPattern  = `[^\s<>"'\x60]*[^\s<>"'\x60.,;:!?)\]]`
	fileLinePattern = `[\w./-]+\.\w+:\d+`
	issuePattern    = `#\d+`
)

var (
	referencePattern = regexp.MustCompile(
		`(?i)` + urlStartPattern + urlRestPattern + `|` + fileLinePattern + `|` + issuePattern)
	// quotationPattern matches single quotes only at the edges of words, to exclude apostrophes.
	quotationPattern = regexp.MustCompile("`([^`]*)`" + `|"([^"]*)"|“([^”]*)”|‘([^’]*)’|«([^»]*)»|\B'(.+?)'\B`)
	promptTagPattern = regexp.MustCompile(`</?(?:failure|change|document)>`)
)

// isAcceptable reports whether text, a sentence or a step of an answer, may be shown.
func isAcceptable(text, contextText string) bool {
	// Small models often repeat the prompt.
	repeatsPrompt := strings.Contains(instructions, text) || promptTagPattern.MatchString(text)
	return !repeatsPrompt && isGrounded(text, contextText)
}

// isGrounded reports whether contextText contains every quotation and reference in text.
func isGrounded(text, contextText string) bool {
	return !hasUnpairedQuote(text) && containsQuotations(contextText, text) && containsReferences(contextText, text)
}

func hasUnpairedQuote(answerText string) bool {
	outsideQuotations := quotationPattern.ReplaceAllString(answerText, "")
	return strings.Count(answerText, "`")%2 != 0 || strings.ContainsAny(outsideQuotations, "`\"“”")
}

func containsQuotations(contextText, answerText string) bool {
	contextText = strings.ReplaceAll(contextText, "`", "")
	for _, groups := range quotationPattern.FindAllStringSubmatch(answerText, -1) {
		quoted := strings.ReplaceAll(strings.Join(groups[1:], ""), "`", "")
		// Models move a sentence's punctuation inside the quotes, and append () to a function name.
		quoted = strings.TrimSuffix(strings.TrimRight(quoted, ".,"), "()")
		if !containsWholeWords(contextText, text.CollapseWhitespace(quoted)) {
			return false
		}
	}
	return true
}

func containsReferences(contextText, text string) bool {
	knownReferences := referencePattern.FindAllString(contextText, -1)
	for _, reference := range referencePattern.FindAllString(text, -1) {
		isKnown := slices.ContainsFunc(knownReferences, func(known string) bool {
			return known == reference || strings.HasSuffix(known, "/"+reference)
		})
		if isKnown {
			continue
		}
		// A substring is not enough for a URL: a prefix of a known URL may have another host.
		if strings.Contains(reference, "/") || !containsWholeWords(contextText, reference) {
			return false
		}
	}
	return true
}
