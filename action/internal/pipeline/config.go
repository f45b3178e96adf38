package pipeline

import (
	"context"
	"errors"
	"fmt"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/report"
)

// A configuredJob is a job as the repository's configuration leaves it.
type configuredJob struct {
	ci.Job
	isIgnored bool
}

func (p *Pipeline) loadConfig(ctx context.Context, repository ci.Repository) (config.Config, error) {
	if p.LoadConfig == nil {
		return config.Config{}, nil
	}
	return p.LoadConfig(ctx, repository)
}

// applyConfig loads the configuration, and removes the logs that must not be read under it.
func (p *Pipeline) applyConfig(
	ctx context.Context, repository ci.Repository, jobs []ci.Job, r *report.Report,
) (config.Config, []configuredJob, error) {
	settings, loadErr := p.loadConfig(ctx, repository)
	var unreadErr error
	if loadErr != nil {
		unreadErr = &ci.RemedyError{
			Err:    errors.New("the log was not read, since the configuration could not be used"),
			Remedy: loadErr.Error(),
		}
	}
	if loadErr != nil && p.RequiresConfig {
		return settings, nil, unreadErr
	}

	var configured []configuredJob
	for _, job := range jobs {
		isIgnored := settings.Ignores(job.Name, job.Family(), job.Workflow+" / "+job.Name,
			job.Workflow+" / "+job.Family())
		switch {
		case isIgnored:
			job.Log = nil
			job.Reports = nil
			r.IgnoredJobCount++
		case loadErr == nil || job.Log == nil:
		case job.IsUnmasked && job.Console == nil && !errors.Is(loadErr, config.ErrInvalid):
			// The service is unreachable, and the text stays in the job that has printed it already.
			r.AddWarnings(fmt.Sprintf("only the built-in redactions were applied: %v", loadErr))
		default:
			// The redaction patterns are unknown, so nothing that the job printed may be read.
			job.Stop = ci.Stop{}
			job.Reports = nil
			job.Log = ci.NewFailingOpener(unreadErr)
		}
		configured = append(configured, configuredJob{Job: job, isIgnored: isIgnored})
	}
	return settings, configured, nil
}
