package githubapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/culprit/internal/quota"
)

// Reasons that a job's log is unavailable.
var (
	ErrLogExpired = errors.New("the log has expired")
	ErrLogMissing = errors.New("GitHub has no log of the job")
	ErrLogDenied  = errors.New("the token may not read logs; grant it `actions: read`")
)

const (
	// signedURLLifetime is how long a signed URL is valid. Retries can take longer.
	signedURLLifetime = time.Minute
	// maxRedirects allows for a repository that was renamed.
	maxRedirects = 1
)

// OpenJobLog starts to download the log of a completed job. Reading a truncated
// download returns [io.ErrUnexpectedEOF]. No error contains the signed URL.
func (r *Repository) OpenJobLog(ctx context.Context, jobID int64) (io.ReadCloser, error) {
	for attempt := 1; ; attempt++ {
		signedURL, err := r.fetchLogURL(ctx, jobID)
		if err != nil {
			return nil, err
		}
		signedAt := time.Now()
		log, err := r.download(ctx, signedURL)
		if err == nil || time.Since(signedAt) < signedURLLifetime || attempt == 2 {
			return log, err
		}
	}
}

// OpenArtifact starts to download the ZIP file of an artifact.
func (r *Repository) OpenArtifact(ctx context.Context, id int64) (io.ReadCloser, error) {
	owner, repo, _ := strings.Cut(r.Name, "/")
	signedURL, _, err := r.api.Actions.DownloadArtifact(ctx, owner, repo, id, maxRedirects)
	if err != nil {
		return nil, stripURL(err)
	}
	return r.download(ctx, signedURL)
}

func (r *Repository) fetchLogURL(ctx context.Context, jobID int64) (*url.URL, error) {
	if err := quota.CountRequest(ctx); err != nil {
		return nil, err
	}
	owner, repo, _ := strings.Cut(r.Name, "/")
	signedURL, response, err := r.api.Actions.GetWorkflowJobLogs(ctx, owner, repo, jobID, maxRedirects)
	switch {
	case err == nil:
		return signedURL, nil
	case errors.Is(err, quota.ErrReserve):
		return nil, stripURL(err)
	case response == nil || response.StatusCode == http.StatusFound:
		return nil, fmt.Errorf("request the log: %w", stripURL(err))
	}
	// go-github returns no typed error here.
	if _, isLimited := parseRateLimit(response.Response); isLimited {
		return nil, errors.New("GitHub API rate limit exceeded")
	}
	if response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusUnauthorized {
		return nil, ErrLogDenied
	}
	return nil, newLogError(response.StatusCode)
}

func (c *Client) download(ctx context.Context, signedURL *url.URL) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.api.BaseURL.ResolveReference(signedURL).String(), nil)
	if err != nil {
		return nil, stripURL(err)
	}
	response, err := c.storage.Do(request)
	if err != nil {
		return nil, fmt.Errorf("download the log: %w", stripURL(err))
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, newLogError(response.StatusCode)
	}
	return response.Body, nil
}

func newLogError(status int) error {
	switch status {
	case http.StatusGone:
		return ErrLogExpired
	case http.StatusNotFound:
		return ErrLogMissing
	}
	return fmt.Errorf("request the log: status %d %s", status, http.StatusText(status))
}
