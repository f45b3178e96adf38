package jenkins

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/culprit/internal/filelock"
)

const (
	// maxBuildAge is how long after its end a build still gets a comment, if its job is new to
	// the sweep or its visits return errors.
	maxBuildAge = 24 * time.Hour
	// saveInterval bounds what a killed sweep repeats. The file holds every job, so saving
	// after each would take quadratic time.
	saveInterval = 5 * time.Second
)

// A Sweep visits each build that has ended since the sweep that last wrote StatePath.
type Sweep struct {
	Client *Client
	Scope  URL
	// Excluded is culprit's own job.
	Excluded  URL
	StatePath string
	// Visit is called again by later sweeps, for a day, if it returns an error.
	Visit func(ctx context.Context, build URL) error
}

// Run continues after an error, and returns all errors.
func (s *Sweep) Run(ctx context.Context) error {
	lock, err := filelock.Acquire(ctx, s.StatePath+".lock", nil)
	if err != nil {
		return fmt.Errorf("lock %s: %w", s.StatePath, err)
	}
	defer lock.Close()
	state, err := loadSweepState(s.StatePath)
	if err != nil {
		return err
	}
	jobs, err := s.Client.listJobs(ctx, s.Scope.jobPath)
	if err == nil {
		state.removeDeletedJobs(s.Client.rootURL, s.Scope.jobPath, jobs)
	}

	errs := []error{err}
	lastSave := time.Now()
	for _, job := range jobs {
		key := s.Client.rootURL + job.URL
		cursor := state.Jobs[key]
		isUnchanged := cursor.Last == job.LastBuild.Number && cursor.Started == job.LastBuild.Timestamp
		if (isUnchanged && len(cursor.Pending) == 0) || job.URL == s.Excluded.jobPath {
			continue
		}
		state.Jobs[key], err = s.sweepJob(ctx, job, cursor)
		errs = append(errs, err)
		if ctx.Err() != nil {
			break
		}
		if time.Since(lastSave) > saveInterval {
			errs = append(errs, state.save(s.StatePath))
			lastSave = time.Now()
		}
	}
	return errors.Join(append(errs, state.save(s.StatePath))...)
}

func (s *Sweep) sweepJob(ctx context.Context, job listedJob, cursor jobCursor) (jobCursor, error) {
	numbers, err := s.listUnvisitedBuilds(ctx, job, cursor)
	if err != nil {
		return cursor, err
	}
	next := jobCursor{Last: job.LastBuild.Number, Started: job.LastBuild.Timestamp}
	var errs []error
	for _, number := range numbers {
		ref := newBuildRef(job.URL, number)
		b, err := s.Client.getBuild(ctx, ref)
		if errors.Is(err, errNotFound) {
			continue
		}
		if err == nil && !b.Building {
			err = s.Visit(ctx, URL{Root: s.Client.rootURL, buildRef: ref})
		}
		errs = append(errs, err)
		isPending := b == nil || b.Building || (err != nil && time.Since(b.getEndTime()) < maxBuildAge)
		if isPending {
			next.Pending = append(next.Pending, number)
		}
	}
	return next, errors.Join(errs...)
}

// listUnvisitedBuilds returns, in order, the numbers of the job's builds that have not been visited.
func (s *Sweep) listUnvisitedBuilds(ctx context.Context, job listedJob, cursor jobCursor) ([]int, error) {
	last := job.LastBuild
	wasRecreated := last.Number < cursor.Last || (last.Number == cursor.Last && last.Timestamp != cursor.Started)
	if cursor.Last == 0 || wasRecreated {
		numbers, err := s.Client.listRecentBuildNumbers(ctx, job.URL)
		numbers = slices.DeleteFunc(numbers, func(number int) bool { return number > last.Number })
		return slices.Sorted(slices.Values(numbers)), err
	}
	numbers := slices.Sorted(slices.Values(cursor.Pending))
	for number := cursor.Last + 1; number <= last.Number; number++ {
		numbers = append(numbers, number)
	}
	return numbers, nil
}
