package logscan

import "bytes"

// githubParser reads GitHub Actions logs. A step starts with a header:
//
//	##[group]Run make test      ##[group]Run actions/checkout@v4
//	make test                   with:
//	shell: /usr/bin/bash -e {0}   repository: octo/shop
//	##[endgroup]                ##[endgroup]
//
// A script's own "::group::Run tests" looks the same, so only the line after
// the title shows whether a step has opened.
type githubParser struct {
	state githubState
	title []byte
}

type githubState uint8

const (
	inOutput githubState = iota
	afterTitle
	inScript
	inSettings
)

func (g *githubParser) matchesLine(line *Line) bool {
	return len(line.Timestamp) == len("2026-01-02T03:04:05.1234567Z") || hasPrefix(line.Text, "##[")
}

func (g *githubParser) classifyLine(line *Line) {
	text := line.Text
	switch {
	case g.state != inOutput && g.classifyHeaderLine(line):
	case hasPrefix(text, "##["):
		g.classifyMarkerLine(line)
	case hasPrefix(text, "[command]"):
		line.Role = Command
		line.Text = text[len("[command]"):]
	case hasPrefix(text, "Post job cleanup."), hasPrefix(text, "Cleaning up orphan processes"),
		hasPrefix(text, "Stop and remove container: "), hasPrefix(text, "Print service container logs: "):
		line.Role = Cleanup
	case hasPrefix(text, "Current runner version: "):
		line.Role = Action
		line.Text = []byte("Set up job")
	}
}

// classifyHeaderLine reports whether the line belongs to a step's header.
func (g *githubParser) classifyHeaderLine(line *Line) bool {
	text := line.Text
	isGroupEnd := hasPrefix(text, "##[endgroup]")
	switch {
	case g.state == afterTitle:
		return g.openStep(line, isGroupEnd)
	case hasPrefix(text, "##[error]"):
		g.state = inOutput
		return false
	case isGroupEnd:
		g.state = inOutput
		line.Role = Metadata
	case g.state == inScript && !hasPrefix(text, "shell: "):
		line.Role = Script
	default:
		g.state = inSettings
		line.Role = Metadata
	}
	return true
}

// openStep reads the line after a title. A script's first line repeats the title, so line.Text becomes the title.
func (g *githubParser) openStep(line *Line, isGroupEnd bool) bool {
	text := bytes.TrimSpace(line.Text)
	run := g.title[len("Run "):]
	switch {
	case len(text) == 0:
		// The title skips a script's leading blank lines.
		line.Role = Metadata
		return true
	case bytes.Equal(text, run):
		g.state = inScript
		line.Role = Step
	case hasPrefix(text, "shell: "):
		// A runner's hook names a file, and echoes no script.
		g.state = inSettings
		line.Role = Section
	case string(text) == "with:" || string(text) == "env:":
		g.state = inSettings
		line.Role = Action
	case isGroupEnd && !bytes.Contains(run, []byte(" ")):
		g.state = inOutput
		line.Role = Action
	default:
		g.state = inOutput
		return false
	}
	line.Text = g.title
	return true
}

func (g *githubParser) classifyMarkerLine(line *Line) {
	marker, text, _ := bytes.Cut(line.Text[len("##["):], []byte("]"))
	line.Text = text
	switch string(marker) {
	case "error":
		line.Role = classifyGitHubError(text)
	case "warning", "notice":
		line.Role = Warning
	case "command":
		line.Role = Command
	case "group":
		line.Role = Stage
		if title := bytes.TrimSpace(text); hasPrefix(title, "Run ") {
			g.state = afterTitle
			g.title = append(g.title[:0], title...)
			line.Role = Metadata
		} else if hasPrefix(title, "❌") {
			// Some reporters fold each failure under its name.
			line.Role = Output
		}
	default:
		line.Role = Metadata
	}
}

// classifyGitHubError distinguishes the runner's step outcomes from the errors that programs annotate.
func classifyGitHubError(text []byte) Role {
	switch {
	case hasAnyPrefix(text, "The operation was canceled", "A task was canceled"):
		return Canceled
	case hasAnyPrefix(text, "Process completed with exit code", "Bash exited with code",
		"The runner has received a shutdown signal", "The job running on runner", "The job has exceeded",
		"Executing the custom container implementation failed", "An error occurred trying to start process"),
		hasPrefix(text, "The action ") && containsAny(text, "has timed out"),
		hasPrefix(text, "The ") && containsAny(text, "lost communication with the server"):
		return Failed
	}
	return Error
}
