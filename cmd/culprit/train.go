package main

import (
	"context"
	"time"

	"example.com/culprit/action"
	"example.com/culprit/retrieval/train"
)

type trainCommand struct {
	Stage  train.Stage   `arg:"" optional:"" enum:",reranker,embedder,ranker" default:"" help:"reranker, embedder or ranker. By default, each that the labels can support."`
	Index  string        `placeholder:"PATH" help:"The index to train for: a directory, or qdrant://HOST:6334/COLLECTION."`
	Budget time.Duration `default:"25m" help:"Approximate time limit of training, or 0 for none."`
	Seed   uint64        `default:"1" help:"The seed of all random numbers."`
	Ranker string        `name:"ranker-loss" enum:"lambdamart,ranknet,pointwise" default:"lambdamart" help:"The ranker's loss: ${enum}."`
	tableFormatFlag
	BEIR       string        `name:"beir" placeholder:"DIR" help:"A BEIR directory, whose qrels/train.tsv labels the index's documents."`
	Lists      []string      `placeholder:"FILE" sep:"none" help:"MS MARCO rows to train the reranker on."`
	Validation []string      `placeholder:"FILE" sep:"none" help:"With --out, the validation rows. By default a tenth of the lists."`
	Out        string        `placeholder:"DIR" help:"Fine-tune the reranker on --lists alone, into this new directory. It needs no index."`
	FineTune   fineTuneFlags `embed:""`
	State      stateFlags    `embed:""`
}

// fineTuneFlags say how the reranker is trained. Package train defines the defaults.
type fineTuneFlags struct {
	Base         string  `placeholder:"NAME_OR_DIR" help:"BERT checkpoint to fine-tune: a Hugging Face name or a directory. By default the built-in reranker."`
	Loss         string  `enum:"softmax,pointwise,ranknet" default:"softmax" help:"The reranker's loss: ${enum}."`
	Layers       uint16  `placeholder:"N" help:"How many of the reranker's top layers to train (6, or fewer of a larger base). The others are frozen."`
	MaxTokens    uint16  `placeholder:"N" help:"Tokens that a query and a passage are truncated to (256)."`
	Epochs       float64 `placeholder:"N" help:"The reranker's number of epochs, limited by --budget (0.5)."`
	LearningRate float64 `placeholder:"RATE" help:"The reranker's peak learning rate (0.0001)."`
	Teacher      string  `placeholder:"NAME_OR_DIR" help:"A cross-encoder to distill: a Hugging Face name or a directory."`
}

// Validate is called by kong.
func (f fineTuneFlags) Validate() error { return f.toHyperparameters().Validate() }

func (f fineTuneFlags) toHyperparameters() train.Hyperparameters {
	return train.Hyperparameters{
		Base:         f.Base,
		Loss:         f.Loss,
		Layers:       int(f.Layers),
		MaxTokens:    int(f.MaxTokens),
		Epochs:       f.Epochs,
		LearningRate: f.LearningRate,
	}
}

func (c *trainCommand) Run(ctx context.Context, app *action.App) error {
	return app.Train(ctx, action.TrainOptions{
		StateOptions:    c.State.toOptions(c.Index),
		Stage:           c.Stage,
		Budget:          c.Budget,
		Seed:            c.Seed,
		RankerLoss:      c.Ranker,
		Format:          c.Format,
		BEIRDirectory:   c.BEIR,
		ListPaths:       c.Lists,
		ValidationPaths: c.Validation,
		OutputDirectory: c.Out,
		Hyperparameters: c.FineTune.toHyperparameters(),
		Teacher:         c.FineTune.Teacher,
	})
}
