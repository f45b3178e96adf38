package jira

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"example.com/culprit/internal/roundtrip"
)

const (
	// idleTimeout is the maximum time without data from the server.
	idleTimeout = time.Minute
	// maxWait is the longest wait for a rate limit.
	maxWait = 90 * time.Second
)

// A Site is a Jira server and the credentials for it, which may be empty.
type Site struct {
	URL string
	// Email goes with an API token on Jira Cloud. On Data Center it is empty,
	// and Token is a personal access token.
	Email, Token string
}

type client struct {
	Site
	base    *url.URL
	isCloud bool
	http    *http.Client
}

func newClient(site Site) (*client, error) {
	site.URL = strings.TrimRight(strings.TrimSpace(site.URL), "/")
	site.Email = strings.TrimSpace(site.Email)
	site.Token = strings.TrimSpace(site.Token)
	base, err := url.Parse(site.URL)
	if err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") || base.User != nil ||
		base.RawQuery != "" {
		return nil, errors.New("invalid Jira URL: it must look like https://example.atlassian.net, with no " +
			"password or query")
	}
	c := &client{Site: site, base: base, isCloud: site.Email != "" ||
		strings.HasSuffix(base.Hostname(), ".atlassian.net")}
	if c.isCloud && (site.Email == "") != (site.Token == "") {
		return nil, errors.New("authentication with Jira Cloud requires both an e-mail address and an API token")
	}
	c.http = &http.Client{Transport: newRetryTransport(), CheckRedirect: c.checkRedirect}
	return c, nil
}

func newRetryTransport() http.RoundTripper {
	network := roundtrip.WithIdleTimeout(http.DefaultTransport.(*http.Transport), idleTimeout)
	return roundtrip.WithRetries(network, &retryablehttp.Client{
		RetryMax:     3,
		RetryWaitMin: 100 * time.Millisecond,
		RetryWaitMax: maxWait,
		CheckRetry:   retryablehttp.DefaultRetryPolicy,
		Backoff: func(minWait, maxWait time.Duration, attempt int, resp *http.Response) time.Duration {
			return min(retryablehttp.DefaultBackoff(minWait, maxWait, attempt, resp), maxWait)
		},
	})
}

// checkRedirect keeps the credentials on the Jira host. Go would also send
// them to its subdomains and other ports.
func (c *client) checkRedirect(req *http.Request, via []*http.Request) error {
	if req.URL.Scheme != c.base.Scheme || req.URL.Host != c.base.Host || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

// get requests a path of the REST API, and decodes the JSON into response.
func (c *client) get(ctx context.Context, path string, query url.Values, response any) error {
	version := "2"
	if c.isCloud {
		version = "3"
	}
	requestURL := c.URL + "/rest/api/" + version + "/" + path + "?" + query.Encode()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, requestURL, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Accept", "application/json")
	if c.Email != "" {
		req.SetBasicAuth(c.Email, c.Token)
	} else if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	resp, err := c.http.Do(req)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach Jira at %s: %w", c.URL, urlErr.Err)
	} else if err != nil {
		return err
	}
	defer resp.Body.Close()
	if err := c.checkResponse(resp); err != nil {
		return err
	}
	if err := json.NewDecoder(resp.Body).Decode(response); err != nil {
		return fmt.Errorf("response from %s is not valid JSON; is it a sign-in page? %w", c.URL, err)
	}
	return nil
}

// isAuthenticated reports whether Jira confirms that the token belongs to a user.
func (c *client) isAuthenticated(ctx context.Context) bool {
	// Cloud identifies a user by AccountID, and Data Center by Name.
	var user struct{ AccountID, Name string }
	if c.Token == "" || c.get(ctx, "myself", nil, &user) != nil {
		return false
	}
	return user.AccountID != "" || user.Name != ""
}

// getBrowseURL returns the base URL of issue pages. A scoped token is valid only at
// Atlassian's API gateway, which serves no pages.
func (c *client) getBrowseURL(ctx context.Context) (string, error) {
	if !strings.HasPrefix(c.base.Path, "/ex/jira/") {
		return c.URL, nil
	}
	var info struct{ BaseURL string }
	err := c.get(ctx, "serverInfo", nil, &info)
	return cmp.Or(info.BaseURL, c.URL), err
}

// checkResponse returns an error with the likely cause if resp is a failure.
func (c *client) checkResponse(resp *http.Response) error {
	// With an invalid token, Jira may return 200 with the results for an anonymous user.
	loginReason := resp.Header.Get("X-Seraph-LoginReason")
	rejected := strings.Contains(loginReason, "FAILED") || strings.Contains(loginReason, "DENIED") ||
		resp.Header.Get("X-Ausername") == "anonymous"
	status := resp.StatusCode
	switch {
	case c.Token != "" && (rejected || status == http.StatusUnauthorized):
		return fmt.Errorf("the Jira token has expired or is wrong: %s did not accept it", c.URL)
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%s needs a Jira token", c.URL)
	case status == http.StatusOK:
		return nil
	case status == http.StatusGone && !c.isCloud:
		return fmt.Errorf("%s is Jira Cloud, which requires an e-mail address with its token", c.URL)
	case status/100 == 3:
		to, _ := resp.Location()
		return fmt.Errorf("%s redirects to %q; the Jira token is not sent to other hosts",
			c.URL, cmp.Or(to, c.base).Host)
	}
	var problem struct {
		Messages []string `json:"errorMessages"`
	}
	// A proxy's error page has no messages, and the status is enough.
	_ = json.NewDecoder(io.LimitReader(resp.Body, 64<<10)).Decode(&problem)
	return fmt.Errorf("%s returned status %d: %.500q",
		c.URL, resp.StatusCode, cmp.Or(strings.Join(problem.Messages, " "), http.StatusText(resp.StatusCode)))
}
