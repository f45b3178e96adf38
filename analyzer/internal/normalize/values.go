package normalize

import "strings"

// matchVolatileValue returns the length of the value to remove that starts with
// the word line[start:end], or 0. Every other match function has that result too.
func matchVolatileValue(line string, start, end int, hasDigit bool, level Level) int {
	before, text := line[:start], line[start:]
	if end-start == len("xxxxxxxx") && hasTemplatePrefix(text, uuidTemplate) {
		return len(uuidTemplate)
	}
	if !hasDigit {
		if level >= Message && end-start == len("Jan") && text[0] <= 'Z' {
			return matchNamedDate(text)
		}
		return 0
	}
	if length := matchID(before, text, end-start, level); length > 0 || !isDigit(text[0]) {
		return length
	}
	if length := matchPosition(before, text); length > 0 || level == TestName {
		return length
	}
	if isInsideVersion(before) {
		return 0
	}
	if length := matchTime(text); length > 0 {
		return length
	}
	if length := matchNetworkAddress(before, text); length > 0 {
		return length
	}
	if length := matchQuantity(text, level); length > 0 {
		return length
	}
	return matchCounter(before, text, level)
}

const uuidTemplate = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

// isInsideVersion reports whether the text after before continues a version or
// an image tag, as in "1.2.", "api:" and "tool-".
func isInsideVersion(before string) bool {
	if !isWordByte(byteAt(before, len(before)-2)) {
		return false
	}
	switch before[len(before)-1] {
	case '.', '@', '+':
		return true
	case '-':
		return !isProcessLabel(getTrailingWord(before[:len(before)-1]))
	case ':':
		return !endsWithHost(before[:len(before)-1]) && !isProcessLabel(getTrailingWord(before[:len(before)-1]))
	}
	return false
}

// matchID matches a memory address, a JVM identity hash or a worker's name. At
// level Output it also matches a commit or container ID that is a whole field.
func matchID(before, text string, wordLength int, level Level) int {
	const minAddressDigits, minHashLength, minIdentityHashLength, maxIdentityHashLength = 9, 7, 6, 8
	word := text[:wordLength]
	if digits, isHex := strings.CutPrefix(word, "0x"); isHex {
		isAddress := len(digits) >= minAddressDigits || level == Output || hasAnySuffix(before, " at ", "+", "pc=")
		return getLengthIf(isAddress, wordLength)
	}
	if number, isWorker := strings.CutPrefix(word, "gw"); isWorker {
		return getLengthIf(level >= Message && skipDigits(number, 0) == len(number), wordLength)
	}
	if wordLength < minIdentityHashLength || skipBytes(word, 0, hexDigits) < wordLength {
		return 0
	}
	if className, ok := strings.CutSuffix(before, "@"); ok {
		// A package or an action, as in "checkout@8f4b7f8", has a lower-case name.
		name := getTrailingWord(className)
		return getLengthIf(wordLength <= maxIdentityHashLength && name != strings.ToLower(name), wordLength)
	}
	isField := before == "" || hasAnySuffix(before, " ", "(", "[")
	return getLengthIf(level == Output && isField && wordLength >= minHashLength, wordLength)
}

