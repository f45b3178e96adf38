package checkout

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// findGitDirectories returns the git directory of the checkout at root, and the one that its worktrees share.
func findGitDirectories(root string) (gitDirectory, commonDirectory string) {
	dotGit := filepath.Join(root, ".git")
	gitDirectory = readPointerFile(dotGit, "gitdir:", dotGit)
	commonDirectory = readPointerFile(filepath.Join(gitDirectory, "commondir"), "", gitDirectory)
	return gitDirectory, commonDirectory
}

// readPointerFile returns the directory that the file at path names after prefix, or
// defaultDirectory if path is not a file. Worktrees and submodules have such files.
func readPointerFile(path, prefix, defaultDirectory string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return defaultDirectory
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(content), prefix))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(path), target)
}

func readHeadCommit(gitDirectory, commonDirectory string) string {
	content, _ := os.ReadFile(filepath.Join(gitDirectory, "HEAD"))
	if ref, ok := strings.CutPrefix(string(content), "ref:"); ok {
		content, _ = os.ReadFile(filepath.Join(commonDirectory, strings.TrimSpace(ref)))
	}
	return strings.TrimSpace(string(content))
}

func readOriginURL(commonDirectory string) string {
	file, err := os.Open(filepath.Join(commonDirectory, "config"))
	if err != nil {
		return ""
	}
	defer file.Close()
	gitConfig := config.New()
	if err := config.NewDecoder(file).Decode(gitConfig); err != nil {
		return ""
	}
	return gitConfig.Section("remote").Subsection("origin").Option("url")
}

func readTrackedPaths(gitDirectory string) map[string]bool {
	file, err := os.Open(filepath.Join(gitDirectory, "index"))
	if err != nil {
		return nil
	}
	defer file.Close()
	var gitIndex index.Index
	if err := index.NewDecoder(bufio.NewReader(file)).Decode(&gitIndex); err != nil {
		return nil
	}
	paths := make(map[string]bool, len(gitIndex.Entries))
	for _, entry := range gitIndex.Entries {
		paths[entry.Name] = true
	}
	return paths
}
