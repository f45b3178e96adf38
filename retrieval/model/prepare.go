package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/culprit/retrieval/internal/bert"
)

// A Model is a converted model in a [Store].
type Model struct {
	dir      string
	manifest manifest
}

// Name identifies the weights, regardless of precision.
func (m *Model) Name() string { return m.manifest.Name }

// Format is the precision of a converted graph, or "ONNX" for an unconverted one.
func (m *Model) Format() string { return m.manifest.Format }

// A manifest has the settings of a converted model.
type manifest struct {
	Name      string `json:"name"`
	Format    string `json:"format"`
	Graph     string `json:"graph"`
	MaxTokens int    `json:"max_tokens"`
	// FirstTokenPooling selects the first token's state as the text's vector, instead of the mean.
	FirstTokenPooling bool             `json:"first_token_pooling"`
	SpecialTokens     specialTokens    `json:"frame"`
	Sizes             map[string]int64 `json:"sizes"`
}

// convertCheckpoint writes the files that run c as spec into dir.
func convertCheckpoint(c checkpoint, dir string, spec Spec) error {
	m := manifest{Name: c.name}
	if err := m.readSettings(c.dir, spec.Role); err != nil {
		return err
	}
	if err := m.writeTokenizer(c.dir, dir); err != nil {
		return err
	}
	if err := m.writeGraph(c, dir, spec); err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	m.Sizes = map[string]int64{}
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			return err
		}
		m.Sizes[file.Name()] = info.Size()
	}
	return writeJSON(filepath.Join(dir, manifestFile), m)
}

// readSettings follows sentence-transformers, so that both give the same results.
func (m *manifest) readSettings(dir string, role Role) error {
	config, err := bert.ReadConfig(dir)
	if err != nil {
		return err
	}
	m.MaxTokens = config.MaxPositions
	if strings.Contains(config.ModelType, "roberta") || config.ModelType == "mpnet" || config.ModelType == "camembert" {
		m.MaxTokens -= 2 // they number positions from 2
	}
	var limits struct {
		Tokenizer float64 `json:"model_max_length"` // 1e30 where there is none
		Sentence  float64 `json:"max_seq_length"`
	}
	var modules []struct{ Type string }
	var pooling map[string]any
	targets := map[string]any{
		tokenizerConfigFile: &limits,
		sentenceConfigFile:  &limits,
		modulesFile:         &modules,
		poolingFile:         &pooling,
	}
	for name, into := range targets {
		if err := readJSON(filepath.Join(dir, name), into); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if limit := cmp.Or(limits.Sentence, limits.Tokenizer); limit > 0 && limit < float64(m.MaxTokens) {
		m.MaxTokens = int(limit)
	}
	if m.MaxTokens < minTokens {
		return fmt.Errorf("model max_tokens is %d, expected at least %d", m.MaxTokens, minTokens)
	}
	if role != Embedding {
		return nil
	}
	for _, module := range modules {
		if kind := filepath.Ext(module.Type); kind != ".Transformer" && kind != ".Pooling" && kind != ".Normalize" {
			return fmt.Errorf("module %s is not supported", module.Type)
		}
	}
	return m.readPooling(pooling)
}

// readPooling accepts both formats of sentence-transformers: {"pooling_mode": "cls"} and
// {"pooling_mode_cls_token": true}.
func (m *manifest) readPooling(settings map[string]any) error {
	var modes []string
	for key, setting := range settings {
		if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && setting == true {
			modes = append(modes, mode)
		} else if key == "pooling_mode" {
			modes = append(modes, fmt.Sprint(setting))
		}
	}
	switch mode := strings.Join(modes, " and "); mode {
	case "", "mean", "mean_tokens", "mean_sqrt_len_tokens": // all alike once the vector has length 1
	case "cls", "cls_token":
		m.FirstTokenPooling = true
	default:
		return fmt.Errorf("pooling mode %s is not supported", mode)
	}
	return nil
}

// writeTokenizer drops the tokenizer's own padding and truncation, which would
// silently make every text of all-MiniLM 128 tokens long.
func (m *manifest) writeTokenizer(from, to string) error {
	var definition map[string]json.RawMessage
	if err := readJSON(filepath.Join(from, tokenizerFile), &definition); err != nil {
		return err
	}
	delete(definition, "padding")
	delete(definition, "truncation")
	var err error
	if m.SpecialTokens, err = parseSpecialTokens(definition["added_tokens"]); err != nil {
		return fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	return writeJSON(filepath.Join(to, tokenizerFile), definition)
}

func (m *manifest) writeGraph(c checkpoint, dir string, spec Spec) error {
	if c.weights == bert.WeightsFile {
		m.Graph = bert.GraphFile
		m.Format = string(spec.Precision)
		return bert.Convert(c.dir, dir, bert.Options{Score: spec.Role == Reranking, Int8: spec.Precision == Int8})
	}
	m.Graph = filepath.Base(c.weights)
	m.Format = "ONNX"
	for _, name := range listGraphFiles(c.weights) {
		if from := filepath.Join(c.dir, name); fileExists(from) {
			if err := copyFile(from, filepath.Join(dir, filepath.Base(name))); err != nil {
				return err
			}
		}
	}
	return nil
}

func copyFile(from, to string) error {
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	return errors.Join(copyFrom(file, from), file.Close())
}
