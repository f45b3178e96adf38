package jenkinstest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

// A failureRecorder records the failures that a Server reports, instead of failing the test.
type failureRecorder struct {
	testing.TB
	messages []string
}

func (r *failureRecorder) Errorf(format string, args ...any) {
	r.messages = append(r.messages, fmt.Sprintf(format, args...))
}

func getStatus(s *Server, url string) int {
	response := httptest.NewRecorder()
	s.ServeHTTP(response, httptest.NewRequest(http.MethodGet, url, nil))
	return response.Code
}

func TestHookHandlesMatchingRequestsUntilRemoved(t *testing.T) {
	s := New(t)
	build := s.AddBuild(&Build{Job: "job/shop/", Result: Success})
	removeHook := s.InjectStatus("/consoleText", http.StatusBadGateway)
	statuses := []int{getStatus(s, build.URL+"api/json"), getStatus(s, build.URL+"consoleText")}
	removeHook()
	statuses = append(statuses, getStatus(s, build.URL+"consoleText"))
	if expected := []int{200, 502, 200}; !slices.Equal(statuses, expected) {
		t.Errorf("got statuses %v, expected %v", statuses, expected)
	}
}

func TestHookThatNeverFiredFailsTest(t *testing.T) {
	recorder := &failureRecorder{TB: t}
	// Cleanup functions run in reverse order, so this one runs after the server's.
	t.Cleanup(func() {
		expected := []string{`hook with PathSuffix="/consoleFull" never fired`}
		if !slices.Equal(recorder.messages, expected) {
			t.Errorf("got failures %q, expected %q", recorder.messages, expected)
		}
	})
	s := New(recorder)
	s.InjectStatus("/consoleFull", http.StatusBadGateway)
	getStatus(s, s.URL+"job/shop/1/consoleText")
}
