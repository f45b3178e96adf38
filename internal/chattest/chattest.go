// Package chattest is a fake OpenAI-compatible server on the loopback interface.
package chattest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// A Request is a chat completion request that the server received.
type Request struct {
	Authorization string
	// Fields is the decoded body.
	Fields map[string]any
	// Prompt is the concatenated content of the messages.
	Prompt string
}

// A Server records its requests.
type Server struct {
	// URL is the base URL of the API.
	URL string

	mu       sync.Mutex
	requests []Request
}

// New starts a server that sends responses in order, and then repeats the last.
func New(tb testing.TB, responses ...http.HandlerFunc) *Server {
	tb.Helper()
	s := &Server{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		request, err := decodeRequest(r)
		if err != nil {
			tb.Errorf("decode chat completion request: %v", err)
			return
		}
		index := min(s.recordRequest(request), len(responses)-1)
		responses[index](w, r)
	})
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

func decodeRequest(r *http.Request) (Request, error) {
	request := Request{Authorization: r.Header.Get("Authorization")}
	if err := json.NewDecoder(r.Body).Decode(&request.Fields); err != nil {
		return Request{}, err
	}
	for _, message := range request.Fields["messages"].([]any) {
		request.Prompt += message.(map[string]any)["content"].(string)
	}
	return request, nil
}

func (s *Server) recordRequest(request Request) (index int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	return len(s.requests) - 1
}

// Requests returns the requests that the server has received.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
