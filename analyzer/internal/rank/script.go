package rank

import (
	"slices"
	"strings"

	"example.com/culprit/analyzer/internal/logscan"
)

// findExitMessages returns the fixed start of each message that a script echoes shortly before "exit 1".
func findExitMessages(script []string) []string {
	const maxDistance, minLength, maxCount = 4, 10, 20
	var messages []string
	for i, line := range script {
		_, message, _ := strings.Cut(line, "echo ")
		message = message[strings.IndexAny(message, `"'`)+1:]
		message = message[strings.LastIndex(message, "::")+1:]
		if end := strings.IndexAny(message, "\"'$`\\;>"); end >= 0 {
			message = message[:end]
		}
		message = strings.Trim(message, ": ")
		exitsAfter := slices.ContainsFunc(script[i:min(i+1+maxDistance, len(script))], func(next string) bool {
			return strings.Contains(next, "exit ") && !strings.Contains(next, "exit 0")
		})
		if exitsAfter && len(message) >= minLength {
			messages = append(messages, message)
		}
	}
	return messages[max(len(messages)-maxCount, 0):]
}

// markCleanup marks the output after a script's failure: that of its exit trap, and Jenkins'
// search for missing test reports.
func (r *StepFeatures) markCleanup() {
	from := len(r.lines)
	handler := ""
	for i := range r.lines {
		l := &r.lines[i]
		command, isTraced := strings.CutPrefix(l.Text, "+ ")
		trap, setsTrap := strings.CutPrefix(command, "trap ")
		switch {
		case isTraced && setsTrap && strings.Contains(trap, " EXIT"):
			handler, _, _ = strings.Cut(strings.TrimLeft(trap, `'"`), " ")
		case isTraced && command == handler:
			from = i
		case from < len(r.lines):
		case isTraced && strings.HasPrefix(command, "exit ") && i > 0 && r.lines[i-1].isExitMessage,
			l.before.errorCount > 0 && strings.Contains(l.Text, "No test report files were found"):
			from = i
		}
	}
	r.cleanupStart = from
	for i := from; i < len(r.lines); i++ {
		l := &r.lines[i]
		l.inCleanup = !l.isOutcome() && (l.finding == nil || !IsCheckKind(l.finding.Kind))
	}
}

// listTracedCommands returns the commands that the shell printed as it ran them.
func (r *StepFeatures) listTracedCommands() []string {
	var commands []string
	for i := range r.step.Lines {
		if l := &r.step.Lines[i]; l.Role == logscan.Command {
			commands = append(commands, l.Text)
		}
	}
	return commands
}

// listPrograms returns the first word of each line of a script.
func listPrograms(script []string) []string {
	programs := make([]string, len(script))
	for i, line := range script {
		programs[i], _, _ = strings.Cut(strings.TrimSpace(line), " ")
	}
	return programs
}

// hasProgramPrefix reports whether text starts with "name: " for a name in programs, as the
// errors of Unix tools do.
func hasProgramPrefix(programs []string, text string) bool {
	name, _, ok := strings.Cut(text, ": ")
	return ok && name != "" && slices.Contains(programs, name)
}
