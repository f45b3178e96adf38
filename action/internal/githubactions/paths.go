package githubactions

import (
	"strings"
	"sync"

	"example.com/culprit/action/internal/diff"
	"example.com/culprit/internal/checkout"
)

// NewPathResolver returns a function for [Output.ResolvePath]. A tool prints paths relative to
// its own working directory, so a name resolves only if one known file has it as a suffix.
func NewPathResolver(changedFiles []diff.File, workspace string) func(name string) (string, bool) {
	listKnownPaths := sync.OnceValue(func() map[string]bool {
		isKnown := map[string]bool{}
		for path := range checkout.Find(workspace).Tracked {
			isKnown[path] = true
		}
		for _, file := range changedFiles {
			isKnown[file.Path] = !file.Removed
		}
		return isKnown
	})
	return func(name string) (string, bool) {
		var candidates []string
		for path, exists := range listKnownPaths() {
			if exists && (path == name || strings.HasSuffix(path, "/"+name)) {
				candidates = append(candidates, path)
			}
		}
		if len(candidates) != 1 {
			return "", false
		}
		return candidates[0], true
	}
}
