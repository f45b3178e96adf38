// Package githubtest is a fake GitHub server for tests. It stores runs, logs, pull
// requests and comments, and reproduces the constraints of the real service: signed
// log URLs on another host, pagination by Link header, a quota and a comment size limit.
package githubtest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

const (
	// Repository is the full name of the repository that a Server stores.
	Repository = repositoryOwner + "/" + repositoryName
	// Token is the only token that a Server accepts.
	Token = "ghs_loopback"
	// Bot is the default login of the token's account.
	Bot = "github-actions[bot]"
	// Signature is a query parameter of every log URL, and is a secret.
	Signature = "signed-secret"

	repositoryOwner = "acme"
	repositoryName  = "shop"
	defaultBranch   = "main"
	serverURL       = "https://github.com"
	repositoryURL   = serverURL + "/" + Repository
)

// A Server is one repository on GitHub. Set its fields before use, or in [Server.Update].
type Server struct {
	// URL is the base URL of the REST API. It has a path, as on Enterprise Server.
	URL string
	// Transport is a transport whose connections reach the server.
	Transport *http.Transport

	Runs      []*Run
	Pulls     []*Pull
	Comments  []*Comment
	Issues    []*Issue
	Artifacts []Artifact
	// MainCommits lists the commits of the default branch, oldest first.
	MainCommits []string
	// MergeBase is the merge base of the default branch and every other branch.
	MergeBase string
	// Patches maps a commit SHA and a file path to the file's patch in that commit.
	Patches map[string]map[string]string
	// Files maps the paths of the default branch's files to their content.
	Files map[string]string
	// Writers lists the logins that have write access.
	Writers []string
	// Login is the login of the token's account.
	Login string
	// HasMultiSelectProperty gives the repository a custom property whose value is an array.
	// It defaults to true.
	HasMultiSelectProperty bool
	// RESTQuota and GraphQLQuota are the remaining REST and GraphQL quotas, of 1,000 an hour each.
	RESTQuota, GraphQLQuota int
	// FaultInjector, if set, injects latency and random faults.
	FaultInjector *FaultInjector

	tb testing.TB
	// schemas is nil unless the environment names GitHub's published schemas.
	schemas *publishedSchemas

	mu              sync.Mutex
	storageURL      string
	chargedRequests []string
	lastID          int64
	quotaResetTime  time.Time
	// clock is the time of the last comment, edit or reaction.
	clock time.Time

	hooks         []*registeredHook
	usedInjectors map[*FaultInjector]bool
}

// New starts a server on the loopback interface. It stops when the test ends.
func New(tb testing.TB) *Server {
	tb.Helper()
	s := newServer(tb)
	api := httptest.NewServer(s.newAPIHandler())
	storage := httptest.NewServer(s.newStorageHandler())
	tb.Cleanup(api.Close)
	tb.Cleanup(storage.Close)
	s.URL = api.URL + restPath
	s.storageURL = storage.URL
	return s
}

// NewInMemory starts a server that opens no socket, so that it can run on the clock
// of testing/synctest. Only [Server.Transport] reaches it.
func NewInMemory(tb testing.TB) *Server {
	tb.Helper()
	s := newServer(tb)
	hosts := http.NewServeMux()
	hosts.Handle("api.test/", s.newAPIHandler())
	hosts.Handle("storage.test/", s.newStorageHandler())
	s.Transport = httptest.NewTestServer(tb, hosts).Client().Transport.(*http.Transport)
	s.URL = "http://api.test" + restPath
	s.storageURL = "http://storage.test"
	return s
}

func newServer(tb testing.TB) *Server {
	tb.Helper()
	schemas, err := loadPublishedSchemasOnce()
	if err != nil {
		tb.Fatal(err)
	}
	s := &Server{
		Transport:              http.DefaultTransport.(*http.Transport),
		Patches:                map[string]map[string]string{},
		Login:                  Bot,
		HasMultiSelectProperty: true,
		RESTQuota:              hourlyQuota,
		GraphQLQuota:           hourlyQuota,
		tb:                     tb,
		schemas:                schemas,
		lastID:                 9_000_000_000,
		quotaResetTime:         time.Now().Add(time.Hour),
		clock:                  StartTime,
		usedInjectors:          map[*FaultInjector]bool{},
	}
	tb.Cleanup(s.assertFaultsFired)
	return s
}

// Update calls update while holding the lock that request handlers hold.
func (s *Server) Update(update func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	update()
}

func (s *Server) newAPIHandler() http.Handler {
	routes := s.newAPIRoutes()
	return s.injectFaults(func(w http.ResponseWriter, r *http.Request) {
		validateResponse := s.validateRequest(r)
		s.Update(func() { s.chargeQuota(w, r) })
		if s.runHooks(w, r) {
			return
		}
		if r.Header.Get("Authorization") != "Bearer "+Token {
			WriteError(w, http.StatusUnauthorized, "Bad credentials")
			return
		}
		// The response is buffered so that a slow client does not hold the lock.
		response := httptest.NewRecorder()
		s.Update(func() {
			routes.ServeHTTP(response, r)
			s.applyETag(w, response, r)
		})
		validateResponse(response)
		writeRecorded(w, response)
	})
}

func (s *Server) newStorageHandler() http.Handler {
	routes := s.newStorageRoutes()
	return s.injectFaults(func(w http.ResponseWriter, r *http.Request) {
		if s.runHooks(w, r) {
			return
		}
		if r.Header.Get("Authorization") != "" {
			s.tb.Errorf("storage request %s has an Authorization header, expected none", r.URL.Path)
		}
		response := httptest.NewRecorder()
		s.Update(func() { routes.ServeHTTP(response, r) })
		writeRecorded(w, response)
	})
}

// injectFaults wraps next in the server's fault injector, whenever one is set.
func (s *Server) injectFaults(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// net/http detects a disconnected client only after the request body has been read.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			abortConnection()
		}
		r.Body = io.NopCloser(bytes.NewReader(body))

		var injector *FaultInjector
		s.Update(func() { injector = s.FaultInjector })
		if injector == nil {
			next(w, r)
			return
		}
		s.Update(func() { s.usedInjectors[injector] = true })
		injector.serveRequest(w, r, next)
	}
}

func (s *Server) advanceClock() time.Time {
	s.clock = s.clock.Add(time.Second)
	return s.clock
}

func (s *Server) allocateID() int64 {
	s.lastID++
	return s.lastID
}
