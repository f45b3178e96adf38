package githubapi

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/internal/quota"
)

// GitHub's names for its quotas.
const (
	restResource    = "core"
	graphQLResource = "graphql"
)

const (
	quotaWindow = time.Hour
	// quotaTimeout bounds the request to /rate_limit, whose data later responses also carry.
	quotaTimeout = 10 * time.Second
)

// GetQuota returns the status of the REST quota.
func (c *Client) GetQuota(ctx context.Context) quota.Status {
	c.fetchQuotaOnce(ctx)
	return c.transport.quotas.getStatus(restResource)
}

// RequestCount is the number of requests and queries that the client has been charged for.
func (c *Client) RequestCount() int { return int(c.transport.requestCount.Load()) }

// CanQuery reports whether the server has stated a GraphQL quota with room for a query under ctx.
func (c *Client) CanQuery(ctx context.Context) bool {
	c.fetchQuotaOnce(ctx)
	status := c.transport.quotas.getStatus(graphQLResource)
	return status.Limit > 0 && quota.Admit(ctx, status) == nil
}

// fetchQuotaOnce calls /rate_limit, which is free. Learning the status from a response
// instead would cost each of an hour's jobs one request.
func (c *Client) fetchQuotaOnce(ctx context.Context) {
	if c.transport.quotas.isRequested.Swap(true) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, quotaTimeout)
	defer cancel()
	limits, response, err := c.api.RateLimit.Get(ctx)
	if err != nil {
		return // Enterprise Server has no limits by default, and responds with 404.
	}
	for resource, rate := range map[string]*gh.Rate{restResource: limits.GetCore(), graphQLResource: limits.GetGraphQL()} {
		if rate != nil {
			sample := newQuotaSample(rate.Limit, rate.Remaining, rate.Reset.Unix(), response.Header)
			sample.fromRateLimitEndpoint = true
			c.transport.quotas.recordSample(resource, sample)
		}
	}
}

// A quotaSample is a quota's status as one response stated it.
type quotaSample struct {
	quota.Status
	// serverReset is the Unix time of the reset by the server's clock.
	serverReset int64
	// fromRateLimitEndpoint marks a value that is reported to differ from that of response headers.
	fromRateLimitEndpoint bool
}

func newQuotaSample(limit, remaining int, serverReset int64, header http.Header) quotaSample {
	untilReset := getServerDuration(serverReset, header)
	if untilReset < 0 || untilReset > quotaWindow {
		untilReset = quotaWindow
	}
	status := quota.Status{Limit: limit, Remaining: remaining, ResetTime: time.Now().Add(untilReset)}
	return quotaSample{Status: status, serverReset: serverReset}
}

// supersedes reports whether s is more recent than previous. Responses arrive out
// of order, so within one window the lowest remaining count is the latest.
func (s quotaSample) supersedes(previous quotaSample) bool {
	switch {
	case s.fromRateLimitEndpoint:
		return false
	case previous.fromRateLimitEndpoint:
		return true
	case s.serverReset == previous.serverReset:
		return s.Remaining < previous.Remaining
	}
	return s.serverReset > previous.serverReset
}

// A quotaTracker holds the latest sample of each resource.
type quotaTracker struct {
	isRequested atomic.Bool
	mutex       sync.Mutex
	samples     map[string]quotaSample
}

func (t *quotaTracker) getStatus(resource string) quota.Status {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.samples[resource].Status
}

func (t *quotaTracker) recordHeaders(resource string, header http.Header) {
	limit, err := strconv.Atoi(header.Get("X-RateLimit-Limit"))
	if err != nil {
		return
	}
	remaining, _ := strconv.Atoi(header.Get("X-RateLimit-Remaining"))
	reset, _ := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	resource = cmp.Or(header.Get("X-RateLimit-Resource"), resource)
	t.recordSample(resource, newQuotaSample(limit, remaining, reset, header))
}

func (t *quotaTracker) recordSample(resource string, sample quotaSample) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.samples == nil {
		t.samples = map[string]quotaSample{}
	}
	previous, exists := t.samples[resource]
	if !exists || sample.supersedes(previous) {
		t.samples[resource] = sample
	}
}

// getServerDuration is the time from a response's Date header to unixTime, which
// does not depend on the local clock.
func getServerDuration(unixTime int64, header http.Header) time.Duration {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return time.Unix(unixTime, 0).Sub(now)
}
