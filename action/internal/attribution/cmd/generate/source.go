package main

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

type sourceFile struct {
	path        string
	identifiers []string // sorted and distinct
}

type sourceLine struct {
	file   *sourceFile
	number int
	text   string
}

// formatNote identifies the line independently of its number, which differs between ranges.
func (l sourceLine) formatNote() string {
	return l.file.path + ": " + strings.TrimSpace(l.text)
}

// readCodeLines returns the code lines of the files that p allows to be altered.
func (w workspace) readCodeLines(ctx context.Context, p project) ([]sourceLine, error) {
	paths, err := w.listFiles(ctx)
	if err != nil {
		return nil, err
	}
	var lines []sourceLine
	for _, path := range paths {
		if !p.isCode(path) && p.Configuration[path] == nil && p.Dependencies[path] == nil {
			continue
		}
		content, err := w.readFile(path)
		if err != nil {
			return nil, err
		}
		lines = append(lines, parseCodeLines(path, content)...)
	}
	return lines, nil
}

var commentPattern = regexp.MustCompile(`^\s*(//|/\*|\*( |/|$)|#( |$))`)

// parseCodeLines returns the lines of content that are not blank, comments or docstrings.
func parseCodeLines(path, content string) []sourceLine {
	file := &sourceFile{path: path}
	var lines []sourceLine
	inDocstring := false
	for index, text := range strings.Split(content, "\n") {
		if delimiterCount := strings.Count(text, `"""`); delimiterCount > 0 {
			inDocstring = inDocstring != (delimiterCount%2 == 1)
			continue
		}
		if inDocstring || strings.TrimSpace(text) == "" || commentPattern.MatchString(text) || !utf8.ValidString(text) {
			continue
		}
		lines = append(lines, sourceLine{file: file, number: index + 1, text: text})
		for _, t := range findTokens(text, identifierToken) {
			file.identifiers = append(file.identifiers, t.text)
		}
	}
	slices.Sort(file.identifiers)
	file.identifiers = slices.Compact(file.identifiers)
	return lines
}
