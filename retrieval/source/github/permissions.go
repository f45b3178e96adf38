package github

import (
	"context"
	"net/url"

	"example.com/culprit/retrieval/source/internal/pins"
)

// A permissionChecker determines who may pin failures and mark duplicates.
type permissionChecker struct {
	repository
	// remainingLookups limits further permission requests.
	remainingLookups int
	writers          map[string]bool
}

func newPermissionChecker(repo repository, lookups int) *permissionChecker {
	return &permissionChecker{repo, lookups, map[string]bool{}}
}

// isTrustedAuthor reports whether the author of p is a maintainer. A job's token cannot
// see private organization members, so the permission is requested if p has a pin or a
// duplicate mark.
func (t *permissionChecker) isTrustedAuthor(ctx context.Context, p post) bool {
	if isMaintainer(p.Association) {
		return true
	}
	_, number := parseDuplicateMark(p.getText())
	if p.User.Login == "" || (number == 0 && pins.Extract(p.getText()) == nil) {
		return false
	}
	return t.hasWriteAccess(ctx, p.User.Login)
}

func isMaintainer(association string) bool {
	return association == "OWNER" || association == "MEMBER" || association == "COLLABORATOR"
}

func (t *permissionChecker) hasWriteAccess(ctx context.Context, login string) bool {
	if _, isCached := t.writers[login]; !isCached && t.remainingLookups > 0 {
		t.remainingLookups--
		// If the request fails, the author is not trusted.
		path := t.formatPath("collaborators/%s/permission", url.PathEscape(login))
		response, _, _ := fetchPage[struct{ Permission string }](ctx, t.repository, path)
		t.writers[login] = response.Permission == "admin" || response.Permission == "write"
	}
	return t.writers[login]
}
