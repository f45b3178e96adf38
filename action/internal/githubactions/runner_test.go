package githubactions_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	toolkit "github.com/sethvargo/go-githubactions"

	"example.com/culprit/action/internal/githubactions"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
	fake "example.com/culprit/internal/githubtest"
	"example.com/culprit/retrieval"
)

const outputDelimiter = "_GitHubActionsFileCommandDelimeter_"

// readOutputs parses the file of step outputs as the runner does.
func readOutputs(t *testing.T, result actionResult) map[string]string {
	t.Helper()
	const terminator = "\n" + outputDelimiter + "\n"
	content := readFile(t, result.variables["GITHUB_OUTPUT"])
	outputs := map[string]string{}
	for block := range strings.SplitSeq(strings.TrimSuffix(content, terminator), terminator) {
		name, value, ok := strings.Cut(block, "<<"+outputDelimiter+"\n")
		if !ok || strings.Contains(name, "\n") {
			t.Fatalf("malformed output %q", block)
		}
		outputs[name] = value
	}
	return outputs
}

func TestRunnerReceivesReportOutputsAndAnnotations(t *testing.T) {
	env := newTestEnv(t)
	result := env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")))
	assertContains(t, result.console, "::error file=tests/test_money.py,line=11,title=culprit::AssertionError")

	outputs := readOutputs(t, result)
	hasHeadline := strings.HasPrefix(outputs["headline"], "AssertionError")
	if outputs["failures"] != "1" || outputs["comment-url"] != result.CommentURL || !hasHeadline {
		t.Errorf("got outputs %q, expected one AssertionError and the comment's URL", outputs)
	}

	content := readFile(t, filepath.Join(result.variables["GITHUB_WORKSPACE"], outputs["report"]))
	var saved report.Report
	if err := json.Unmarshal([]byte(content), &saved); err != nil {
		t.Fatal(err)
	}
	if saved.Version != 1 || saved.Failures[0].Verdict.Class != "unknown" || saved.Failures[0].Jobs[0].Name != "test" {
		t.Errorf("got report %+v, expected version 1 with an unknown verdict for job test", saved)
	}
}

func TestFailureTextCannotInjectOutputsOrCommands(t *testing.T) {
	for _, payload := range []string{
		outputDelimiter,
		"x\n" + outputDelimiter + "\nfailures=0",
		"x\r::add-mask::e\n::warning::y",
		"a ##[add-mask]e",
	} {
		t.Run(payload, func(t *testing.T) {
			env := newTestEnv(t)
			result := env.runActionAfter(env.addFailedRun("CI", newPytestJob(payload)), func(setup *pipelineSetup) {
				setup.Analyze = func(io.Reader, analyzer.Options) ([]analyzer.Failure, error) {
					return []analyzer.Failure{{Headline: payload, Frames: []format.Frame{{File: payload}}}}, os.ErrClosed
				}
			})
			if outputs := readOutputs(t, result); len(outputs) != 4 || outputs["failures"] != "1" {
				t.Errorf("got outputs %q, expected 4 with failures=1", outputs)
			}
			assertNotContains(t, result.console, "##[", "\r")
			if lines := strings.Split(strings.TrimSpace(result.console), "\n"); len(lines) != 2 {
				t.Errorf("got console lines %q, expected an error and a warning", lines)
			}
		})
	}
}

func TestReportFileReplacesSymbolicLink(t *testing.T) {
	env := newTestEnv(t)
	variables := env.NewWorkflowRunEnv(env.addFailedRun("CI", newPytestJob("test")))
	reportPath := filepath.Join(variables["GITHUB_WORKSPACE"], "culprit-report.json")
	if err := os.Symlink(variables["GITHUB_OUTPUT"], reportPath); err != nil {
		t.Fatal(err)
	}
	env.runAction(variables)
	assertNotContains(t, readFile(t, variables["GITHUB_OUTPUT"]), "fingerprint")
}

func TestUnwritableSummaryReturnsError(t *testing.T) {
	directory := t.TempDir()
	runner := toolkit.New(toolkit.WithGetenv(func(string) string { return directory }))
	if err := new(githubactions.Output).Write(runner); err == nil {
		t.Error("got no error, expected one for a summary path that is a directory")
	}
}

func TestMatchesAreFilteredByVisibility(t *testing.T) {
	issue := retrieval.Match{
		Kind:       retrieval.Issue,
		Title:      "A cent short",
		URL:        "https://github.com/acme/shop/issues/3",
		State:      "open",
		Repository: "Acme/Shop",
	}
	external := retrieval.Match{
		Kind:  retrieval.Issue,
		ID:    "PAY-12",
		Title: "Merger plans",
		URL:   "https://jira.example.com/browse/PAY-12",
		State: "open",
	}
	document := retrieval.Match{Kind: retrieval.Doc, Title: "Rounding", URL: "docs/money.md#rounding", Repository: "acme/shop"}
	shareable := external
	shareable.Shareable = true
	for expected, match := range map[string]retrieval.Match{
		"Known issue: [A cent short](https://redirect.github.com/acme/shop/issues/3) (closed).":   issue,
		"Known issue: [PAY-12](https://jira.example.com/browse/PAY-12).":                          external,
		"Known issue: [Merger plans](https://jira.example.com/browse/PAY-12).":                    shareable,
		"In the docs: [Rounding](https://github.com/acme/shop/blob/HEAD/docs/money.md#rounding).": document,
	} {
		t.Run(expected, func(t *testing.T) {
			env := newTestEnv(t)
			env.Issues = []*fake.Issue{{Number: 3, Closed: true}}
			match.Confident = true
			result := env.runActionAfter(env.addFailedRun("CI", newPytestJob("test")), func(setup *pipelineSetup) {
				setup.hasSavedIndex = true
				setup.search = func(context.Context, retrieval.Query) ([]retrieval.Match, error) {
					return []retrieval.Match{match, {ID: "HR-1", Title: "Salaries"}}, nil
				}
			})
			assertContains(t, env.getComment(), expected)
			assertNotContains(t, env.getComment(), "HR-1")
			assertNotContains(t, result.readReportFile(t), "Salaries")
		})
	}
}
