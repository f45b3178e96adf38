package action

import (
	"os"
	"testing"

	"example.com/culprit/internal/checkout"
	"example.com/culprit/internal/sourcetest"
)

func TestInputsFromPullRequestCheckoutAreDropped(t *testing.T) {
	tracked := map[string]string{".culprit/trained/culprit-trained.json": "", "history.json.gz": ""}
	t.Chdir(sourcetest.CreateCheckout(t, "https://example.com/acme/shop", tracked))
	sourcetest.RequireNoError(t, os.Symlink(".culprit", "link"))
	sourcetest.RunGit(t, ".", "add", "link")
	sourcetest.RunGit(t, ".", "commit", "-m", "models")
	given := StateOptions{Index: ".culprit", HistoryPath: "history.json.gz"}
	given.Models = ModelOptions{Trained: "link/trained", Reranker: ".culprit-cached"}

	for workflowCommit, expected := range map[string]StateOptions{
		checkout.Find(".").Commit: given,
		"another commit":          {Models: ModelOptions{Reranker: ".culprit-cached"}},
	} {
		t.Setenv("GITHUB_SHA", workflowCommit)
		options := given
		warnings := dropUntrustedInputs(&options)
		if options != expected || (len(warnings) == 3) != (expected != given) {
			t.Errorf("GITHUB_SHA=%s: got %+v and warnings %q, expected %+v", workflowCommit, options, warnings, expected)
		}
	}
}
