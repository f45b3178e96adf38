package main

import (
	"slices"
	"strings"
)

// edit either replaces Old with New in a line, or replaces Delete lines with Insert.
type edit struct {
	Path   string   `json:"path"`
	Line   int      `json:"line"`
	Old    string   `json:"old,omitempty"`
	New    string   `json:"new,omitempty"`
	Delete int      `json:"delete,omitempty"`
	Insert []string `json:"insert,omitzero"`
}

// newEdit returns the edit that replaces line with replacement, or deletes it if replacement is empty.
func newEdit(line sourceLine, replacement string) edit {
	if replacement == "" {
		return edit{Path: line.file.path, Line: line.number, Delete: 1, Insert: []string{}}
	}
	return edit{Path: line.file.path, Line: line.number, Old: line.text, New: replacement}
}

func (e edit) applyTo(content string) string {
	lines := strings.Split(content, "\n")
	index := e.Line - 1
	if e.Old == "" {
		lines = slices.Replace(lines, index, index+e.Delete, e.Insert...)
	} else {
		lines[index] = strings.Replace(lines[index], e.Old, e.New, 1)
	}
	return strings.Join(lines, "\n")
}
