package analyzer_test

import (
	"strings"
	"testing"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
)

func TestARecoveredNetworkErrorIsNotAnInfrastructureFailure(t *testing.T) {
	const networkError = "curl: (6) Could not resolve host: example.com\n"
	for after, expected := range map[string]bool{
		"":                  true,
		"See the manual.\n": true,
		"Trying again\nStarting\n" + networkError:        true,
		"exit status 6\nRemoving the cache\n":            true,
		"Downloaded tool.tgz\n":                          false,
		"one\ntwo\nthree\n":                              false,
		"exit status 6\nAttempt 2\nUnpacking tool.tgz\n": false,
	} {
		log := "##[group]Run ./ci.sh\n##[endgroup]\n" + networkError + after +
			"##[error]Process completed with exit code 1.\n"
		failures, err := analyzer.Analyze(strings.NewReader(log), analyzer.Options{})
		if err != nil || len(failures) == 0 || (failures[0].Kind == format.Infrastructure) != expected {
			t.Errorf("followed by %q: got %+v and error %v, expected an infrastructure failure: %v", after,
				failures, err, expected)
		}
	}
}
