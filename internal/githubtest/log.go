package githubtest

import (
	_ "embed"
	"fmt"
	"strings"
)

// The output of real tools on small broken projects.
var (
	//go:embed testdata/pytest.log
	PytestOutput string
	//go:embed testdata/go-build.log
	GoBuildOutput string
)

// FormatLog formats a command, its output and its exit code as a job log of the Actions runner.
func FormatLog(command, output string, exitCode int) string {
	text := "Current runner version: '2.328.0'\n" +
		"##[group]Run " + command + "\n" +
		"\x1b[36;1m" + command + "\x1b[0m\n" +
		"shell: /usr/bin/bash -e {0}\n" +
		"##[endgroup]\n" +
		strings.TrimSuffix(output, "\n") + "\n"
	if exitCode != 0 {
		text += fmt.Sprintf("##[error]Process completed with exit code %d.\n", exitCode)
	}
	return AddTimestamps(text + "Post job cleanup.\nCleaning up orphan processes\n")
}

// AddTimestamps prefixes each line with the runner's timestamp, and the text with a byte order mark.
func AddTimestamps(text string) string {
	var log strings.Builder
	log.WriteString("\ufeff")
	timestamp := StartTime.Format("2006-01-02T15:04:05.0000000Z ")
	for line := range strings.Lines(text) {
		log.WriteString(timestamp)
		log.WriteString(line)
	}
	return log.String()
}
