package checkout

import (
	"path/filepath"
	"slices"
	"testing"

	"example.com/culprit/internal/sourcetest"
)

func TestTrackedFileBelongsToOrigin(t *testing.T) {
	for remoteURL, expected := range map[string]string{
		"https://example.com/Acme/shop":               "Acme/shop",
		"https://user:pass@example.com/acme/shop.git": "acme/shop",
		"git@example.com:acme/shop.git":               "acme/shop",
		"git@example.com:1234/shop.git":               "1234/shop",
		"ssh://git@example.com:2222/acme/shop.git/":   "acme/shop",
		"https://example.com/group/acme/shop.git":     "acme/shop",
		"https://user:pass@example.com/shop.git":      "",
		"/srv/acme/shop":                              "",
		"mirrors/acme/shop":                           "",
		"file:///srv/acme/shop":                       "",
	} {
		root := sourcetest.CreateCheckout(t, remoteURL, map[string]string{"a.md": "a"})
		if got := Find(root).GetRepository("a.md"); got != expected {
			t.Errorf("remote %s: got repository %q, expected %q", remoteURL, got, expected)
		}
	}
}

func TestWorktreeHasSameNamesAsItsClone(t *testing.T) {
	clone := sourcetest.CreateCheckout(t, "https://example.com/acme/shop", map[string]string{"docs/a.md": "a"})
	worktree := filepath.Join(t.TempDir(), "other")
	sourcetest.RunGit(t, clone, "commit", "-m", "first")
	sourcetest.RunGit(t, clone, "worktree", "add", worktree)
	sourcetest.RunGit(t, worktree, "update-index", "--index-version", "4")
	for _, root := range []string{clone, worktree} {
		docs := filepath.Join(sourcetest.WriteFiles(t, root, map[string]string{"docs/untracked.md": "b"}), "docs")
		checkout := Find(docs)
		got := []string{checkout.GetSourceName(docs), checkout.GetRepository("docs/a.md"), checkout.GetRepository("docs/untracked.md")}
		if expected := []string{"acme/shop:docs", "acme/shop", ""}; !slices.Equal(got, expected) {
			t.Errorf("root %s: got %q, expected %q", root, got, expected)
		}
	}
}

func TestParseRemote(t *testing.T) {
	for remoteURL, expected := range map[string][2]string{
		"https://user:token@git.test:8443/acme/shop.git/": {"https://git.test:8443", "acme/shop"},
		"http://git.test/acme/shop.js":                    {"http://git.test", "acme/shop.js"},
		"git@git.test:acme/.github.git":                   {"https://git.test", "acme/.github"},
		"ssh://git@git.test:2222/acme/shop.git":           {"https://git.test", "acme/shop"},
		"https://git.test/acme/..":                        {},
		"https://git.test/group/acme/shop":                {},
		"/srv/acme/shop":                                  {},
	} {
		serverURL, repository := ParseRemote(remoteURL)
		if got := [2]string{serverURL, repository}; got != expected {
			t.Errorf("remote %s: got %q, expected %q", remoteURL, got, expected)
		}
	}
}
