// Package terms converts text to the hashed terms that sparse fields and ranking features compare.
//
// Stored indexes and the built-in ranker depend on every detail here, and on how the
// analyzer parses and redacts. After a change to either, increment [Version] and fit the
// ranker again.
package terms

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Version identifies the term derivation that an index was built with.
const Version = 1

// A Token is a word, identifier or number.
type Token struct {
	// ID is the hash of the token's stem, in lower case.
	ID    uint32
	Flags Flags
}

// Flags describe a token.
type Flags uint8

// The flags of a token.
const (
	// LineStart marks the first token of a line.
	LineStart Flags = 1 << iota
	// Number marks tokens that vary between runs: numbers, addresses and hashes.
	Number
	// Code marks a compound identifier, such as readFile or max_size.
	Code
)

// Text is a text's tokens.
type Text struct {
	Tokens []Token
	// Subwords are the hashed words within compound identifiers.
	Subwords []uint32
}

// The classes of character.
const (
	lower = 1 << iota
	upper
	digit
	underscore
	notHex
)

var asciiClass = func() (class [utf8.RuneSelf]uint8) {
	for c := range class {
		switch {
		case 'a' <= c && c <= 'z':
			class[c] = lower
		case 'A' <= c && c <= 'Z':
			class[c] = upper
		case '0' <= c && c <= '9':
			class[c] = digit
		case c == '_':
			class[c] = underscore | notHex
		}
		if class[c]&(lower|upper) != 0 && c|0x20 > 'f' {
			class[c] |= notHex
		}
	}
	return class
}()

// Tokenize returns the tokens of s.
func Tokenize(s string) Text {
	t := Text{Tokens: make([]Token, 0, len(s)/5)}
	t.Append(s)
	return t
}

// Append adds the tokens of s, starting on a new line.
func (t *Text) Append(s string) {
	s = norm.NFC.String(s) // macOS uses decomposed accents
	flags := LineStart
	for i := 0; i < len(s); {
		if c := s[i]; c < utf8.RuneSelf && asciiClass[c] == 0 {
			if c == '\n' {
				flags = LineStart
			}
			i++
			continue
		}
		size, first, rest := scanToken(s[i:])
		if first != 0 {
			t.addToken(s[i:i+size], first, rest, flags)
			flags = 0
		}
		i += size
	}
}

// scanToken returns the size of the token at the start of s, the class of its first
// character, and the union of the other classes. If first is 0, there is no token.
func scanToken(s string) (size int, first, rest uint8) {
	for size < len(s) {
		class := uint8(0)
		width := 1
		if c := s[size]; c < utf8.RuneSelf {
			class = asciiClass[c]
		} else {
			var r rune
			r, width = utf8.DecodeRuneInString(s[size:])
			// In scripts without spaces, each character is a token.
			isUnspaced := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
			if isUnspaced && size == 0 {
				return width, lower | notHex, 0
			}
			if !isUnspaced && (unicode.IsLetter(r) || unicode.IsMark(r)) {
				class = lower | notHex
			}
		}
		switch {
		case class == 0 && size == 0:
			return width, 0, 0
		case class == 0:
			return size, first, rest
		case size == 0:
			first = class
		default:
			rest |= class
		}
		size += width
	}
	return size, first, rest
}

func (t *Text) addToken(word string, first, rest uint8, flags Flags) {
	all := first | rest
	switch {
	case first == digit, all&digit != 0 && all&notHex == 0 && len(word) >= 7:
		flags |= Number
	case all&underscore != 0, rest&upper != 0 && all&lower != 0:
		flags |= Code
		t.addSubwords(word)
	}
	t.Tokens = append(t.Tokens, Token{ID: hashWord(word), Flags: flags})
}

// addSubwords splits parseHTTPHeader_v2 into parse, HTTP, Header and v2.
func (t *Text) addSubwords(word string) {
	isUpper := func(i int) bool { return 'A' <= word[i] && word[i] <= 'Z' }
	start := 0
	for i := 0; i <= len(word); i++ {
		isSeparator := i == len(word) || word[i] == '_'
		if !isSeparator && (i == start || !isUpper(i) || isUpper(i-1) && (i+1 == len(word) || word[i+1] < 'a')) {
			continue
		}
		if i-start > 1 {
			t.Subwords = append(t.Subwords, hashWord(word[start:i]))
		}
		start = i
		if isSeparator {
			start++
		}
	}
}
