// Package modeldir stores a project's trained models in a directory.
//
// Model files are immutable. An install adds files, and then replaces the manifest that
// names them, so readers always see a complete set.
package modeldir

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"example.com/culprit/retrieval/internal/ngram"
	"example.com/culprit/retrieval/internal/rank"
)

const (
	manifestName = "culprit-trained.json"
	// modelSuffix marks the files that an install may delete.
	modelSuffix   = ".culprit-model"
	formatVersion = 1
)

// Models is a set of trained models. Each may be missing.
type Models struct {
	Ranker *rank.Model
	NGrams *ngram.Model
	// Reranker is the directory of a fine-tuned cross-encoder.
	Reranker string
	TrainedLabels
}

// TrainedLabels has the IDs of the labels that each text model was trained on. A model
// overfits them, so the ranker must not use its scores for those labels.
type TrainedLabels struct {
	NGramsLabels   []string `json:"ngrams_labels,omitempty"`
	RerankerLabels []string `json:"reranker_labels,omitempty"`
}

// A manifest names the file of each model.
type manifest struct {
	Format   int    `json:"format"`
	Ranker   string `json:"ranker,omitempty"`
	NGrams   string `json:"ngrams,omitempty"`
	Reranker string `json:"reranker,omitempty"`
	TrainedLabels
}

// Load returns the models in dir. The set is empty if none were installed.
func Load(dir string) (Models, error) {
	listed, err := readManifest(dir)
	for err == nil {
		var m Models
		if m, err = listed.loadModels(dir); err == nil {
			return m, nil
		}
		// An install may have deleted a model since the list was read.
		current, currentErr := readManifest(dir)
		if currentErr == nil && !slices.Equal(current.listFiles(), listed.listFiles()) {
			listed = current
			err = nil
		}
	}
	return Models{}, fmt.Errorf("read trained models in %s: %w", dir, err)
}

func readManifest(dir string) (listed manifest, err error) {
	data, err := os.ReadFile(filepath.Join(dir, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return listed, nil
	} else if err != nil {
		return listed, err
	}
	switch err := json.Unmarshal(data, &listed); {
	case listed.Format > formatVersion:
		return listed, fmt.Errorf("format is %d, expected at most %d; a newer culprit wrote them, so upgrade",
			listed.Format, formatVersion)
	case err != nil:
		return listed, fmt.Errorf("%s: %w", manifestName, err)
	case listed.Format < 1:
		return listed, fmt.Errorf("%s has format %d, expected at least 1", manifestName, listed.Format)
	}
	return listed, nil
}

func (listed manifest) listFiles() []string {
	return []string{listed.Ranker, listed.NGrams, listed.Reranker}
}

func (listed manifest) loadModels(dir string) (Models, error) {
	m := Models{TrainedLabels: listed.TrainedLabels}
	path := func(name string) string { return filepath.Join(dir, filepath.Base(name)) }
	var errs [3]error
	if listed.Ranker != "" {
		m.Ranker, errs[0] = rank.OpenAdapted(path(listed.Ranker))
	}
	if listed.NGrams != "" {
		m.NGrams, errs[1] = ngram.Open(path(listed.NGrams))
	}
	if listed.Reranker != "" {
		m.Reranker = path(listed.Reranker)
		_, errs[2] = os.Stat(m.Reranker)
	}
	return m, errors.Join(errs[:]...)
}

// Install replaces the models in dir with m. A reranker elsewhere on the same file system
// is moved into dir. The caller must hold a lock on dir.
//
// It calls beforeActivation after the new files are written, and before they take effect.
// After an error, dir is unchanged.
func Install(dir string, m Models, beforeActivation func() error) error {
	listed := manifest{Format: formatVersion, TrainedLabels: m.TrainedLabels}
	errs := []error{os.MkdirAll(dir, 0o777)}
	if m.Ranker != nil {
		listed.Ranker = newFileName("ranker")
		errs = append(errs, writeAtomically(filepath.Join(dir, listed.Ranker), m.Ranker.WriteAdapted))
	}
	if m.NGrams != nil {
		listed.NGrams = newFileName("ngrams")
		errs = append(errs, writeAtomically(filepath.Join(dir, listed.NGrams), m.NGrams.Write))
	}
	listed.Reranker = filepath.Base(m.Reranker)
	if m.Reranker == "" {
		listed.Reranker = ""
	} else if m.Reranker != filepath.Join(dir, listed.Reranker) {
		listed.Reranker = newFileName("reranker")
		errs = append(errs, os.Rename(m.Reranker, filepath.Join(dir, listed.Reranker)))
	}
	err := errors.Join(errs...)
	if err == nil {
		err = beforeActivation()
	}
	if err == nil {
		err = writeAtomically(filepath.Join(dir, manifestName), func(w io.Writer) error {
			return json.NewEncoder(w).Encode(listed)
		})
	}
	if err != nil {
		listed.rollBack(dir, m.Reranker)
		return fmt.Errorf("install the models in %s: %w", dir, err)
	}
	return removeUnlisted(dir, listed.listFiles())
}

// rollBack deletes the files of a failed install, and moves its reranker back for a retry.
// The next install deletes any file that remains.
func (listed manifest) rollBack(dir, reranker string) {
	for _, name := range []string{listed.Ranker, listed.NGrams} {
		if name != "" {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
	if moved := filepath.Join(dir, listed.Reranker); reranker != "" && reranker != moved {
		_ = os.Rename(moved, reranker)
	}
}

func newFileName(role string) string {
	return role + "-" + strings.ToLower(rand.Text()[:10]) + modelSuffix
}

func writeAtomically(path string, content func(io.Writer) error) error {
	var buf bytes.Buffer
	if err := content(&buf); err != nil {
		return err
	}
	return renameio.WriteFile(path, buf.Bytes(), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// removeUnlisted deletes the models of earlier or killed installs.
func removeUnlisted(dir string, keep []string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		// A file that was being written has digits after the suffix.
		isModel := strings.HasSuffix(strings.TrimRight(entry.Name(), "0123456789"), modelSuffix)
		if isModel && !slices.Contains(keep, entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
