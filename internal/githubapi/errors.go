package githubapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/internal/quota"
)

// GetStatusCode returns the HTTP status behind an error from the API, or 0. It is
// 429 for every rate limit, so that a 403 means a missing permission.
func GetStatusCode(err error) int {
	var (
		primaryLimit   *gh.RateLimitError
		secondaryLimit *gh.AbuseRateLimitError
		errorResponse  *gh.ErrorResponse
	)
	switch {
	case errors.As(err, &primaryLimit), errors.As(err, &secondaryLimit):
		return http.StatusTooManyRequests
	case !errors.As(err, &errorResponse) || errorResponse.Response == nil:
		return 0
	case strings.Contains(errorResponse.Message, secondaryLimitMessage):
		return http.StatusTooManyRequests
	}
	return errorResponse.Response.StatusCode
}

// IsNotFound reports whether err says that the resource does not exist.
func IsNotFound(err error) bool {
	status := GetStatusCode(err)
	return status == http.StatusNotFound || status == http.StatusGone
}

// IsDenied reports whether err may mean a missing permission. GitHub responds with
// 404 for a resource that the token may not see.
func IsDenied(err error) bool {
	status := GetStatusCode(err)
	return status == http.StatusForbidden || status == http.StatusNotFound
}

// A retryableError is the error of a request that may succeed if it is repeated.
type retryableError struct {
	error
	delay time.Duration
}

func (e retryableError) Unwrap() error { return e.error }

// RetryDelay is the minimum time to wait before repeating the request.
func (e retryableError) RetryDelay() time.Duration { return e.delay }

// IsRetryable reports whether the request behind err may succeed if it is repeated.
func IsRetryable(err error) bool { return errors.As(err, &retryableError{}) }

// classifyError wraps a network error, a 5xx or a short rate limit in a retryableError.
func classifyError(err error) error {
	status := GetStatusCode(err)
	switch {
	case errors.Is(err, quota.ErrReserve):
		return stripURL(err)
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case status == 0, status >= http.StatusInternalServerError:
		return retryableError{error: err}
	case status != http.StatusTooManyRequests:
		return err
	}
	if delay := getRateLimitDelay(err); delay <= maxRateLimitDelay {
		return retryableError{error: err, delay: delay}
	}
	return err
}

func getRateLimitDelay(err error) time.Duration {
	if limit, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return getServerDuration(limit.Rate.Reset.Unix(), limit.Response.Header)
	}
	if limit, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok && limit.RetryAfter != nil {
		return *limit.RetryAfter
	}
	if errorResponse, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		delay, _ := parseRateLimit(errorResponse.Response)
		return delay
	}
	return secondaryLimitDelay
}

// wrapPermissionError adds the permission that a refused request needs.
func wrapPermissionError(permission string, err error) error {
	switch {
	case GetStatusCode(err) == http.StatusUnauthorized:
		return fmt.Errorf("%w; the token is missing, invalid or expired", err)
	case IsDenied(err):
		return fmt.Errorf("%w; the token needs `%s`", err, permission)
	}
	return err
}

// stripURL removes the URL, which may be a signed one, from an HTTP client's error.
func stripURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return stripURL(wrapper.Err)
	}
	return err
}
