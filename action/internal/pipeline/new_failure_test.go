package pipeline_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/redact"
)

var newFailures = []string{
	"--- FAIL: TestMigrateOrders (0.00s)\n    orders_test.go:12: 3 rows remain\n",
	"orders/migrate.c:7:3: error: 'cursor' undeclared (first use in this function)\n",
	"Traceback (most recent call last):\n  File \"orders/migrate.py\", line 4, in run\n    step()\nKeyError: 'cursor'\n",
	"ERROR cannot migrate the orders table\n",
}

// A testContext is a [testing.T] or a [rapid.T].
type testContext interface {
	Context() context.Context
	Fatal(args ...any)
}

// explainAgainstBase returns the report of a pull request whose base failed with baseOutput.
func explainAgainstBase(t testContext, baseOutput, output string) report.Report {
	formatLog := func(output string) string {
		return "##[group]Run make\nmake\n##[endgroup]\n" + output + "\n##[error]Process completed with exit code 1.\n"
	}
	service, flow := newMemoryPipeline()
	flow.OpenHost = nil
	service.addRun("main", formatLog(baseOutput))
	result, err := flow.Run(t.Context(), service.addRun("feature", formatLog(output)))
	if err != nil {
		t.Fatal(err)
	}
	return result.Report
}

func isCleared(r report.Report) bool {
	return !slices.ContainsFunc(r.Failures, func(f report.Failure) bool {
		return f.Verdict.Class == report.Change || f.Verdict.Class == report.Unknown
	})
}

func TestJobWithANewFailureIsNeverCleared(t *testing.T) {
	paths, err := filepath.Glob("../../../analyzer/format/testdata/*.log")
	if err != nil || len(paths) < 200 {
		t.Fatalf("found %d fixtures, expected at least 200: %v", len(paths), err)
	}
	clearedCount := 0
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		output := string(content)
		if isCleared(explainAgainstBase(t, output, output)) && !strings.Contains(output, redact.Mask) {
			clearedCount++
		}
		t.Run(filepath.Base(path), rapid.MakeCheck(func(t *rapid.T) {
			lines := slices.Collect(strings.Lines(strings.TrimSuffix(output, "\n") + "\n"))
			index := rapid.IntRange(0, len(lines)).Draw(t, "index")
			lines = slices.Insert(lines, index, rapid.SampledFrom(newFailures).Draw(t, "failure"))
			if r := explainAgainstBase(t, output, strings.Join(lines, "")); isCleared(r) {
				t.Fatalf("the job was cleared as %q: %s", r.Failures[0].Verdict.Class, r.Failures[0].Headline)
			}
		}))
	}
	// The property would also hold if no job were ever cleared.
	if clearedCount < len(paths)*4/5 {
		t.Errorf("%d of %d unchanged logs were cleared, expected at least 80%%", clearedCount, len(paths))
	}
}
