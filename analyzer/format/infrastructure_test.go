package format

import (
	"fmt"
	"strings"
	"testing"
)

func TestInfrastructureClassification(t *testing.T) {
	traceback := "Traceback (most recent call last):\n  File \"sync.py\", line 3, in <module>\n    "
	retry := "warning: spurious network error (1 try remaining): early EOF\n"
	pipRetry := "WARNING: Retrying (Retry(total=%d, connect=None)) after connection broken by 'ProtocolError': " +
		"/simple/a/\n" +
		"ERROR: Could not find a version that satisfies the requirement a (from versions: none)"
	for expected, logs := range map[Kind][]string{
		Infrastructure: {
			"curl: (6) Could not resolve host: example.com",
			"Error: API rate limit exceeded for installation",
			"The action 'Build' has timed out after 10 minutes.",
			"The runner has received a shutdown signal.",
			"E: Failed to fetch http://example.com/a.deb  503 Service Unavailable",
			"c++: fatal error: Killed signal terminated program cc1plus",
			traceback + "fetch()\nOSError: [Errno 101] Network is unreachable",
			"--- FAIL: TestSave (0.00s)\n    a_test.go:9: no space left on device",
			"curl: (7) Failed to connect to 192.0.2.7 port 443: Connection refused",
			retry + "error: failed to get `log` as a dependency of package `a`",
			fmt.Sprintf(pipRetry, 0),
			"error https://registry.example/a.tgz: ESOCKETTIMEDOUT",
			"ERROR: Job failed (system failure): timed out waiting for pod to start",
			"Error: Failed to CreateArtifact: Artifact storage quota has been hit.",
			"Error: getaddrinfo ENOTFOUND api.example.com",
		},
		Other: {
			"curl: (7) Failed to connect to localhost port 8080",
			"curl: (22) The requested URL returned error: 404",
			"curl: (7) Failed to connect to 172.17.0.2 port 80: Connection refused",
			"warning: spurious network error (2 tries remaining): early EOF",
			"3. [L12] https://gone.example/ getaddrinfo: Name or service not known",
			"* External link https://gone.example failed: Could not resolve host",
			"Error: getaddrinfo ENOTFOUND postgress",
		},
		Dependency: {
			"E: Failed to fetch http://example.com/a.deb  404  Not Found",
			retry + "error: no matching package named `lgo` found",
			fmt.Sprintf(pipRetry, 4),
			`go: gihub.example/a@v1: unrecognized import path "gihub.example/a": lookup gihub.example: no such host`,
			`ERROR: Job failed (system failure): pulling image "nodee": manifest unknown`,
		},
		Compile: {
			"net.c:3:5: error: 'ECONNRESET' undeclared",
		},
		Crash: {
			traceback + "fetch()\nOSError: [Errno 111] Connection refused",
			traceback + "check(errno.ECONNRESET)\nNameError: no check",
			"java.net.UnknownHostException: database",
		},
		Test: {
			"--- FAIL: TestDial (0.00s)\n    a_test.go:9: got connection refused",
		},
		"": {
			"✓ retries on ECONNRESET",
			`echo "No space left on device"`,
			"The operation was canceled.",
		},
	} {
		for _, log := range logs {
			var got Kind
			if findings := Parse(strings.Split(log, "\n")); len(findings) > 0 {
				got = findings[len(findings)-1].Kind
			}
			if got != expected {
				t.Errorf("%q is of kind %q, expected %q", log, got, expected)
			}
		}
	}
}

func TestGitLabUploadErrorIsASummary(t *testing.T) {
	if findings := Parse([]string{"FATAL: invalid argument    "}); !findings[0].Summary {
		t.Errorf("got %+v, expected a summary", findings)
	}
}

// The verdict rules read the error type, because a change can cause an out-of-memory error too.
func TestOutOfMemoryReplacesTheExceptionType(t *testing.T) {
	findings := Parse([]string{"OSError: [Errno 12] Cannot allocate memory"})
	if findings[0].ErrorType != outOfMemoryError {
		t.Errorf("got %+v, expected error type %q", findings, outOfMemoryError)
	}
}
