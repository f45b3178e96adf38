package extract

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/culprit/analyzer/format"
)

// maxGateDuration exceeds the run time of a job that only tests the results of others.
const maxGateDuration = time.Minute

var (
	missingArtifactPattern = regexp.MustCompile(
		`(?i)artifact not found|unable to find (any|an) artifact|no (matching |valid )?artifacts? (was |were )?found`)
	gateNamePattern = regexp.MustCompile(`(?i)\balls?[ _-]?(green|good)\b|\ball[ _-](required[ _-])?(jobs|checks)\b|` +
		`\b(ci|jobs|checks|tests)[ _-](ok|pass(ed)?|succe(ss|eded)|status|gate|results?)$|` +
		`^(gate|conclusion|required([ _-]checks)?)$`)
	gateOutputPattern = regexp.MustCompile(
		`(?i)\b(jobs|needs|required (job|checks?))\b.{0,60}\b(failed|failure|cancell?ed|not succe)`)
	// The runner substitutes the other jobs' results into the script that it echoes.
	gateScriptPattern = regexp.MustCompile(`(?i)^(exit 1|false)$|alls-green|["' ](success|failure)["' ]`)
)

// DropCascadingFailures removes the jobs that failed only because another did: those
// that lack its artifact, and gates that require every job to pass. They stay if no
// job has a cause of its own.
func DropCascadingFailures(results []Result) []Result {
	causes := slices.DeleteFunc(slices.Clone(results), func(r Result) bool {
		return len(r.Failures) == 0 || (len(results) > 1 && r.isCascading(results))
	})
	if len(causes) == 0 {
		return results
	}
	return causes
}

func (r *Result) isCascading(all []Result) bool {
	first := r.Failures[0]
	if r.Job.Stop.Reason.IsCause() || slices.Contains([]format.Kind{format.Test, format.Compile, format.Lint}, first.Kind) {
		return false
	}
	if missingArtifactPattern.MatchString(first.Headline) {
		return r.Job.Started.IsZero() || r.startedAfterFailure(all)
	}
	if first.Kind != format.Other || r.Job.Ended.Sub(r.Job.Started) > maxGateDuration {
		return false
	}
	hasGateOutput := gateOutputPattern.MatchString(first.Headline + "\n" + first.Excerpt)
	if gateNamePattern.MatchString(r.Job.Name) {
		return hasGateOutput || first.Generic || r.startedAfterFailure(all)
	}
	// A late start alone is no evidence, since a job can also wait for a runner.
	hasGateScript := first.Generic && gateScriptPattern.MatchString(strings.TrimPrefix(first.Step, "Run "))
	return r.startedAfterFailure(all) && (hasGateOutput || hasGateScript)
}

// startedAfterFailure reports whether a job of another family had failed when this one started.
func (r *Result) startedAfterFailure(all []Result) bool {
	return slices.ContainsFunc(all, func(other Result) bool {
		endedBefore := !other.Job.Ended.IsZero() && !other.Job.Ended.After(r.Job.Started)
		return len(other.Failures) > 0 && other.Job.Family() != r.Job.Family() && endedBefore
	})
}
