package attribution

import (
	"iter"
	"math"
	"slices"
	"strings"
	"unicode"
)

// stopWords are keywords of common languages and the vocabulary of test runners, in lower case.
var stopWords = newWordSet(strings.Fields(`a an and as assert at be by class const def else equal error expect expected
	fail failed file fn for from func function go got if import in is it js let line new nil none not null of on or pub py
	return rs self should src t test tests that the this to ts var want when with`))

// A wordSet holds identifiers, numbers or their parts.
type wordSet map[string]bool

func newWordSet(words []string) wordSet {
	set := wordSet{}
	for _, word := range words {
		set[word] = true
	}
	return set
}

func (s wordSet) addIdentifiers(text string) {
	for identifier := range splitIdentifiers(text) {
		s[identifier] = true
	}
}

// splitIdentifiers yields the identifiers and numbers of text, except stop words.
func splitIdentifiers(text string) iter.Seq[string] {
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, isSeparator) {
			if !stopWords[strings.ToLower(word)] && !yield(word) {
				return
			}
		}
	}
}

func listIdentifiers(text string) []string {
	return slices.Compact(slices.Sorted(splitIdentifiers(text)))
}

// listStems returns the parts of text's identifiers, so that parseHTTPHeaders and test_parsing_header share two.
func listStems(text string) []string {
	var stems []string
	for _, part := range getIdentifierPartPattern().FindAllString(getAcronymEndPattern().ReplaceAllString(text,
		"$1 $2"), -1) {
		if part = strings.ToLower(part); len(part) > 2 && !stopWords[part] {
			stems = append(stems, trimInflection(part))
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

func trimInflection(word string) string {
	const minStemLength = 3
	for _, suffix := range []string{"ing", "ed", "es", "er", "s", "e"} {
		if stem, hasSuffix := strings.CutSuffix(word, suffix); hasSuffix && len(stem) >= minStemLength {
			return stem
		}
	}
	return word
}

// A rarityTable counts the lines of the changed files that hold each identifier.
type rarityTable struct {
	lineCounts map[string]int
	totalLines int
}

func newRarityTable(files []*changedFile) rarityTable {
	table := rarityTable{lineCounts: map[string]int{}}
	for _, file := range files {
		table.totalLines += len(file.content)
		for _, line := range file.content {
			for identifier := range splitIdentifiers(line) {
				table.lineCounts[identifier]++
			}
		}
	}
	return table
}

// newStemRarityTable counts the candidates that hold each stem.
func newStemRarityTable(candidates []candidate) rarityTable {
	table := rarityTable{lineCounts: map[string]int{}, totalLines: len(candidates)}
	for i := range candidates {
		for _, stem := range candidates[i].stems {
			table.lineCounts[stem]++
		}
	}
	return table
}

// getWeight is near 1 for a long identifier that occurs once, and lower for a frequent or short one.
func (t rarityTable) getWeight(identifier string) float32 {
	const minLines, fullLength = 200, 5
	totalLines := float64(max(t.totalLines, minLines))
	rarity := math.Log(totalLines/float64(max(t.lineCounts[identifier], 1))) / math.Log(totalLines)
	return float32(max(rarity, 0) * min(float64(len(identifier)+1)/fullLength, 1))
}

// An overlap measures the identifiers that a line and a text share.
type overlap struct {
	rarest      string
	best, total float32
}

func (t rarityTable) measureOverlap(identifiers []string, text wordSet) overlap {
	var result overlap
	for _, identifier := range identifiers {
		if !text[identifier] {
			continue
		}
		weight := t.getWeight(identifier)
		result.total += weight
		if weight > result.best {
			result.best = weight
			result.rarest = identifier
		}
	}
	return result
}

// listDeletions returns word without each of its bytes in turn. Two words that are one
// typing error apart share one of these, or one is among those of the other.
func listDeletions(word string) []string {
	const minLength, maxLength = 4, 40
	var deletions []string
	for i := 0; i < len(word) && len(word) >= minLength && len(word) <= maxLength; i++ {
		deletions = append(deletions, word[:i]+word[i+1:])
	}
	return deletions
}

// countShared returns how many of words are in set.
func countShared(words []string, set wordSet) float32 {
	var count float32
	for _, word := range words {
		if set[word] {
			count++
		}
	}
	return count
}
