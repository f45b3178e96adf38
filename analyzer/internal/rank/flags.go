package rank

import (
	"strings"
	"sync"

	"example.com/culprit/analyzer/internal/phrase"
	"example.com/culprit/analyzer/internal/steps"
	"example.com/culprit/internal/parallel"
)

// lineFlags is a bit set of the properties of a line's own text.
type lineFlags uint32

const (
	// The flags up to flagBoilerplate come from keywordTable.
	flagError lineFlags = 1 << iota
	flagFailed
	flagFatal
	flagProblem
	flagComparison
	flagStaleFiles
	flagSuggestion
	flagWarning
	flagNonFatal
	flagSuccess
	flagProgress
	// flagExitStatus marks a statement that something failed, without the reason.
	flagExitStatus
	// flagBoilerplate marks text that a tool prints around every failure.
	flagBoilerplate

	// flagMultipleProblems marks more than one keyword of flagProblem.
	flagMultipleProblems
	// flagErrorLabel marks an error word that is a label, as in "error: …" or "[FAIL] …".
	flagErrorLabel
	// flagFailureCount marks a count of failures, as in "3 failed".
	flagFailureCount
	// flagZeroFailures marks a count of zero, as in "Failures: 0".
	flagZeroFailures
	// flagGenericWords marks a line with only summaryWords, as in "** TEST FAILED **".
	flagGenericWords
	flagException
	// flagLocation marks a leading source location, as in "main.go:12: …".
	flagLocation
	flagStackFrame
	flagDiff
	flagPath
	// flagNoWords marks a separator, a caret or a bracket.
	flagNoWords
	// flagFewWords marks a line that only names what failed, as in "Error: packaging shop failed".
	flagFewWords
	// flagInstruction marks a line that starts with an imperative, as in "Run make docs".
	flagInstruction

	failureWordFlags = flagError | flagFailed | flagFatal
)

func (c lineFlags) has(mask lineFlags) bool { return c&mask != 0 }

type keyword struct {
	flag   lineFlags
	length int
	// isPrefix marks a phrase that need not end a word.
	isPrefix bool
}

var loadKeywords = sync.OnceValues(func() (*phrase.Set, []keyword) {
	var phrases []string
	var keywords []keyword
	for _, entry := range keywordTable {
		for p := range strings.SplitSeq(entry.phrases, "|") {
			p, isPrefix := strings.CutSuffix(p, "*")
			if len(p) < phrase.MinLength {
				p += " "
				isPrefix = true
			}
			phrases = append(phrases, p)
			keywords = append(keywords, keyword{entry.flag, len(p), isPrefix})
		}
	}
	return phrase.NewSet(phrases), keywords
})

// computeAllFlags runs in parallel, because flags take most of the ranking time.
func computeAllFlags(lines []steps.Line) []lineFlags {
	all := make([]lineFlags, len(lines))
	parallel.For(len(lines), func(i int) { all[i] = computeFlags(lines[i].Text) })
	return all
}