// matchTime matches a numeric date, a time of day, or the reading of a clock.
func matchTime(text string) int {
	if hasTemplatePrefix(text, "0000-00-00") || hasTemplatePrefix(text, "0000/00/00") {
		length := len("0000-00-00")
		if hasTemplatePrefix(text[length:], "T00_00_00") || hasTemplatePrefix(text[length:], "T00-00-00") {
			// A file name cannot have colons.
			return skipBytes(text, length+1, decimalDigits+"_-Z")
		}
		if byteAt(text, length) == 'T' || byteAt(text, length) == ' ' {
			if timeLength := matchTimeOfDay(text[length+1:]); timeLength > 0 {
				length += 1 + timeLength
			}
		}
		return length
	}
	if length := matchTimeOfDay(text); length > 0 {
		return length
	}
	integerLength := skipDigits(text, 0)
	length := skipDecimal(text, 0)
	if isWordByte(byteAt(text, length)) {
		return 0
	}
	const secondsLength, millisecondsLength, nanosecondDigits = 10, 13, 9
	isUnixLength := integerLength == secondsLength || integerLength == millisecondsLength
	isUnixTime := isUnixLength && hasAnyPrefix(text, "15", "16", "17", "18", "19")
	// A monotonic clock counts nanoseconds, and a trailing zero is not printed.
	fractionDigits := length - integerLength - 1
	isMonotonic := integerLength > 1 && (fractionDigits == nanosecondDigits || fractionDigits == nanosecondDigits-1)
	return getLengthIf(isUnixTime || isMonotonic, length)
}

// matchTimeOfDay matches "1:02", "01:02:03.456Z" and "01:02:03+01:00".
func matchTimeOfDay(text string) int {
	length := skipDigits(text, 0)
	if length == 0 || length > 2 || !hasTemplatePrefix(text[length:], ":00") {
		return 0
	}
	for hasTemplatePrefix(text[length:], ":00") {
		length = skipDecimal(text, length+1)
	}
	if byteAt(text, length) == 'Z' {
		return length + 1
	}
	if hasTemplatePrefix(text[length:], "+00:00") || hasTemplatePrefix(text[length:], "-00:00") {
		return length + len("+00:00")
	}
	return length
}

// matchNamedDate matches "Jan 12", "Mon Jan 12" and "Mon, 12 Jan".
func matchNamedDate(text string) int {
	dayStart := skipBytes(text, len("Jan"), ", ")
	switch name := text[:len("Jan")]; {
	case isMonth(name):
		dayEnd := skipDigits(text, dayStart)
		return getLengthIf(dayEnd > dayStart, dayEnd)
	case isWeekday(name):
		monthStart := skipBytes(text, dayStart, decimalDigits+" ")
		month := getLeadingLetters(text[monthStart:])
		monthEnd := monthStart + len(month)
		return getLengthIf(isMonth(month), skipBytes(text, monthEnd, " ")+matchDay(text, monthEnd))
	}
	return 0
}

// matchDay matches the day or year that follows the spaces at text[start].
func matchDay(text string, start int) int {
	start = skipBytes(text, start, " ")
	return skipDigits(text, start) - start
}

func isMonth(word string) bool {
	switch word {
	case "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec":
		return true
	}
	return false
}

func isWeekday(word string) bool {
	switch word {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun":
		return true
	}
	return false
}

// matchNetworkAddress matches an IPv4 address, or the port after a host. A
// version can have four parts too, so an address must be private or have a port.
func matchNetworkAddress(before, text string) int {
	length := skipDigits(text, 0)
	if host, ok := strings.CutSuffix(before, ":"); ok && endsWithHost(host) {
		return length
	}
	for range 3 {
		if byteAt(text, length) != '.' || !isDigit(byteAt(text, length+1)) {
			return 0
		}
		length = skipDigits(text, length+1)
	}
	hasPort := hasTemplatePrefix(text[length:], ":00") || strings.HasPrefix(text[length:], " port ")
	return getLengthIf(hasPort || hasAnyPrefix(text, "127.0.", "192.168.", "172."), length)
}

// endsWithHost reports whether text ends with "localhost" or an IP address.
func endsWithHost(text string) bool {
	address := text[len(strings.TrimRight(text, decimalDigits+".")):]
	return strings.Count(address, ".") == 3 || hasAnySuffix(text, "localhost", "::1]", "::1", "::]", " ::")
}

