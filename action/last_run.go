package action

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/github"
	"example.com/culprit/action/internal/githubactions"
	"example.com/culprit/action/internal/trust"
)

// lookupTimeout bounds the search for a run, including a wait for a rate limit.
const lookupTimeout = 2 * time.Minute

var pullURLPattern = regexp.MustCompile(`^(https?://)(?:www\.)?([^/]+)/([^/]+/[^/]+)/pull/(\d{1,9})(?:[/?#]|$)`)

// findRunURL resolves a pull request's URL, or the empty string for the current branch, to
// the last failed run, or to "" if there is none. It returns any other URL as it is.
func (a *App) findRunURL(ctx context.Context, rawURL string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if rawURL == "" {
		return a.findBranchFailure(ctx)
	}
	groups := pullURLPattern.FindStringSubmatch(rawURL)
	if groups == nil {
		return rawURL, nil
	}
	repository, err := github.ParseRepository(groups[1]+groups[2], groups[3])
	if err != nil {
		return "", usageError{err}
	}
	client, err := trust.NewGitHubClient(repository.Server)
	if err != nil {
		return "", err
	}
	number, _ := strconv.Atoi(groups[4])
	pull, err := client.Repository(repository.Name).GetPullRequest(ctx, number)
	if err != nil {
		return "", fmt.Errorf("read the pull request: %w; culprit doctor checks the token", err)
	}
	head := pull.GetHead()
	return a.findLastFailure(ctx, head.GetRef(), []ci.Repository{repository}, []string{head.GetRepo().GetFullName()})
}

func (a *App) findBranchFailure(ctx context.Context) (string, error) {
	remotes := github.ListRemotes(ctx)
	branch, fork := github.GetCurrentBranch(ctx)
	switch {
	case len(remotes) == 0:
		return "", newUsageError("name a run's URL, or run culprit in a git checkout of a GitHub repository " +
			"(for Enterprise Server, set GH_HOST)")
	case branch == "":
		return "", newUsageError("the checkout has a detached HEAD; pass the URL of a run")
	}
	headRepositories := []string{fork.Name}
	for _, remote := range remotes {
		headRepositories = append(headRepositories, remote.Name)
	}
	return a.findLastFailure(ctx, branch, remotes, headRepositories)
}

// findLastFailure looks in each of repositories in turn.
func (a *App) findLastFailure(
	ctx context.Context, branch string, repositories []ci.Repository, headRepositories []string,
) (string, error) {
	var errs []error
	for _, repository := range repositories {
		client, err := trust.NewGitHubClient(repository.Server)
		if err != nil {
			return "", err
		}
		failure, err := githubactions.FindLastFailure(ctx, client.Repository(repository.Name), branch, headRepositories)
		if failure == nil {
			errs = append(errs, err)
			continue
		}
		runURL := fmt.Sprintf("%s/%s/actions/runs/%d", repository.Server, repository.Name, failure.RunID)
		message := fmt.Sprintf("the last failed run of %s is %s, of commit %.7s", branch, runURL, failure.Head)
		if failure.HasPassedSince {
			message += "; that workflow has passed since"
		}
		a.console.Warn(message)
		return runURL, nil
	}
	if err := errors.Join(errs...); err != nil {
		return "", err
	}
	a.console.Warnf("%s has no recent failed run in %s", branch, repositories[0].Name)
	return "", nil
}
