package pipeline

import (
	"context"
	"fmt"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/retrieval"
)

// maxSearchedFailures bounds the time spent on a run with very many causes.
const maxSearchedFailures = 10

// A Searcher finds the issues and docs that match a failure.
type Searcher interface {
	// Prepare starts to load the index and models in the background. It may be called repeatedly.
	Prepare()
	// Search returns, best first, what the readers of repository may see.
	Search(ctx context.Context, repository ci.Repository, query retrieval.Query) ([]retrieval.Match, error)
}

// addMatches searches for the report's first failures, among what existed at cutoff unless that is zero.
func (p *Pipeline) addMatches(ctx context.Context, repository ci.Repository, cutoff time.Time, r *report.Report) {
	if p.Searcher == nil {
		return
	}
	for i := range r.Failures[:min(len(r.Failures), maxSearchedFailures)] {
		failure := &r.Failures[i]
		// A generic line identifies nothing, but the service's own reason for a stop does.
		if failure.Generic && !failure.StopReason.IsCause() {
			continue
		}
		query := retrieval.FailureQuery(failure.Failure)
		query.Tags = []string{failure.Jobs[0].Name}
		query.Before = cutoff
		matches, err := p.Searcher.Search(ctx, repository, query)
		if err != nil {
			r.AddWarnings(fmt.Sprintf("known issues were not searched: %v", err))
			return
		}
		failure.Matches = append(failure.Matches, matches...)
	}
}
