package action

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/trust"
)

// readLocalDiff returns the changes in a patch file, or else those of the working tree since a git ref.
func readLocalDiff(ctx context.Context, refOrPath string) ([]diff.File, error) {
	if refOrPath == "" {
		return nil, nil
	}
	if info, err := os.Stat(refOrPath); err != nil || info.IsDir() {
		return readGitDiff(ctx, refOrPath)
	}
	patch, err := os.ReadFile(refOrPath)
	if err != nil {
		return nil, err
	}
	// PowerShell redirects output as UTF-16.
	patch, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), patch)
	if err != nil {
		return nil, fmt.Errorf("--diff %s: %w", refOrPath, err)
	}
	files, err := diff.Parse(patch)
	if err == nil && len(files) == 0 && len(bytes.TrimSpace(patch)) > 0 {
		err = errors.New("expected a patch in unified format")
	}
	if err != nil {
		return nil, fmt.Errorf("--diff %s: %w", refOrPath, err)
	}
	return files, nil
}

// readGitDiff compares with the merge base, as a pull request does, and includes untracked files.
func readGitDiff(ctx context.Context, ref string) ([]diff.File, error) {
	patch, err := runGit(ctx, "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/",
		"--find-renames", "--merge-base", "--end-of-options", ref, "--")
	if err != nil {
		return nil, fmt.Errorf("--diff %s is not a file, and not a ref that git can compare with: %w", ref, err)
	}
	files, err := diff.Parse(patch)
	if err != nil {
		return nil, err
	}
	untracked, err := runGit(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--", ":(exclude)*.log")
	for path := range strings.SplitSeq(string(untracked), "\x00") {
		if path != "" {
			files = append(files, diff.NewAddedFile(path, trust.ReadCheckoutFile(path)))
		}
	}
	return files, err
}

func runGit(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = trust.GetCheckoutRoot()
	output, err := command.Output()
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok {
		firstLine, _, _ := strings.Cut(string(exitErr.Stderr), "\n")
		return nil, errors.New(firstLine)
	}
	return output, err
}
