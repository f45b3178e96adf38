// Package jenkinstest is a fake Jenkins server for tests. It reproduces the constraints of
// the real one: a path prefix, links under another root URL, responses limited to the fields
// of the tree parameter, and a running build's log that is paginated and never ends.
package jenkinstest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The credentials that a Server accepts.
const (
	User  = "culprit"
	Token = "loopback-api-token"
)

const (
	pathPrefix = "/jenkins/"
	// advertisedRootURL is the root URL in responses, as on a Jenkins behind a reverse proxy.
	advertisedRootURL = "https://ci.invalid" + pathPrefix
)

// A Server is one Jenkins. Change its fields only between requests.
type Server struct {
	// URL ends in a slash.
	URL string
	// Private makes every request require the credentials.
	Private bool
	// Clock is the start time of the last added build. Each new build starts ten minutes later.
	Clock time.Time

	tb testing.TB

	mu             sync.Mutex
	builds         []*Build
	requestedPaths []string
	hooks          []*registeredHook
}

// New starts a server on the loopback interface. It stops when the test ends.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{Clock: time.Now().Add(-10 * time.Hour), tb: tb}
	tb.Cleanup(s.assertHooksFired)
	server := httptest.NewServer(s)
	tb.Cleanup(server.Close)
	s.URL = server.URL + pathPrefix
	return s
}

// AddBuild assigns b its number, its URL and, unless it has one, its start time. It returns b.
func (s *Server) AddBuild(b *Build) *Build {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Clock = s.Clock.Add(2 * buildDuration)
	if b.Started.IsZero() {
		b.Started = s.Clock
	}
	b.Number = len(s.listBuilds(b.Job)) + 1
	b.URL = s.URL + b.getPath()
	s.builds = append(s.builds, b)
	for _, child := range slices.Concat(b.Configurations, b.Triggered, b.Phases, b.listStepBuilds()) {
		child.Upstream = b
	}
	for _, configuration := range b.Configurations {
		configuration.Job = b.Job + configuration.Job
		configuration.Number = b.Number
		configuration.Started = b.Started
		s.builds = append(s.builds, configuration)
	}
	return b
}

// DeleteAllBuilds deletes the existing builds. Their numbers are not reused.
func (s *Server) DeleteAllBuilds() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.builds {
		b.Deleted = true
	}
}

// TakeRequests returns the paths that were requested since the last call.
func (s *Server) TakeRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := s.requestedPaths
	s.requestedPaths = nil
	return paths
}

// listBuilds returns a job's builds, newest first, including the deleted ones.
func (s *Server) listBuilds(jobPath string) []*Build {
	var builds []*Build
	for _, b := range slices.Backward(s.builds) {
		if b.Job == jobPath {
			builds = append(builds, b)
		}
	}
	return builds
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := strings.TrimPrefix(strings.ReplaceAll(r.URL.Path, "%", "%25"), pathPrefix)
	s.mu.Lock()
	s.requestedPaths = append(s.requestedPaths, path)
	s.mu.Unlock()
	if s.runHooks(w, r) {
		return
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	user, token, hasCredentials := r.BasicAuth()
	switch {
	case hasCredentials && (user != User || token != Token):
		http.Error(w, "Invalid password/token for user", http.StatusUnauthorized)
	case !hasCredentials && s.Private:
		http.Error(w, "Authentication required", http.StatusForbidden)
	default:
		s.servePath(w, r, path)
	}
}

func (s *Server) servePath(w http.ResponseWriter, r *http.Request, path string) {
	for _, b := range s.builds {
		if resource, isInBuild := strings.CutPrefix(path, b.getPath()); isInBuild && !b.Deleted {
			b.serveResource(w, r, resource)
			return
		}
	}
	if item := s.encodeItem(strings.TrimSuffix(path, "api/json")); item != nil {
		writeJSON(w, r, item)
		return
	}
	http.NotFound(w, r)
}