func computeFlags(line string) lineFlags {
	text := trimTimestamp(strings.TrimSpace(line))
	if text == "" {
		return 0
	}
	if strings.HasPrefix(text, `The command "`) && strings.Contains(text, " exited with ") {
		// Travis quotes the command, whose words do not describe the failure.
		return flagExitStatus
	}
	if isQuotedSource(text) {
		// Keywords in quoted source code do not describe the job.
		return flagStackFrame
	}
	set, keywords := loadKeywords()
	var found lineFlags
	problemEnd := 0
	phrase.VisitMatches(set, text, func(index, offset int) bool {
		t := keywords[index]
		if end := offset + t.length; startsWord(text, offset) && (t.isPrefix || endsWord(text, end)) {
			flag := refineFlag(t.flag, text, offset, end)
			if flag.has(flagProblem) && found.has(flagProblem) && offset > problemEnd {
				flag |= flagMultipleProblems
			} else if flag.has(flagProblem) {
				problemEnd = end
			}
			found |= flag
		}
		return true
	})
	if found.has(flagFailureCount) {
		found &^= flagZeroFailures
	}
	if text[0] == '|' && text[len(text)-1] == '|' && found.has(failureWordFlags) {
		// A table summarizes earlier failures.
		found |= flagFailureCount
	}
	if found.has(flagBoilerplate) || isBareLabel(text) {
		found = found&^(flagErrorLabel|flagProblem|flagSuggestion) | flagBoilerplate
	}
	if strings.Contains(text, "XFAIL") || strings.Contains(text, " # TODO") {
		// A test that is expected to fail prints its error.
		return flagNonFatal
	}
	if hasPassMark(text) && !found.has(flagFailureCount) {
		// The name of a test that passed may mention any error.
		return flagSuccess | found&flagZeroFailures
	}
	if strings.HasSuffix(text, ": 0") && !found.has(flagFailureCount|flagErrorLabel) {
		found = found&^(flagProblem|flagMultipleProblems|flagStaleFiles) | flagZeroFailures
	}
	if isPythonWarning(text) {
		// A fatal warning would be the last line of a traceback.
		return flagWarning | flagNonFatal
	}
	if strings.Contains(text, "Warning: ") && !found.has(flagFailed|flagFatal) {
		// The line is labeled as a warning, regardless of the error that it quotes.
		found &^= flagErrorLabel
	}
	found |= computeSyntaxFlags(line, text)
	if found.has(failureWordFlags|flagProblem) && !found.has(flagLocation|flagException|flagStackFrame) {
		found |= computeSummaryFlags(text)
	}
	return found
}

// refineFlag adjusts the flag of the keyword at text[at:end] to its context.
func refineFlag(flag lineFlags, text string, offset, end int) lineFlags {
	before, after := text[:offset], text[end:]
	if flag == flagSuccess && (strings.HasSuffix(before, "not ") || strings.HasSuffix(before, "not complete ")) {
		return flagProblem
	}
	// A long message may end with boilerplate, or give the reason after an exit status.
	const label, reason = 60, 4
	if flag == flagBoilerplate && offset > label {
		return 0
	}
	_, rest, _ := strings.Cut(after, ": ")
	if flag == flagExitStatus && strings.Count(rest, " ") >= reason && !strings.Contains(rest, "exit") {
		return flagFailed
	}
	code := strings.TrimLeft(strings.TrimPrefix(after, " code"), " :=(")
	if flag == flagExitStatus && countDigitsAt(code, 0) == 1 && code[0] == '0' {
		return flagSuccess
	}
	isUpperCase := text[offset:end] == strings.ToUpper(text[offset:end])
	if flag == flagProblem && isUpperCase && offset <= 1 {
		return flagProblem | flagErrorLabel
	}
	if !flag.has(failureWordFlags) {
		return flag
	}
	if count, ok := findAdjacentCount(before, after, text[offset:end]); ok {
		if strings.Trim(count, "0") == "" {
			return flagZeroFailures
		}
		return flag | flagFailureCount
	}
	if strings.HasSuffix(before, "no ") || strings.HasSuffix(before, "No ") || strings.HasSuffix(before, "without ") {
		return flagZeroFailures
	}
	hasLabelSuffix := strings.HasPrefix(after, ":") || strings.HasPrefix(after, "[")
	startsField := strings.HasSuffix(before, ": ") || strings.HasSuffix(before, "  ")
	if offset <= 1 || isUpperCase || hasLabelSuffix || startsField {
		return flag | flagErrorLabel
	}
	return flag
}

