package logscan

import "bytes"

// gitlabParser reads GitLab CI logs. The job's outcome follows the cleanup sections, so those
// are skipped and the preceding step stays open.
type gitlabParser struct {
	inCleanup bool
	// expectsTitle is set before the line that names a section.
	expectsTitle bool
}

func (g *gitlabParser) matchesLine(line *Line) bool {
	return hasAnyPrefix(trimStreamMarker(line), "Running with gitlab-", "section_start:", "ERROR: Job failed")
}

func (g *gitlabParser) classifyLine(line *Line) {
	text := trimStreamMarker(line)
	line.Text = text
	isTitle := g.expectsTitle
	g.expectsTitle = false
	switch {
	case hasPrefix(text, "section_start:"):
		g.openSection(line)
	case hasPrefix(text, "ERROR: Job failed: canceled"):
		line.Role = Canceled
	case hasPrefix(text, "ERROR: Job failed"):
		line.Role = Failed
	case string(text) == "Job succeeded":
		line.Role = JobPassed
	case isTitle, g.inCleanup, hasPrefix(text, "section_end:"):
		line.Role = Metadata
	case hasPrefix(text, "$ "):
		line.Role = Command
	}
}

func (g *gitlabParser) openSection(line *Line) {
	name := line.Text[bytes.LastIndexByte(line.Text, ':')+1:]
	line.Role = Metadata
	line.Text = name
	g.expectsTitle = true
	switch {
	case hasAnyPrefix(name, "prepare_", "get_sources", "restore_cache", "download_artifacts", "step_",
		"build_script", "upload_artifacts_on_success"):
		line.Role = Section
		g.inCleanup = false
	case hasAnyPrefix(name, "after_script", "upload_artifacts", "archive_cache", "cleanup_file_variables"):
		g.inCleanup = true
	}
}

// trimStreamMarker removes the stream mark, such as "01O ", that follows a timestamp.
func trimStreamMarker(line *Line) []byte {
	text := line.Text
	hasMarker := len(text) >= 3 && isDigit(text[0]) && (text[2] == 'O' || text[2] == 'E')
	if line.Timestamp == nil || !hasMarker {
		return text
	}
	return text[min(len(text), len("01O ")):]
}
