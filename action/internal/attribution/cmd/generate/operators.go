package main

import (
	"strconv"
	"strings"
)

// argument matches a call's argument that has at most one level of parentheses.
const argument = `(?:[^(),]|\([^()]*\))+`

var (
	changeOperator = rewriteMatches([]rewrite{
		{` \+(=?) `, " -$1 "},
		{` -(=?) `, " +$1 "},
		{` [-+|]= `, " = "},
		{` \* `, " + "},
		{` [/%] `, " * "},
		{` &&( |$)`, " ||$1"},
		{` \|\|( |$)`, " &&$1"},
		{` and `, " or "},
		{` or `, " and "},
		{` <(=?) `, " >$1 "},
		{` >(=?) `, " <$1 "},
		{`\bbreak\b`, "continue"},
		{`\bcontinue\b`, "break"},
	})

	shiftBoundary = rewriteMatches([]rewrite{
		{` ([<>]) `, " $1= "},
		{` ([<>])= `, " $1 "},
		{` ?[-+] ?1\b`, ""},
		{`\blen\(\w+\)|\.len\(\)|\.length\b(\(\))?`, "$0 - 1"},
	})

	negateCondition = rewriteMatches([]rewrite{
		{` ==(=?) `, " !=$1 "},
		{` !=(=?) `, " ==$1 "},
		{`([ (])!([\w(])`, "$1$2"},
		{`\bnot `, ""},
		{` is None`, " is not None"},
		{`\bif \(([\w.]+(\(.*\))?)\)`, "if (!$1)"},
		{`\bif ([\w.]+(\(.*\))?) \{`, "if !$1 {"},
		{`\bif ([\w.]+(\(.*\))?):`, "if not $1:"},
	})

	flipBoolean = substituteTokens(map[string][]string{
		"true": {"false"}, "false": {"true"},
		"True": {"False"}, "False": {"True"},
	})

	swapArguments = rewriteMatches([]rewrite{
		{`(\w\((?:` + argument + `, )*?)(` + argument + `), (` + argument + `)([,)])`, "$1$3, $2$4"},
	})

	dropArgument = rewriteMatches([]rewrite{
		{`(\w\(.*?), ` + argument + `\)`, "$1)"},
		{`(\w)\([\w.]+\)`, "$1()"},
	})

	breakSyntax = substituteTokens(map[string][]string{
		")": {"", "))"}, "]": {""}, "{": {""}, "}": {""}, ",": {""}, ":": {""},
	})

	breakFormatting = rewriteMatches([]rewrite{
		{`(\S) (:?=|==|\+) `, "$1$2"},
		{`(\S), `, "$1,"},
		{`(\S) \{$`, "$1{"},
		{`\S$`, "$0 "},
		{`^\t`, "    "},
		{`;$`, ""},
		{`"(\w+)"`, "'$1'"},
	})

	violateLintRule = rewriteMatches([]rewrite{
		{` is None`, " == None"},
		{` is not None`, " != None"},
		{`\b(\w+) not in `, "not $1 in "},
		{`\bexcept \w+:`, "except:"},
		{`^import \w+$`, "$0, os"},
		{`^from typing import \w+`, "$0, Deque"},
		{`\bf"[^"{]*\{`, `"`},
		{`\) -> \w+:`, ") -> bytes:"},
		{`: (str|int)\b`, ": float"},
		{`: string\b`, ": number"},
		{`: (number|boolean)\b`, ": string"},
		{` ([=!]=)= `, " $1 "},
		{`\bconst (\w+ =)`, "let $1"},
		{`\blet (\w+ =)`, "let mut $1"},
		{`%[sqv]`, "%d"},
	})

	// raiseVersion raises a major or minor version far enough that it is unlikely to exist.
	raiseVersion = rewriteMatches([]rewrite{
		{`([ "^~=v])(\d+)\.(\d+)`, "$1$2.${3}9"},
		{`([ "^~=v])(\d+)\.(\d+)`, "${1}1$2.$3"},
	})

	// rewordLiteral applies to a string literal with its quotes.
	rewordLiteral = rewriteMatches([]rewrite{
		{`[-.,:=/ ](.)$`, "$1"},
		{` [a-z]+ `, " "},
		{`-`, "_"},
		{`,`, ";"},
		{`\+`, "*"},
		{`^(.)(.)$`, "$1 $2"},
		{`(\D)[0-8]\b`, "${1}9"},
	})

	changeConstant = combineOperators(changeNumber, flipBoolean)
	changeLiteral  = combineOperators(changeConstant, changeString)
)

func changeNumber(line sourceLine) []string {
	return replaceTokens(line.text, listNearbyNumbers, numberToken)
}

func listNearbyNumbers(text string) []string {
	value, err := strconv.Atoi(text)
	switch {
	case err != nil:
		return nil
	case value == 0:
		return []string{"1"}
	}
	return []string{strconv.Itoa(value + 1), strconv.Itoa(value - 1)}
}

func changeString(line sourceLine) []string {
	listReplacements := func(literal string) []string {
		return append(misspellWords(literal), rewordLiteral(sourceLine{text: literal})...)
	}
	return replaceTokens(line.text, listReplacements, stringToken)
}

func changeSetting(line sourceLine) []string {
	return append(misspellWords(line.text), changeConstant(line)...)
}

// deleteLine deletes a line that neither opens nor closes a block.
func deleteLine(line sourceLine) []string {
	text := strings.TrimSpace(line.text)
	for _, pair := range []string{"()", "[]", "{}"} {
		if strings.Count(text, pair[:1]) != strings.Count(text, pair[1:]) {
			return nil
		}
	}
	if strings.HasSuffix(text, ":") || strings.HasSuffix(text, "{") {
		return nil
	}
	return []string{""}
}
