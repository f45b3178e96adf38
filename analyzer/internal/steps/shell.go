package steps

import (
	"slices"
	"strings"
)

// isExitOnlyScript reports whether script only prints and exits, and so can only propagate an
// earlier step's result.
func isExitOnlyScript(script []string) bool {
	return len(script) > 0 && !slices.ContainsFunc(script, func(line string) bool {
		first, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		return !slices.Contains([]string{"", "#", "set", "if", "then", "else", "fi", "echo", "exit", "false"}, first)
	})
}

// IsSetupCommand reports whether command only configures the shell or prints text.
func IsSetupCommand(command string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(command), " ")
	setupPrograms := []string{"set", "export", "echo", "cd", "source", ".", "mkdir"}
	return slices.Contains(setupPrograms, first) && !strings.Contains(command, "&&")
}
