package logscan

import "bytes"

// jenkinsParser reads Jenkins logs. They do not mark the failed step, and parallel stages
// interleave, so the whole build is one step.
type jenkinsParser struct {
	// hasFailed is set once a freestyle build has failed; what follows only cleans up.
	hasFailed bool
}

func (j *jenkinsParser) matchesLine(line *Line) bool {
	return hasAnyPrefix(trimTimeOfDay(line.Text), "Started by ", "[Pipeline] ", "Running as SYSTEM",
		"Building in workspace ",
		"Building remotely on ", "Finished: SUCCESS", "Finished: FAILURE", "Finished: UNSTABLE", "Finished: ABORTED")
}

func (j *jenkinsParser) classifyLine(line *Line) {
	text := trimTimeOfDay(line.Text)
	line.Text = text
	switch {
	case j.hasFailed, hasAnyPrefix(text, "Post stage", "Recording test results", "Recording fingerprints",
		"Archiving artifacts", "[Checks API] "):
		line.Role = Metadata
	case hasPrefix(text, "Build step '") && containsAny(text, "' marked build as failure"):
		line.Role = Failed
		j.hasFailed = true
	case hasPrefix(text, "[Pipeline] { ("):
		line.Role = Stage
		line.Text = bytes.TrimSuffix(text[len("[Pipeline] { ("):], []byte(")"))
	case hasAnyPrefix(text, "[Pipeline] ", "culprit: ", "[WS-CLEANUP] ", "[EnvInject] ", "Sending e-mails to: ",
		"Notifying upstream projects"):
		line.Role = Metadata
	case hasPrefix(text, "Finished: SUCCESS"):
		line.Role = JobPassed
	case hasAnyPrefix(text, "Finished: FAILURE", "Finished: UNSTABLE"):
		line.Role = Failed
	case hasAnyPrefix(text, "Finished: ABORTED", "Finished: NOT_BUILT"):
		line.Role = Canceled
	case hasAnyPrefix(text, "Timeout has been exceeded", "Build timed out (after"):
		line.Role = Failed
	}
}

// trimTimeOfDay removes the time of day that the Timestamper plugin can put first.
func trimTimeOfDay(text []byte) []byte {
	if template := "00:00:00 "; hasTemplatePrefix(text, template) {
		return text[len(template):]
	}
	return text
}
