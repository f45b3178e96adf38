package githubapi

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// smallJobPageSize is for runs whose full page of jobs makes GitHub time out.
const smallJobPageSize = 30

// A Run is one attempt of a workflow run.
type Run struct {
	gh.WorkflowRun
	// Path is the workflow's file, which go-github omits.
	Path string `json:"path"`
}

type runPage struct {
	Runs []*Run `json:"workflow_runs"`
}

// A RunCache makes repeated listings of unchanged runs free. It serves one token and one goroutine.
type RunCache struct{ pages etagCache[runPage] }

// A RunQuery filters a listing of runs. Every field may be zero.
type RunQuery struct {
	WorkflowID int64
	Branch     string
	HeadSHA    string
	// CreatedBy is the latest creation time.
	CreatedBy time.Time
	Cache     *RunCache
}

// GetRun returns an attempt of a run, or the latest if attempt is 0.
func (r *Repository) GetRun(ctx context.Context, id int64, attempt int) (*Run, error) {
	path := r.formatPath("actions/runs/%d", id)
	if attempt > 0 {
		path += fmt.Sprintf("/attempts/%d", attempt)
	}
	run, err := Get[Run](ctx, r.Client, path)
	return &run, wrapPermissionError("actions: read", err)
}

// ListRuns yields pages of runs, newest first, each as its latest attempt.
func (r *Repository) ListRuns(ctx context.Context, query RunQuery) iter.Seq2[[]*Run, error] {
	var cache etagCache[runPage]
	if query.Cache != nil {
		if query.Cache.pages == nil {
			query.Cache.pages = etagCache[runPage]{}
		}
		cache = query.Cache.pages
	}
	return func(yield func([]*Run, error) bool) {
		for page, err := range listPages(ctx, r.Client, r.formatRunsPath(query), cache) {
			if !yield(page.Runs, wrapPermissionError("actions: read", err)) {
				return
			}
		}
	}
}

// ListNewestRuns returns the first page of [Repository.ListRuns].
func (r *Repository) ListNewestRuns(ctx context.Context, query RunQuery) ([]*Run, error) {
	page, err := Get[runPage](ctx, r.Client, r.formatRunsPath(query))
	return page.Runs, wrapPermissionError("actions: read", err)
}

func (r *Repository) formatRunsPath(query RunQuery) string {
	listing := "actions/runs"
	parameters := url.Values{"per_page": {strconv.Itoa(PageSize)}}
	if query.WorkflowID != 0 {
		listing = fmt.Sprintf("actions/workflows/%d/runs", query.WorkflowID)
		parameters.Set("exclude_pull_requests", "true")
	}
	if query.Branch != "" {
		parameters.Set("branch", query.Branch)
	}
	if query.HeadSHA != "" {
		parameters.Set("head_sha", query.HeadSHA)
	}
	if !query.CreatedBy.IsZero() {
		parameters.Set("created", "<="+formatTime(query.CreatedBy))
	}
	return r.formatPath("%s?%s", listing, parameters.Encode())
}

// ListJobs returns the jobs of one attempt of a run.
func (r *Repository) ListJobs(ctx context.Context, runID int64, attempt int) ([]*gh.WorkflowJob, error) {
	jobs, err := r.listJobPages(ctx, runID, attempt, PageSize)
	if GetStatusCode(err) >= http.StatusInternalServerError {
		jobs, err = r.listJobPages(ctx, runID, attempt, smallJobPageSize)
	}
	return jobs, wrapPermissionError("actions: read", err)
}

func (r *Repository) listJobPages(ctx context.Context, runID int64, attempt, pageSize int) ([]*gh.WorkflowJob, error) {
	var jobs []*gh.WorkflowJob
	path := r.formatPath("actions/runs/%d/attempts/%d/jobs?per_page=%d", runID, attempt, pageSize)
	for page, err := range listPages[gh.Jobs](ctx, r.Client, path, nil) {
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, page.Jobs...)
	}
	return jobs, nil
}

// ListAnnotations returns the first page of annotations of a job's check run.
func (r *Repository) ListAnnotations(ctx context.Context, job *gh.WorkflowJob) ([]*gh.CheckRunAnnotation, error) {
	checkRunID := path.Base(cmp.Or(job.GetCheckRunURL(), fmt.Sprint(job.GetID())))
	listing := r.formatPath("check-runs/%s/annotations?per_page=100", checkRunID)
	annotations, err := Get[[]*gh.CheckRunAnnotation](ctx, r.Client, listing)
	return annotations, wrapPermissionError("checks: read", err)
}

// RerunFailedJobs starts a new attempt of a run.
func (r *Repository) RerunFailedJobs(ctx context.Context, runID int64) error {
	_, err := call[any](ctx, r.Client, http.MethodPost, r.formatPath("actions/runs/%d/rerun-failed-jobs", runID), nil)
	return wrapPermissionError("actions: write", err)
}

// ListArtifacts returns the first page of the repository's artifacts with a name, in no stated order.
func (r *Repository) ListArtifacts(ctx context.Context, name string) ([]*gh.Artifact, error) {
	path := r.formatPath("actions/artifacts?name=%s&per_page=100", url.QueryEscape(name))
	page, err := Get[gh.ArtifactList](ctx, r.Client, path)
	return page.Artifacts, wrapPermissionError("actions: read", err)
}
