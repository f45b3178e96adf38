package githubapi

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"example.com/culprit/internal/quota"
	"example.com/culprit/internal/roundtrip"
)

const (
	// maxResponseSize is ten times a page of the longest comments.
	maxResponseSize = 256 << 20
	rateLimitPath   = "rate_limit"
	// graphQLPath is /graphql on github.com, and /api/graphql beside Enterprise Server's /api/v3.
	graphQLPath = "../graphql"
)

// An apiTransport authenticates requests to the API's host and tracks its quotas.
// go-github's WithAuthToken would also send the token to the target of a redirect.
type apiTransport struct {
	baseURL *url.URL
	token   string
	next    http.RoundTripper
	quotas  quotaTracker
	// semaphore admits one request at a time when the quota is near its reserve.
	semaphore    chan struct{}
	requestCount atomic.Int32
}

func (t *apiTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != t.baseURL.Scheme || request.URL.Host != t.baseURL.Host {
		return t.next.RoundTrip(request)
	}
	if t.token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	switch {
	case request.URL.Path == t.baseURL.Path+rateLimitPath:
		response, err := t.next.RoundTrip(request)
		if err == nil && response.StatusCode != http.StatusOK {
			t.requestCount.Add(1)
		}
		return response, err
	case request.Method == http.MethodPost && strings.HasSuffix(request.URL.Path, "/graphql"):
		return t.sendMetered(graphQLResource, request)
	}
	return t.sendMetered(restResource, request)
}

func (t *apiTransport) sendMetered(resource string, request *http.Request) (*http.Response, error) {
	if t.quotas.getStatus(resource).IsNearReserve() {
		t.semaphore <- struct{}{}
		defer func() { <-t.semaphore }()
	}
	if err := quota.Admit(request.Context(), t.quotas.getStatus(resource)); err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusNotModified {
		t.requestCount.Add(1)
	}
	t.quotas.recordHeaders(resource, response.Header)
	return response, nil
}

// bufferResponseBody reads each body to its end, so that a truncated one fails the
// request and is retried. An empty body would otherwise decode as an empty list.
func bufferResponseBody(next http.RoundTripper) roundtrip.Func {
	return func(request *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize))
		if err != nil {
			return nil, err
		}
		// A proxy can forward a truncated body as if it were complete.
		isJSON := strings.HasPrefix(response.Header.Get("Content-Type"), "application/json")
		if response.StatusCode == http.StatusOK && isJSON && !json.Valid(body) {
			return nil, roundtrip.ErrInterrupted
		}
		response.Body = io.NopCloser(bytes.NewReader(body))
		return response, nil
	}
}
