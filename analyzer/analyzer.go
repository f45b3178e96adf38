// Package analyzer finds the failures in a CI log, most likely root cause first.
package analyzer

import (
	"fmt"
	"io"
	"sync"
	"time"

	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
	"example.com/culprit/analyzer/redact"
)

// Options adjust an analysis. The zero value is the default.
type Options struct {
	// Baseline is the log of a passing run of the same job.
	Baseline io.Reader
	// Failed is set if the job is known to have failed or timed out. Any log with output then
	// gives at least a generic failure.
	Failed bool
	// Since is the start time of the job's first failed step, to the second, as the CI service
	// reports it. Steps that failed earlier were allowed to fail.
	Since time.Time
	// Model replaces the built-in ranking model.
	Model *Model
	// Redactor masks secrets in all text of a failure. If nil, only the built-in rules apply.
	Redactor *redact.Redactor
	// Warn, if not nil, is called when a limit drops content that may explain a failure.
	Warn func(message string)
	// SkipSignatures leaves every [Item.Signature] empty, which saves time if no two runs are compared.
	SkipSignatures bool
}

func (o Options) warnf(template string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(template, args...))
	}
}

func (o Options) warnOfTestLimit() {
	o.warnf("more than %d tests failed with one cause; only the first %d are listed", maxTests, maxTests)
}

// A Model ranks the lines of a log.
type Model struct{ ranker *rank.Model }

// ReadModel reads a model that the training program wrote.
func ReadModel(r io.Reader) (*Model, error) {
	ranker, err := rank.ReadModel(r)
	if err != nil {
		return nil, err
	}
	return &Model{ranker}, nil
}

// Analyze streams a log and returns its failures. A passing log has none. On a read error it
// returns the failures found so far and the error.
func Analyze(log io.Reader, opts Options) ([]Failure, error) {
	startPreloading()
	failedSteps, omittedStepCount, err := steps.CollectFailedSteps(log, opts.Failed, opts.Since)
	if len(failedSteps) == 0 {
		return nil, err
	}
	incomplete := err != nil || omittedStepCount > 0
	if omittedStepCount > 0 {
		opts.warnf("%d steps failed; only %d of them were analyzed", len(failedSteps)+omittedStepCount,
			len(failedSteps))
	}
	var parsing sync.WaitGroup
	parsing.Go(func() { steps.Parse(failedSteps, opts.Redactor) })
	if opts.Baseline != nil {
		if baselineErr := steps.MarkBaselineLines(failedSteps, opts.Baseline); baselineErr != nil && err == nil {
			err = fmt.Errorf("read the baseline log: %w", baselineErr)
		}
	}
	parsing.Wait()
	ranker := opts.getRanker()
	stepFeatures := rank.ExtractFeatures(failedSteps)
	ranked := ranker.RankHeadlines(stepFeatures, opts.Failed)
	if len(ranked) == 0 {
		return nil, err
	}
	causes := groupCauses(ranked)
	causes[0].context = ranker.SelectContext(ranked)
	failures := describeCauses(causes, opts)
	addItems(failures, causes, stepFeatures, opts)
	if incomplete {
		markIncomplete(failures)
	}
	return failures, err
}

// startPreloading builds, while the first log is read, the tables that are made on first use.
var startPreloading = sync.OnceFunc(func() {
	go func() {
		redact.New().Redact("error")
		rank.LoadDefaultModel()
	}()
})

func markIncomplete(failures []Failure) {
	for i := range failures {
		failures[i].Incomplete = true
	}
}

func (o Options) getRanker() *rank.Model {
	if o.Model != nil {
		return o.Model.ranker
	}
	return rank.LoadDefaultModel()
}

// IsGeneric reports whether a line states that something failed but not why, as an exit code does.
func IsGeneric(line string) bool { return rank.IsGeneric(line) }
