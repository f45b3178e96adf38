// Package trainrun has the state that all trainers share: the seed, the deadline, the
// checkpoints and the learning curves.
package trainrun

import (
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// checkpointVersion is part of a checkpoint's identity. Increment it when a field
// of any saved state is renamed, because gob would silently leave that field zero.
const checkpointVersion = 2

// A Run is the training of one model. The zero value has no deadline, checkpoints or progress callback.
type Run struct {
	// Seed determines all random numbers.
	Seed uint64
	// Deadline, unless zero, is the time at which the trainer must return its best model so far.
	Deadline time.Time
	// Directory, if not empty, stores checkpoints. It is specific to the data and
	// settings, so a trainer may resume any checkpoint in it.
	Directory string
	// Progress, if not nil, receives the progress of each task.
	Progress func(task string, done, total int)
	// Curves are in the order in which they were first recorded.
	Curves []Curve
}

// A Curve is one metric over the steps of training.
type Curve struct {
	// Metric is a name such as "loss", and Name identifies the model.
	Metric, Name string
	Points       []Point
}

// A Point is a metric's value at a step.
type Point struct{ Step, Value float64 }

// ErrDiverged is the error for a loss that is not finite.
var ErrDiverged = errors.New("training diverged")

// Record adds a point to a curve. It fails with [ErrDiverged] if value is not finite.
func (r *Run) Record(metric, name string, step int, value float64) error {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return fmt.Errorf("%w: the %s of %s is %v at step %d", ErrDiverged, metric, name, value, step)
	}
	curveIndex := slices.IndexFunc(r.Curves, func(c Curve) bool { return c.Metric == metric && c.Name == name })
	if curveIndex < 0 {
		curveIndex = len(r.Curves)
		r.Curves = append(r.Curves, Curve{Metric: metric, Name: name})
	}
	r.Curves[curveIndex].Points = append(r.Curves[curveIndex].Points, Point{float64(step), value})
	return nil
}

// ReportProgress calls r.Progress, if it is set.
func (r *Run) ReportProgress(task string, done, total int) {
	if r.Progress != nil {
		r.Progress(task, done, total)
	}
}

// IsPastDeadline reports whether the deadline has passed.
func (r *Run) IsPastDeadline() bool { return !r.Deadline.IsZero() && time.Now().After(r.Deadline) }

// Start sets Directory to a subdirectory for the given data and settings, and deletes all other checkpoints.
func (r *Run) Start(identity ...any) error {
	sum := sha256.New()
	fmt.Fprintln(sum, checkpointVersion, r.Seed)
	for _, part := range identity {
		fmt.Fprintln(sum, part)
	}
	const prefix = "checkpoint-"
	current := fmt.Sprintf("%s%.8x", prefix, sum.Sum(nil))
	entries, _ := os.ReadDir(r.Directory) // a directory that cannot be read fails at the first Save
	for _, entry := range entries {
		if entry.Name() != current && strings.HasPrefix(entry.Name(), prefix) {
			if err := os.RemoveAll(filepath.Join(r.Directory, entry.Name())); err != nil {
				return err
			}
		}
	}
	r.Directory = filepath.Join(r.Directory, current)
	return nil
}

// Finish deletes the checkpoints of a started run.
func (r *Run) Finish() error {
	err := os.RemoveAll(r.Directory)
	_ = os.Remove(filepath.Dir(r.Directory)) // unless it holds something else
	return err
}

// Save atomically writes a checkpoint, with the curves so far.
func (r *Run) Save(name string, state any) error {
	if r.Directory == "" {
		return nil
	}
	if err := os.MkdirAll(r.Directory, 0o777); err != nil {
		return err
	}
	// A container writes as root, and the runner's own user saves the cache.
	file, err := renameio.NewPendingFile(filepath.Join(r.Directory, name), renameio.WithTempDir(r.Directory),
		renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // it does nothing after a replace
	encoder := gob.NewEncoder(file)
	if err := errors.Join(encoder.Encode(r.Curves), encoder.Encode(state)); err != nil {
		return fmt.Errorf("save the checkpoint %s: %w", name, err)
	}
	return file.CloseAtomicallyReplace()
}

// Resume reads a checkpoint into state, and reports whether there was one.
func (r *Run) Resume(name string, state any) (bool, error) {
	if r.Directory == "" {
		return false, nil
	}
	file, err := os.Open(filepath.Join(r.Directory, name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	decoder := gob.NewDecoder(file)
	var curves []Curve
	if err := errors.Join(decoder.Decode(&curves), decoder.Decode(state)); err != nil {
		return false, fmt.Errorf("checkpoint %s is corrupt; delete it: %w", file.Name(), err)
	}
	r.Curves = curves
	return true, nil
}
