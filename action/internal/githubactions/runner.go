package githubactions

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
	toolkit "github.com/sethvargo/go-githubactions"

	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/format"
)

const (
	reportFileName = "culprit-report.json"
	// These are the runner's limits for one step.
	maxSummarySize      = 1 << 20
	maxAnnotations      = 10
	maxAnnotationLength = 4000
	maxOutputLength     = 500
	// outputDelimiter is the fixed line with which go-githubactions ends an output.
	outputDelimiter = "_GitHubActionsFileCommandDelimeter_"
)

// An Output is what the action hands to the runner.
type Output struct {
	Report     report.Report
	Notice     string
	CommentURL string
	// ResolvePath returns the repository path of a file that a tool named. It is nil if
	// annotations would land on another commit than the tested one.
	ResolvePath func(name string) (path string, ok bool)
}

// Write emits annotations, the job summary and step outputs, and saves the report in the workspace.
func (o *Output) Write(runner *toolkit.Action) (err error) {
	// go-githubactions panics if it cannot write to the runner's files.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("write to the runner: %v", cause)
		}
	}()
	maskable := render.ToMaskable(o.Report)
	o.writeAnnotations(runner, &maskable)
	if runner.Getenv("GITHUB_STEP_SUMMARY") != "" {
		notice := "\n" + o.Notice
		runner.AddStepSummary(render.Markdown(&maskable, maxSummarySize-len(notice)) + notice)
	}
	if runner.Getenv("GITHUB_OUTPUT") != "" {
		o.setOutputs(runner, &maskable)
	}
	encoded, err := render.JSON(&o.Report)
	if err != nil {
		return err
	}
	// A rename replaces a symbolic link that a fork's checkout may have put there, and never follows it.
	return renameio.WriteFile(filepath.Join(runner.Getenv("GITHUB_WORKSPACE"), reportFileName), encoded, 0o644)
}

func (o *Output) setOutputs(runner *toolkit.Action, r *report.Report) {
	setOutput := func(name, value string) {
		// One line that is not the delimiter cannot end the value early.
		runner.SetOutput(name, strings.ReplaceAll(render.Line(value, maxOutputLength), outputDelimiter, "…"))
	}
	var headline string
	if len(r.Failures) > 0 {
		headline = r.Failures[0].Headline
	}
	setOutput("failures", strconv.Itoa(len(r.Failures)))
	setOutput("headline", headline)
	setOutput("report", reportFileName)
	setOutput("comment-url", o.CommentURL)
}

func (o *Output) writeAnnotations(runner *toolkit.Action, r *report.Report) {
	annotationCount := 0
	for _, failure := range r.Failures {
		frame, hasLocation := failure.Location()
		if suspect, ok := failure.GetLikelyCause(); ok && suspect.Line > 0 {
			frame, hasLocation = format.Frame{File: suspect.File, Line: suspect.Line}, true
		}
		if !hasLocation || annotationCount == maxAnnotations || o.ResolvePath == nil {
			continue
		}
		path, isResolved := o.ResolvePath(frame.File)
		if !isResolved {
			continue
		}
		annotationCount++
		fields := map[string]string{"file": render.Line(path, maxOutputLength), "title": "culprit"}
		if frame.Line > 0 {
			fields["line"] = strconv.Itoa(frame.Line)
		}
		runner.WithFieldsMap(fields).Errorf("%s", render.Line(failure.Headline, maxAnnotationLength))
	}
	for _, warning := range r.Warnings {
		runner.Warningf("%s", render.Line(warning, maxAnnotationLength))
	}
}
