package phrase

import (
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestVisitMatchesEqualsNaiveSearch(t *testing.T) {
	letters := rapid.SampledFrom([]rune("abAB -\x00é"))
	rapid.Check(t, func(t *rapid.T) {
		phrases := rapid.SliceOf(rapid.StringOfN(letters, MinLength, 5, -1)).Draw(t, "phrases")
		text := rapid.StringOfN(letters, 0, 200, -1).Draw(t, "text")
		got, expected := map[[2]int]bool{}, map[[2]int]bool{}
		VisitMatches(NewSet(phrases), text, func(index, offset int) bool {
			got[[2]int{index, offset}] = true
			return true
		})
		for index, p := range phrases {
			for offset := range len(text) {
				if strings.HasPrefix(strings.ToLower(text)[offset:], strings.ToLower(p)) {
					expected[[2]int{index, offset}] = true
				}
			}
		}
		if !maps.Equal(got, expected) || ContainsAny(NewSet(phrases), []byte(text)) != (len(expected) > 0) {
			t.Fatalf("found %v, expected %v", got, expected)
		}
	})
}
