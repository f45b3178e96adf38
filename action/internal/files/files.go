// Package files reads logs and test reports from disk or standard input. A file
// may be plain, compressed or an archive, and is identified by its content.
package files

import (
	"context"
	"fmt"
	"io"

	"example.com/culprit/action/internal/ci"
)

// ListJobs returns a job for the log at path, or one for each log in an archive. The
// path "-" is stdin. With an error, it also returns the jobs that precede the fault.
func ListJobs(path string, stdin io.Reader) ([]ci.Job, error) {
	var entries []entry
	var err error
	if path == "-" {
		entries, err = readStream("stdin", io.NopCloser(stdin), defaultLimits)
	} else {
		entries, err = readPath(path, defaultLimits)
	}
	var jobs []ci.Job
	for _, log := range groupLogs(entries) {
		jobs = append(jobs, ci.Job{Name: log.name, Log: log.open})
	}
	return jobs, err
}

// NewOpener returns an opener of the log at path. An archive must contain exactly one log.
func NewOpener(path string) ci.Opener {
	return func(ctx context.Context) (io.ReadCloser, error) {
		logs, err := readTextLogs(path)
		if err != nil {
			return nil, err
		}
		if len(logs) > 1 {
			return nil, fmt.Errorf("archive %s contains %d logs, expected one", path, len(logs))
		}
		return logs[0].open(ctx)
	}
}

// readTextLogs returns the logs at path, without an archive's binary entries. It returns at least one.
func readTextLogs(path string) ([]jobLog, error) {
	entries, err := readPath(path, defaultLimits)
	if err != nil {
		return nil, err
	}
	logs := groupLogs(dropBinaryEntries(entries))
	if len(logs) == 0 {
		return nil, fmt.Errorf("%s: %w", path, errNoLog)
	}
	return logs, nil
}
