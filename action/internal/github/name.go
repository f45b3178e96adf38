package github

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/internal/checkout"
)

var repositoryNamePattern = regexp.MustCompile(`^\w[\w.-]*/\.?[\w-][\w.-]*$`)

// ParseRepository returns the repository OWNER/REPO on the server at a web URL, or if that
// is empty on the configured GitHub.
func ParseRepository(server, name string) (ci.Repository, error) {
	if !repositoryNamePattern.MatchString(name) {
		return ci.Repository{}, fmt.Errorf("%q is not a repository's name, expected OWNER/REPO", name)
	}
	server = cmp.Or(server, os.Getenv("GITHUB_SERVER_URL"), "https://"+cmp.Or(os.Getenv("GH_HOST"), "github.com"))
	return ci.Repository{Server: strings.TrimSuffix(server, "/"), Name: name}, nil
}

// ListRemotes returns the GitHub repositories that the current checkout has as remotes. A
// fork's upstream comes first, since pull requests run there.
func ListRemotes(ctx context.Context) []ci.Repository {
	names := strings.Fields(runGit(ctx, "remote"))
	preferred := []string{"origin", "upstream"}
	slices.SortStableFunc(names, func(a, b string) int { return slices.Index(preferred, b) - slices.Index(preferred, a) })
	var repositories []ci.Repository
	for _, name := range names {
		if repository, ok := parseRemote(runGit(ctx, "remote", "get-url", "--", name)); ok {
			repositories = append(repositories, repository)
		}
	}
	return repositories
}

// GetCurrentBranch returns the checked-out branch, or "". fork is the repository that
// `gh pr checkout` recorded for it without making it a remote, if any.
func GetCurrentBranch(ctx context.Context) (branch string, fork ci.Repository) {
	branch = runGit(ctx, "symbolic-ref", "--short", "HEAD")
	fork, _ = parseRemote(runGit(ctx, "config", "branch."+branch+".remote"))
	return branch, fork
}

func parseRemote(remoteURL string) (ci.Repository, bool) {
	server, name := checkout.ParseRemote(remoteURL)
	_, remoteHost, _ := strings.Cut(server, "://")
	host, isGitHub := trust.GetGitHubHost(remoteHost)
	if !isGitHub {
		return ci.Repository{}, false
	}
	repository, err := ParseRepository("https://"+host, name)
	return repository, err == nil
}

// runGit returns the output of a git command, or "" if it fails. Unlike reading its files,
// git applies insteadOf rules and included configuration.
func runGit(ctx context.Context, args ...string) string {
	output, err := exec.CommandContext(ctx, "git", args...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(output))
}
