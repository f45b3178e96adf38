package analyzer

import (
	"regexp"
	"slices"
	"strings"

	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
)

var suggestedCommand = regexp.MustCompile("(?i)\\b(?:run|running):? +(?:[`'\"]([a-z./][^`'\"]{2,120})[`'\"]|" +
	"([\\w./-]+\\.(?:sh|py))(?: and\\b| to\\b|[.,]?$))")

// instructionPhrases mark a line that tells the reader to run a command.
var instructionPhrases = []string{
	"please run", "please, run", ". run ", ", run ", "try run", "need to run", "forget to run", "to fix", "and commit",
}

// findRemedy returns the command that a finding or one of the shown lines suggests, or "".
func (c *cause) findRemedy(shown []*steps.Line) string {
	for _, f := range c.listFindings() {
		if f.Remedy != "" {
			return f.Remedy
		}
	}
	for _, line := range shown {
		text := strings.ToLower(line.Text)
		hasInstruction := slices.ContainsFunc(instructionPhrases,
			func(phrase string) bool { return strings.Contains(text, phrase) })
		if !hasInstruction && !strings.HasPrefix(strings.TrimSpace(text), "run ") {
			continue
		}
		if match := suggestedCommand.FindStringSubmatch(line.Text); match != nil {
			return match[1] + match[2]
		}
	}
	return ""
}

// findCommand returns the shell command that failed, or "" if that is ambiguous.
func (c *cause) findCommand() string {
	tracedCommand := c.getHeadlineLine().Command
	commands, isLinear := parseCommands(c.step.Script)
	switch {
	case len(commands) == 1 && (isLinear || rank.IsToolSpecific(c.finding)):
		return commands[0]
	case len(c.step.Script) == 0 && !steps.IsSetupCommand(tracedCommand):
		return tracedCommand
	}
	// Of several commands, take the one that the shell echoed, or the only one that names the tool.
	program, _, _ := strings.Cut(tracedCommand, " ")
	if slices.ContainsFunc(commands, func(command string) bool { return strings.HasPrefix(command, program+" ") }) {
		return tracedCommand
	}
	if c.finding != nil {
		isOtherTool := func(command string) bool { return !strings.Contains(command, c.finding.Format) }
		commands = slices.DeleteFunc(commands, isOtherTool)
		if len(commands) == 1 {
			return commands[0]
		}
	}
	return ""
}

// parseCommands returns the commands that script always runs, other than setup commands.
// isLinear is set if script has no branches or loops.
func parseCommands(script []string) (commands []string, isLinear bool) {
	isLinear = true
	depth := 0
	for line := range strings.Lines(strings.ReplaceAll(strings.Join(script, "\n"), "\\\n", " ")) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		switch {
		case slices.Contains([]string{"if", "for", "while", "case", "exit"}, words[0]):
			isLinear = false
			depth++
		case depth == 0 && !steps.IsSetupCommand(line):
			commands = append(commands, strings.Join(words, " "))
		}
		if slices.Contains([]string{"fi", "done", "esac"}, words[len(words)-1]) || words[0] == "exit" {
			depth = max(depth-1, 0)
		}
	}
	return commands, isLinear
}
