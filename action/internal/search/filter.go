package search

import (
	"context"
	"net/url"
	"path"
	"strconv"
	"strings"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/console"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/retrieval"
)

// An Index finds the matches of a query, best first.
type Index interface {
	Prepare()
	Search(ctx context.Context, query retrieval.Query) ([]retrieval.Match, error)
}

// An IssueStateReader returns an issue's current state, or "" if that cannot be read.
type IssueStateReader func(ctx context.Context, repository ci.Repository, number int) (state string, isDeleted bool)

// A MatchFilter searches for the readers of a run's repository. It resolves the URLs of
// matches, refreshes their states, and hides the titles that those readers may not see.
type MatchFilter struct {
	Index
	// ReadIssueState is nil if the index is fresh, so that its states are current.
	ReadIssueState IssueStateReader
}

// Search implements the pipeline's Searcher.
func (f MatchFilter) Search(ctx context.Context, repository ci.Repository, query retrieval.Query) ([]retrieval.Match, error) {
	if repository.IsGuessed {
		repository = ci.Repository{}
	}
	found, err := f.Index.Search(ctx, query)
	var matches []retrieval.Match
	for _, match := range found {
		parsed, parseErr := url.Parse(match.URL)
		isRelative := parseErr == nil && !parsed.IsAbs() && match.URL != ""
		if isRelative && match.Repository != "" && repository.Server != "" {
			match.URL = repository.Server + "/" + match.Repository + "/blob/HEAD/" + match.URL
		}
		var isDeleted bool
		if !query.Before.IsZero() {
			match.State = "" // The indexed state is not that of the query's time.
		} else if f.ReadIssueState != nil && match.Kind == retrieval.Issue {
			match.State, isDeleted = f.readState(ctx, repository, &match)
		}
		if !isDeleted {
			matches = append(matches, trust.RestrictMatch(match, repository.Name))
		}
	}
	return matches, err
}

// readState spends a request only on an issue of the repository that the comment would state.
func (f MatchFilter) readState(ctx context.Context, repository ci.Repository, match *retrieval.Match) (state string, isDeleted bool) {
	number, err := strconv.Atoi(path.Base(match.URL))
	if err != nil || !match.Confident || repository.Name == "" || !strings.EqualFold(match.Repository, repository.Name) {
		return "", false
	}
	return f.ReadIssueState(ctx, repository, number)
}

// A ConsoleFilter searches for whoever can read this process's output.
type ConsoleFilter struct {
	Index
	Console *console.Console
}

// Search implements the pipeline's Searcher.
func (f ConsoleFilter) Search(ctx context.Context, _ ci.Repository, query retrieval.Query) ([]retrieval.Match, error) {
	matches, err := f.Index.Search(ctx, query)
	return NewConsoleRestriction(f.Console)(matches), err
}

// NewConsoleRestriction returns a function that, in a CI job, hides what the readers of its log may not see.
func NewConsoleRestriction(con *console.Console) func([]retrieval.Match) []retrieval.Match {
	repositoryName, isShared := trust.GetLogAudience()
	return func(matches []retrieval.Match) []retrieval.Match {
		if !isShared {
			return matches
		}
		for i, match := range matches {
			matches[i] = trust.RestrictMatch(match, repositoryName)
			if matches[i].Title != match.Title {
				con.Warn("in a CI's log, a match from outside the repository shows only its key and link, " +
					"unless it was indexed with --shareable")
			}
		}
		return matches
	}
}
