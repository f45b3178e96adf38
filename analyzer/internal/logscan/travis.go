package logscan

import "bytes"

// travisParser reads Travis CI logs, in which each command is a step:
//
//	travis_time:start:0d020e42<CR>$ rake
//	travis_time:end:0d020e42:start=…<CR>The command "rake" exited with 1.
type travisParser struct {
	// afterTimerStart is set between a timer's start and its command.
	afterTimerStart bool
	// hasFailed is set once a command has failed; the final line then adds nothing.
	hasFailed bool
}

func (p *travisParser) matchesLine(line *Line) bool {
	return hasAnyPrefix(line.Text, "travis_fold:", "travis_time:", "Using worker: ", "Done. Your build exited")
}

func (p *travisParser) classifyLine(line *Line) {
	text := line.Text
	if len(text) == 0 {
		return
	}
	afterTimerStart := p.afterTimerStart
	p.afterTimerStart = false
	// A timer's mark can follow output that has no line break of its own.
	offset := max(bytes.Index(text, []byte("_time:"))-len("travis"), 0)
	if hasAnyPrefix(text[offset:], "travis_time:", "travis_fold:") {
		p.afterTimerStart = hasPrefix(text[offset:], "travis_time:start")
		line.Text = text[:offset]
		if offset == 0 {
			line.Role = Metadata
		}
		return
	}
	switch {
	case hasPrefix(text, "$ ") && afterTimerStart && !hasPrefix(text, "$ travis_terminate"):
		line.Role = Step
		line.Text = text[2:]
	case hasPrefix(text, "$ "):
		line.Role = Command
	case hasPrefix(text, "Done. Your build exited with 0"):
		line.Role = JobPassed
	case hasAnyPrefix(text, "Done. Your build exited with", "Your build has been stopped"):
		line.Role = Failed
		if p.hasFailed {
			line.Role = Metadata
		}
	case hasAnyPrefix(text, "No output has been received in the last", "The job exceeded the maximum"):
		line.Role = Failed
		p.hasFailed = true
	case text[len(text)-1] == '.' && isTravisExitLine(text):
		line.Role = Passed
		if !bytes.HasSuffix(text, []byte(" exited with 0.")) {
			line.Role = Failed
			p.hasFailed = true
		}
	}
}

// isTravisExitLine reports whether text gives a command's exit status. It also matches the
// last line of a multi-line command.
func isTravisExitLine(text []byte) bool {
	if hasPrefix(text, "The command \"") {
		return containsAny(text, `" exited with `, `" failed and exited with `)
	}
	if hasPrefix(text, "ERROR") || !containsAny(text, `" exited with `, `" failed and exited with `) {
		return false
	}
	hasUnmatchedQuote := bytes.Count(text, []byte(`"`))%2 == 1
	return hasUnmatchedQuote
}
