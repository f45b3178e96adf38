package crossencoder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"example.com/culprit/retrieval/model"
)

// MinLists is the minimum number of training lists.
const MinLists = 20

// Errors for unmet prerequisites.
var (
	ErrTooFewLists = errors.New("too few lists")
	ErrMemory      = errors.New("insufficient memory")
)

// CheckPrerequisites returns the error that [Train] would return for any lists. It
// downloads the base model if necessary.
func CheckPrerequisites(ctx context.Context, backend Backend, opts Options) error {
	_, err := prepareJob(ctx, backend, opts)
	return err
}

// A job is a validated training request.
type job struct {
	Options
	base *model.BaseModel
	// workers is the number of concurrent batches, and batchTokens the size of one.
	workers, batchTokens int
	// cacheBytes is the size of the cache for the frozen layers' output.
	cacheBytes int
}

func prepareJob(ctx context.Context, backend Backend, opts Options) (*job, error) {
	err := opts.Validate()
	if err != nil {
		return nil, err
	}
	j := &job{Options: opts.withDefaults(), workers: runtime.GOMAXPROCS(0), batchTokens: 768}
	if backend.GPU {
		j.workers, j.batchTokens = 1, 8192
	}
	if j.base, err = backend.Store.GetBase(ctx, j.Base); err != nil {
		return nil, err
	}
	j.Layers = min(cmp.Or(j.Layers, getDefaultLayerCount(j.base.Config)), j.base.Config.LayerCount)
	j.MaxTokens = min(j.MaxTokens, j.base.MaxTokens)
	return j, j.fitMemory()
}

// filterUsable returns the lists that have different grades or, with a teacher, several passages.
func filterUsable(lists []List, hasTeacher bool) ([]*List, error) {
	var usable []*List
	for i := range lists {
		l := &lists[i]
		if l.Grades != nil && len(l.Grades) != len(l.Passages) {
			return nil, fmt.Errorf("list %d has %d grades for %d passages", i+1, len(l.Grades), len(l.Passages))
		}
		if slices.ContainsFunc(l.Grades, func(g float32) bool { return !(g >= 0 && g <= math.MaxFloat32) }) {
			return nil, fmt.Errorf("list %d has a grade that is not a non-negative finite number", i+1)
		}
		if l.IsGraded() || hasTeacher && len(l.Passages) > 1 {
			usable = append(usable, l)
		}
	}
	return usable, nil
}

// IsGraded reports whether some passage has a higher grade than another.
func (l *List) IsGraded() bool {
	return len(l.Grades) > 0 && slices.Min(l.Grades) < slices.Max(l.Grades)
}

func newTooFewListsError(lists []List, usable int) error {
	noPositive := 0
	for _, l := range lists {
		if !slices.ContainsFunc(l.Grades, func(g float32) bool { return g > 0 }) {
			noPositive++
		}
	}
	return fmt.Errorf("%w: fine-tuning needs %d with a positive and a negative passage, and has %d (of %d "+
		"lists, %d have no positive)",
		ErrTooFewLists, MinLists, usable, len(lists), noPositive)
}

func getMemoryLimit() uint64 {
	limit := uint64(math.MaxInt)
	for _, source := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := source(); err == nil {
			limit = min(limit, bytes)
		}
	}
	return limit
}

// fitMemory reduces the workers if necessary, and assigns part of the remaining memory to the cache.
func (j *job) fitMemory() error {
	if j.Memory == 0 {
		j.Memory = getMemoryLimit()
	}
	for j.workers > 1 && j.estimateMemory() > j.Memory/2 {
		j.workers--
	}
	if j.estimateMemory() > j.Memory {
		return fmt.Errorf("%w: training %d layers of %s on %d tokens needs about %.1f GB, but %.1f GB are "+
			"available; train fewer layers or tokens",
			ErrMemory, j.Layers, j.Base, j.MaxTokens, float64(j.estimateMemory())/1e9, float64(j.Memory)/1e9)
	}
	// The collector lets the heap double, and the caller needs memory too.
	j.cacheBytes = int((j.Memory - j.estimateMemory()) / 4)
	return nil
}

// estimateMemory returns the bytes that training needs without a cache.
func (j *job) estimateMemory() uint64 {
	c := j.base.Config
	trained := j.Layers * c.CountLayerWeights()
	// Beside the model are the best weights and a snapshot of Adam's three vectors,
	// and three times that while a checkpoint is encoded. The heap may double.
	heap := 2 * (c.CountWeights() + (4+12)*trained)
	// The backend has those vectors before and after a step, and its sums on the way.
	optimizer := 12 * trained
	// The backward pass keeps these of each token in each layer.
	activationsPerToken := 16*c.HiddenSize + 6*c.IntermediateSize + 4*c.HeadCount*j.MaxTokens
	worker := 3*trained + max(j.batchTokens, j.MaxTokens)*j.Layers*activationsPerToken
	return 4 * uint64(heap+optimizer+c.CountWeights()/2+j.workers*worker)
}

// checkOutputDirectory fails early if dir is not empty or cannot be created.
func checkOutputDirectory(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return fmt.Errorf("output directory %s is not empty", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(filepath.Clean(dir))
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	probe, err := os.MkdirTemp(parent, ".probe")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", dir, err)
	}
	return os.Remove(probe)
}
