package main

import "regexp"

// An operator returns the variants of a line. An empty variant deletes the line.
type operator func(sourceLine) []string

func combineOperators(operators ...operator) operator {
	return func(line sourceLine) []string {
		var variants []string
		for _, mutate := range operators {
			variants = append(variants, mutate(line)...)
		}
		return variants
	}
}

// substituteTokens returns an operator that replaces a key of substitutions with one of its values.
func substituteTokens(substitutions map[string][]string) operator {
	return func(line sourceLine) []string {
		listReplacements := func(text string) []string { return substitutions[text] }
		return replaceTokens(line.text, listReplacements, keywordToken, identifierToken, punctuationToken)
	}
}

type rewrite struct {
	pattern  string
	template string
}

// rewriteMatches returns an operator that expands a rewrite's template in place of one match of its pattern.
func rewriteMatches(rewrites []rewrite) operator {
	var operators []operator
	for _, r := range rewrites {
		operators = append(operators, r.compileOperator())
	}
	return combineOperators(operators...)
}

func (r rewrite) compileOperator() operator {
	pattern := regexp.MustCompile(r.pattern)
	return func(line sourceLine) []string {
		var variants []string
		for _, match := range pattern.FindAllStringSubmatchIndex(line.text, -1) {
			replacement := string(pattern.ExpandString(nil, r.template, line.text, match))
			variant := line.text[:match[0]] + replacement + line.text[match[1]:]
			if variant != line.text {
				variants = append(variants, variant)
			}
		}
		return variants
	}
}
