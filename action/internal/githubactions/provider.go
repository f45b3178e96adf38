// Package githubactions is the [ci.Provider] for GitHub Actions, and writes a result to
// the runner: annotations, the job summary and step outputs.
package githubactions

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/memo"
	"example.com/culprit/internal/githubapi"
)

// A Provider reads the runs of one repository. It caches what cannot change, so it
// serves one command.
type Provider struct {
	api        *githubapi.Repository
	repository ci.Repository
	host       ci.CodeHost
	// event is zero outside a workflow.
	event Event

	defaultBranch memo.Map[string]
	// runs has every run that was returned, by ID.
	runs     sync.Map
	listings memo.Map[[]*githubapi.Run]
	jobLists memo.Map[[]*gh.WorkflowJob]
	headRuns githubapi.RunCache
	// selfJobName is the name of culprit's job, if that is a job apart in the run that it explains.
	selfJobName string
}

// NewProvider makes no request. event may be zero.
func NewProvider(client *githubapi.Client, repository ci.Repository, host ci.CodeHost, event Event) *Provider {
	return &Provider{api: client.Repository(repository.Name), repository: repository, host: host, event: event}
}

// GetRun accepts "RUN", for the latest attempt, or "RUN/ATTEMPT".
func (p *Provider) GetRun(ctx context.Context, id string) (ci.Run, error) {
	if completed := p.event.completedRun; completed != nil && id == p.event.RunID {
		return p.convertRun(completed), nil
	}
	number, attempt, err := parseRunID(id)
	if err != nil {
		return ci.Run{}, err
	}
	run, err := p.api.GetRun(ctx, number, attempt)
	if githubapi.IsNotFound(err) {
		err = ci.MarkGone(err)
	}
	if err != nil {
		return ci.Run{}, fmt.Errorf("read run %d: %w", number, err)
	}
	return p.convertRun(run), nil
}

func parseRunID(id string) (number int64, attempt int, err error) {
	numberText, attemptText, _ := strings.Cut(id, "/")
	number, numberErr := strconv.ParseInt(numberText, 10, 64)
	attempt, attemptErr := strconv.Atoi(cmp.Or(attemptText, "0"))
	if numberErr != nil || attemptErr != nil {
		return 0, 0, fmt.Errorf("invalid run ID %q, expected RUN or RUN/ATTEMPT", id)
	}
	return number, attempt, nil
}

func (p *Provider) getDefaultBranch(ctx context.Context) (string, error) {
	if p.event.defaultBranch != "" {
		return p.event.defaultBranch, nil
	}
	return p.defaultBranch.Get("", func() (string, error) {
		metadata, err := p.api.GetMetadata(ctx)
		return metadata.GetDefaultBranch(), err
	})
}

// CountAttempts does not count an attempt that only awaited a maintainer's approval.
func (p *Provider) CountAttempts(ctx context.Context, run ci.Run) (int, error) {
	if run.Attempt == 1 {
		return 1, nil
	}
	first, err := p.api.GetRun(ctx, run.Number, 1)
	if first.GetConclusion() == awaitingApproval {
		return run.Attempt - 1, nil
	}
	return run.Attempt, err
}

// RerunFailedJobs starts a new attempt of run.
func (p *Provider) RerunFailedJobs(ctx context.Context, run ci.Run) error {
	return p.api.RerunFailedJobs(ctx, run.Number)
}
