package jenkins

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A URL is a Jenkins, or a folder, job or build on it.
type URL struct {
	// Root is the URL of Jenkins itself, and ends in a slash.
	Root string
	buildRef
}

// A buildRef is a path within a Jenkins. Links in responses are reduced to one,
// so none can name another host, and a misconfigured root URL has no effect.
type buildRef struct {
	// jobPath is an escaped path, such as "job/shop/job/PR-7/" or "job/shop/os=linux/".
	jobPath string
	// number is a build's number, a permalink such as lastFailedBuild, or empty.
	number string
}

// ParseURL reads the URL of a Jenkins page, such as a build's console.
func ParseURL(rawURL string) (URL, error) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	switch {
	case strings.Contains(rawURL, "@") && (err != nil || u.User != nil || u.Host == ""):
		return URL{}, errors.New("URL contains credentials; set JENKINS_USER_ID and JENKINS_API_TOKEN instead")
	case err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return URL{}, fmt.Errorf("%q is not a Jenkins URL, such as https://ci.example.com/job/shop/42/", rawURL)
	case strings.Contains(u.Path, "/blue/organizations/"):
		return URL{}, errors.New("a Blue Ocean URL does not name the job's folders; use the classic one, with /job/ in it")
	}
	prefix, ref := parsePath(u.EscapedPath())
	return URL{Root: u.Scheme + "://" + u.Host + "/" + prefix, buildRef: ref}, nil
}

// Path returns the part after Root.
func (u URL) Path() string { return u.getPath() }

// IsBuild reports whether the URL names one build.
func (u URL) IsBuild() bool { return u.number != "" }

func newBuildRef(jobPath string, number int) buildRef {
	return buildRef{jobPath: jobPath, number: strconv.Itoa(number)}
}

// parseBuildRef reads a link in one of Jenkins' responses.
func parseBuildRef(link string) buildRef {
	u, err := url.Parse(link)
	if err != nil {
		return buildRef{}
	}
	_, ref := parsePath(u.EscapedPath())
	return ref
}

// parsePath splits a path into the prefix that Jenkins is served under and a buildRef.
func parsePath(path string) (prefix string, ref buildRef) {
	isIgnored := func(segment string) bool { return segment == "" || segment == "." || segment == ".." }
	segments := slices.DeleteFunc(strings.Split(path, "/"), isIgnored)
	for len(segments) > 0 && segments[0] != "job" && segments[0] != "view" {
		prefix += segments[0] + "/"
		segments = segments[1:]
	}
	for len(segments) > 0 {
		segment := unescapePath(segments[0])
		switch {
		case segment == "view" && len(segments) > 1:
			segments = segments[1:]
		case segment == "job" && len(segments) > 1 && ref.number == "":
			segments = segments[1:]
			ref.jobPath += "job/" + url.PathEscape(unescapePath(segments[0])) + "/"
		case strings.Contains(segment, "=") || (segment == "default" && ref.jobPath != ""):
			// A matrix configuration, which may precede or follow the number.
			ref.jobPath += url.PathEscape(segment) + "/"
		case ref.number == "" && isBuildSelector(segment):
			ref.number = segments[0]
		default:
			return prefix, ref
		}
		segments = segments[1:]
	}
	return prefix, ref
}

// isBuildSelector reports whether segment is a build number, or a permalink such as lastFailedBuild.
func isBuildSelector(segment string) bool {
	_, err := strconv.ParseUint(segment, 10, 31)
	return err == nil || (strings.HasPrefix(segment, "last") && strings.HasSuffix(segment, "Build"))
}

func unescapePath(s string) string {
	if unescaped, err := url.PathUnescape(s); err == nil {
		return unescaped
	}
	return s
}

func (r buildRef) getPath() string {
	if r.number == "" {
		return r.jobPath
	}
	return r.jobPath + r.number + "/"
}

// splitNames returns the job's folders and name, and its matrix configuration if it is one.
func (r buildRef) splitNames() (names []string, configuration string) {
	segments := strings.Split(strings.TrimSuffix(r.jobPath, "/"), "/")
	for ; len(segments) > 1 && segments[0] == "job"; segments = segments[2:] {
		// A branch's job is named by the escaped name of the branch.
		names = append(names, unescapePath(unescapePath(segments[1])))
	}
	return names, unescapePath(strings.Join(segments, ","))
}

// getParentPath returns the path of the job's parent folder.
func (r buildRef) getParentPath() string {
	return r.jobPath[:max(strings.LastIndex(r.jobPath, "/job/")+1, 0)]
}

// branchNameEscaper converts a branch's name to that of its job in a multibranch project.
var branchNameEscaper = strings.NewReplacer("%", "%25", "/", "%2F", "#", "%23", "?", "%3F", "[", "%5B", "]", "%5D", `\`, "%5C")

// getBranchJobPath returns the path of another branch's job in the same multibranch project.
func (r buildRef) getBranchJobPath(branch string) string {
	return r.getParentPath() + "job/" + url.PathEscape(branchNameEscaper.Replace(branch)) + "/"
}

func (r buildRef) formatName(omitsBranch bool) string {
	names, configuration := r.splitNames()
	if omitsBranch && len(names) > 1 {
		names = names[:len(names)-1]
	}
	if configuration != "" {
		configuration = " (" + configuration + ")"
	}
	return strings.Join(names, "/") + configuration
}

// getProjectName returns the job's full name, branch and configuration included.
func (r buildRef) getProjectName() string { return r.formatName(false) }

// GetReportDirectory returns a relative path that is unique to this build, such as shop/PR-7/3.
func (r buildRef) GetReportDirectory() string {
	names, configuration := r.splitNames()
	segments := slices.Concat(names, []string{configuration, r.number})
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), "..", "%2E%2E")
	}
	return filepath.Join(segments...)
}
