package rank

import "strings"

// computeSyntaxFlags returns the flags that depend on the syntax of line. text is line without
// surrounding white space.
func computeSyntaxFlags(line, text string) lineFlags {
	var found lineFlags
	switch {
	case !hasWord(text):
		found |= flagNoWords
	case isStackFrame(text):
		return flagStackFrame
	case hasLocation(text):
		found |= flagLocation
	case isFilePath(text):
		found |= flagPath
	}
	if hasAnyPrefix(line, "@@ ", "diff --git ", "--- a/") || isChangeListEntry(line, text) {
		found |= flagDiff
	}
	if strings.HasPrefix(text, "ok ") || strings.HasPrefix(text, "ok\t") || strings.HasPrefix(text, "OK") {
		found |= flagSuccess
	}
	if text == "FAIL" || strings.HasPrefix(text, "FAIL\t") {
		found |= flagExitStatus
	}
	if hasErrorStatus(text) {
		found |= flagProblem
	}
	if FindExceptionName(text) != "" {
		found |= flagException
	}
	return found | computeFirstWordFlags(text)
}

var klogLevelFlags = map[byte]lineFlags{'I': flagNonFatal, 'W': flagWarning, 'F': flagErrorLabel | flagFatal}

// computeFirstWordFlags returns the flags of a line's first word: "Unzipping …" is progress,
// and "No Rakefile found" is a problem.
func computeFirstWordFlags(text string) lineFlags {
	first, rest, _ := strings.Cut(text, " ")
	if first == "[ERROR]" || first == "[error]" {
		return computeFirstWordFlags(strings.TrimSpace(rest)) & flagInstruction
	}
	// A usage text describes options.
	option := strings.TrimLeft(first, "-")
	startsWithOption := option != first && option != "" && isLetter(option[0])
	if startsWithOption && strings.Contains(text, "--") && strings.Contains(text, "  ") {
		return flagBoilerplate
	}
	// Kubernetes' logger starts with the level's initial and the date.
	isLevelAndDate := len(first) == len("W0304") && countDigitsAt(first, 1) == len("0304")
	if isLevelAndDate && strings.Count(rest[:min(len(rest), len("00:00:00"))], ":") == 2 {
		return klogLevelFlags[first[0]]
	}
	first = strings.ToLower(first)
	switch first {
	case "no", "nothing":
		if containsAny(rest, " found", " match", " specified", " provided") {
			return flagProblem
		}
	case "+", "++":
		if code, ok := strings.CutPrefix(rest, "exit "); ok && code != "0" {
			return flagExitStatus
		}
	case "!":
		// TeX and R start an error with this character.
		return flagErrorLabel | flagError
	case "run", "please", "re-run", "rerun":
		return flagInstruction
	case "to":
		if strings.HasPrefix(rest, "fix") || strings.HasPrefix(rest, "resolve") || strings.HasPrefix(rest, "update") {
			return flagInstruction
		}
	case "if", "see", "use", "try", "consider", "learn", "read", "visit", "reference:", "tip:", "hint:", "help:",
		"note:", "info", "info:", "[info]":
		return flagNonFatal
	case "missing", "failing", "warning", "something", "trailing", "string", "expecting", "formatting", "spelling":
	case "wrote", "set", "created", "saved", "added", "removed", "generated", "copied":
		return flagProgress
	default:
		if strings.HasPrefix(first, "info:") {
			return flagNonFatal
		}
		if strings.HasSuffix(first, "ing") {
			return flagProgress
		}
	}
	if len(text) < len("real\t100m10.000s") && strings.HasSuffix(text, "s") && strings.Contains(text, "\t") {
		// The shell's "time" report.
		return flagBoilerplate
	}
	return 0
}

// computeSummaryFlags distinguishes a line that summarizes failures from one that states a failure.
func computeSummaryFlags(text string) lineFlags {
	var found lineFlags
	specificWordCount := 0
	afterCount := false
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) }) {
		word = strings.ToLower(word)
		switch {
		case countDigitsAt(word, 0) == len(word):
			afterCount = word[0] != '0'
			continue
		case afterCount && loadCountedNouns()[strings.TrimSuffix(word, "s")]:
			found |= flagFailureCount
		case !loadSummaryWords()[strings.TrimSuffix(word, "s")] && hasWord(word):
			specificWordCount++
		}
		afterCount = false
	}
	if specificWordCount == 0 {
		found |= flagGenericWords
	} else if specificWordCount <= 2 {
		found |= flagFewWords
	}
	return found
}

