package trust

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"example.com/culprit/internal/githubapi"
)

// keyringTimeout is how long gh may take, which can include a person unlocking a keyring.
const keyringTimeout = 20 * time.Second

// GitHubCredentials are an API's URL and the token for it, which may be empty.
type GitHubCredentials struct {
	APIURL string
	Token  string
	// Origin names where the token was found.
	Origin string
}

// NewGitHubClient returns a client with the credentials of [FindGitHubCredentials].
func NewGitHubClient(server string) (*githubapi.Client, error) {
	credentials := FindGitHubCredentials(server)
	return githubapi.New(credentials.APIURL, credentials.Token)
}

// FindGitHubCredentials returns GITHUB_API_URL, or else the API of the server at a web URL,
// or else that of github.com, with the token that is meant for that host.
func FindGitHubCredentials(server string) GitHubCredentials {
	configuredURL := os.Getenv("GITHUB_API_URL")
	credentials := GitHubCredentials{APIURL: cmp.Or(configuredURL, getAPIURL(server))}
	api, err := url.Parse(credentials.APIURL)
	if err != nil {
		return credentials
	}
	host := api.Host
	isHosted := credentials.APIURL == githubapi.DefaultURL || strings.HasSuffix(host, ".ghe.com")
	if isHosted {
		host = strings.TrimPrefix(host, "api.")
	}

	// A pasted link can name any host, which must not be sent a github.com token.
	var variables []string
	if isHosted || configuredURL != "" {
		variables = []string{"INPUT_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"}
	}
	if !isHosted {
		variables = append(variables, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
	}
	for _, variable := range variables {
		if token := strings.TrimSpace(os.Getenv(variable)); token != "" {
			credentials.Token = token
			credentials.Origin = variable
			return credentials
		}
	}
	// On a shared runner, gh's account is that of whoever set the machine up.
	if !IsInCI() && (api.Scheme == "https" || configuredURL != "") {
		credentials.Token = readCLIToken(host)
		credentials.Origin = "gh auth token"
	}
	return credentials
}

func getAPIURL(server string) string {
	scheme, host, _ := strings.Cut(server, "://")
	switch {
	case server == "" || host == "github.com":
		return githubapi.DefaultURL
	case strings.HasSuffix(host, ".ghe.com"):
		return "https://api." + host
	}
	return scheme + "://" + host + "/api/v3"
}

// readCLIToken returns the token that gh has saved for host, or "".
func readCLIToken(host string) string {
	ctx, cancel := context.WithTimeout(context.Background(), keyringTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname="+host)
	// In a codespace, gh would return these variables for any host.
	command.Env = append(os.Environ(), "GH_TOKEN=", "GITHUB_TOKEN=")
	command.WaitDelay = time.Second
	token, err := command.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(token))
}

// IsClientServer reports whether the server at a web URL is the one that client's token is
// for. Whoever starts a Jenkins build may set its parameters, so they must not choose it.
func IsClientServer(client *githubapi.Client, server string) bool {
	parsed, err := url.Parse(server)
	return err == nil && strings.EqualFold(parsed.Host, strings.TrimPrefix(client.Host(), "api."))
}

// GetGitHubHost returns the GitHub host that a git remote's host stands for. It is false
// for a host that is not known to be one, so that no token is sent to another service.
func GetGitHubHost(remoteHost string) (string, bool) {
	host := strings.ToLower(remoteHost)
	// The last is the usual form of an alias in ~/.ssh/config.
	if host == "github.com" || host == "ssh.github.com" || strings.HasPrefix(host, "github.com-") {
		return "github.com", true
	}
	api, err := url.Parse(os.Getenv("GITHUB_API_URL"))
	isConfigured := strings.EqualFold(host, os.Getenv("GH_HOST")) || (err == nil && host == api.Host)
	return host, isConfigured || strings.HasSuffix(host, ".ghe.com")
}
