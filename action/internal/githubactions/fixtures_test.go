package githubactions_test

import (
	"fmt"
	"strings"

	"example.com/culprit/action/internal/ci"
	fake "example.com/culprit/internal/githubtest"
)

var repository = ci.Repository{Server: "https://github.com", Name: fake.Repository}

var (
	// branchHead is the head of pull request 7, and pushedHead is its next commit.
	branchHead = fake.Head{SHA: "a1b2c3d4e5f60718293a4b5c6d7e8f9012345678", Branch: "refunds"}
	pushedHead = fake.Head{SHA: "b2c3d4e5f60718293a4b5c6d7e8f901234567890", Branch: "refunds"}
	forkHead   = fake.Head{SHA: branchHead.SHA, Branch: "main", Fork: "visitor"}
)

const (
	// refundTestName identifies the failure of newPytestJob in a comment, and compileError that of newBuildJob.
	refundTestName = "test_refund_rounds_half_up"
	compileError   = "undefined: sumPrices"
	assertionError = "AssertionError: assert Decimal('10.00') == Decimal('10.01')"

	timeoutAnnotation  = "The job running on runner GitHub Actions 12 has exceeded the maximum execution time of 30 minutes."
	failFastAnnotation = `The strategy configuration was canceled because "test._3_11" failed`
)

// Job outputs.
var (
	passedOutput     = "2 passed in 0.01s\n"
	assertionOutput  = fake.PytestOutput
	otherErrorOutput = strings.ReplaceAll(assertionOutput, assertionError, "TypeError: refund() takes 1 positional argument")
	otherTestOutput  = strings.NewReplacer(refundTestName, "test_tax_is_added", "test_money", "test_tax", "10.0", "73.5").
				Replace(assertionOutput)
	dnsErrorOutput   = "curl: (6) Could not resolve host: downloads.example.com\n"
	numpyErrorOutput = formatTraceback("/venv/lib/python3.12/site-packages/numpy/__init__.py",
		"AttributeError: module 'numpy' has no attribute 'trapz'")
)

// Patches of an unrelated file, of the test that fails in assertionOutput, and of the code under test.
var (
	readmePatch = map[string]string{"README.md": "@@ -1 +1 @@\n-shop\n+Shop"}
	testPatch   = map[string]string{"tests/test_money.py": "@@ -10,2 +10,2 @@\n def test():\n-    old\n+    new"}
	moneyPatch  = map[string]string{"src/shop/money.py": "@@ -40,2 +40,2 @@\n def refund():\n-    old\n+    new"}
)

func formatTraceback(innermostFile, exception string) string {
	return fmt.Sprintf(`Traceback (most recent call last):
  File "src/shop/money.py", line 7, in area
    return compute(x)
  File %q, line 400, in compute
    raise error
%s
`, innermostFile, exception)
}

func newFailedJob(name, command, output string) *fake.Job {
	return &fake.Job{Name: name, Conclusion: "failure", Log: fake.FormatLog(command, output, 1)}
}

func newPytestJob(name string) *fake.Job { return newFailedJob(name, "pytest", fake.PytestOutput) }

func newBuildJob(name string) *fake.Job {
	return newFailedJob(name, "go build ./...", fake.GoBuildOutput)
}

func newCancelledJob(name, annotation string) *fake.Job {
	const log = "##[group]Run pytest\npytest\n##[endgroup]\ntests/test_queue.py ..\n##[error]The operation was canceled.\n"
	return &fake.Job{
		Name:        name,
		Conclusion:  "cancelled",
		Annotations: []string{annotation, "The operation was canceled."},
		Log:         fake.AddTimestamps(log),
	}
}

// newJob returns a job that printed output. It has failed unless output ends with passedOutput.
func newJob(name, output string) *fake.Job {
	if strings.HasSuffix(output, passedOutput) {
		return &fake.Job{Name: name, Conclusion: "success", Log: fake.FormatLog("make", output, 0)}
	}
	return newFailedJob(name, "make", output)
}

func newTestJob(output string) *fake.Job { return newJob("test", output) }

// newMatrixJobs returns jobCount jobs of one matrix that all printed output.
func newMatrixJobs(jobCount int, output string) []*fake.Job {
	var jobs []*fake.Job
	for i := range jobCount {
		jobs = append(jobs, newJob(fmt.Sprintf("test (%d)", i), output))
	}
	return jobs
}
