package search

import (
	"os"
	"path/filepath"
	"slices"

	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/docs"
	githubsource "example.com/culprit/retrieval/source/github"
	"example.com/culprit/retrieval/source/jsonl"
)

// ListEphemeralSources returns those of the configured sources that can be indexed within
// seconds: by default the repository's issues and docs. If workspace is empty, no file is read.
func ListEphemeralSources(
	client *githubapi.Client, repositoryName, workspace string, configured config.Sources, warn func(string),
) []retrieval.Source {
	if len(slices.Concat(configured.GitHub, configured.Docs, configured.Jira, configured.JSONL)) == 0 {
		configured = config.Sources{GitHub: []string{repositoryName}, Docs: []string{"."}}
	}
	var sources []retrieval.Source
	addSource := func(source retrieval.Source, err error) {
		if err != nil {
			warn(err.Error())
			return
		}
		sources = append(sources, source)
	}
	if len(configured.GitHub) > 0 {
		addSource(githubsource.Newest(client, configured.GitHub[0]))
	}
	if len(configured.GitHub) > 1 || len(configured.Jira) > 0 {
		warn("without a saved index, Jira and all but the first repository are not searched")
	}
	if workspace == "" {
		return sources
	}

	if _, err := os.Stat(filepath.Join(workspace, ".git")); err != nil && len(configured.Docs) > 0 {
		// In an unpacked archive a subdirectory cannot find the root, which its links need.
		configured.Docs = []string{"."}
	}
	joinPaths := func(paths []string) []string {
		joined, err := trust.JoinWithinRoot(workspace, paths)
		if err != nil {
			warn(err.Error())
		}
		return joined
	}
	for _, directory := range joinPaths(configured.Docs) {
		addSource(docs.Sample(directory, repositoryName))
	}
	for _, path := range joinPaths(configured.JSONL) {
		addSource(jsonl.New(path))
	}
	return sources
}
