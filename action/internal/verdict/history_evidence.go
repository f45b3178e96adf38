package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/culprit/action/internal/attribution"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
)

const (
	// minStatedOccurrences is the lowest count that gets a sentence.
	minStatedOccurrences = 2
	// minRunnerOccurrences is the lowest count at which a shared runner is named.
	minRunnerOccurrences = 3
)

// buildHistoryEvidence says how often the failure occurred elsewhere, and what last fixed it.
func (c *classifier) buildHistoryEvidence(class report.Class) []report.Evidence {
	evidence := c.buildOccurrenceEvidence()
	if _, isFlake := c.findFlake(runResult.resemblesFailure); !isFlake && class != report.Infrastructure {
		evidence = append(evidence, c.buildFixEvidence()...)
	}
	return evidence
}

func (c *classifier) buildOccurrenceEvidence() []report.Evidence {
	var occurrences []history.Job
	var firstRun *history.Run
	runners := map[string]bool{}
	for i := range c.Others {
		run := &c.Others[i]
		for _, job := range run.Jobs {
			runners[job.Runner] = true
			if slices.ContainsFunc(job.Failures, c.hasFingerprint) && c.isUnrelated(run) {
				job.URL = cmp.Or(job.URL, run.URL)
				occurrences = append(occurrences, job)
				firstRun = cmp.Or(firstRun, run)
			}
		}
	}
	if len(occurrences) < minStatedOccurrences {
		return nil
	}

	dateLayout := "2 January"
	if firstRun.Ended.Year() != c.Run.Ended.Year() {
		dateLayout = "2 January 2006"
	}
	sentence := "Seen %s since " + firstRun.Ended.UTC().Format(dateLayout)
	last := occurrences[len(occurrences)-1]
	isOnOtherRunner := slices.ContainsFunc(occurrences, func(job history.Job) bool { return job.Runner != last.Runner })
	namesRunner := len(occurrences) >= minRunnerOccurrences && last.Runner != "" && !isOnOtherRunner && len(runners) > 1
	if namesRunner {
		sentence += ", all on " + last.Runner
	}
	evidence := report.NewEvidence(sentence+".", fmt.Sprintf("%d times", len(occurrences)), last.URL)
	evidence.QuotesLog = namesRunner
	return []report.Evidence{evidence}
}

// buildFixEvidence finds the commit with which the target last went from this failure
// to passing. A re-run that passed is no fix.
func (c *classifier) buildFixEvidence() []report.Evidence {
	target := c.findInRuns(c.isOnTarget)
	for i := len(target) - 1; i > 0; i-- {
		failed, next := target[i-1], target[i]
		origin := next.run.Origin
		if !failed.resemblesFailure() || next.outcome != passed || isSameTree(failed.run, next.run) || origin.URL == "" {
			continue
		}
		// A test that failed once might have passed next time whatever was merged.
		sentence := "It last went away with %s."
		if attribution.IsDeterministic(c.Kind) || (i > 1 && target[i-2].resemblesFailure()) {
			sentence = "Last fixed by %s."
		}
		return []report.Evidence{report.NewEvidence(sentence, origin.Name, origin.URL)}
	}
	return nil
}
