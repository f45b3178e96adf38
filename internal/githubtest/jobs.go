package githubtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// A Job is a job of a run. It has two steps, numbered 1 and 14, because GitHub's step numbers have gaps.
type Job struct {
	ID   int64
	Name string
	// Conclusion is empty while the job is in progress.
	Conclusion string
	// Step is the name of step 14. It defaults to "Run tests".
	Step string
	// StepConclusion is the conclusion of step 14. It defaults to Conclusion.
	StepConclusion string
	Runner         string
	// StartOffset is the offset of the job's start from the attempt's start.
	StartOffset time.Duration
	// Duration is the job's duration. It defaults to two minutes.
	Duration time.Duration
	Log      string
	// LogStatus, if set, is the error status of a request for the log, such as 410 if it has expired.
	LogStatus   int
	Annotations []string
}

func (s *Server) listJobs(w http.ResponseWriter, r *http.Request) {
	run := s.findRun(w, r)
	if run == nil {
		return
	}
	jobs := encodeItems(selectPage(w, r, run.Jobs), func(job *Job) object { return s.encodeJob(run, job) })
	writeOK(w, object{"total_count": len(run.Jobs), "jobs": jobs})
}

func (s *Server) encodeJob(run *Run, job *Job) object {
	startTime := StartTime.Add(run.StartOffset + job.StartOffset)
	encoded := object{
		"id":            job.ID,
		"node_id":       formatNodeID("CheckRun", job.ID),
		"run_id":        run.ID,
		"name":          job.Name,
		"workflow_name": run.Workflow,
		"head_sha":      run.Head.SHA,
		"head_branch":   run.Head.Branch,
		"runner_name":   job.Runner,
		"labels":        []string{},
		"url":           s.formatAPIURL("actions/jobs/%d", job.ID),
		"run_url":       s.formatAPIURL("actions/runs/%d", run.ID),
		"check_run_url": s.formatAPIURL("check-runs/%d", job.ID),
		"html_url":      fmt.Sprintf("%s/actions/runs/%d/job/%d", repositoryURL, run.ID, job.ID),
		"created_at":    startTime,
		"started_at":    startTime,
		"steps": []object{
			encodeStep(1, "Set up job", "success", startTime),
			encodeStep(14, cmp.Or(job.Step, "Run tests"), cmp.Or(job.StepConclusion, job.Conclusion), startTime),
		},
	}
	encoded.setAll("completed_at runner_id runner_group_id runner_group_name", nil)
	setStatus(encoded, job.Conclusion)
	if job.Conclusion != "" {
		encoded["completed_at"] = startTime.Add(cmp.Or(job.Duration, 2*time.Minute))
	}
	return encoded
}

func encodeStep(number int, name, conclusion string, startTime time.Time) object {
	// GitHub's step times have a zone offset.
	zone := time.FixedZone("", 2*60*60)
	encoded := object{"number": number, "name": name, "started_at": startTime.In(zone)}
	setStatus(encoded, conclusion)
	return encoded
}

// findCompletedJob does not find a job that is in progress, whose log GitHub has not published.
func (s *Server) findCompletedJob(w http.ResponseWriter, r *http.Request) *Job {
	var jobs []*Job
	for _, run := range s.Runs {
		jobs = append(jobs, run.Jobs...)
	}
	id := parsePathInt(r, "id")
	return findOrNotFound(w, jobs, func(job *Job) bool { return job.ID == id && job.Conclusion != "" })
}

func (s *Server) redirectToLog(w http.ResponseWriter, r *http.Request) {
	job := s.findCompletedJob(w, r)
	if job == nil {
		return
	}
	if job.LogStatus != 0 {
		WriteError(w, job.LogStatus, http.StatusText(job.LogStatus))
		return
	}
	expiry := time.Now().Add(time.Minute).Unix() + 1
	signedURL := fmt.Sprintf("%s/blobs/%d?until=%d&sig=%s", s.storageURL, job.ID, expiry, Signature)
	http.Redirect(w, r, signedURL, http.StatusFound)
}

func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	expiry, _ := strconv.ParseInt(r.FormValue("until"), 10, 64)
	if time.Now().Unix() >= expiry {
		http.Error(w, "AuthenticationFailed", http.StatusForbidden)
		return
	}
	if job := s.findCompletedJob(w, r); job != nil {
		_, _ = io.WriteString(w, job.Log)
	}
}

func (s *Server) listAnnotations(w http.ResponseWriter, r *http.Request) {
	if job := s.findCompletedJob(w, r); job != nil {
		writePage(w, r, job.Annotations, encodeAnnotation)
	}
}

func encodeAnnotation(message string) object {
	encoded := object{
		"annotation_level": "failure",
		"path":             ".github",
		"blob_href":        repositoryURL + "/blob/HEAD/.github",
		"message":          message,
	}
	encoded.setAll("start_line end_line", 1)
	encoded.setAll("start_column end_column title raw_details", nil)
	return encoded
}
