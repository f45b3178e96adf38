package pipeline_test

import (
	"compress/flate"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/llm"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/render"
	"example.com/culprit/internal/chattest"
)

var secretSyntaxes = map[string]string{
	"assignment":        "DB_PASSWORD=%s",
	"header":            "Authorization: Bearer %s",
	"JSON":              `{"access_token":"%s"}`,
	"escaped JSON":      `{\"client_secret\":\"%s\"}`,
	"YAML":              "api_key: %s",
	"language literal":  "password='%s'",
	"connection string": "Server=db;Pwd=%s;",
	"URL credentials":   "https://deploy:%s@example.com/",
	"URL query":         "https://example.com/?token=%s",
	"cookie":            "Cookie: session=%s",
	"command flag":      "--password %s",
	"XML":               "<password>%s</password>",
}

const failedTestOutput = "--- FAIL: TestLogin (0.00s)\n    login_test.go:9: rejected\n"

// secretFields put text in each part of a job, or of the change, that culprit reads.
var secretFields = map[string]func(job *ci.Job, change *diff.Diff, text string){
	"job name":      func(job *ci.Job, _ *diff.Diff, text string) { job.Name = "test " + text },
	"workflow name": func(job *ci.Job, _ *diff.Diff, text string) { job.Workflow = text },
	"runner":        func(job *ci.Job, _ *diff.Diff, text string) { job.Runner = text },
	"failed step":   func(job *ci.Job, _ *diff.Diff, text string) { job.FailedSteps = []ci.Step{{Name: text}} },
	"skipped step":  func(job *ci.Job, _ *diff.Diff, text string) { job.SkippedSteps = []string{text} },
	"stop message": func(job *ci.Job, _ *diff.Diff, text string) {
		job.Stop = ci.Stop{Reason: ci.OtherStop, Message: text}
	},
	"read error": func(job *ci.Job, _ *diff.Diff, text string) { job.Log = ci.NewFailingOpener(errors.New(text)) },
	"command": func(job *ci.Job, _ *diff.Diff, text string) {
		job.Log = newOpener("##[group]Run deploy " + text + "\ndeploy " + text + "\n##[endgroup]\n" + failedTestOutput +
			"##[error]Process completed with exit code 1.\n")
	},
	"headline": func(job *ci.Job, _ *diff.Diff, text string) { job.Log = newOpener("error: rejected " + text + "\n") },
	"excerpt": func(job *ci.Job, _ *diff.Diff, text string) {
		job.Log = newOpener(failedTestOutput + "        " + text + "\n")
	},
	"test name": func(job *ci.Job, _ *diff.Diff, text string) {
		job.Log = newOpener("FAILED tests/test_login.py::test_login[" + text + "] - AssertionError: rejected\n")
	},
	"source line": func(job *ci.Job, _ *diff.Diff, text string) {
		job.Log = newOpener("Traceback (most recent call last):\n  File \"login.py\", line 9, in connect\n    " + text +
			"\nOSError: rejected\n")
	},
	"patch": func(_ *ci.Job, change *diff.Diff, text string) {
		change.Files = []diff.File{{Path: "login_test.go", Patch: "@@ -9 +9 @@\n-\tlogin()\n+\t" + text}}
	},
}

func TestSecretReachesNoOutput(t *testing.T) {
	for field, plant := range secretFields {
		for syntax, template := range secretSyntaxes {
			t.Run(field+"/"+syntax, func(t *testing.T) {
				t.Parallel()
				model := chattest.New(t, chattest.NewAnswerHandler("Cause: the login was rejected."))
				rapid.Check(t, func(t *rapid.T) {
					secret := rapid.StringMatching(`[a-z]{3}[0-9][A-Za-z0-9]{6,30}`).Draw(t, "secret")
					outputs := collectOutputs(t, model, func(job *ci.Job, change *diff.Diff) {
						plant(job, change, fmt.Sprintf(template, secret))
					})
					for name, output := range outputs {
						if strings.Contains(output, secret) {
							t.Errorf("the %s contains the secret:\n%s", name, output)
						}
					}
				})
			})
		}
	}
}

// collectOutputs explains a failed run that modify has changed, and returns all that leaves the process.
func collectOutputs(t *rapid.T, model *chattest.Server, modify func(*ci.Job, *diff.Diff)) map[string]string {
	service, flow := newMemoryPipeline()
	service.addRun("main", "")
	runID := service.addRun("feature", failedTestOutput)
	job := service.jobs[runID]
	modify(&job, &service.change)
	service.jobs[runID] = job

	var searcher failingSearcher
	flow.Searcher = &searcher
	flow.Explainer = requireValue(llm.New(llm.Endpoint{URL: model.URL, Model: "small", Timeout: time.Minute}))
	result := requireValue(flow.Run(t.Context(), runID))
	body := service.comments[0].Body
	return map[string]string{
		"comment":       body,
		"marker":        decodeMarker(body),
		"JSON report":   string(requireValue(render.JSON(result.Report))),
		"summary":       render.Markdown(&result.Report, math.MaxInt),
		"console":       render.Text(&result.Report),
		"index query":   string(requireValue(json.Marshal(searcher.queries))),
		"model request": fmt.Sprint(model.Requests()),
		"history":       encodeHistory(t.Context(), flow),
	}
}

func decodeMarker(body string) string {
	encoded := strings.Fields(body)[3]
	decompressor := flate.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	return string(requireValue(io.ReadAll(decompressor)))
}

// encodeHistory returns what a sync stores and warns of, and what a replay returns.
func encodeHistory(ctx context.Context, flow *pipeline.Pipeline) string {
	var saved history.History
	var warnings []string
	err := flow.SyncHistory(ctx, &saved, pipeline.SyncOptions{
		Warn:     func(message string) { warnings = append(warnings, message) },
		Progress: func(int, int) {},
	})
	values := []any{requireValue(saved, err), warnings}
	for replayed, err := range flow.Replay(ctx) {
		values = append(values, requireValue(replayed, err))
	}
	return string(requireValue(json.Marshal(values)))
}

// requireValue panics on an error, which rapid reports as a failure.
func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
