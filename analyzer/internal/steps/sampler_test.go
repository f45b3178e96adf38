package steps

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// encodeAsLetters writes n in letters, so that every line has its own template.
func encodeAsLetters(n int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprint(n))
}

func collectGeneratedStep(t *testing.T, count int, line func(number int) string) *Step {
	t.Helper()
	var log strings.Builder
	for number := 1; number <= count; number++ {
		log.WriteString(line(number) + "\n")
	}
	steps, err := CollectAndParse(strings.NewReader(log.String()), false)
	if err != nil || len(steps) != 1 {
		t.Fatalf("got %d steps and error %v, expected 1 step", len(steps), err)
	}
	for _, kept := range steps[0].Lines {
		if kept.Text != line(kept.Number) {
			t.Fatalf("line %d: got %q, expected %q", kept.Number, kept.Text, line(kept.Number))
		}
	}
	return steps[0]
}

func TestSamplerKeepsTailAndKeywordContext(t *testing.T) {
	const count = 3 * batchLines
	// The second keyword line is at the end of the first batch.
	keywordLines := []int{100, batchLines - tailLines + 5, 2 * batchLines}
	step := collectGeneratedStep(t, count, func(n int) string {
		if slices.Contains(keywordLines, n) {
			return "error: " + encodeAsLetters(n)
		}
		return "copied " + encodeAsLetters(n)
	})
	var got, expected []int
	for _, line := range step.Lines {
		got = append(got, line.Number)
	}
	for n := 1; n <= count; n++ {
		if n > count-tailLines ||
			slices.ContainsFunc(
				keywordLines,
				func(index int) bool { return index-linesBefore <= n && n <= index+linesAfter },
			) {
			expected = append(expected, n)
		}
	}
	if !slices.Equal(got, expected) {
		t.Errorf("kept lines %v, expected %v", got, expected)
	}
}

func TestSamplerKeepsFirstAndLastErrors(t *testing.T) {
	const count = 100_000
	lines := collectGeneratedStep(t, count, func(n int) string { return "error: " + encodeAsLetters(n) }).Lines
	if len(lines) != 2*keptLinesAtEachEnd+tailLines || lines[0].Number != 1 || lines[len(lines)-1].Number != count {
		t.Errorf("got %d lines from %d to %d, expected %d from 1 to %d",
			len(lines), lines[0].Number, lines[len(lines)-1].Number, 2*keptLinesAtEachEnd+tailLines, count)
	}
}

func TestSamplerCountsDroppedRepeats(t *testing.T) {
	const count = 50_000
	step := collectGeneratedStep(t, count, func(n int) string { return fmt.Sprintf("a.c:%d: error: no", n) })
	if droppedCounts := step.DroppedCounts[step.Lines[0].Template]; droppedCounts+len(step.Lines) != count {
		t.Errorf("got %d kept and %d dropped lines, expected %d in total", len(step.Lines), droppedCounts, count)
	}
}

func TestTemplateHashIgnoresNonZeroNumbers(t *testing.T) {
	if HashTemplate("took 0.5s on a1b2, 2 failed") != HashTemplate("took  12.25s on ff09, 31 failed") ||
		HashTemplate("2 failed") == HashTemplate("0 failed") {
		t.Error("got equal hashes for zero and non-zero counts or different ones for two non-zero counts, " +
			"expected neither")
	}
}
