package llm

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/culprit/internal/text"
)

const (
	// maxAnswerBytes bounds the work of checking a long answer.
	maxAnswerBytes    = 8 << 10
	maxCauseSentences = 3
	maxCauseBytes     = 500
	maxSteps          = 3
	maxStepBytes      = 240
)

// parseAnswer splits answer into a cause and steps. It drops each sentence of the
// cause, and each step, that quotes or links to anything that is not in contextText.
// The result has no markup except paired backticks.
func parseAnswer(answer, contextText string) (cause string, steps []string) {
	contextText = text.CollapseWhitespace(contextText)
	prose, items := splitProseAndList(truncateText(answer, maxAnswerBytes))
	if prose == "" && len(items) > 0 {
		prose = items[0]
		items = items[1:]
	}
	return selectCause(prose, contextText), selectSteps(items, contextText)
}

func selectCause(prose, contextText string) string {
	var selected []string
	for _, sentence := range splitSentences(prose) {
		introducesList := strings.HasSuffix(sentence, ":")
		if introducesList || slices.Contains(selected, sentence) || !isAcceptable(sentence, contextText) {
			continue
		}
		byteCount := len(strings.Join(selected, " ")) + len(sentence)
		if len(selected) == maxCauseSentences || byteCount >= maxCauseBytes {
			break
		}
		selected = append(selected, sentence)
	}
	return strings.Join(selected, " ")
}

func selectSteps(items []string, contextText string) []string {
	steps := []string{}
	for _, item := range items {
		if len(steps) == maxSteps {
			break
		}
		if len(item) <= maxStepBytes && !slices.Contains(steps, item) && isAcceptable(item, contextText) {
			steps = append(steps, item)
		}
	}
	return steps
}

// splitSentences splits prose after each sentence terminator that is outside a quotation.
func splitSentences(prose string) []string {
	quotations := quotationPattern.FindAllStringIndex(prose, -1)
	var sentences []string
	start := 0
	for offset := 1; offset <= len(prose); offset++ {
		for len(quotations) > 0 && quotations[0][1] <= offset {
			quotations = quotations[1:]
		}
		inQuotation := len(quotations) > 0 && quotations[0][0] < offset
		if offset == len(prose) || (!inQuotation && isSentenceBoundary(prose, offset)) {
			sentences = append(sentences, strings.TrimSpace(prose[start:offset]))
			start = offset
		}
	}
	return sentences
}

// isSentenceBoundary reports whether offset is a space after a terminator, and not before a lowercase letter.
func isSentenceBoundary(prose string, offset int) bool {
	next, _ := utf8.DecodeRuneInString(prose[offset+1:])
	return prose[offset] == ' ' && strings.ContainsRune(".!?", rune(prose[offset-1])) && !unicode.IsLower(next)
}
