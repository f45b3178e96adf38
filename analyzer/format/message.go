package format

// messageRules match the generic messages that no tool-specific rule matched.
var messageRules = []rule{
	{
		format: "message", kind: Other, keywords: []string{
			"^error: ", "^Error: ", "^ERROR: ", "^FATAL: ",
			"^error[", "^× ",
		}, match: errorLine, read: readMessage,
	},
	{
		format: "message", kind: Other, keywords: []string{": error: "},
		match: newPattern(`^(?P<message>[\w./-]+: error: .+)`),
	},
	{
		format: "advice", kind: Lint, keywords: []string{
			"lease run", "Run `", "Run '", `Run "`, "run `", "run '",
			`run "`,
		}, read: readSuggestedCommand,
	},
}

var (
	errorLine = newPattern(`^(?:(?i:error|fatal)(?:\[(?P<type>[\w-]+)\])?: |× )?(?P<message>.*)`)
	// staleFilesMessage matches a project check's request to regenerate or reformat files.
	staleFilesMessage = newPattern(`(?i)(?:^|[^\w-])(?:commit|format|generat|regenerat|reformat|up.to.date|` +
		`out.of.(?:date|sync)|tidy|to fix)`)
)

func readMessage(p *parser, f *Finding) bool {
	f.Summary = contains(f.Message, "exit code", "exit status", "exited with") || f.Message == "Test failed"
	// GitLab's runner prints this line after any failed artifact transfer.
	f.Summary = f.Summary || p.lines[f.Start] == "FATAL: invalid argument"
	// Vitest marks a failed test as miette marks an error.
	if hasPrefix(p.lines[f.Start], "× ") && (hasSuffix(f.Message, "ms") || contains(f.Message, " > ")) {
		f.Kind = Test
		f.Summary = true
	}
	readLocationAbove(p, f)
	return readCauses(p, f)
}

func readSuggestedCommand(p *parser, f *Finding) bool {
	line := p.lines[f.Start]
	f.Remedy = suggestedCommand.findFirstGroup(line)
	if f.Remedy == "" || contains(f.Remedy, "audit", "fund", "browserslist") {
		return false
	}
	return isErrorReport(line) && !isRetryableMessage(line) && staleFilesMessage.matches(line)
}

// isErrorReport is false for lines that only mention an error: echoed scripts,
// source code and the names of passing tests.
func isErrorReport(line string) bool {
	return !hasPrefix(line, "echo ", "printf ", "+ ", "$ ", "#", "//", "if ", "✓", "✔", "√", "ok ", "PASS",
		"=== RUN", "--- PASS") &&
		!hasSuffix(line, "... ok", " PASSED", " STARTED") && !contains(line, "grep ", " PASSED ")
}
