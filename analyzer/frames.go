package analyzer

import (
	"slices"
	"strconv"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/normalize"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
)

// selectFrames returns the finding's frames, or else the first location that the excerpt names.
func (c *cause) selectFrames(excerpt []*steps.Line) []format.Frame {
	frames := []format.Frame{}
	if c.finding != nil {
		frames = append(frames, c.finding.Frames...)
	} else if frame, ok := findLocation(append([]*steps.Line{c.getHeadlineLine()}, excerpt...)); ok && !c.generic {
		frames = append(frames, frame)
	}
	if len(frames) > maxFrames {
		// Keep the innermost frames, and only project frames after those.
		rest := slices.DeleteFunc(frames[maxFrames/2:], func(f format.Frame) bool { return f.Dependency })
		frames = frames[:maxFrames/2+min(len(rest), maxFrames/2)]
	}
	for i := range frames {
		frames[i].File = normalize.RelativePath(frames[i].File)
	}
	return frames
}

func findLocation(lines []*steps.Line) (format.Frame, bool) {
	for _, line := range lines {
		if file, digits, ok := rank.FindLeadingLocation(line.Text); ok && file != "" {
			number, _ := strconv.Atoi(digits) // Digits alone; too many give the largest int.
			return format.Frame{File: file, Line: number}, true
		}
	}
	return format.Frame{}, false
}

// findProjectFrame returns the innermost frame in the project's own code, or the zero Frame.
func findProjectFrame(frames []format.Frame) format.Frame {
	if index := slices.IndexFunc(frames, func(f format.Frame) bool { return !f.Dependency }); index >= 0 {
		return frames[index]
	}
	return format.Frame{}
}
