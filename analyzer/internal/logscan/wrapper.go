package logscan

import "strings"

// maxWrapperDepth bounds how many wrappers can be nested.
const maxWrapperDepth = 5

// Unwrap removes the prefixes that one tool puts before another's output, in
// location. It returns each line's source: its prefix, or "" if it has none.
// Sources may interleave, and each should be parsed on its own.
func Unwrap(lines []string) (sources []string) {
	sources = make([]string, len(lines))
	// A Turborepo task can run inside a Docker build, and so on.
	for depth, changed := 0, true; changed && depth < maxWrapperDepth; depth++ {
		changed = false
		labels := findWrapperLabels(lines)
		for i, line := range lines {
			source, rest, isUnambiguous := cutPrefix(line)
			if isUnambiguous || labels[source] {
				sources[i] += source
				lines[i] = rest
				changed = true
			}
		}
	}
	return sources
}

// TrimWrapperPrefix returns line without the first prefix that a wrapper may have put there.
func TrimWrapperPrefix(line string) string {
	_, rest, _ := cutPrefix(line)
	return rest
}

// findWrapperLabels returns the prefixes that a wrapper must have printed. "name: "
// and "[name] " also start ordinary messages, but only a wrapper labels blank
// lines and command echoes, and it labels the output that follows them too.
func findWrapperLabels(lines []string) map[string]bool {
	confirmed := map[string]bool{}
	// firstTexts holds the first text after each label that only a wrapper is likely to print.
	firstTexts := map[string]string{}
	for _, line := range lines {
		// pnpm announces "packages/ui test$ vitest", then labels "packages/ui test: ".
		if label, _, ok := strings.Cut(line, "$ "); ok && strings.Count(label, " ") == 1 {
			confirmed[label+":"] = true
		}
		label, rest, isUnambiguous := cutPrefix(line)
		if label == "" || isUnambiguous || confirmed[label] {
			continue
		}
		if firstText, ok := firstTexts[label]; ok {
			confirmed[label] = rest != firstText
		} else if isWrapperOutput(label, rest) && isTaskName(label) {
			firstTexts[label] = rest
			confirmed[label] = label[0] == '['
		}
	}
	return confirmed
}

// isWrapperOutput reports whether text, which follows label, is a wrapper's own line or a nested logger's.
func isWrapperOutput(label, text string) bool {
	isBracketed := label[0] == '['
	if text == "" {
		return isBracketed || strings.ContainsAny(label[:len(label)-1], ":@")
	}
	for _, prefix := range [...]string{"> ", "$ ", "+ ", "cache miss", "cache bypass"} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return isBracketed && (hasLevel(text) || hasTemplatePrefix(text, "[0000-00-00 "))
}

// isTaskName reports whether label can name a package, a task or a branch. A log
// level cannot, nor can the class or the capitalized word that starts a message,
// as in "KeyError:" and "Expected:": package names are in lower case.
func isTaskName(label string) bool {
	if label[0] == '[' {
		return !isLevel(label)
	}
	name := strings.TrimSuffix(label, ":")
	hasTask := strings.ContainsAny(name, ":@/") && !strings.Contains(name, "::")
	return !isLevel(label) && (hasTask || name == strings.ToLower(name))
}

// hasLevel reports whether text starts with a level such as "[INFO]".
func hasLevel(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	return strings.HasPrefix(first, "[") && isLevel(first)
}

func isLevel(label string) bool {
	switch strings.ToLower(strings.Trim(label, "[]: ")) {
	case "error", "err", "warn", "warning", "info", "debug", "trace", "fatal", "note", "help", "hint", "e", "w":
		return true
	}
	return false
}

// cutPrefix splits a line at what may be a wrapper's prefix. It is certain when
// nothing else prints such a prefix.
func cutPrefix(line string) (source, rest string, isUnambiguous bool) {
	for _, cut := range [...]func(string) (string, string, bool){cutBuildKit, cutCompose, cutTime} {
		if source, rest, ok := cut(line); ok {
			return source, rest, true
		}
	}
	source, rest = cutLabel(line)
	return source, rest, false
}

// cutBuildKit reads "#12 0.532 text", and "0.532 text" in the final report.
func cutBuildKit(line string) (source, rest string, ok bool) {
	if !hasTemplatePrefix(line, "#0") && !hasTemplatePrefix(line, "0") {
		return "", "", false
	}
	rest = line
	if line[0] == '#' {
		source, rest, _ = strings.Cut(line, " ")
	}
	seconds, rest, _ := strings.Cut(rest, " ")
	whole, fraction, ok := strings.Cut(seconds, ".")
	ok = ok && isAllDigits(whole) && isAllDigits(fraction) && isAllDigits(strings.TrimPrefix(source+"0", "#"))
	if source == "" {
		// BuildKit prints four digits, so "1.5 " is not its prefix.
		return "#", rest, ok && len(seconds) == len("0.532") && rest != ""
	}
	return source, rest, ok
}

// cutCompose reads "web-1  | text" and "web_1  | text".
func cutCompose(line string) (source, rest string, ok bool) {
	name, rest, _ := strings.Cut(line, " ")
	replica := len(name)
	for replica > 0 && isDigit(name[replica-1]) {
		replica--
	}
	hasReplicaSuffix := replica >= 2 && replica < len(name) && (name[replica-1] == '-' || name[replica-1] == '_')
	if !hasReplicaSuffix || isDigit(name[0]) {
		return "", "", false
	}
	rest, ok = strings.CutPrefix(strings.TrimLeft(rest, " "), "|")
	return name, strings.TrimPrefix(rest, " "), ok
}

// cutTime reads the time of day from Bazel, gulp, xcodebuild's formatters and their like.
func cutTime(line string) (source, rest string, ok bool) {
	for _, template := range [...]string{"(00:00:00)", "[00:00:00]:", "[00:00:00]", "[0000-00-00 00:00:00]"} {
		if hasTemplatePrefix(line, template) {
			return "", strings.TrimPrefix(line[len(template):], " "), true
		}
	}
	// Maven can put the milliseconds since its start before the level.
	if elapsed, rest, _ := strings.Cut(line, " "); isAllDigits(elapsed) && hasLevel(rest) {
		return "", rest, true
	}
	return "", "", false
}

// cutLabel reads "[name] text" (concurrently, Jenkins branches), "app:build: text"
// (Turborepo), "packages/ui test: text" (pnpm) and "app: text" (Lerna, Nx).
func cutLabel(line string) (source, rest string) {
	const maxLabelLength = 80
	if line == "" || line[0] == ' ' || line[0] == '\t' {
		return "", line
	}
	terminator := ":"
	if line[0] == '[' {
		terminator = "]"
	}
	end := strings.Index(line[:min(len(line), maxLabelLength)], terminator+" ")
	if end < 0 && len(line) < maxLabelLength && strings.HasSuffix(line, terminator) {
		end = len(line) - 1
	}
	if end < 1 || terminator == ":" && (strings.Count(line[:end], " ") > 1 || hasPosition(line[:end])) {
		return "", line
	}
	return line[:end+1], line[min(end+2, len(line)):]
}

// hasPosition reports whether label ends like "main.go:12".
func hasPosition(label string) bool {
	colon := strings.LastIndexByte(label, ':')
	return colon >= 0 && isAllDigits(label[colon+1:])
}
