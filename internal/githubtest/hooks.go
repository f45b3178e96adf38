package githubtest

import (
	"net/http"
	"slices"
	"strings"
)

// A Hook handles selected API and storage requests before the server does.
type Hook struct {
	// Method and PathSuffix select the requests. An empty value matches every request.
	Method, PathSuffix string
	// MaxCalls is the number of requests after which the hook is inactive. Zero means no limit.
	MaxCalls int
	// Handle reports whether it has written the response. It may block.
	Handle func(http.ResponseWriter, *http.Request) bool
}

type registeredHook struct {
	Hook
	callCount int
	removed   bool
}

// AddHook registers hook and returns a function that removes it. Of the hooks that
// match a request, only the last registered is called. The test fails if hook is never called.
func (s *Server) AddHook(hook Hook) (remove func()) {
	registered := &registeredHook{Hook: hook}
	s.Update(func() { s.hooks = append(s.hooks, registered) })
	return func() {
		s.Update(func() { registered.removed = true })
	}
}

func (h *registeredHook) matchesRequest(r *http.Request) bool {
	if h.removed || (h.MaxCalls > 0 && h.callCount >= h.MaxCalls) {
		return false
	}
	return matchesFilter(h.Method, r.Method) && strings.HasSuffix(r.URL.Path, h.PathSuffix)
}

// runHooks reports whether a hook has written the response to r.
func (s *Server) runHooks(w http.ResponseWriter, r *http.Request) bool {
	var handle func(http.ResponseWriter, *http.Request) bool
	s.Update(func() {
		for _, hook := range slices.Backward(s.hooks) {
			if hook.matchesRequest(r) {
				hook.callCount++
				handle = hook.Handle
				return
			}
		}
	})
	return handle != nil && handle(w, r)
}

// assertFaultsFired fails the test for each configured fault that no request
// triggered, because the test has then not exercised the code that handles it.
func (s *Server) assertFaultsFired() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tb.Skipped() {
		return
	}
	for _, hook := range s.hooks {
		if hook.callCount == 0 {
			s.tb.Errorf("hook with Method=%q and PathSuffix=%q never fired", hook.Method, hook.PathSuffix)
		}
	}
	if s.FaultInjector != nil && !s.usedInjectors[s.FaultInjector] {
		s.tb.Errorf("fault injector with Seed=%d never fired: it received no request", s.FaultInjector.Seed)
	}
	for injector := range s.usedInjectors {
		if injector.FaultRate > 0 && !injector.fired.Load() {
			s.tb.Errorf("fault injector with Seed=%d and fault rate %v never fired", injector.Seed, injector.FaultRate)
		}
	}
}
