package analyzer

import (
	"io"
	"iter"
	"strings"

	"example.com/culprit/analyzer/internal/logscan"
)

// FindPrintedLines reports, for each of lines, whether the log holds the same line once
// its CI markup is removed. Surrounding white space is ignored.
func FindPrintedLines(log io.Reader, lines []string) (map[string]bool, error) {
	found := make(map[string]bool, len(lines))
	for _, line := range lines {
		found[stripCheckoutRoot(strings.TrimSpace(line))] = false
	}
	scanner := logscan.NewScanner(log)
	for scanner.Scan() {
		// An excerpt may have lost any number of wrappers' prefixes.
		text := stripCheckoutRoot(string(scanner.Line().Text))
		for previous := ""; text != previous; text = logscan.TrimWrapperPrefix(text) {
			previous = text
			if _, ok := found[strings.TrimSpace(text)]; ok {
				found[strings.TrimSpace(text)] = true
			}
		}
	}
	printed := make(map[string]bool, len(lines))
	for _, line := range lines {
		printed[line] = found[stripCheckoutRoot(strings.TrimSpace(line))] || strings.TrimSpace(line) == ""
	}
	return printed, scanner.Err()
}

// ScanOutputLines yields each line that a program printed, without the CI's markup
// and its echo of scripts. A line is valid until the next one is yielded. A read
// error ends the sequence.
func ScanOutputLines(log io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		scanner := logscan.NewScanner(log)
		for scanner.Scan() {
			line := scanner.Line()
			isOutput := line.Role == logscan.Output || line.Role == logscan.Error || line.Role == logscan.Warning
			if isOutput && !yield(line.Text) {
				return
			}
		}
	}
}
