package format

import (
	"net/netip"
	"slices"
	"strings"
)

var (
	// brokenLink matches a link checker's report, which starts with the URL.
	brokenLink = newPattern(`^(?:\d+\. +|[*-] +|\[[^\]]*\] +)*https?://\S+ [^:]|(?i:(?:external|broken|` +
		`dead) link)|\) broken `)
	publicHost = newPattern(`\w\.(?:com|org|io|net|dev|sh|rs|co|ai)(?:[^\w.]|\.?$|\. )`)
	ipAddress  = newPattern(`\b(\d{1,3}(?:\.\d{1,3}){3})\b`)
)

// classifyInfrastructure sets f.Kind to Infrastructure if its excerpt has an infrastructure
// error. A false positive gets a broken change merged, so an error does not count if the tool
// continued, or if a misspelled name gives the same message.
func (p *parser) classifyInfrastructure(f *Finding) {
	if f.Kind == Lint || f.Kind == Infrastructure || f.Warning {
		return
	}
	for _, i := range f.Excerpt {
		// Other lines of traces and diagnostics are source code.
		isMessage := f.Kind == Dependency || f.Kind == Other || isException(p.lines[i])
		if i != f.Headline && (!isMessage || isRetryableMessage(p.lines[i])) {
			continue
		}
		if cause := findInfrastructureErrorType(p.lines[i]); cause != "" && p.isInfrastructureFailure(cause, f) {
			// Keep a specific network type such as ETIMEDOUT. Replace a generic one such as OSError.
			f.Kind = Infrastructure
			if f.ErrorType == "" || !isRemote(cause) {
				f.ErrorType = cause
			}
			return
		}
	}
}

func isRemote(cause string) bool {
	return cause == networkError || cause == serverError || cause == rateLimitError
}

// findInfrastructureErrorType returns the type of the infrastructure error in line, or "".
func findInfrastructureErrorType(line string) string {
	if matched := loadInfrastructureIndex().findRules(line, nil); len(matched) > 0 {
		return infrastructureRules[matched[0]].errorType
	}
	return ""
}

// isInfrastructureFailure reports whether an error of type cause is external to the project.
// For a test only a full disk is, because tests simulate the other errors. An error of a local
// server is external only if that is a package registry.
func (p *parser) isInfrastructureFailure(cause string, f *Finding) bool {
	anyExcerptLine := func(matches func(line string) bool) bool {
		return slices.ContainsFunc(f.Excerpt, func(i int) bool { return matches(p.lines[i]) })
	}
	switch {
	case cause == DiskFull:
		return true
	case f.Kind == Test || anyExcerptLine(mentionsMissingImage):
		return false
	case !isRemote(cause):
		return true
	case f.Kind == Dependency:
		isUnknownImport := anyExcerptLine(newContainsMatcher("unrecognized import path"))
		return !isUnknownImport || !anyExcerptLine(newContainsMatcher("no such host"))
	}
	isDNSError := newContainsMatcher("ENOTFOUND", "Name or service not known", "no such host", "UnknownHostException")
	if anyExcerptLine(isDNSError) && !anyExcerptLine(publicHost.matches) {
		// A host without a domain is a service container, which the job may have misspelled or not started.
		return false
	}
	return f.Kind != Compile && !anyExcerptLine(mentionsLocalServer) && !anyExcerptLine(brokenLink.matches)
}

// mentionsMissingImage reports whether line is about a misspelled image or entry point, which
// some runners report as a system failure.
func mentionsMissingImage(line string) bool {
	return contains(line, "manifest unknown", "no matching manifest", "repository does not exist",
		"pull access denied", "invalid reference format",
		"InvalidImageName", "code = NotFound", "executable file not found") ||
		contains(line, "image") && contains(line, "not found")
}

// mentionsLocalServer reports whether line names a local address, or a refused connection
// without a public address. The latter usually means that a service did not start.
func mentionsLocalServer(line string) bool {
	if contains(line, "localhost", "127.0.0.1", "::1]", " ::1", "0.0.0.0") {
		return true
	}
	if !contains(line, "onnection refused", "ECONNREFUSED") {
		return false
	}
	address, err := netip.ParseAddr(ipAddress.findFirstGroup(line))
	return err != nil || address.IsPrivate() || !address.IsGlobalUnicast()
}

// isRetryableMessage reports whether line is a warning, a debug message or the announcement of a retry.
func isRetryableMessage(line string) bool {
	lower := strings.ToLower(line)
	return hasPrefix(lower, "warn", "npm warn", "w: ", "info", "debug") ||
		contains(lower, "retrying", "will retry", "trying again", " warn ", "warning: ", " debug ", "level=debug",
			"level=warn")
}
