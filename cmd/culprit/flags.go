package main

import (
	"errors"
	"time"

	"example.com/culprit/action"
)

type formatFlag struct {
	Format string `help:"Output format: ${enum}." enum:"text,markdown,json" default:"text"`
}

type tableFormatFlag struct {
	Format string `help:"Output format: ${enum}." enum:"text,json" default:"text"`
}

type requiredIndexFlag struct {
	Index string `required:"" placeholder:"PATH" help:"A directory, or qdrant://HOST:6334/COLLECTION (qdrants:// for TLS)."`
}

// stateFlags name what was saved or configured for a repository, apart from the index.
type stateFlags struct {
	Config  string     `placeholder:"FILE" help:"A configuration to use in place of the repository's .github/culprit.yml."`
	History string     `placeholder:"FILE" help:"Past failures and feedback, as index --runs saves them. By default, a file in a local index."`
	Models  modelFlags `embed:""`
}

func (f *stateFlags) toOptions(index string) action.StateOptions {
	return action.StateOptions{Index: index, HistoryPath: f.History, ConfigPath: f.Config, Models: f.Models.toOptions()}
}

type modelFlags struct {
	transformerFlags
	Trained string `placeholder:"DIR" help:"The directory of the models that train installs, or none. By default, one in a local index."`
}

func (f *modelFlags) toOptions() action.ModelOptions {
	options := f.transformerFlags.toOptions()
	options.Trained = f.Trained
	return options
}

type transformerFlags struct {
	Embedder string `placeholder:"NAME_OR_DIR" help:"Embedding model: a Hugging Face name, a directory, or none."`
	Reranker string `placeholder:"NAME_OR_DIR" help:"Cross-encoder: a Hugging Face name, a directory, or none."`
	runtimeFlags
}

func (f *transformerFlags) toOptions() action.ModelOptions {
	return action.ModelOptions{Embedder: f.Embedder, Reranker: f.Reranker, Precision: f.Precision, Device: f.Device}
}

type runtimeFlags struct {
	Precision string `help:"Numeric precision of the models: ${enum}. auto is int8 on the CPU and fp32 on CUDA." enum:"auto,int8,fp32" default:"auto"`
	Device    string `help:"Where the models run: ${enum}." enum:"auto,cpu,cuda" default:"auto"`
}

// Validate is called by kong.
func (f runtimeFlags) Validate() error {
	if f.Device == "cuda" && f.Precision == "int8" {
		return errors.New("int8 runs on the CPU only: drop --precision, or --device")
	}
	return nil
}

// llmFlags convert to [action.LLMOptions].
type llmFlags struct {
	URL     string        `name:"llm-url" env:"CULPRIT_LLM_URL" placeholder:"URL" help:"An OpenAI-compatible API, such as http://localhost:8080/v1, that is sent redacted failures to explain. Its key is CULPRIT_LLM_KEY."`
	Model   string        `name:"llm-model" env:"CULPRIT_LLM_MODEL" placeholder:"NAME" help:"The name of the language model at that API."`
	Timeout time.Duration `name:"llm-timeout" default:"60s" help:"The timeout for all explanations together."`
}
