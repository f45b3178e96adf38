package trust

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"example.com/culprit/internal/checkout"
	"example.com/culprit/retrieval"
)

// RestrictMatch returns what the readers of a repository may see of a match. Of a document
// from elsewhere that is its key and link, unless it is shareable.
func RestrictMatch(match retrieval.Match, repositoryName string) retrieval.Match {
	isOwn := repositoryName != "" && strings.EqualFold(match.Repository, repositoryName)
	if !isOwn && !match.Shareable {
		match.Title = match.ID
		match.State = ""
		match.Passage = ""
	}
	return match
}

// GetLogAudience returns the repository whose readers can see this process's output. isShared
// is false outside CI, where only the user can.
func GetLogAudience() (repositoryName string, isShared bool) {
	switch {
	case IsInActions():
		return os.Getenv("GITHUB_REPOSITORY"), true
	case IsInCI():
		return checkout.Find(GetCheckoutRoot()).Origin, true
	}
	return "", false
}

// CheckPrivate fails unless the workflow's repository is known to be private. A local index
// reaches the action through the Actions cache, which forks can read.
func CheckPrivate(ctx context.Context) error {
	name := os.Getenv("GITHUB_REPOSITORY")
	private, err := isPrivate(ctx, name)
	if private {
		return nil
	}
	reason := name + " is public"
	if err != nil {
		reason = fmt.Sprintf("%s may be public (%v)", name, err)
	}
	return errors.New(reason + ", and forks can read a local index in the Actions cache. Keep this source " +
		"in Qdrant (--index qdrants://HOST:6334/COLLECTION), or pass --shareable if anyone may read it")
}

func isPrivate(ctx context.Context, name string) (bool, error) {
	// Not every event describes the repository.
	var event struct{ Repository struct{ Private *bool } }
	payload, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil && json.Unmarshal(payload, &event) == nil && event.Repository.Private != nil {
		return *event.Repository.Private, nil
	}
	client, err := NewGitHubClient("")
	if err != nil {
		return false, err
	}
	metadata, err := client.Repository(name).GetMetadata(ctx)
	return metadata.GetPrivate(), err
}
