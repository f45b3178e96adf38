package llm

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"

	"example.com/culprit/internal/intranet"
	"example.com/culprit/internal/roundtrip"
)

const (
	maxResponseBytes = 1 << 20
	maxRetries       = 5
)

// retryableStatuses are those of a server that is busy or still loading its model.
var retryableStatuses = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable}

// A recordingClient is an HTTP client that limits the size of a response and keeps
// its body. It rejects redirects, so that neither the key nor the prompt reaches another host.
type recordingClient struct {
	transport        http.RoundTripper
	lastResponseBody []byte
}

func newRecordingClient(privateAddressesOnly bool) *recordingClient {
	transport := cleanhttp.DefaultTransport()
	if privateAddressesOnly {
		// A proxy would bypass the address check.
		transport.Proxy = nil
		dialer := &net.Dialer{Control: intranet.NewDialControl("https://")}
		transport.DialContext = dialer.DialContext
	}
	return &recordingClient{transport: newRetryTransport(transport)}
}

func newRetryTransport(next http.RoundTripper) http.RoundTripper {
	return roundtrip.WithRetries(next, &retryablehttp.Client{
		RetryMax:     maxRetries,
		RetryWaitMin: 250 * time.Millisecond,
		RetryWaitMax: 4 * time.Second,
		Backoff:      retryablehttp.DefaultBackoff,
		CheckRetry: func(_ context.Context, response *http.Response, err error) (bool, error) {
			return err == nil && slices.Contains(retryableStatuses, response.StatusCode), nil
		},
	})
}

func (c *recordingClient) Do(request *http.Request) (*http.Response, error) {
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices && response.StatusCode < http.StatusBadRequest {
		return nil, newStatusError(response.StatusCode, "redirects are not followed")
	}
	c.lastResponseBody, err = io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read response body: %w", err)
	}
	if len(c.lastResponseBody) > maxResponseBytes {
		return nil, fmt.Errorf("response body exceeds the limit of %d bytes", maxResponseBytes)
	}
	response.Body = io.NopCloser(bytes.NewReader(c.lastResponseBody))
	return response, nil
}
