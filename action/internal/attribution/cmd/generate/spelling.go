package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxConfusableDistance is the largest result of computeDistance for two similar identifiers.
const maxConfusableDistance = 0.6

var wordPattern = regexp.MustCompile(`\b[A-Za-z]{3,}`)

// misspellWords returns a variant of text for each typo in each of its words.
func misspellWords(text string) []string {
	var variants []string
	for _, match := range wordPattern.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		for _, typo := range listTypos(text[start:end]) {
			variants = append(variants, text[:start]+typo+text[end:])
		}
	}
	return variants
}

func misspellIdentifier(line sourceLine) []string {
	return replaceTokens(line.text, listTypos, identifierToken)
}

// listTypos omits a letter of word, transposes two, and toggles its plural.
func listTypos(word string) []string {
	if len(word) < 3 {
		return nil
	}
	middle := len(word) / 2
	omitted := word[:middle] + word[middle+1:]
	transposed := word[:middle] + word[middle+1:middle+2] + word[middle:middle+1] + word[middle+2:]
	inflected, isPlural := strings.CutSuffix(word, "s")
	if !isPlural {
		inflected += "s"
	}
	return slices.DeleteFunc([]string{omitted, transposed, inflected}, func(typo string) bool { return typo == word })
}

// confuseIdentifier replaces an identifier with the most similar one in the same file.
func confuseIdentifier(line sourceLine) []string {
	listReplacements := func(name string) []string {
		others := slices.DeleteFunc(slices.Clone(line.file.identifiers), func(other string) bool {
			return other == name || computeDistance(name, other) > maxConfusableDistance
		})
		if len(others) == 0 {
			return nil
		}
		nearest := slices.MinFunc(others, func(a, b string) int {
			return cmp.Compare(computeDistance(name, a), computeDistance(name, b))
		})
		return []string{nearest}
	}
	return replaceTokens(line.text, listReplacements, identifierToken)
}

// computeDistance returns the edit distance as a fraction of the longer name.
func computeDistance(a, b string) float64 {
	return float64(levenshtein.ComputeDistance(a, b)) / float64(max(len(a), len(b)))
}
