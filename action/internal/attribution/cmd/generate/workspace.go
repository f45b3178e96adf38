package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// workspace is a scratch clone of a project.
type workspace struct {
	directory   string
	environment []string
}

// openWorkspace clones p under scratchDirectory, unless an earlier run did.
func openWorkspace(ctx context.Context, p project, scratchDirectory string) (workspace, error) {
	scratchDirectory, err := filepath.Abs(scratchDirectory)
	if err != nil {
		return workspace{}, err
	}
	gitDirectory, err := filepath.Abs(p.GitDirectory)
	if err != nil {
		return workspace{}, err
	}
	defaults := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + scratchDirectory, "LANG=C.UTF-8", "CI=true"}
	w := workspace{
		directory:   filepath.Join(scratchDirectory, p.Source),
		environment: append(defaults, p.Environment...),
	}
	if _, err := os.Stat(filepath.Join(w.directory, ".git")); err == nil {
		return w, nil
	}
	if err := os.MkdirAll(w.directory, 0o755); err != nil {
		return workspace{}, err
	}
	_, err = w.runGit(ctx, "clone", "--shared", "--no-checkout", gitDirectory, ".")
	return w, err
}

func (w workspace) runGit(ctx context.Context, arguments ...string) (string, error) {
	var stderr strings.Builder
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.quotePath=false"}, arguments...)...)
	command.Dir = w.directory
	command.Env = w.environment
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(arguments, " "), err, stderr.String())
	}
	return string(output), nil
}

// listCommits returns the first-parent line of the default branch, newest first.
func (w workspace) listCommits(ctx context.Context) ([]string, error) {
	output, err := w.runGit(ctx, "rev-list", "--first-parent", "origin/HEAD")
	return strings.Fields(output), err
}

// listFiles returns the paths of the tracked files.
func (w workspace) listFiles(ctx context.Context) ([]string, error) {
	output, err := w.runGit(ctx, "ls-files", "-z")
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00"), err
}

func (w workspace) readFile(path string) (string, error) {
	data, err := os.ReadFile(filepath.Join(w.directory, path))
	return string(data), err
}

func (w workspace) writeFile(path, content string) error {
	return os.WriteFile(filepath.Join(w.directory, path), []byte(content), 0o644)
}

// runWithEdit applies e, calls run, and restores the file.
func (w workspace) runWithEdit(e edit, run func() error) error {
	original, err := w.readFile(e.Path)
	if err != nil {
		return err
	}
	if err := w.writeFile(e.Path, e.applyTo(original)); err != nil {
		return err
	}
	start := time.Now()
	runErr := run()
	waitForNextSecond(start)
	return errors.Join(runErr, w.writeFile(e.Path, original))
}
