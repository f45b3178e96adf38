package githubapi_test

import (
	"fmt"
	"testing"

	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/githubtest"
)

func TestUnchangedResponseUsesNoQuota(t *testing.T) {
	server := githubtest.New(t)
	client := newFakeClient(t, server)
	query := githubapi.RunQuery{Cache: &githubapi.RunCache{}}
	for i, expected := range []int{1, 1, 2} {
		if i != 1 {
			server.AddRun(&githubtest.Run{})
		}
		for runs, err := range client.Repository(githubtest.Repository).ListRuns(t.Context(), query) {
			if err != nil || len(runs) != expected || client.RequestCount() != expected {
				t.Errorf("listing %d: got %d runs for %d requests and error %v, expected %d of each",
					i, len(runs), client.RequestCount(), err, expected)
			}
		}
	}
}

func TestDirectoryIsListedThroughGraphQLOrREST(t *testing.T) {
	for name, testCase := range map[string]struct {
		graphQLQuota               int
		directory, requests, names string
	}{
		"GraphQL": {graphQLQuota: 1000, directory: ".github", requests: "[POST /api/graphql]", names: "[culprit.yml workflows]"},
		"REST":    {directory: ".github", requests: "[GET contents/.github]", names: "[culprit.yml workflows]"},
		"missing": {graphQLQuota: 1000, directory: "docs", requests: "[POST /api/graphql GET contents/docs]", names: "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			server := githubtest.New(t)
			server.GraphQLQuota = testCase.graphQLQuota
			server.Files = map[string]string{".github/culprit.yml": ""}
			client := newFakeClient(t, server)
			client.GetQuota(t.Context())
			names, err := client.Repository(githubtest.Repository).ListDirectory(t.Context(), testCase.directory)
			if err != nil || fmt.Sprint(names) != testCase.names {
				t.Errorf("got names %v and error %v, expected %s", names, err, testCase.names)
			}
			if requests := fmt.Sprint(server.TakeRequests()); requests != testCase.requests {
				t.Errorf("got requests %s, expected %s", requests, testCase.requests)
			}
		})
	}
}

func TestMultiSelectPropertyIsDecoded(t *testing.T) {
	server := githubtest.New(t)
	client := newFakeClient(t, server)
	metadata, err := client.Repository(githubtest.Repository).GetMetadata(t.Context())
	if err != nil || metadata.GetDefaultBranch() != "main" {
		t.Errorf("default branch %q, %v; expected main", metadata.GetDefaultBranch(), err)
	}
}

func TestClosuresOmitMissingIssues(t *testing.T) {
	server := githubtest.New(t)
	server.Issues = []*githubtest.Issue{{Number: 3, Closed: true}}
	client := newFakeClient(t, server)
	closures, err := client.Repository(githubtest.Repository).QueryClosures(t.Context(), []int{3, 4})
	if err != nil || len(closures) != 1 || closures[0].Number != 3 {
		t.Errorf("got %+v, %v; expected the closure of issue 3", closures, err)
	}
}
