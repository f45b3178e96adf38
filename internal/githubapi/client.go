// Package githubapi is the one GitHub client: go-github with retries, pagination
// by Link header, and the limits of package quota.
package githubapi

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/internal/quota"
	"example.com/culprit/internal/roundtrip"
)

// DefaultURL is the API of github.com.
const DefaultURL = "https://api.github.com"

const (
	// idleTimeout is how long a server may send nothing.
	idleTimeout        = 30 * time.Second
	maxIdleConnections = 16
)

// A Client calls one GitHub API. It is safe for concurrent use.
type Client struct {
	api       *gh.Client
	transport *apiTransport
	// storage fetches signed URLs, and never has the token.
	storage *http.Client
}

// New returns a client for the API at apiURL, which is used as given. The token may be empty.
func New(apiURL, token string) (*Client, error) {
	return NewWithTransport(http.DefaultTransport.(*http.Transport), apiURL, token)
}

// NewWithTransport is [New] with connections made by a clone of network.
func NewWithTransport(network *http.Transport, apiURL, token string) (*Client, error) {
	baseURL, err := url.Parse(strings.TrimSuffix(apiURL, "/") + "/")
	if err != nil || baseURL.Host == "" || (baseURL.Scheme != "https" && baseURL.Scheme != "http") {
		return nil, fmt.Errorf("GitHub API URL %q is not an http(s) URL", apiURL)
	}
	network = network.Clone()
	network.MaxIdleConnsPerHost = maxIdleConnections
	connection := roundtrip.WithIdleTimeout(network, idleTimeout)
	transport := &apiTransport{
		baseURL:   baseURL,
		token:     strings.TrimSpace(token),
		next:      bufferResponseBody(connection),
		semaphore: make(chan struct{}, 1),
	}
	api := gh.NewClient(&http.Client{Transport: retryReads(transport)})
	api.BaseURL = baseURL
	api.UserAgent = "culprit"
	return &Client{api: api, transport: transport, storage: &http.Client{Transport: retryReads(connection)}}, nil
}

// Host is the host and port of the API.
func (c *Client) Host() string { return c.api.BaseURL.Host }

// HasToken reports whether requests are authenticated.
func (c *Client) HasToken() bool { return c.transport.token != "" }

// SetUserAgent must be called before the first request.
func (c *Client) SetUserAgent(userAgent string) { c.api.UserAgent = userAgent }

// send makes a request, and decodes its response into result unless that is nil.
func (c *Client) send(ctx context.Context, request *http.Request, result any) (*gh.Response, error) {
	if quota.HasPriority(ctx) {
		c.fetchQuotaOnce(ctx)
	}
	if err := quota.CountRequest(ctx); err != nil {
		return nil, err
	}
	var body bytes.Buffer
	response, err := c.api.Do(ctx, request, &body)
	if err == nil && result != nil && body.Len() > 0 {
		err = Unmarshal(body.Bytes(), result)
	}
	return response, classifyError(err)
}

// call is send for a path relative to the API's URL, and a body that may be nil.
func call[T any](ctx context.Context, c *Client, method, path string, body any) (T, error) {
	var result T
	request, err := c.api.NewRequest(method, path, body)
	if err == nil {
		_, err = c.send(ctx, request, &result)
	}
	return result, err
}

// Get decodes the response to a GET of path, which is relative to the API's URL.
func Get[T any](ctx context.Context, c *Client, path string) (T, error) {
	return call[T](ctx, c, http.MethodGet, path, nil)
}

// skipCustomProperties ignores a repository's custom_properties. go-github types
// their values as strings, but that of a multi-select property is an array.
var skipCustomProperties = jsonv2.WithUnmarshalers(jsonv2.UnmarshalFromFunc(
	func(decoder *jsontext.Decoder, _ *map[string]string) error { return decoder.SkipValue() },
))

// Unmarshal decodes an API response or an event payload into go-github's types.
func Unmarshal(data []byte, result any) error {
	return jsonv2.Unmarshal(data, result, json.DefaultOptionsV1(), skipCustomProperties)
}
