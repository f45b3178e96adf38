package history

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/extract"
	"example.com/culprit/action/internal/memo"
	"example.com/culprit/internal/quota"
)

// maxBaselines bounds the requests spent on passed logs. The jobs of a matrix share one.
const maxBaselines = 3

// Baselines downloads, on first use, the last passed log of each failed job's family.
type Baselines struct {
	provider ci.Provider
	cutoff   time.Time
	// directory holds the logs, since every job of a family reads its baseline again.
	directory  func() (string, error)
	hasFiles   atomic.Bool
	byFamily   map[string]func() (savedBaseline, error)
	passedRuns map[string]func() (passedRun, error)
}

type savedBaseline struct {
	job           ci.Job
	path          string
	isOtherBranch bool
}

type passedRun struct {
	jobs          []ci.Job
	isOtherBranch bool
}

// NewBaselines prepares the baselines of run's failed jobs, from runs that had ended
// by cutoff unless that is zero. The caller must call Close.
func NewBaselines(ctx context.Context, provider ci.Provider, run *ci.Run, failedJobs []ci.Job, cutoff time.Time) *Baselines {
	ctx = quota.WithPriority(ctx, quota.Baselines)
	b := &Baselines{
		provider:   provider,
		cutoff:     cutoff,
		byFamily:   map[string]func() (savedBaseline, error){},
		passedRuns: map[string]func() (passedRun, error){},
	}
	b.directory = memo.Once(func() (string, error) {
		b.hasFiles.Store(true)
		return os.MkdirTemp("", "culprit-baselines-")
	})
	for _, job := range failedJobs {
		if b.byFamily[job.Family()] != nil || len(b.byFamily) == maxBaselines || job.IsSelf {
			continue
		}
		owner := cmp.Or(job.Downstream, run)
		if b.passedRuns[owner.ID] == nil {
			b.passedRuns[owner.ID] = memo.Once(func() (passedRun, error) { return b.findPassedRun(ctx, owner, failedJobs) })
		}
		b.byFamily[job.Family()] = memo.Once(func() (savedBaseline, error) { return b.download(ctx, owner, &job) })
	}
	return b
}

// Open is an [extract.BaselineOpener], for a job of the failed run or of an earlier one.
func (b *Baselines) Open(_ context.Context, job *ci.Job) (extract.Baseline, error) {
	getSaved := b.byFamily[job.Family()]
	if getSaved == nil {
		return extract.Baseline{}, extract.ErrNoBaseline
	}
	saved, err := getSaved()
	if err != nil {
		return extract.Baseline{}, err
	}
	log, err := os.Open(saved.path)
	isDissimilar := saved.isOtherBranch || saved.job.Name != job.Name
	return extract.Baseline{ReadCloser: log, URL: saved.job.URL, IsDissimilar: isDissimilar}, err
}

// Close deletes the downloaded logs.
func (b *Baselines) Close() {
	if b.hasFiles.Load() {
		directory, _ := b.directory()
		os.RemoveAll(directory)
	}
}

// findPassedRun returns the workflow's last passed run on the same or the default branch.
// Failing that it takes another branch's, but never another fork's, which could print anything.
func (b *Baselines) findPassedRun(ctx context.Context, run *ci.Run, failedJobs []ci.Job) (passedRun, error) {
	var selected *ci.Run
	isOtherBranch := true
	for other, err := range b.provider.ListRuns(ctx, ci.RunFilter{SameWorkflowAs: run, Cutoff: b.cutoff}) {
		if err != nil {
			return passedRun{}, err
		}
		isTrusted := other.Fork == "" || other.HasSameBranch(run)
		if other.Conclusion != ci.Passed || !isTrusted || isAfterCutoff(other.Ended, b.cutoff) {
			continue
		}
		if other.HasSameBranch(run) || other.IsOnBranch(cmp.Or(run.DefaultBranch, other.Branch)) {
			selected = &other
			isOtherBranch = false
			break
		}
		selected = cmp.Or(selected, &other)
	}
	if selected == nil {
		return passedRun{}, extract.ErrNoBaseline
	}
	jobs, err := b.provider.ListJobs(ctx, *selected, ci.JobFilter{IsEvidence: true, Counterparts: failedJobs})
	return passedRun{jobs: jobs, isOtherBranch: isOtherBranch}, err
}

func (b *Baselines) download(ctx context.Context, run *ci.Run, failedJob *ci.Job) (savedBaseline, error) {
	passed, err := b.passedRuns[run.ID]()
	if err != nil {
		return savedBaseline{}, err
	}
	job := findPassedCounterpart(passed.jobs, failedJob)
	if job == nil {
		return savedBaseline{}, extract.ErrNoBaseline
	}
	path, err := b.saveLog(ctx, job.Log)
	if errors.Is(err, ci.ErrGone) {
		err = extract.ErrNoBaseline
	}
	return savedBaseline{job: *job, path: path, isOtherBranch: passed.isOtherBranch}, err
}

// findPassedCounterpart returns the passed job of the same name, or else another of its matrix.
func findPassedCounterpart(jobs []ci.Job, failedJob *ci.Job) *ci.Job {
	var sibling *ci.Job
	for i := range jobs {
		job := &jobs[i]
		switch {
		case job.Conclusion != ci.Passed || job.Log == nil:
		case job.Name == failedJob.Name:
			return job
		case job.Family() == failedJob.Family():
			sibling = job
		}
	}
	return sibling
}

func (b *Baselines) saveLog(ctx context.Context, open ci.Opener) (path string, err error) {
	log, err := open(ctx)
	if err != nil {
		return "", err
	}
	defer log.Close()
	directory, err := b.directory()
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(directory, "")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, log)
	return file.Name(), errors.Join(err, file.Close())
}

func isAfterCutoff(t, cutoff time.Time) bool { return !cutoff.IsZero() && t.After(cutoff) }
