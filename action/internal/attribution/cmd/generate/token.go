package main

import (
	"regexp"
	"slices"
	"strings"
)

// tokenKind is the index of a group in tokenPattern.
type tokenKind int

const (
	stringToken tokenKind = iota + 1
	numberToken
	keywordToken
	identifierToken
	punctuationToken
)

const keywords = `and|as|assert|bool|break|case|catch|char|class|const|continue|def|default|double|elif|else|` +
	`except|export|extends|false|False|final|fn|for|from|func|function|if|impl|import|in|int|is|let|match|mut|new|` +
	`nil|None|not|null|NULL|of|or|package|private|pub|public|raise|range|return|self|static|string|struct|switch|` +
	`this|throw|true|True|try|type|typeof|undefined|use|var|void|while|with`

// tokenPattern approximates the lexical grammar that Python and the C family share.
var tokenPattern = regexp.MustCompile(strings.Join([]string{
	`\s//.*|\s# .*`,
	`("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`)",
	`(\d+)\b`,
	`(` + keywords + `)\b`,
	`([A-Za-z_]\w*)`,
	`\w+`,
	`([=!]==?|[-+*/<>:|&]=|&&|\|\||\+\+|--|<<|>>|[-=]>|::|\S)`,
}, "|"))

type token struct {
	text   string
	offset int
}

// findTokens returns the tokens of the given kinds that precede any comment in line.
func findTokens(line string, kinds ...tokenKind) []token {
	var tokens []token
	for _, match := range tokenPattern.FindAllStringSubmatchIndex(line, -1) {
		isMatched := func(kind tokenKind) bool { return match[2*kind] >= 0 }
		if slices.ContainsFunc(kinds, isMatched) {
			tokens = append(tokens, token{text: line[match[0]:match[1]], offset: match[0]})
		}
	}
	return tokens
}

// replaceTokens returns a variant of line for each replacement of each token of the given kinds.
func replaceTokens(line string, listReplacements func(string) []string, kinds ...tokenKind) []string {
	var variants []string
	for _, t := range findTokens(line, kinds...) {
		for _, replacement := range listReplacements(t.text) {
			if replacement != t.text {
				variants = append(variants, line[:t.offset]+replacement+line[t.offset+len(t.text):])
			}
		}
	}
	return variants
}
