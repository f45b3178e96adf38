package jenkins

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"

	"github.com/google/renameio/v2"
)

// sweepStateVersion is the format version of the state file.
const sweepStateVersion = 1

// A sweepState records which builds have been visited. Builds end out of order,
// so a number alone would miss some.
type sweepState struct {
	Version int `json:"version"`
	// Jobs is keyed by URL.
	Jobs map[string]jobCursor `json:"jobs"`
}

// A jobCursor records that a job's builds up to Last have been visited, except those in Pending.
type jobCursor struct {
	Last    int   `json:"last"`
	Pending []int `json:"waiting,omitempty"`
	// Started is the timestamp of build Last. It differs if the job was deleted and recreated.
	Started int64 `json:"started"`
}

// removeDeletedJobs removes the cursors beneath scopePath that are not in jobs. Without it the
// file would grow by one job for each pull request.
func (state *sweepState) removeDeletedJobs(rootURL, scopePath string, jobs []listedJob) {
	isListed := map[string]bool{}
	for _, job := range jobs {
		isListed[rootURL+job.URL] = true
	}
	maps.DeleteFunc(state.Jobs, func(jobURL string, _ jobCursor) bool {
		return strings.HasPrefix(jobURL, rootURL+scopePath) && !isListed[jobURL]
	})
}

func loadSweepState(path string) (*sweepState, error) {
	state := &sweepState{Version: sweepStateVersion}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, state)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("read %s: %w; without the file, a sweep covers the last day's builds", path, err)
	case state.Version > sweepStateVersion:
		return nil, fmt.Errorf("%s has format %d, expected at most %d; upgrade culprit", path, state.Version, sweepStateVersion)
	case state.Jobs == nil:
		state.Jobs = map[string]jobCursor{}
	}
	return state, nil
}

func (state *sweepState) save(path string) error {
	data, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o644)
}
