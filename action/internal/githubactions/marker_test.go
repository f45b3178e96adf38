package githubactions_test

import (
	"net/http"
	"slices"
	"testing"

	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	fake "example.com/culprit/internal/githubtest"
)

// The comment in testdata first showed a failed test, and then a compile error
// of a second attempt. Never regenerate that file.
func TestCommentOfFormatOneIsFullyDecoded(t *testing.T) {
	env := newTestEnv(t)
	env.Writers = []string{"maintainer"}
	env.AddComment(7, "maintainer", "/culprit wrong 1")
	env.AddComment(7, fake.Bot, readFile(t, "testdata/comment-format-1.md"))
	env.AddComment(7, "maintainer", "/culprit wrong 1")
	expiredJob := &fake.Job{ID: 9_000_000_006, Name: "cart", Conclusion: "failure", LogStatus: http.StatusGone}
	env.AddRun(&fake.Run{
		ID:         9_000_000_001,
		Attempt:    2,
		Workflow:   "CI",
		Head:       branchHead,
		Conclusion: "failure",
		Jobs:       []*fake.Job{expiredJob},
	})

	expected := []history.Answer{
		{Fingerprint: "1dc5a169d18439cb", Headline: assertionError, Class: report.Unknown},
		{Fingerprint: "98c0e732205cd5cf", Headline: compileError, Class: report.Unknown},
	}
	assertAnswers := func(stage string) {
		var saved history.History
		err := env.syncHistory(&saved)
		var actual []history.Answer
		for _, feedback := range saved.Feedback[7].Feedback {
			actual = append(actual, feedback.Shown)
		}
		if err != nil || !slices.Equal(actual, expected) {
			t.Errorf("%s: got feedback on %+v and error %v, expected feedback on %+v", stage, actual, err, expected)
		}
	}
	assertAnswers("before an edit")
	env.runActionAfter(env.addFailedRun("Docs", newPytestJob("doctest")))
	assertContains(t, env.getComment(), "2 causes", "./cart.go:4:9: "+compileError, "Reproduce: `go build ./...`")
	assertAnswers("after an edit")
}
