package jenkins

import (
	"context"
	"errors"
	"fmt"
)

// A listedJob is a job or, with Jobs, a folder.
type listedJob struct {
	URL       string
	LastBuild struct {
		Number    int
		Timestamp int64
	}
	Jobs *[]listedJob
}

// listJobs returns the jobs in the folder at path, recursively. If path is a job, it returns only that.
func (c *Client) listJobs(ctx context.Context, path string) ([]listedJob, error) {
	const fields = "url,lastBuild[number,timestamp]"
	var item listedJob
	if err := c.getJSON(ctx, path, fields+",jobs["+fields+",jobs[url]{0,1}]", &item); err != nil {
		return nil, fmt.Errorf("list the jobs of %s%s: %w", c.rootURL, path, err)
	}
	if item.Jobs == nil {
		item.URL = path
		return []listedJob{item}, nil
	}
	var jobs []listedJob
	var errs []error
	for _, job := range *item.Jobs {
		job.URL = parseBuildRef(job.URL).jobPath
		switch {
		case job.Jobs == nil:
			jobs = append(jobs, job)
		case len(job.URL) > len(path):
			nestedJobs, err := c.listJobs(ctx, job.URL)
			jobs = append(jobs, nestedJobs...)
			errs = append(errs, err)
		}
	}
	return jobs, errors.Join(errs...)
}
