package githubactions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/action/internal/ci"
)

// maxAnnotationRequests bounds the requests spent on a run with very many cancelled jobs.
const maxAnnotationRequests = 20

// resolveStops sets why GitHub itself ended jobs. A timeout, fail-fast and a cancellation
// by a person all conclude as "cancelled", and only annotations tell them apart.
func (p *Provider) resolveStops(ctx context.Context, run *ci.Run, jobs []ci.Job, sources []*gh.WorkflowJob) error {
	var unexplained []int
	for i, job := range jobs {
		switch {
		case sources[i].GetConclusion() == "timed_out":
			jobs[i].Stop = ci.Stop{Reason: ci.TimedOut, Message: ci.TimeoutMessage}
		case job.IsSelf:
		case job.Conclusion == ci.Cancelled, job.Conclusion == ci.Failed && !hasFailedStep(sources[i]):
			unexplained = append(unexplained, i)
		}
	}
	err := p.readStops(ctx, jobs, sources, unexplained)

	isExplained := slices.ContainsFunc(jobs, func(job ci.Job) bool { return job.Stop.Reason != ci.NotStopped })
	for i := range jobs {
		job := &jobs[i]
		if job.Stop.Reason.IsCause() {
			job.Conclusion = ci.Failed
		} else if run.Conclusion == ci.Cancelled && !isExplained {
			job.Stop.Reason = ci.UnexplainedCancellation
		}
	}
	return err
}

// readStops reads the annotations of the jobs at indexes. The jobs of a matrix share a time
// limit, so once one was merely cancelled, so were those that ran for less time.
func (p *Provider) readStops(ctx context.Context, jobs []ci.Job, sources []*gh.WorkflowJob, indexes []int) error {
	getDuration := func(i int) time.Duration { return jobs[i].Ended.Sub(jobs[i].Started) }
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(getDuration(b), getDuration(a)) })
	isFamilyCancelled := map[string]bool{}
	requestCount := 0
	for _, i := range indexes {
		job := &jobs[i]
		isCancelled := job.Conclusion == ci.Cancelled
		if isCancelled && isFamilyCancelled[job.Family()] {
			continue
		}
		annotations, err := p.api.ListAnnotations(ctx, sources[i])
		if err != nil {
			return fmt.Errorf("timeouts cannot be told from cancellations: %w", err)
		}
		job.Stop = parseStop(annotations, !isCancelled && job.Runner == "")
		if isCancelled && !job.Stop.Reason.IsCause() {
			isFamilyCancelled[job.Family()] = true
		}
		requestCount++
		if requestCount == maxAnnotationRequests || job.Stop.Reason == ci.RunCancelled {
			break
		}
	}
	return nil
}

// parseStop returns the first reason that annotations state. For a job that never started,
// and so has no log, any failure annotation is the reason.
func parseStop(annotations []*gh.CheckRunAnnotation, neverStarted bool) ci.Stop {
	var fallback ci.Stop
	for _, annotation := range annotations {
		message, _, _ := strings.Cut(annotation.GetMessage(), "\n")
		if stop := parseStopMessage(message); stop.Reason != ci.NotStopped {
			return stop
		}
		if neverStarted && annotation.GetAnnotationLevel() == "failure" && message != "" {
			fallback = cmp.Or(fallback, ci.Stop{Reason: ci.OtherStop, Message: message})
		}
	}
	return fallback
}

func parseStopMessage(message string) ci.Stop {
	containsAny := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	_, limit, isTimeout := strings.Cut(message, "exceeded the maximum execution time")
	switch {
	case containsAny("was not started") && containsAny("payment", "spending limit", "billing", "budget"):
		return ci.Stop{Reason: ci.BillingRefused, Message: message}
	case containsAny("awaiting a runner", "The job was not started", "The job was not acquired"):
		return ci.Stop{Reason: ci.NoRunner, Message: "The job got no runner. " + message}
	case isTimeout:
		// The runner's name is omitted, so that jobs which hang alike are one cause.
		return ci.Stop{Reason: ci.TimedOut, Message: ci.TimeoutMessage + strings.TrimSuffix(limit, ".")}
	case containsAny("lost communication with the server", "received a shutdown signal", "Operating system is shutting down"):
		return ci.Stop{Reason: ci.RunnerLost, Message: "The job lost its runner"}
	case containsAny("was canceled because", "The run was canceled by @github-actions"):
		return ci.Stop{Reason: ci.FailFast}
	case containsAny("The run was canceled by", "Canceling since a higher priority"):
		return ci.Stop{Reason: ci.RunCancelled}
	}
	return ci.Stop{}
}
