package checkout

import (
	"regexp"
	"strings"
)

var (
	// remotePattern matches SCHEME://USER@HOST:PORT/PATH and USER@HOST:PATH. PATH has at least two segments.
	remotePattern = regexp.MustCompile(
		`^(?:(\w+)://)?(?:[^@/]+@)?([^/:]+)(:\d+)?[:/]((?:[^/:@]+/)+[^/:@]+?)(?:\.git)?/?$`)
	// repositoryPattern matches OWNER/REPO, and no path that has a "." or ".." segment.
	repositoryPattern = regexp.MustCompile(`^\w[\w.-]*/\.?[\w-][\w.-]*$`)
)

// A remote is the parsed URL of a git remote.
type remote struct {
	// serverURL is the URL of the host's web server.
	serverURL string
	// path has no leading slash and no .git suffix.
	path string
}

func parseRemoteURL(remoteURL string) (remote, bool) {
	groups := remotePattern.FindStringSubmatch(remoteURL)
	if groups == nil {
		return remote{}, false
	}
	scheme, host, port, path := groups[1], groups[2], groups[3], groups[4]
	if scheme == "http" || scheme == "https" {
		return remote{serverURL: scheme + "://" + host + port, path: path}, true
	}
	// An SSH port is not the web server's port.
	return remote{serverURL: "https://" + host, path: path}, true
}

// ParseRemote returns the web server's URL and the OWNER/REPO of an HTTP or SSH
// remote. Both are empty if remoteURL has another form.
func ParseRemote(remoteURL string) (serverURL, repository string) {
	parsed, ok := parseRemoteURL(remoteURL)
	if !ok || !repositoryPattern.MatchString(parsed.path) {
		return "", ""
	}
	return parsed.serverURL, parsed.path
}

// getRepositoryName returns the last two path segments of remoteURL, or "" for a local or invalid remote.
func getRepositoryName(remoteURL string) string {
	parsed, ok := parseRemoteURL(remoteURL)
	// Git treats a remote without a colon as a local path.
	if !ok || !strings.Contains(remoteURL, ":") || strings.HasPrefix(remoteURL, "file:") {
		return ""
	}
	segments := strings.Split(parsed.path, "/")
	return strings.Join(segments[len(segments)-2:], "/")
}
