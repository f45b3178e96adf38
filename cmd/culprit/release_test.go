package main

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v3"
)

type actionFile struct {
	Inputs  map[string]struct{ Description, Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct {
		Image string
		Steps []struct {
			Run string
			Env map[string]string
		}
	}
}

func readAction(t *testing.T, directory string) (action actionFile) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(readFile(t, filepath.Join(directory, "action.yml"))), &action); err != nil {
		t.Fatal(err)
	}
	return action
}

// commitAll creates a repository in directory and commits its files, ignoring the user's git configuration.
func commitAll(t *testing.T, directory string) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	runInDirectory(t, directory, "git", "init", "--quiet")
	runInDirectory(t, directory, "git", "config", "user.name", "culprit")
	runInDirectory(t, directory, "git", "config", "user.email", "culprit@example.com")
	runInDirectory(t, directory, "git", "add", "--all")
	runInDirectory(t, directory, "git", "commit", "--quiet", "--message", "Start")
}

// publishAction publishes two releases, and returns a clone of the release branch.
func publishAction(t *testing.T, cpuImage, cudaImage string) string {
	t.Helper()
	source := t.TempDir()
	origin := t.TempDir()
	clone := t.TempDir()
	runInDirectory(t, repositoryRoot, "cp", "-R", "LICENSE", "action.yml", "gpu", "scripts", source)
	commitAll(t, source)
	runInDirectory(t, origin, "git", "init", "--quiet", "--bare")
	runInDirectory(t, source, "git", "remote", "add", "origin", origin)
	runInDirectory(t, source, "scripts/publish-action.sh", "v1", "older", "older-cuda")
	runInDirectory(t, source, "scripts/publish-action.sh", "v1", cpuImage, cudaImage)
	runInDirectory(t, clone, "git", "clone", "--quiet", "--branch", "v1", origin, ".")
	return clone
}

func TestReleasedActionPullsItsImage(t *testing.T) {
	const image = "registry.example.com/acme/culprit:v1.0.0@sha256:0123"
	action := publishAction(t, image, "cuda")
	if actual := readAction(t, action).Runs.Image; actual != "docker://"+image {
		t.Errorf("got image %q, expected %q", actual, "docker://"+image)
	}
	if commitCount := runInDirectory(t, action, "git", "rev-list", "--count", "HEAD"); commitCount != "2\n" {
		t.Errorf("got commit count %q after two releases, expected 2", commitCount)
	}
}
