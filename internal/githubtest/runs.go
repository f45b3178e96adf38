package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// StartTime is the default start time of runs and jobs.
var StartTime = time.Now().UTC().Truncate(time.Hour).AddDate(0, 0, -60)

// A Run is one attempt of a workflow run.
type Run struct {
	// ID and Attempt are assigned by [Server.AddRun] if zero.
	ID       int64
	Attempt  int
	Workflow string
	// Title is the title of the run's pull request.
	Title string
	// Event defaults to pull_request.
	Event string
	// Conclusion is empty while the run is in progress.
	Conclusion string
	Head       Head
	// StartOffset is the offset of the attempt's start from [StartTime].
	StartOffset time.Duration
	Jobs        []*Job
}

// AddRun adds run and returns it.
func (s *Server) AddRun(run *Run) *Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	run.ID = cmp.Or(run.ID, s.allocateID())
	run.Attempt = max(run.Attempt, 1)
	run.Event = cmp.Or(run.Event, "pull_request")
	for _, job := range run.Jobs {
		job.ID = cmp.Or(job.ID, s.allocateID())
	}
	s.Runs = append(s.Runs, run)
	return run
}

// setStatus sets the status and conclusion of an encoded run, job or step.
func setStatus(encoded object, conclusion string) {
	if conclusion == "" {
		encoded["status"] = "in_progress"
		encoded["conclusion"] = nil
		return
	}
	encoded["status"] = "completed"
	encoded["conclusion"] = conclusion
}

func (s *Server) encodeRun(run *Run) object {
	// GitHub lists no pull request for a fork's run.
	pulls := filterItems(s.Pulls, func(pull *Pull) bool {
		return pull.Head.isSameBranch(run.Head) && run.Head.Fork == "" && !pull.Closed
	})
	runURL := s.formatAPIURL("actions/runs/%d", run.ID)
	firstAttempt := s.findFirstAttemptIndex(run)
	encoded := object{
		"id":              run.ID,
		"node_id":         formatNodeID("WorkflowRun", run.ID),
		"run_number":      firstAttempt + 1,
		"run_attempt":     run.Attempt,
		"name":            run.Workflow,
		"display_title":   run.Title,
		"workflow_id":     hashID(run.Workflow),
		"event":           run.Event,
		"path":            ".github/workflows/" + run.Workflow + ".yml",
		"url":             runURL,
		"html_url":        fmt.Sprintf("%s/actions/runs/%d", repositoryURL, run.ID),
		"head_sha":        run.Head.SHA,
		"head_branch":     run.Head.Branch,
		"head_commit":     nil,
		"head_repository": s.encodeMinimalRepository(run.Head.owner()),
		"repository":      s.encodeMinimalRepository(repositoryOwner),
		"pull_requests":   encodeItems(pulls, s.encodeMinimalPull),
		"created_at":      s.getCreationTime(run),
		"run_started_at":  StartTime.Add(run.StartOffset),
		"updated_at":      StartTime.Add(run.StartOffset + 5*time.Minute),
	}
	encoded.setURLs(runURL, "artifacts cancel check_suite jobs logs rerun workflow")
	setStatus(encoded, run.Conclusion)
	return encoded
}

func (s *Server) findFirstAttemptIndex(run *Run) int {
	return slices.IndexFunc(s.Runs, func(attempt *Run) bool { return attempt.ID == run.ID })
}

// getCreationTime returns the start time of the run's first attempt.
func (s *Server) getCreationTime(run *Run) time.Time {
	return StartTime.Add(s.Runs[s.findFirstAttemptIndex(run)].StartOffset)
}

// listLatestAttempts returns the last attempt of each run, newest run first.
func (s *Server) listLatestAttempts() []*Run {
	runs := slices.Clone(s.Runs)
	slices.SortFunc(runs, func(a, b *Run) int {
		return cmp.Or(cmp.Compare(b.ID, a.ID), cmp.Compare(b.Attempt, a.Attempt))
	})
	return slices.CompactFunc(runs, func(a, b *Run) bool { return a.ID == b.ID })
}

// matchesFilter reports whether filter is empty or equal to value.
func matchesFilter(filter, value string) bool { return filter == "" || filter == value }

func (s *Server) listRuns(w http.ResponseWriter, r *http.Request) {
	maxCreated := strings.TrimPrefix(r.FormValue("created"), "<=")
	runs := filterItems(s.listLatestAttempts(), func(run *Run) bool {
		if maxCreated != "" && s.getCreationTime(run).Format(time.RFC3339) > maxCreated {
			return false
		}
		return matchesFilter(r.FormValue("head_sha"), run.Head.SHA) &&
			matchesFilter(r.FormValue("branch"), run.Head.Branch) &&
			matchesFilter(r.PathValue("workflow"), fmt.Sprint(hashID(run.Workflow)))
	})
	writeOK(w, object{"total_count": len(runs), "workflow_runs": encodeItems(selectPage(w, r, runs), s.encodeRun)})
}

func (s *Server) findRun(w http.ResponseWriter, r *http.Request) *Run {
	id := parsePathInt(r, "id")
	if r.PathValue("attempt") == "" {
		return findOrNotFound(w, s.listLatestAttempts(), func(run *Run) bool { return run.ID == id })
	}
	attempt := int(parsePathInt(r, "attempt"))
	return findOrNotFound(w, s.Runs, func(run *Run) bool { return run.ID == id && run.Attempt == attempt })
}

func (s *Server) getRun(w http.ResponseWriter, r *http.Request) {
	if run := s.findRun(w, r); run != nil {
		writeOK(w, s.encodeRun(run))
	}
}

func (s *Server) rerunFailedJobs(w http.ResponseWriter, r *http.Request) {
	if s.findRun(w, r) != nil {
		writeJSON(w, http.StatusCreated, object{})
	}
}
