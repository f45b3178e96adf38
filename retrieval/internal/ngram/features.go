package ngram

import (
	"math"
	"strings"

	"example.com/culprit/retrieval/internal/terms"
)

// A Text is a query or a document.
type Text struct {
	Title, Body string
	// Tags are case-insensitive and not tokenized: a job name, a label or a component.
	Tags []string
}

// The kinds of n-gram. A term's top two bits are its kind.
const (
	unigram = iota
	bigram
	characterGram
	tagGram
	kindShift = 30
)

// A tower has the term weighting of queries or of documents. Both share the embeddings.
type tower struct {
	// title is the weight of a title word.
	title float32
	// decay gives line n the weight n^-decay, because the error comes first and the outer frames last.
	decay float64
}

var (
	queryTower    = tower{title: 3, decay: 0.8}
	documentTower = tower{title: 4, decay: 0.2}
)

// Limits on the input, in bytes.
const (
	maxTitleBytes         = 512
	maxBodyBytes          = 8 << 10
	maxCharacterGramBytes = 768
)

// subwordWeight is the weight of a word within an identifier.
const subwordWeight = 0.4

// ngramCounts holds the weighted frequencies of a text's n-grams.
type ngramCounts struct {
	set    *terms.Set
	counts []float32
}

func (b *ngramCounts) add(kind, hash uint32, weight float32) {
	b.counts[b.set.Add(max(1, kind<<kindShift|hash>>(32-kindShift)))] += weight
}

func (t tower) countNGrams(text Text) ngramCounts {
	title := normalizePrefix(text.Title, maxTitleBytes)
	body := normalizePrefix(text.Body, maxBodyBytes)
	titleWords := terms.Tokenize(title)
	bodyWords := terms.Tokenize(body)
	characters := normalizePrefix(body, maxCharacterGramBytes)
	capacity := len(title) + len(characters) + len(text.Tags) +
		2*(len(titleWords.Tokens)+len(bodyWords.Tokens)) + len(titleWords.Subwords) + len(bodyWords.Subwords)
	b := ngramCounts{terms.NewSet(capacity), make([]float32, capacity)}

	b.addWords(titleWords.Tokens, t.title)
	b.addSubwords(titleWords.Subwords, t.title)
	b.addCharacterGrams(title, t.title)
	lineNumber := 0.0
	for line := range bodyWords.Lines() {
		lineNumber++
		b.addWords(line, float32(math.Pow(lineNumber, -t.decay)))
	}
	b.addSubwords(bodyWords.Subwords, 1)
	b.addCharacterGrams(characters, 1)
	for _, tag := range text.Tags {
		b.add(tagGram, terms.Hash(strings.ToLower(tag)), t.title)
	}
	return b
}

// normalizePrefix returns the first size bytes of s, without a byte order mark and with LF line endings.
func normalizePrefix(s string, size int) string {
	s = strings.TrimPrefix(s, "\ufeff")
	s = strings.ReplaceAll(s[:min(len(s), 2*size)], "\r\n", "\n")
	return s[:min(len(s), size)]
}

// addWords counts a line's unigrams and bigrams. Numbers are skipped, because they differ
// between runs of one error.
func (b *ngramCounts) addWords(line []terms.Token, weight float32) {
	var previous uint32
	for _, token := range line {
		if token.Flags&terms.Number != 0 {
			continue
		}
		b.add(unigram, token.ID, weight)
		if previous != 0 {
			b.add(bigram, terms.CombineHashes(previous, token.ID), weight)
		}
		previous = token.ID
	}
}

func (b *ngramCounts) addSubwords(parts []uint32, weight float32) {
	for _, part := range parts {
		b.add(unigram, part, weight*subwordWeight)
	}
}

// addCharacterGrams counts the character 4-grams of each ASCII word, padded with a space
// at either end. They match misspellings and compound names. Words with a digit are
// skipped, because most are hashes and addresses.
func (b *ngramCounts) addCharacterGrams(s string, weight float32) {
	isSeparator := func(r rune) bool { return !isDigit(r) && (r|0x20 < 'a' || r|0x20 > 'z') }
	for word := range strings.FieldsFuncSeq(s, isSeparator) {
		if strings.ContainsFunc(word, isDigit) {
			continue
		}
		window := uint32(' ')
		for i := range len(word) + 1 {
			window = window<<8 | ' '
			if i < len(word) {
				window |= uint32(word[i]) // the space's bit 0x20 converts a letter to lower case
			}
			if i >= 2 {
				b.add(characterGram, terms.CombineHashes(window, 0), weight)
			}
		}
	}
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
