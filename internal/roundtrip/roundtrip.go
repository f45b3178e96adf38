// Package roundtrip provides the [http.RoundTripper] middleware that culprit's HTTP clients share.
package roundtrip

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// ErrInterrupted reports an interrupted download. It wraps [io.ErrUnexpectedEOF].
var ErrInterrupted = fmt.Errorf("download was interrupted: %w", io.ErrUnexpectedEOF)

// A Func adapts a function to [http.RoundTripper].
type Func func(*http.Request) (*http.Response, error)

// RoundTrip calls f.
func (f Func) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// WithRetries retries requests according to policy, and returns the last response unchanged.
// It follows no redirect, so that each redirected request passes through the outer middleware.
func WithRetries(next http.RoundTripper, policy *retryablehttp.Client) http.RoundTripper {
	policy.ErrorHandler = retryablehttp.PassthroughErrorHandler
	policy.HTTPClient = &http.Client{
		Transport:     next,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &retryablehttp.RoundTripper{Client: policy}
}

// WithIdleTimeout cancels a request when the server sends nothing for idleTimeout. It does not
// limit the total duration. Reading an interrupted body returns [ErrInterrupted].
func WithIdleTimeout(transport *http.Transport, idleTimeout time.Duration) Func {
	transport = transport.Clone()
	transport.ResponseHeaderTimeout = idleTimeout
	return func(request *http.Request) (*http.Response, error) {
		ctx, cancel := context.WithCancel(request.Context())
		response, err := transport.RoundTrip(request.WithContext(ctx))
		if err != nil {
			cancel()
			return nil, err
		}
		response.Body = &idleTimeoutBody{body: response.Body, idleTimeout: idleTimeout, cancel: cancel}
		return response, nil
	}
}

type idleTimeoutBody struct {
	body        io.ReadCloser
	idleTimeout time.Duration
	cancel      context.CancelFunc
}

func (b *idleTimeoutBody) Read(buffer []byte) (int, error) {
	timer := time.AfterFunc(b.idleTimeout, b.cancel)
	defer timer.Stop()
	n, err := b.body.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = ErrInterrupted
	}
	return n, err
}

func (b *idleTimeoutBody) Close() error {
	defer b.cancel()
	return b.body.Close()
}
