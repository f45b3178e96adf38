package jenkins

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/internal/quota"
	"example.com/culprit/internal/roundtrip"
)

const (
	// maxResponseSize bounds a JSON response. A test report lists the passed tests too.
	maxResponseSize = 256 << 20
	// idleTimeout is how long Jenkins may send nothing. It loads old builds from disk as it responds.
	idleTimeout = time.Minute
)

var (
	errNotFound = ci.MarkGone(errors.New("status 404: the resource does not exist, or the user lacks permission to read it"))
	errDenied   = errors.New("set JENKINS_URL, and JENKINS_USER_ID and JENKINS_API_TOKEN of a user with Job/Read")
)

// Credentials are a user's API token.
type Credentials struct {
	// ServerURL names the one origin that may be sent the token.
	ServerURL   string
	User, Token string
}

// A Client reads one Jenkins. It is safe for concurrent use.
type Client struct {
	rootURL string
	http    *http.Client
}

// NewClient returns a client for the Jenkins at rootURL. The credentials may be zero.
func NewClient(transport *http.Transport, rootURL string, credentials Credentials) *Client {
	transport = transport.Clone()
	transport.MaxIdleConnsPerHost = maxParallelRequests
	retryTransport := roundtrip.WithRetries(roundtrip.WithIdleTimeout(transport, idleTimeout), &retryablehttp.Client{
		RetryMax:     2,
		RetryWaitMin: 100 * time.Millisecond,
		RetryWaitMax: time.Second,
		CheckRetry:   retryablehttp.DefaultRetryPolicy,
		Backoff:      retryablehttp.DefaultBackoff,
	})
	return &Client{rootURL: rootURL, http: &http.Client{Transport: authenticate(credentials, retryTransport)}}
}

// authenticate adds the credentials only to requests for their own scheme, host and port.
func authenticate(credentials Credentials, next http.RoundTripper) roundtrip.Func {
	server, parseErr := url.Parse(credentials.ServerURL)
	return func(request *http.Request) (*http.Response, error) {
		if parseErr == nil && credentials.Token != "" && formatOrigin(server) == formatOrigin(request.URL) {
			request = request.Clone(request.Context())
			request.SetBasicAuth(strings.TrimSpace(credentials.User), strings.TrimSpace(credentials.Token))
		}
		return next.RoundTrip(request)
	}
}

func formatOrigin(u *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

func (c *Client) get(ctx context.Context, path string) (*http.Response, error) {
	if err := quota.CountRequest(ctx); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.rootURL+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		// The URL in the error may be a signed one from a redirect.
		return nil, fmt.Errorf("connect to Jenkins: %w", errors.Unwrap(err))
	}
	isHTML := strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
	switch status := response.StatusCode; {
	case status == http.StatusNotFound:
		err = errNotFound
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		err = fmt.Errorf("status %d; %w", status, errDenied)
	case status != http.StatusOK:
		err = fmt.Errorf("status %s", response.Status)
	case isHTML && !strings.HasSuffix(request.URL.Path, "/progressiveHtml"):
		err = fmt.Errorf("response is HTML, possibly a login page; %w", errDenied)
	default:
		return response, nil
	}
	response.Body.Close()
	return nil, err
}

// getJSON decodes the named fields of the object at path into result.
func (c *Client) getJSON(ctx context.Context, path, fields string, result any) error {
	response, err := c.get(ctx, path+"api/json?tree="+url.QueryEscape(fields))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, maxResponseSize)).Decode(result)
	if err != nil && !errors.Is(err, roundtrip.ErrInterrupted) {
		return fmt.Errorf("response is not Jenkins' JSON: %w", err)
	}
	return err
}

// Ping fails unless Jenkins responds and accepts the credentials.
func (c *Client) Ping(ctx context.Context) error { return c.getJSON(ctx, "", "url", &struct{}{}) }

// NewClientFromEnvironment uses JENKINS_USER_ID and JENKINS_API_TOKEN. A build's URL can
// name any host, so they are sent only to the Jenkins that the environment names.
func NewClientFromEnvironment(rootURL string) (*Client, error) {
	credentials := Credentials{
		ServerURL: cmp.Or(os.Getenv("JENKINS_URL"), os.Getenv("BUILD_URL")),
		User:      os.Getenv("JENKINS_USER_ID"),
		Token:     os.Getenv("JENKINS_API_TOKEN"),
	}
	if (credentials.User == "") != (credentials.Token == "") {
		return nil, errors.New("set both JENKINS_USER_ID and JENKINS_API_TOKEN, or neither")
	}
	return NewClient(http.DefaultTransport.(*http.Transport), rootURL, credentials), nil
}
