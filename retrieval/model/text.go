package model

import (
	"slices"
	"strings"
	"unicode"

	"example.com/culprit/internal/text"
)

const (
	// typicalTokenBytes is the initial estimate of the bytes in a token.
	typicalTokenBytes = 5
	// maxTokenBytes limits the work on text with very few tokens, such as one long word.
	maxTokenBytes = 160
	// maxWordTokens is WordPiece's maximum word length, and so the most tokens that truncation can change.
	maxWordTokens = 100
)

// sanitizeText drops invalid UTF-8, and NUL, at which the tokenizer would stop.
func sanitizeText(input string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(input, ""), "\x00", "")
}

// tokenizePrefix tokenizes only enough of sanitized input to get its first tokenCount
// tokens, and may return more. It also returns the number of bytes tokenized.
func tokenizePrefix(tokenizer Tokenizer, input string, tokenCount int) (Tokens, int, error) {
	for size := tokenCount * typicalTokenBytes; ; size *= 2 {
		part := text.Truncate(input, size)
		tokens, err := tokenizer.Encode(part)
		if err != nil || len(part) == len(input) || size >= tokenCount*maxTokenBytes {
			return tokens, len(part), err
		}
		// The last word may be truncated, and so be tokenized differently from the whole text.
		lastWord := strings.LastIndexFunc(part, unicode.IsSpace)
		stableCount, _ := slices.BinarySearch(tokens.Starts, lastWord)
		if max(stableCount, len(tokens.IDs)-maxWordTokens) >= tokenCount {
			return tokens, len(part), nil
		}
	}
}

// encodePrefix returns the IDs of up to tokenCount leading tokens of input.
func (e *engine) encodePrefix(input string, tokenCount int) ([]uint32, error) {
	tokenizer, err := e.tokenizer.get()
	if err != nil {
		return nil, err
	}
	tokens, _, err := tokenizePrefix(tokenizer, sanitizeText(text.Truncate(input, tokenCount*maxTokenBytes)), tokenCount)
	ids := tokens.IDs[:min(len(tokens.IDs), tokenCount)]
	// A SentencePiece vocabulary finds "</s>" in plain text too.
	special := e.manifest.SpecialTokens
	return slices.DeleteFunc(ids, func(id uint32) bool { return id == special.Start || id == special.End }), err
}