// matchQuantity matches a duration or a rate. At level Output it also matches a size or a percentage.
func matchQuantity(text string, level Level) int {
	unitStart := skipDecimal(text, 0)
	if byteAt(text, unitStart) == ' ' {
		unitStart++
	}
	for _, symbol := range [...]string{"µs", "μs"} {
		if strings.HasPrefix(text[unitStart:], symbol) {
			return unitStart + len(symbol)
		}
	}
	if byteAt(text, unitStart) == '%' {
		return getLengthIf(level == Output || byteAt(text, unitStart+1) == ']', unitStart+1)
	}
	unit := getLeadingLetters(text[unitStart:])
	length := unitStart + len(unit)
	if isDigit(byteAt(text, length)) {
		// A duration can have several units, as in "1m30s".
		remainder := matchQuantity(text[length:], level)
		return getLengthIf(isDurationUnit(unit) && remainder > 0, length+remainder)
	}
	if unit != "" && strings.HasPrefix(text[length:], "/s") {
		return length + len("/s")
	}
	return getLengthIf(isDurationUnit(unit) || level == Output && isSizeUnit(unit), length)
}

func isDurationUnit(unit string) bool {
	switch unit {
	case "ns", "us", "ms", "s", "m", "h", "sec", "secs", "second", "seconds", "millisecond", "milliseconds",
		"min", "mins", "minute", "minutes", "Seconds":
		return true
	}
	return false
}

func isSizeUnit(unit string) bool {
	switch unit {
	case "B", "k", "K", "M", "G", "kB", "KB", "MB", "GB", "KiB", "MiB", "GiB", "bytes":
		return true
	}
	return false
}

// matchCounter matches an ordinal, a progress fraction, a process ID or a count of tests that did not fail.
func matchCounter(before, text string, level Level) int {
	length := skipDecimal(text, 0)
	after := text[length:]
	if isWordByte(byteAt(after, 0)) {
		return 0
	}
	if byteAt(after, 0) == '/' && hasAnySuffix(strings.TrimRight(before, " "), "[", "(") {
		end := skipDigits(text, length+1)
		return getLengthIf(hasAnyPrefix(text[end:], "]", ")"), end)
	}
	labelEnd := len(before)
	for labelEnd > 0 && strings.IndexByte(" =:#-", before[labelEnd-1]) >= 0 {
		labelEnd--
	}
	label := getTrailingWord(before[:labelEnd])
	isLabeledCount := hasAnyPrefix(before[labelEnd:], ":", "=") && isPassLabel(label)
	noun := getLeadingLetters(strings.TrimPrefix(after, " "))
	isCount := isLabeledCount || isPassLabel(noun) || level == Output && isTestNoun(noun)
	// Sanitizers print "==1234==", and Rust prints "thread 'main' (1234)".
	isProcessID := isProcessLabel(label) || before == "==" || hasAnySuffix(before, "' (", "(node:") ||
		hasAnyPrefix(after, " Segmentation fault", " Killed", " Aborted")
	return getLengthIf(isCount || isProcessID || isOrdinal(before, after), length)
}

// isOrdinal reports whether the number between before and after numbers a test,
// a frame or a build step, or is the elapsed time that a build tool prints first.
func isOrdinal(before, after string) bool {
	switch before {
	case "":
		return hasAnyPrefix(after, ") ", " [")
	case "#", "ok ", "not ok ":
		return true
	}
	isBuildKitStep := before[0] == '#' && len(before) > len("# ") && skipDigits(before, 1) == len(before)-1
	return isBuildKitStep
}

func isProcessLabel(word string) bool {
	switch strings.ToLower(word) {
	case "pid", "process", "thread", "goroutine", "worker", "port", "seed", "attempt":
		return true
	}
	return false
}

func isPassLabel(word string) bool {
	switch strings.ToLower(word) {
	case "passed", "passing", "skipped", "pending", "deselected", "ignored", "total", "run", "assertions":
		return true
	}
	return false
}

func isTestNoun(word string) bool {
	switch word {
	case "tests", "doctests", "examples", "items", "specs", "runs":
		return true
	}
	return false
}

func getLengthIf(matches bool, length int) int {
	if matches {
		return length
	}
	return 0
}
