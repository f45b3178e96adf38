package githubapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"example.com/culprit/internal/quota"
	"example.com/culprit/internal/roundtrip"
)

const (
	maxRetries = 4
	// maxRateLimitDelay is the longest wait for a rate limit. A quota that resets
	// later than this is reported as an error.
	maxRateLimitDelay = 90 * time.Second
	// secondaryLimitDelay is the wait that GitHub asks for when a response states none.
	secondaryLimitDelay = time.Minute
	// secondaryLimitMessage is the only sign of a secondary limit in some responses.
	secondaryLimitMessage = "secondary rate limit"
	maxErrorBodySize      = 64 << 10
)

// retryReads repeats a GET after a rate limit, a 5xx or a broken connection. A write
// may have been applied, or be stale after a delay, so its caller must repeat it.
func retryReads(next http.RoundTripper) roundtrip.Func {
	retrying := roundtrip.WithRetries(next, &retryablehttp.Client{
		RetryMax:     maxRetries,
		RetryWaitMin: 100 * time.Millisecond,
		RetryWaitMax: 5 * time.Second,
		CheckRetry:   shouldRetry,
		Backoff:      computeBackoff,
	})
	return func(request *http.Request) (*http.Response, error) {
		if request.Method == http.MethodGet {
			return retrying.RoundTrip(request)
		}
		return next.RoundTrip(request)
	}
}

func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if errors.Is(err, quota.ErrReserve) {
		return false, nil
	}
	delay, isLimited := parseRateLimit(response)
	if !isLimited {
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	}
	deadline, hasDeadline := ctx.Deadline()
	return delay <= maxRateLimitDelay && (!hasDeadline || time.Until(deadline) > delay), nil
}

func computeBackoff(minDelay, maxDelay time.Duration, attempt int, response *http.Response) time.Duration {
	if delay, isLimited := parseRateLimit(response); isLimited {
		return max(delay, minDelay)
	}
	return min(minDelay<<(2*attempt), maxDelay)
}

// parseRateLimit reports whether response is a rate limit, and its delay. A 403 can
// also be a missing permission.
func parseRateLimit(response *http.Response) (delay time.Duration, isLimited bool) {
	if response == nil {
		return 0, false
	}
	status := response.StatusCode
	if status != http.StatusForbidden && status != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && response.Header.Get("X-RateLimit-Remaining") == "0" {
		return getServerDuration(reset, response.Header), true
	}
	isLimited = status == http.StatusTooManyRequests || bytes.Contains(peekBody(response), []byte(secondaryLimitMessage))
	return secondaryLimitDelay, isLimited
}

// peekBody reads an error response's body, and restores it for go-github.
func peekBody(response *http.Response) []byte {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBodySize))
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body
}
