package steps

import (
	"io"

	"example.com/culprit/analyzer/internal/logscan"
)

// A TemplateHash is a hash of a line with its numeric words masked and its spacing ignored. A
// standalone zero is not masked, so "0 failed" differs from "2 failed".
type TemplateHash uint64

// HashTemplate returns the template hash of text.
func HashTemplate[T string | []byte](text T) TemplateHash {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	hash := TemplateHash(offset)
	for i := 0; i < len(text); i++ {
		start := i
		word := hash
		classes := uint8(0)
		for ; i < len(text) && byteClasses[text[i]] != 0; i++ {
			word = (word ^ TemplateHash(text[i])) * prime
			classes |= byteClasses[text[i]]
		}
		if classes&digitClass != 0 && !isStandaloneZero(text, start, i) {
			word = (hash ^ '1') * prime
		}
		hash = word
		if i < len(text) && text[i] > ' ' {
			hash = (hash ^ TemplateHash(text[i])) * prime
		}
	}
	return hash
}

func isStandaloneZero[T string | []byte](text T, start, end int) bool {
	startsField := start == 0 || text[start-1] == ' ' || text[start-1] == '='
	return end == start+1 && text[start] == '0' && startsField &&
		(end+1 >= len(text) || byteClasses[text[end+1]] != digitClass)
}

const (
	letterClass = 1 << iota
	digitClass
)

var byteClasses = func() (classes [256]uint8) {
	for c := range 26 {
		classes['a'+c] = letterClass
		classes['A'+c] = letterClass
	}
	for c := range 10 {
		classes['0'+c] = digitClass
	}
	return classes
}()

// MarkBaselineLines marks the lines of steps that a passing run's log also holds.
func MarkBaselineLines(steps []*Step, baseline io.Reader) error {
	printed := map[TemplateHash]bool{}
	for _, step := range steps {
		for i := range step.Lines {
			printed[step.Lines[i].Template] = false
		}
	}
	scanner := logscan.NewScanner(baseline)
	for len(printed) > 0 && scanner.Scan() {
		// Skip a script's echo, which contains the error messages that the script can print.
		if line := scanner.Line(); line.Role <= logscan.Command {
			hash := HashTemplate(line.Text)
			if seen, isRequested := printed[hash]; isRequested && !seen {
				printed[hash] = true
			}
		}
	}
	for _, step := range steps {
		for i := range step.Lines {
			step.Lines[i].InBaseline = printed[step.Lines[i].Template]
		}
	}
	return scanner.Err()
}
