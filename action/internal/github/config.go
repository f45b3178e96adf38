package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/culprit/action/internal/config"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/quota"
)

// configTimeout allows for one wait for a rate limit.
const configTimeout = 2 * time.Minute

// FetchConfig loads the file from a repository's default branch, with one query and one
// request. It returns the zero Config if there is none. The caller must know that
// the token can read the repository, because GitHub responds with 404 in both cases.
func FetchConfig(ctx context.Context, api *githubapi.Repository) (config.Config, error) {
	ctx, cancel := context.WithTimeout(quota.WithPriority(ctx, quota.Essential), configTimeout)
	defer cancel()
	names, err := api.ListDirectory(ctx, config.Directory)
	if err != nil {
		return config.Config{}, wrapConfigError(err)
	}
	path, err := config.SelectPath(func(path string) bool {
		return slices.Contains(names, strings.TrimPrefix(path, config.Directory+"/"))
	})
	if path == "" {
		return config.Config{}, err
	}
	file, err := api.GetFile(ctx, path, "")
	if err != nil {
		return config.Config{}, wrapConfigError(err)
	}
	// GitHub sends no content for a file over 1 MB or for a dangling symbolic link.
	content, err := file.GetContent()
	if err != nil || file.GetType() != "file" {
		const format = "%s is %w; found a %s of %d bytes, expected a file under 1 MB"
		return config.Config{}, fmt.Errorf(format, path, config.ErrInvalid, file.GetType(), file.GetSize())
	}
	return config.Parse(path, []byte(content))
}

func wrapConfigError(err error) error {
	if githubapi.GetStatusCode(err) == http.StatusForbidden {
		return fmt.Errorf("cannot fetch %s; the token needs `contents: read`: %w", config.Path, err)
	}
	return fmt.Errorf("cannot fetch %s; %w", config.Path, err)
}
