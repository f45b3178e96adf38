package train

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"

	"example.com/culprit/retrieval/internal/trainer"
	"example.com/culprit/retrieval/internal/trainrun"
)

// RunOptions apply to every kind of training.
type RunOptions struct {
	// Seed determines all random numbers.
	Seed uint64
	// Deadline, if not zero, is the time at which training returns its best model so far.
	Deadline time.Time
	// Progress, if not nil, receives the progress of each task.
	Progress func(task string, done, total int)
}

func (o RunOptions) newRun(checkpointDirectory string) *trainrun.Run {
	return &trainrun.Run{Seed: o.Seed, Deadline: o.Deadline, Progress: o.Progress, Directory: checkpointDirectory}
}

// finishRun plots the learning curves into outputDirectory, and deletes the checkpoints.
func finishRun(run *trainrun.Run, outputDirectory string) error {
	var plot bytes.Buffer
	if err := trainer.PlotCurves(&plot, run.Curves); err != nil {
		return err
	}
	writeErr := os.WriteFile(filepath.Join(outputDirectory, "curves.svg"), plot.Bytes(), 0o666)
	return errors.Join(writeErr, run.Finish())
}
