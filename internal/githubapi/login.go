package githubapi

import (
	"context"
	"errors"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/internal/quota"
)

// installationTokenPrefix opens the token of an app, such as a job's own.
const installationTokenPrefix = "ghs_"

// GetLogin returns the account that the token writes as, if that is an app and isBot
// is true, or a person and isBot is false. Otherwise, or if GitHub refuses to say, it
// returns "". An error means that a later call may succeed.
func (c *Client) GetLogin(ctx context.Context, isBot bool) (string, error) {
	login, err := c.fetchLogin(ctx, isBot)
	if IsRetryable(err) || errors.Is(err, quota.ErrReserve) {
		return "", err
	}
	if isBot != strings.HasSuffix(login, botSuffix) {
		return "", nil
	}
	return login, nil
}

func (c *Client) fetchLogin(ctx context.Context, isBot bool) (string, error) {
	if isBot {
		// GET /user refuses an app's token.
		ctx = quota.WithPriority(ctx, quota.TokenIdentity)
		data, err := runQuery[struct{ Viewer actor }](ctx, c, "{ viewer { login } }", nil)
		return data.Viewer.Login, err
	}
	if strings.HasPrefix(c.transport.token, installationTokenPrefix) {
		return "", nil
	}
	user, err := Get[*gh.User](ctx, c, "user")
	return user.GetLogin(), err
}
