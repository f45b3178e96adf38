package githubtest

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
)

// A failureRecorder records the failures that a Server reports, instead of failing the test.
type failureRecorder struct {
	testing.TB

	mu       sync.Mutex
	messages []string
}

func (r *failureRecorder) Errorf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.messages = append(r.messages, fmt.Sprintf(format, args...))
}

// assertServerFailsTest runs scenario on a new server, and checks that the server
// has reported a failure containing expected by the end of its cleanup.
func assertServerFailsTest(t *testing.T, expected string, scenario func(*Server)) {
	t.Helper()
	recorder := &failureRecorder{TB: t}
	// Cleanup functions run in reverse order, so this one runs after the server's.
	t.Cleanup(func() {
		if got := strings.Join(recorder.messages, "\n"); !strings.Contains(got, expected) {
			t.Errorf("got failures %q, expected one containing %q", got, expected)
		}
	})
	scenario(New(recorder))
}

// sendRequest sends an authenticated request for the absolute path to the API host.
func sendRequest(t *testing.T, s *Server, method, path, body string) (status int, responseBody string) {
	t.Helper()
	url := strings.TrimSuffix(s.URL, restPath) + path
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := s.Transport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, strings.TrimSpace(string(content))
}
