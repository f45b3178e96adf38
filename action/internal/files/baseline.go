package files

import (
	"context"
	"io"
	"strings"
	"sync"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/extract"
)

// NewBaselineOpener opens the passing log at path, or is nil if path is empty. If path is an
// archive of several logs, a job gets the log that has its name, or all of them if none has.
func NewBaselineOpener(path string) extract.BaselineOpener {
	if path == "" {
		return nil
	}
	loadBaselines := sync.OnceValues(func() (*baselineSet, error) { return readBaselineSet(path) })
	return func(ctx context.Context, job *ci.Job) (extract.Baseline, error) {
		baselines, err := loadBaselines()
		if err != nil {
			return extract.Baseline{}, err
		}
		return baselines.openForJob(ctx, job.Name)
	}
}

// A baselineSet holds the passing logs of one file.
type baselineSet struct {
	logs   []jobLog
	byName map[string]jobLog
}

func readBaselineSet(path string) (*baselineSet, error) {
	logs, err := readTextLogs(path)
	if err != nil {
		return nil, err
	}
	set := &baselineSet{logs: logs, byName: map[string]jobLog{}}
	for _, log := range logs {
		set.byName[log.name] = log
	}
	return set, nil
}

func (s *baselineSet) openForJob(ctx context.Context, jobName string) (extract.Baseline, error) {
	log, found := s.byName[jobName]
	if len(s.logs) == 1 {
		log, found = s.logs[0], true
	}
	if found {
		reader, err := log.open(ctx)
		return extract.Baseline{ReadCloser: reader}, err
	}
	var readers []io.Reader
	for _, log := range s.logs {
		readers = append(readers, concatenateEntries(log.entries), strings.NewReader("\n"))
	}
	return extract.Baseline{ReadCloser: io.NopCloser(io.MultiReader(readers...)), IsDissimilar: true}, nil
}
