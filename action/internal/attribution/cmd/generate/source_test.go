package main

import (
	"slices"
	"testing"
)

func TestParseCodeLinesSkipsCommentsAndDocstrings(t *testing.T) {
	const content = `def area(side):
    """Summary.

    Details.
    """
    # comment

    return side * side
`
	var numbers []int
	for _, line := range parseCodeLines("area.py", content) {
		numbers = append(numbers, line.number)
	}
	if expected := []int{1, 8}; !slices.Equal(numbers, expected) {
		t.Errorf("line numbers = %v, expected %v", numbers, expected)
	}
}
