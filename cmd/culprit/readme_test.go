package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestReadmeContainsExampleWorkflow(t *testing.T) {
	expected := readFile(t, repositoryRoot+"examples/workflow-run.yml")
	if !strings.Contains(readFile(t, repositoryRoot+"README.md"), expected) {
		t.Errorf("README.md does not contain examples/workflow-run.yml:\n%s", expected)
	}
}

func TestReadmeContainsGeneratedComment(t *testing.T) {
	timeZoneOutput := readFile(t, repositoryRoot+"examples/demo/test.log")
	newFailedJob := func(name, command, output string) *fake.Job {
		return &fake.Job{Name: name, Conclusion: "failure", Log: fake.FormatLog(command, output, 1)}
	}
	server, run := newServerWithFailedRun(t)
	server.Issues[2] = &fake.Issue{Number: 3, Title: "Time zone tests fail on slim images", Body: "```\n" + timeZoneOutput + "```"}
	server.Patches[forkHead.SHA] = map[string]string{
		"src/shop/money.py": "@@ -4,2 +4,2 @@\n def refund(total, share):\n" +
			"-    return (total * share).quantize(CENT, ROUND_HALF_UP)\n+    return (total * share).quantize(CENT, ROUND_HALF_EVEN)",
	}
	server.Runs = nil
	run.ID = 0
	run.Jobs = nil
	baseRun := &fake.Run{
		Workflow:    "CI",
		Event:       "push",
		Head:        fake.Head{SHA: "1", Branch: "main"},
		StartOffset: -time.Hour,
		Conclusion:  "failure",
	}
	// The matrix fails only on the pull request, and the job "slim" fails on the base too.
	for _, name := range []string{"test (3.11)", "test (3.12)", "test (3.13)"} {
		baseRun.Jobs = append(baseRun.Jobs, &fake.Job{Name: name, Conclusion: "success"})
		run.Jobs = append(run.Jobs, newFailedJob(name, "pytest tests/test_money.py", fake.PytestOutput))
	}
	baseRun.Jobs = append(baseRun.Jobs, newFailedJob("slim", "pytest", timeZoneOutput))
	run.Jobs = append(run.Jobs, newFailedJob("slim", "pytest", timeZoneOutput))
	server.AddRun(baseRun)
	mustRun(t, newCommand(t, server.NewWorkflowRunEnv(server.AddRun(run)), "github"))

	expected := formatReadmeQuote(server.ListPostedComments()[0])
	if !strings.Contains(readFile(t, repositoryRoot+"README.md"), expected) {
		t.Errorf("README.md does not contain the generated comment:\n%s", expected)
	}
}

// formatReadmeQuote returns commentBody as a block quote, without its marker, its
// collapsed sections and the URLs of its links.
func formatReadmeQuote(commentBody string) string {
	_, text, _ := strings.Cut(commentBody, "-->\n")
	text, _, _ = strings.Cut(text, "\n\n<details>")
	text = regexp.MustCompile(`\]\([^)]+\)`).ReplaceAllString(text, "](#)")
	quote := "> " + strings.ReplaceAll(text, "\n", "\n> ")
	return strings.ReplaceAll(quote, "> \n", ">\n")
}
