package comment

import (
	"fmt"
	"slices"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/action/internal/verdict"
)

// maxCommentSize is GitHub's limit in characters. Counting bytes stays below it.
const maxCommentSize = 65536

// A draft is everything that the comment's body is rendered from.
type draft struct {
	state State
	// revisions and feedback are those of the comment that it replaces.
	revisions  []revision
	feedback   []history.Feedback
	pullNumber int
	// maskedTextURL is where a reader finds text that the comment may not quote.
	maskedTextURL string
	// isFullyListed is true if the state is known to have every workflow of the head.
	isFullyListed bool
}

// renderBody returns the marker and the visible text. Reports were redacted with the
// repository's patterns when they were made. The built-in rules are applied again, to
// cover what an older marker or a feedback's issue contributes.
func renderBody(d draft) string {
	public := d.state.mapReports(func(r report.Report) report.Report { return r.ToPublic(d.maskedTextURL) })
	var reports []report.Report
	for _, status := range public.listStatuses() {
		if status.RerunURL != "" {
			status.Report = removeRerunAdvice(status.Report)
		}
		reports = append(reports, status.ListReports()...)
	}
	merged := report.Merge(reports...)
	verdict.ApplyFeedback(&merged, d.feedback, d.pullNumber)
	merged = report.Redact(nil, merged)

	m := marker{Outcome: d.state.Outcome(), Digest: d.state.computeDigest(), State: public}
	m.Revisions = appendRevision(d.revisions, &merged, d.feedback)
	m = report.Redact(nil, m)
	footer := renderFooter(&m)

	var text string
	switch {
	case m.Outcome == OutcomeFailing:
		text = render.Markdown(&merged, maxCommentSize-maxMarkerSize-len(footer))
	case m.Outcome == OutcomeWaiting:
		text = "### No failure so far\n\nNot every workflow had finished when culprit last looked.\n"
	case merged.IgnoredJobCount > 0:
		text = "### ✅ Resolved\n\nOnly jobs that culprit is told to ignore have failed.\n"
	case d.isFullyListed:
		text = "### ✅ Resolved\n\nEvery workflow has passed.\n"
	default:
		text = "### ✅ Resolved\n\nEvery job that had failed has passed.\n"
	}
	return encodeMarker(m) + text + footer
}

// removeRerunAdvice is for a report whose jobs have already been re-run.
func removeRerunAdvice(r report.Report) report.Report {
	r.Failures = slices.Clone(r.Failures)
	for i, failure := range r.Failures {
		if failure.Verdict.Class.IsTransient() {
			r.Failures[i].Verdict.Advice = ""
		}
	}
	return r
}

func renderFooter(m *marker) string {
	var passedOnRetry, rerun string
	for _, status := range m.listStatuses() {
		if len(status.PassedOnRetry) > 0 && passedOnRetry == "" {
			passedOnRetry = "\n" + render.PassedOnRetry(&status.PassedOnRetry[0]) + "\n"
		}
		if status.RerunURL != "" && status.Phase() == Failing && rerun == "" {
			rerun = "\n" + render.Rerun(status.Attempt, status.RerunURL) + "\n"
		}
	}
	signature := fmt.Sprintf("culprit · commit %.7s", m.Head)
	if m.Outcome == OutcomeFailing {
		signature += " · Wrong? Reply `/culprit wrong 1`"
	}
	return passedOnRetry + rerun + "\n<sub>" + signature + "</sub>\n"
}
