// Package spelling suggests a correction for a misspelled name.
package spelling

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// FindNearest returns the candidate with the smallest edit distance to input. candidates must not be empty.
func FindNearest(input string, candidates []string) string {
	input = strings.ToLower(input)
	return slices.MinFunc(candidates, func(a, b string) int {
		return computeDistance(input, a) - computeDistance(input, b)
	})
}

func computeDistance(input, candidate string) int {
	// An abbreviation or an extension of a name counts as one edit.
	if strings.Contains(candidate, input) || strings.Contains(input, candidate) {
		return 1
	}
	return levenshtein.ComputeDistance(input, candidate)
}
