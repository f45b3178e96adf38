package redact

import (
	"iter"
	"math"
	"regexp"
	"strings"
)

// A wordSet holds lower-case words.
type wordSet map[string]bool

// newWordSet returns the set of the words in a list that white space separates.
func newWordSet(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// contains reports whether the set has word, in any case.
func (s wordSet) contains(word string) bool { return s[strings.ToLower(word)] }

// splitWords yields the runs of letters of a name in snake, kebab, camel or upper case.
func splitWords(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(name); {
			upperEnd := skipWhile(name, start, isUpper)
			end := skipWhile(name, upperEnd, isLower)
			if upperEnd-start > 1 && end > upperEnd {
				// The last capital of APIKey starts the next word.
				end = upperEnd - 1
			}
			if end > start && !yield(name[start:end]) {
				return
			}
			start = max(end, start+1)
		}
	}
}

const vowels = "aeiouyAEIOUY"

// isPronounceable reports whether a run of letters could be a word or an abbreviation.
func isPronounceable(word string) bool {
	const maxWordLength, maxConsonantRun = 20, 4
	consonantCount := 0
	for i := range len(word) {
		consonantCount++
		if isOneOf(word[i], vowels) {
			consonantCount = 0
		}
		if consonantCount > maxConsonantRun {
			return strings.EqualFold(word, "https")
		}
	}
	return len(word) <= maxWordLength
}

// isIdentifier reports whether text consists of words, as refresh_token and
// NullPointerException do. Random letters change case too often to qualify.
func isIdentifier(text string) bool {
	const minMeanWordLength = 3
	if !allBytes(text, isNameByte) || anyByte(text, isDigit) {
		return false
	}
	wordCount, caseChangeCount := 0, 0
	for word := range splitWords(text) {
		if !isPronounceable(word) {
			return false
		}
		wordCount++
	}
	for i := 1; i < len(text); i++ {
		if isLetter(text[i-1]) && isLetter(text[i]) && isUpper(text[i-1]) != isUpper(text[i]) {
			caseChangeCount++
		}
	}
	return wordCount > 0 && (caseChangeCount <= 1 || len(text) >= wordCount*minMeanWordLength)
}

var uuidPattern = regexp.MustCompile(`^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// isRandom reports whether text looks generated: it is a UUID, or has a long run
// of letters and digits that does not consist of words.
func isRandom(text string) bool {
	const minRunLength = 12
	for start := 0; start < len(text); {
		end := skipWhile(text, start, isBase64)
		if end-start >= minRunLength && isRandomRun(text[start:end]) {
			return true
		}
		start = end + 1
	}
	return uuidPattern.MatchString(text)
}

// isRandomRun reports whether less than half of run is in words of four letters or more.
func isRandomRun(run string) bool {
	const minWordLength = 4
	wordByteCount := 0
	for word := range splitWords(run) {
		isHexadecimal := strings.Trim(word, "abcdefABCDEF") == ""
		if len(word) >= minWordLength && !isHexadecimal && isPronounceable(word) && strings.ContainsAny(word, vowels) {
			wordByteCount += len(word)
		}
	}
	return anyByte(run, isLetter) && 2*wordByteCount < len(run)
}

// computeEntropy returns the Shannon entropy of text, in bits per byte.
func computeEntropy(text string) float64 {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	entropy := 0.0
	for _, count := range counts {
		if count > 0 {
			probability := float64(count) / float64(len(text))
			entropy -= probability * math.Log2(probability)
		}
	}
	return entropy
}
