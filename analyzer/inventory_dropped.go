package analyzer

import (
	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/normalize"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
)

// hasDroppedFailure reports whether the sampler dropped a line that may belong
// to a failure which has no item. Call it after collectEntries.
func (v *inventory) hasDroppedFailure() bool {
	if v.hasFullDigest {
		return v.step.Dropped.TextTruncated
	}
	for i := 1; i < len(v.step.Lines); i++ {
		// A diff or a linter's list continues without error keywords.
		if v.step.CountDroppedBefore(i) > 0 && (v.hashed[i-1] || v.hashed[i]) {
			return true
		}
	}
	dropped := &v.step.Dropped
	if len(dropped.Templates) == 0 || dropped.TemplatesTruncated {
		return dropped.TemplatesTruncated
	}
	repeatable := v.findRepeatableLines(dropped.Templates)
	for _, template := range dropped.Templates {
		class := rank.ClassifyLine(template.Text, template.Role)
		if class.ReportsFailure() && (template.Varies ||
			!repeatable[normalize.Line(template.Text, normalize.Message)]) {
			return true
		}
	}
	return false
}

// findRepeatableLines returns the normalized text of the kept lines that have
// one of templates and whose repetition adds no item. The repetition of a test's
// error or of a diagnostic may be another failure.
func (v *inventory) findRepeatableLines(templates map[steps.TemplateHash]*steps.DroppedTemplate) map[string]bool {
	inCheck := make([]bool, len(v.step.Lines))
	for i := range v.step.Findings {
		if finding := &v.step.Findings[i]; !finding.Warning && rank.IsCheckKind(finding.Kind) {
			for index := finding.Start; index < finding.End; index++ {
				inCheck[index] = true
			}
		}
	}
	repeatable := map[string]bool{}
	for i := range v.step.Lines {
		line := &v.step.Lines[i]
		if templates[line.Template] == nil || inCheck[i] || line.Role == logscan.Error {
			continue
		}
		if _, _, hasLocation := rank.FindLeadingLocation(line.Text); !hasLocation {
			repeatable[normalize.Line(line.RawText, normalize.Message)] = true
		}
	}
	return repeatable
}