// findAdjacentCount finds the number in "3 failed", "3 tests failed", "Failures: 3" or "errors=3".
func findAdjacentCount(before, after, word string) (count string, ok bool) {
	if last := word[len(word)-1] | 0x20; last == 's' || last == 'd' {
		if rest := strings.TrimLeft(after, ":= "); strings.ContainsAny(after[:len(after)-len(rest)], ":=") {
			n := countDigitsAt(rest, 0)
			endsField := n == len(rest) || strings.IndexByte(",;)", rest[n]) >= 0 || strings.HasPrefix(rest[n:], "  ")
			if n > 0 && (endsField || rest[0] == '0') {
				return rest[:n], true
			}
		}
	}
	wordStart := strings.LastIndexByte(strings.TrimSuffix(before, " "), ' ')
	if strings.HasSuffix(before, "(s) ") {
		before = before[:wordStart+1]
	}
	before = strings.TrimSuffix(strings.TrimSuffix(before, "tests "), "test ")
	before, hasSpace := strings.CutSuffix(before, " ")
	rest := strings.TrimRight(before, "0123456789")
	isLevel := word == "ERROR" || word == "FAIL" || word == "FAILED"
	isLabel := isLevel || strings.HasPrefix(after, ":") && word[len(word)-1] == 'r'
	count = before[len(rest):]
	isNumber := count == "0" || count != "" && count[0] != '0'
	startsField := rest == "" || strings.IndexByte(" (\t", rest[len(rest)-1]) >= 0
	return count, hasSpace && !isLabel && isNumber && startsField
}

// startsWord is false inside a word, a path, an option or an identifier.
func startsWord(text string, offset int) bool {
	if offset == 0 || !isWordByte(text[offset]) {
		return true
	}
	c := text[offset-1]
	if c == '.' {
		return offset > 1 && text[offset-2] == '.'
	}
	return !isWordByte(c) && c != '/' && c != '\\' && c != '-' && c != '$'
}

func endsWord(text string, end int) bool {
	if end == len(text) || !isWordByte(text[end-1]) {
		return true
	}
	if c := text[end]; strings.IndexByte("-./\\", c) < 0 {
		return !isWordByte(c)
	}
	return end+1 == len(text) || !isWordByte(text[end+1])
}

// trimTimestamp removes a logger's leading date and time from text.
func trimTimestamp(text string) string {
	for {
		word, rest, _ := strings.Cut(text, " ")
		isTimestamp := strings.Count(word, ":") == 2 || strings.Count(word, "-") == 2 || strings.Count(word, "/") == 2
		if rest == "" || len(word) < len("00:00:00") || !isTimestamp ||
			strings.Trim(word, "0123456789:-/.,+TZ[]") != "" {
			return text
		}
		text = strings.TrimPrefix(strings.TrimLeft(rest, " -"), "UTC ")
	}
}

// hasPassMark reports whether text has a check mark or a status column of a passed test.
func hasPassMark(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	switch first {
	case "✓", "✔", "✔︎", "✅", "√", "[✓]", "PASS", "PASS:", "[PASS]", "PASSED":
		return true
	}
	for _, mark := range [...]string{": ok", "  OK", "... ok", "... OK", "..Passed", "  Passed", " PASSED"} {
		if _, after, ok := strings.Cut(text, mark); ok && !hasWord(strings.TrimSuffix(after, "sec")) {
			return true
		}
	}
	return false
}

// isPythonWarning reports whether text is like "cart.py:12: UserWarning: …".
func isPythonWarning(text string) bool {
	location, _, ok := strings.Cut(text, "Warning: ")
	isLocationAndClass := strings.Count(location, " ") == 1 && !strings.HasSuffix(location, " ")
	return ok && strings.Contains(location, ".py:") && isLocationAndClass
}

// isBareLabel reports whether text is a logger's level and no message.
func isBareLabel(text string) bool {
	switch text {
	case "[ERROR]", "npm ERR!", "npm error", "[error]", "[INFO]", "[WARNING]":
		return true
	}
	return false
}

// isGeneric reports whether the flags describe a failure without its reason.
func (c lineFlags) isGeneric() bool {
	isAssertion := c.has(flagException) && c.has(flagComparison)
	isOnlyBoilerplate := c.has(flagBoilerplate) && !c.has(flagException|flagLocation|flagComparison)
	isOnlyExitStatus := c.has(flagExitStatus) && !c.has(flagLocation|flagStaleFiles) && !isAssertion
	isOnlyGenericWords := c.has(flagGenericWords) && !c.has(flagFailureCount)
	return isOnlyBoilerplate || isOnlyExitStatus || isOnlyGenericWords
}
