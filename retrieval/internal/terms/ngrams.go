package terms

import "iter"

// Lines yields the tokens of each line that has any.
func (t Text) Lines() iter.Seq[[]Token] {
	return func(yield func([]Token) bool) {
		for rest := t.Tokens; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Flags&LineStart == 0 {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Words returns the term of each token, followed by the subwords of identifiers.
func (t Text) Words() []uint32 {
	words := make([]uint32, 0, len(t.Tokens)+len(t.Subwords))
	for _, token := range t.Tokens {
		words = append(words, token.ID)
	}
	return append(words, t.Subwords...)
}

// Identifiers returns the compound identifiers.
func (t Text) Identifiers() []uint32 {
	var identifiers []uint32
	for _, token := range t.Tokens {
		if token.Flags&Code != 0 {
			identifiers = append(identifiers, token.ID)
		}
	}
	return identifiers
}

// Phrases returns the word bigrams and trigrams within each line. Numbers are skipped,
// because they differ between runs of one error.
func (t Text) Phrases() (bigrams, trigrams []uint32) {
	bigrams = make([]uint32, 0, len(t.Tokens))
	trigrams = make([]uint32, 0, len(t.Tokens))
	var word, pair uint32
	for _, token := range t.Tokens {
		if token.Flags&LineStart != 0 {
			word, pair = 0, 0
		}
		if token.Flags&Number != 0 {
			continue
		}
		if pair != 0 {
			trigrams = append(trigrams, CombineHashes(pair, token.ID))
		}
		if word != 0 {
			pair = CombineHashes(word, token.ID)
			bigrams = append(bigrams, pair)
		}
		word = token.ID
	}
	return bigrams, trigrams
}

// Numbers returns each number joined to the token before it, such as a line
// number to its file.
func (t Text) Numbers() []uint32 {
	var numbers []uint32
	for i, token := range t.Tokens {
		if token.Flags&(Number|LineStart) == Number {
			numbers = append(numbers, CombineHashes(t.Tokens[i-1].ID, token.ID))
		}
	}
	return numbers
}

// LineHashes returns one term for each line that has several words.
func (t Text) LineHashes() []uint32 {
	var lines []uint32
	for line := range t.Lines() {
		term := uint32(0)
		words := 0
		for _, token := range line {
			if token.Flags&Number == 0 {
				term = CombineHashes(term, token.ID)
				words++
			}
		}
		if words > 1 {
			lines = append(lines, term)
		}
	}
	return lines
}
