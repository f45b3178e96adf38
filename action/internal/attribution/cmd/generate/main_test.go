package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// testScript fails if a variable is wrong, or if it inherits the generator's environment.
const testScript = `. ./price.sh; . ./tax.sh
echo "price $price, tax $tax, token ${TOKEN:-unset}"
test "$price $tax ${TOKEN:-unset}" = "20 5 unset"`

// The seed determines which variants of the two lines are drawn.
func TestGenerateCases(t *testing.T) {
	t.Setenv("TOKEN", "secret")
	repository := workspace{directory: t.TempDir()}
	mustRunGit(t, repository, "init")
	base := commitFiles(t, repository, map[string]string{"price.sh": "price=10\n", "tax.sh": "tax=5\n"})
	head := commitFiles(t, repository, map[string]string{"price.sh": "price=20\n"})
	projectsPath := writeProject(t, project{
		Source:         "acme/shop",
		GitDirectory:   repository.directory,
		CommitCount:    1,
		TimeoutSeconds: 60,
		Checks: []check{
			{Name: "test", Command: testScript},
			{Name: "lint", Command: "echo fails at the head; false", Lint: true},
		},
		Sources: globs{"*.sh"},
	})

	opts := options{projectsPath: projectsPath, outputDirectory: t.TempDir(), caseCount: 2, seed: 1}
	if err := generateCases(t.Context(), opts); err != nil {
		t.Fatal(err)
	}

	d, err := readDataset(filepath.Join(opts.outputDirectory, "acme+shop.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	createJobs := func(output string) []job {
		return []job{{Name: "test", Command: testScript, Output: output, BaseOutput: "price 20, tax 5, token unset\n"}}
	}
	innocentPatch := mustRunGit(t, repository, "diff", base, head)
	guiltyHead := commitFiles(t, repository, map[string]string{"price.sh": "prcie=20\n"})
	expected := []trainingCase{
		{
			ID: "acme-shop-001", Source: "acme/shop", Base: base, Head: head,
			Kind:  "outside-diff",
			Edits: []edit{},
			Lines: [][3]any{},
			Note:  "tax.sh: tax=5",
			Jobs:  createJobs("price 20, tax 4, token unset\n"),
			Patch: innocentPatch,
		},
		{
			ID: "acme-shop-002", Source: "acme/shop", Base: base, Head: head,
			Kind:   "typo",
			Guilty: true,
			Edits:  []edit{{Path: "price.sh", Line: 1, Old: "price=20", New: "prcie=20"}},
			Lines:  [][3]any{{"price.sh", 1.0, 1.0}},
			Note:   "price.sh: price=20",
			Jobs:   createJobs("price , tax 5, token unset\n"),
			Patch:  mustRunGit(t, repository, "diff", base, guiltyHead),
		},
	}
	if diff := cmp.Diff(expected, d.cases); diff != "" {
		t.Errorf("cases (-expected +actual):\n%s", diff)
	}
}

func mustRunGit(t *testing.T, w workspace, arguments ...string) string {
	t.Helper()
	w.environment = []string{"GIT_CONFIG_NOSYSTEM=1"}
	output, err := w.runGit(t.Context(), arguments...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// commitFiles commits contents, which maps paths to their text, and returns the commit's hash.
func commitFiles(t *testing.T, w workspace, contents map[string]string) string {
	t.Helper()
	for path, content := range contents {
		if err := w.writeFile(path, content); err != nil {
			t.Fatal(err)
		}
	}
	mustRunGit(t, w, "add", "--all")
	mustRunGit(t, w, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Update")
	return strings.TrimSpace(mustRunGit(t, w, "rev-parse", "HEAD"))
}

// writeProject returns the path of an input file that lists only p.
func writeProject(t *testing.T, p project) string {
	t.Helper()
	data, err := json.Marshal([]project{p})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "projects.json")
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