// hasErrorStatus reports whether text has a URL and, as a word, a common HTTP error status.
func hasErrorStatus(text string) bool {
	if !strings.Contains(text, "://") {
		return false
	}
	for word := range strings.FieldsSeq(text) {
		switch strings.Trim(word, "[]():,.") {
		case "400", "401", "403", "404", "410", "429", "500", "502", "503", "504":
			return !strings.Contains(text, "B/s") && !strings.Contains(text, "B]") && !strings.Contains(text, "B)")
		}
	}
	return false
}

func hasWord(text string) bool {
	run := 0
	for i := range len(text) {
		run++
		if !isLetter(text[i]) && (text[i] < 0xc3 || text[i] == 0xe2) {
			run = 0
		} else if run == 2 || text[i] >= 0xc3 {
			return true
		}
	}
	return false
}

func isStackFrame(text string) bool {
	switch {
	case strings.HasPrefix(text, "at "), strings.HasPrefix(text, "from "), strings.HasPrefix(text, "@ "):
		return strings.ContainsAny(text, "(:")
	case strings.HasPrefix(text, `File "`),
		strings.Contains(text, ":in ") && strings.HasSuffix(text, "'") && !strings.Contains(text, "': "):
		return true
	case strings.HasPrefix(text, "... "):
		return strings.HasSuffix(text, " more") || strings.HasSuffix(text, " omitted")
	}
	return false
}

// isChangeListEntry reports whether line is git's short status of a file, as in " M go.sum"
// and "go.sum | 2 +-", or a line of a plain diff, as in "< apple".
func isChangeListEntry(line, text string) bool {
	if file, rest, ok := strings.Cut(text, " | "); ok {
		rest = strings.TrimLeft(rest, " 0123456789")
		return rest != "" && strings.Trim(rest, "+-") == "" && !strings.Contains(strings.TrimSpace(file), " ")
	}
	if len(line) < len("?? a") || line[2] != ' ' {
		return strings.HasPrefix(line, "< ") && !strings.Contains(line, ": ")
	}
	switch line[:2] {
	case " M", "M ", "MM", " D", "D ", "A ", "AM", "??":
		return !strings.Contains(line[3:], " ")
	}
	return false
}

// isQuotedSource reports whether text is like "> 12 | total = 0". A table's row has more bars.
func isQuotedSource(text string) bool {
	text = strings.TrimLeft(text, "> ")
	if countDigitsAt(text, 0) == 0 {
		return false
	}
	code := strings.TrimLeft(text, "0123456789 ")
	return hasAnyPrefix(code, "|", "│") && !containsAny(code, " | ", " │ ")
}

// FindExceptionName returns the name in "TypeError: …" or "java.io.IOException", if text has one.
func FindExceptionName(text string) string {
	for _, suffix := range [...]string{"Error", "Exception"} {
		offset := strings.Index(text, suffix)
		end := offset + len(suffix)
		if offset < 1 || !isLetter(text[offset-1]) {
			continue
		}
		isBracketed := text[0] == '[' && strings.IndexAny(text, "] ") == end
		if end < len(text) && text[end] != ':' && !isBracketed {
			continue
		}
		for offset > 0 && (isWordByte(text[offset-1]) || text[offset-1] == '.') {
			offset--
		}
		if name := text[offset:end]; !strings.HasPrefix(strings.ToLower(name), "test") &&
			(end < len(text) || offset == 0) {
			return name
		}
	}
	return ""
}

func countDigitsAt(text string, offset int) int {
	n := 0
	for offset+n < len(text) && '0' <= text[offset+n] && text[offset+n] <= '9' {
		n++
	}
	return n
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isWordByte(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' || c == '_' }

// countProseWords counts the lower-case words of text, up to maxWordCount. A message has many, and a listing few.
func countProseWords(text string) int {
	const maxWordCount = 8
	n := 0
	for word := range strings.FieldsSeq(text) {
		n += boolToInt(len(word) > 1 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz,.") == "")
		if n == maxWordCount {
			break
		}
	}
	return n
}

// isFilePath reports whether text is one word with a directory or an extension.
func isFilePath(text string) bool {
	return !containsAny(text, " ", "://") && strings.ContainsAny(text, `/\.`) && isWordByte(text[len(text)-1])
}
