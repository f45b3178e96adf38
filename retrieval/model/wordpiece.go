package model

import (
	"encoding/json"
	"slices"
	"strings"
)

// A wordPiece tokenizes ASCII words as BERT does, many times faster than the runtime's
// tokenizer, which handles all other words.
type wordPiece struct {
	fallback  lazyValue[Tokenizer]
	lowercase bool
	unknown   uint32
	// initialPieces are the pieces that start a word, and continuationPieces the others.
	initialPieces, continuationPieces map[string]uint32
}

type addedToken struct {
	ID      uint32
	Content string
	Special bool
}

// NewTokenizer returns the runtime's tokenizer for the contents of a tokenizer.json, with
// a fast path for ASCII if that is a standard BERT tokenizer.
func NewTokenizer(definition []byte, r Runtime) (Tokenizer, error) {
	var d struct {
		Added      []addedToken `json:"added_tokens"`
		Normalizer struct {
			Type      string
			Clean     bool `json:"clean_text"`
			Lowercase bool
		}
		PreTokenizer struct{ Type string } `json:"pre_tokenizer"`
		Model        struct {
			Vocab         map[string]uint32
			Unknown       string `json:"unk_token"`
			Prefix        string `json:"continuing_subword_prefix"`
			MaxWordLength int    `json:"max_input_chars_per_word"`
		}
	}
	err := json.Unmarshal(definition, &d)
	unknown, hasUnknown := d.Model.Vocab[d.Model.Unknown]
	isBERT := d.Normalizer.Type == "BertNormalizer" && d.Normalizer.Clean && d.PreTokenizer.Type == "BertPreTokenizer"
	if err != nil || !isBERT ||
		d.Model.Prefix != "##" || d.Model.MaxWordLength != maxWordTokens || !hasUnknown ||
		slices.ContainsFunc(d.Added, func(t addedToken) bool { return !t.Special }) {
		return r.Tokenizer(definition)
	}
	w := &wordPiece{
		lowercase:          d.Normalizer.Lowercase,
		unknown:            unknown,
		initialPieces:      d.Model.Vocab,
		continuationPieces: map[string]uint32{},
	}
	w.fallback.load = func() (Tokenizer, error) { return r.Tokenizer(definition) }
	for piece, id := range w.initialPieces {
		if rest, ok := strings.CutPrefix(piece, d.Model.Prefix); ok {
			w.continuationPieces[rest] = id
		}
	}
	return w, nil
}

func (w *wordPiece) Close() error { return w.fallback.close() }

// Encode relies on BERT's ending a word at ASCII space and punctuation,
// whatever is around them.
func (w *wordPiece) Encode(text string) (Tokens, error) {
	var tokens Tokens
	for start := 0; start < len(text); {
		end, isASCII := findWordEnd(text, start)
		switch {
		case isSpace(text[start]):
		case isASCII:
			w.addASCIIWord(&tokens, text[start:end], start)
		default:
			if err := w.addNonASCIIWord(&tokens, text[start:end], start); err != nil {
				return Tokens{}, err
			}
		}
		start = end
	}
	return tokens, nil
}

// findWordEnd returns the end of the word, punctuation or space at start, and whether it is printable ASCII.
func findWordEnd(text string, start int) (end int, isASCII bool) {
	isASCII = true
	for end = start; end < len(text) && !isSpace(text[end]) && !isPunctuation(text[end]); end++ {
		isASCII = isASCII && isAlphanumeric(text[end])
	}
	return max(end, start+1), isASCII
}

func isSpace(c byte) bool       { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isPunctuation(c byte) bool { return '!' <= c && c <= '~' && !isAlphanumeric(c) }

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// addASCIIWord splits word greedily into the longest known pieces. A word that is too
// long, or that the pieces do not cover, is one unknown token.
func (w *wordPiece) addASCIIWord(tokens *Tokens, word string, start int) {
	if w.lowercase {
		word = strings.ToLower(word)
	}
	before := len(tokens.IDs)
	pieces := w.initialPieces
	for from, to := 0, len(word); from < len(word); {
		if to == from || len(word) > maxWordTokens {
			tokens.IDs = append(tokens.IDs[:before], w.unknown)
			tokens.Starts = append(tokens.Starts[:before], start)
			return
		}
		if id, ok := pieces[word[from:to]]; ok {
			tokens.IDs = append(tokens.IDs, id)
			tokens.Starts = append(tokens.Starts, start+from)
			from = to
			to = len(word)
			pieces = w.continuationPieces
		} else {
			to--
		}
	}
}

func (w *wordPiece) addNonASCIIWord(tokens *Tokens, word string, start int) error {
	general, err := w.fallback.get()
	if err != nil {
		return err
	}
	more, err := general.Encode(word)
	tokens.IDs = append(tokens.IDs, more.IDs...)
	for _, offset := range more.Starts {
		tokens.Starts = append(tokens.Starts, start+offset)
	}
	return err
}
