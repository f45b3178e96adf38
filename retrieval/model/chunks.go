package model

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/culprit/internal/text"
)

// Chunks splits input into at most limit chunks, preferably at line ends. Each fits the
// model's token limit when it follows title and a line break. The title counts for at most
// half of that limit. Blank input has no chunks.
func (e *Embedder) Chunks(title, input string, limit int) []string {
	e.inUse.RLock()
	defer e.inUse.RUnlock()
	capacity := e.manifest.SpecialTokens.getSingleCapacity(e.manifest.MaxTokens)
	if maxChunkBytes := capacity * maxTokenBytes; len(input)/maxChunkBytes > limit {
		input = text.Truncate(input, max(limit, 0)*maxChunkBytes)
	}
	input = strings.TrimSpace(sanitizeText(input))
	// Without a tokenizer the text stays whole, and Embed reports why.
	titleIDs, _ := e.encodePrefix(title, capacity/2)
	capacity -= len(titleIDs)

	var chunks []string
	for input != "" && len(chunks) < limit {
		end := e.findChunkEnd(input, capacity)
		chunks = append(chunks, strings.TrimSpace(input[:end]))
		input = strings.TrimSpace(input[end:])
	}
	return chunks
}

// findChunkEnd returns the end offset of the first chunk of input, which has at most capacity tokens.
func (e *Embedder) findChunkEnd(input string, capacity int) int {
	tokenizer, err := e.tokenizer.get()
	if err != nil {
		return len(input)
	}
	tokens, read, err := tokenizePrefix(tokenizer, input, capacity+1)
	if err != nil || len(tokens.IDs) <= capacity {
		return read
	}
	// An early split would waste capacity, so only the second half is searched for a boundary.
	from := tokens.Starts[capacity/2]
	to := tokens.Starts[capacity]
	for _, boundary := range []func(rune) bool{isLineEnd, unicode.IsSpace, unicode.IsPunct} {
		if i := strings.LastIndexFunc(input[from:to], boundary); i >= 0 {
			_, size := utf8.DecodeRuneInString(input[from+i:])
			return from + i + size
		}
	}
	if to == 0 { // one character made all these tokens
		_, to = utf8.DecodeRuneInString(input)
	}
	return to
}

func isLineEnd(r rune) bool { return r == '\n' }
