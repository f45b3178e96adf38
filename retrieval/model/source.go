package model

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/culprit/retrieval/internal/bert"
)

const (
	tokenizerFile       = "tokenizer.json"
	tokenizerConfigFile = "tokenizer_config.json"
	modulesFile         = "modules.json"
	sentenceConfigFile  = "sentence_bert_config.json"
	poolingFile         = "1_Pooling/config.json"
)

// settingsFiles are all that is read of a model, besides its weights.
var settingsFiles = []string{
	bert.ConfigFile, tokenizerFile, tokenizerConfigFile, modulesFile, sentenceConfigFile, poolingFile,
}

// A source is the origin of a model.
type source interface {
	// getCacheKey returns a key that changes with the model. It makes no request.
	getCacheKey() string
	fetch(ctx context.Context) (checkpoint, error)
}

// A checkpoint is a model's unconverted files on this machine.
type checkpoint struct {
	name    string
	dir     string
	weights string // relative to dir: an ONNX graph, or BERT's safetensors
}

func (s Store) resolveSource(name string) (source, error) {
	// A directory in an untrusted checkout must not shadow a default model.
	repository, _, _ := strings.Cut(name, "@")
	if _, isDefault := pinnedSnapshots[repository]; !isDefault && fileExists(name) {
		return openLocalSource(name)
	}
	parts := regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?$`).FindStringSubmatch(name)
	if parts == nil {
		return nil, errors.New("no such directory, and not a Hugging Face name of the form OWNER/MODEL")
	}
	return s.newHubRepository(parts[1], parts[2]), nil
}

// chooseWeights picks from the files that a model has: a user's own export,
// else a checkpoint that culprit can convert, else the publisher's export.
func chooseWeights(dir string, hasFile func(name string) bool) (string, error) {
	const published = "onnx/" + bert.GraphFile
	config, err := bert.ReadConfig(dir)
	if err != nil {
		return "", err
	}
	unsupported := config.Validate()
	switch {
	case hasFile(bert.GraphFile):
		return bert.GraphFile, nil
	case hasFile(bert.WeightsFile) && unsupported == nil:
		return bert.WeightsFile, nil
	case hasFile(published):
		return published, nil
	case unsupported != nil:
		return "", fmt.Errorf("%w: export it to ONNX, and pass the directory that contains %s",
			unsupported, bert.GraphFile)
	}
	return "", fmt.Errorf("model has neither %s nor %s", bert.WeightsFile, bert.GraphFile)
}

// A localSource is a model in a local directory.
type localSource checkpoint

func openLocalSource(path string) (source, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if filepath.Ext(path) != ".onnx" {
		weights, err := chooseWeights(path, func(name string) bool { return fileExists(filepath.Join(path, name)) })
		return localSource{dir: path, weights: weights}, err
	}
	dir := filepath.Dir(path)
	weights := filepath.Base(path)
	if !fileExists(filepath.Join(dir, tokenizerFile)) && filepath.Base(dir) == "onnx" {
		dir = filepath.Dir(dir)
		weights = filepath.Join("onnx", weights)
	}
	return localSource{dir: dir, weights: weights}, nil
}

func (f localSource) getCacheKey() string {
	var identity strings.Builder
	for _, name := range slices.Concat(settingsFiles, listGraphFiles(f.weights)) {
		path := filepath.Join(f.dir, name)
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&identity, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return identity.String()
}

// fetch names the model by the digest of its weights, so that an index stays valid if the
// directory moves, but not if its content changes.
func (f localSource) fetch(context.Context) (checkpoint, error) {
	f.name = "local"
	for _, name := range listGraphFiles(f.weights) {
		if path := filepath.Join(f.dir, name); fileExists(path) {
			digest, err := computeFileDigest(path)
			if err != nil {
				return checkpoint{}, err
			}
			if pinnedName, ok := findPinnedName(digest); ok {
				f.name = pinnedName
				break
			}
			f.name += "-" + digest[:12]
		}
	}
	return checkpoint(f), nil
}

// listGraphFiles returns the name of a graph, and the conventional names of its external weights.
func listGraphFiles(graph string) []string {
	return []string{graph, graph + "_data", graph + ".data"}
}
