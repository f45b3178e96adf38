package jenkinstest

import (
	"net/http"
	"slices"
	"strings"
)

// A Hook handles selected requests in place of the server.
type Hook struct {
	// PathSuffix selects the requests. An empty value matches every request.
	PathSuffix string
	Handler    http.Handler
}

type registeredHook struct {
	Hook
	hasFired  bool
	isRemoved bool
}

// AddHook registers hook and returns a function that removes it. Of the hooks that
// match a request, only the last registered is called. The test fails if hook is never called.
func (s *Server) AddHook(hook Hook) (remove func()) {
	registered := &registeredHook{Hook: hook}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks = append(s.hooks, registered)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		registered.isRemoved = true
	}
}

// InjectStatus adds a hook that responds with status to the requests whose path ends in pathSuffix.
func (s *Server) InjectStatus(pathSuffix string, status int) (remove func()) {
	writeStatus := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	return s.AddHook(Hook{PathSuffix: pathSuffix, Handler: http.HandlerFunc(writeStatus)})
}

// runHooks reports whether a hook has written the response to r.
func (s *Server) runHooks(w http.ResponseWriter, r *http.Request) bool {
	handler := s.selectHandler(r)
	if handler == nil {
		return false
	}
	handler.ServeHTTP(w, r)
	return true
}

// selectHandler returns the handler of the hook that matches r, or nil. It marks the hook as fired.
func (s *Server) selectHandler(r *http.Request) http.Handler {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, hook := range slices.Backward(s.hooks) {
		if !hook.isRemoved && strings.HasSuffix(r.URL.Path, hook.PathSuffix) {
			hook.hasFired = true
			return hook.Handler
		}
	}
	return nil
}

// assertHooksFired fails the test for each hook that no request matched, because the
// test has then not exercised the code that handles its fault.
func (s *Server) assertHooksFired() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, hook := range s.hooks {
		if !hook.hasFired && !s.tb.Skipped() {
			s.tb.Errorf("hook with PathSuffix=%q never fired", hook.PathSuffix)
		}
	}
}
