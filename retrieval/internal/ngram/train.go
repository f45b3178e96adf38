package ngram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/culprit/retrieval/internal/trainrun"
)

// Data is the training data. Only Documents is required.
type Data struct {
	// Documents provide self-supervised pairs: titles against bodies, and traces against
	// the rest. Exclude the reports that are test queries.
	Documents []Text
	Pairs     []Pair
	// Validation is not trained on. It selects the margins and the part weights.
	Validation []Pair
}

// A Pair is a query and its relevant document.
type Pair struct {
	Query Text
	// Document is the index of the relevant document.
	Document int
	// Mined has the indexes of irrelevant documents that a search returned for the query.
	Mined []int
}

// Options change how a model is trained. The zero value is the default.
type Options struct {
	// Members are the models of the ensemble.
	Members []Member
	// Epochs is the mean number of times that a document is sampled.
	Epochs int
}

// MinDocuments is the fewest documents that a model can be trained on.
const MinDocuments = 100

// ErrTooFewDocuments is the error for fewer than [MinDocuments] usable documents.
var ErrTooFewDocuments = errors.New("too few documents to train the embedder")

const (
	maxMembers    = 16
	maxBatch      = 512
	defaultEpochs = 16
	// Margins are compared after this fraction of the steps.
	searchFraction  = 8
	checkpointName  = "ngram"
	checkpointSteps = 200
)

// DefaultMembers returns two members with random negatives and two with hard ones. Equal
// members have different initial weights, and so make different errors.
func DefaultMembers() []Member {
	easy := Member{Random: maxBatch - 1}
	hard := Member{Random: 32, Hard: 16, Mined: 1}
	return []Member{easy, hard, easy, hard}
}

func (o Options) validate() error {
	if len(o.Members) > maxMembers || o.Epochs < 0 {
		return fmt.Errorf("invalid options: %d members and %d epochs, expected at most %d members and no "+
			"negative epochs", len(o.Members), o.Epochs, maxMembers)
	}
	for _, m := range o.Members {
		if min(m.Random, m.Hard, m.Mined) < 0 || m.Random+m.Hard == 0 || m.Margin < 0 {
			return fmt.Errorf("invalid member (%v): it needs random or hard negatives, and no negative value", m)
		}
	}
	return nil
}

// listTexts includes the pairs' queries, which may be the only texts with a job's tag.
func (d Data) listTexts() []Text {
	texts := slices.Clone(d.Documents)
	for _, pair := range d.Pairs {
		texts = append(texts, pair.Query)
	}
	return texts
}

func (d Data) validate() error {
	if len(d.Documents) < MinDocuments {
		return fmt.Errorf("%w: got %d, expected at least %d", ErrTooFewDocuments, len(d.Documents), MinDocuments)
	}
	for _, pair := range slices.Concat(d.Pairs, d.Validation) {
		for _, index := range append([]int{pair.Document}, pair.Mined...) {
			if index < 0 || index >= len(d.Documents) {
				return fmt.Errorf("pair has document index %d, expected 0 to %d", index, len(d.Documents)-1)
			}
		}
	}
	return nil
}

// Train returns a model trained on data. The result depends only on the seed, not on the
// number of cores or on resumption. At the run's deadline it returns the current model.
func Train(ctx context.Context, data Data, opts Options, r *trainrun.Run) (*Model, error) {
	if err := cmp.Or(data.validate(), opts.validate()); err != nil {
		return nil, err
	}
	if len(opts.Members) == 0 {
		opts.Members = DefaultMembers()
	}
	tr := &trainer{run: r, vocabulary: newVocabulary(data.listTexts())}
	if tr.vocabulary.rows == 0 {
		return nil, fmt.Errorf("%w: no two share a word", ErrTooFewDocuments)
	}
	tr.validation, tr.examples = splitValidation(data, tr.vocabulary, r.Seed)
	steps := cmp.Or(opts.Epochs, defaultEpochs) * tr.examples.size() / tr.batchSize()

	var saved checkpoint
	if found, err := r.Resume(checkpointName, &saved); err != nil {
		return nil, err
	} else if !found {
		saved = tr.newCheckpoint(opts.Members)
	}
	if saved.Searching {
		if err := tr.fit(ctx, saved, max(1, steps/searchFraction)); err != nil {
			return nil, err
		}
		saved = tr.selectMargins(opts.Members, saved.Table)
	}
	if err := tr.fit(ctx, saved, steps); err != nil {
		return nil, err
	}
	return newModel(tr.vocabulary, tr.validation.choosePartWeights(saved.Table), saved.Table.Weights)
}

type trainer struct {
	run        *trainrun.Run
	vocabulary vocabulary
	examples   *exampleSampler
	validation *validation
}

// A checkpoint has the state to resume a run. Batches are determined by the seed and the step.
type checkpoint struct {
	// Searching is set while the table has each member once for each margin to try.
	Searching bool
	Table     *embeddingTable
}

// margins are those tried for a member that has none.
var margins = []float32{0.4, 0.2, 0.6}

func (m Member) listMargins() []float32 {
	if m.Margin > 0 {
		return []float32{m.Margin}
	}
	return margins
}

func (tr *trainer) newCheckpoint(members []Member) checkpoint {
	var candidates []Member
	for _, m := range members {
		for _, m.Margin = range m.listMargins() {
			candidates = append(candidates, m)
		}
	}
	return checkpoint{len(candidates) > len(members), newEmbeddingTable(candidates, tr.vocabulary.rows, tr.run.Seed)}
}

// selectMargins keeps the margin with the best recall for each member, with its current weights.
func (tr *trainer) selectMargins(members []Member, candidates *embeddingTable) checkpoint {
	var selected []int
	first := 0
	for _, m := range members {
		selected = append(selected, first+findArgMax(len(m.listMargins()), func(i int) float64 {
			return tr.validation.computeRecall(tr.validation.computeMemberCosines(candidates, first+i))
		}))
		first += len(m.listMargins())
	}
	return checkpoint{Table: candidates.selectMembers(selected)}
}

// fit trains until the table has taken the given number of steps.
func (tr *trainer) fit(ctx context.Context, c checkpoint, steps int) error {
	t := c.Table
	task := "training the embedder"
	if c.Searching {
		task = "trying the embedder's margins"
	}
	for t.Steps < steps && !tr.run.IsPastDeadline() {
		if err := ctx.Err(); err != nil {
			return err
		}
		losses := t.trainStep(tr.sampleBatch(t.Members, t.Steps))
		if err := tr.recordCurves("loss", t, func(member int) float64 { return losses[member] }); err != nil {
			return err
		}
		tr.run.ReportProgress(task, t.Steps, steps)
		if t.Steps%checkpointSteps == 0 || t.Steps == steps {
			if err := tr.saveCheckpoint(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// saveCheckpoint records each member's recall, and saves the checkpoint.
func (tr *trainer) saveCheckpoint(c checkpoint) error {
	recall := func(member int) float64 {
		return tr.validation.computeRecall(tr.validation.computeMemberCosines(c.Table, member))
	}
	if err := tr.recordCurves("recall", c.Table, recall); err != nil {
		return err
	}
	return tr.run.Save(checkpointName, c)
}

// recordCurves adds to the curve of each member that is the first of its kind.
func (tr *trainer) recordCurves(panel string, t *embeddingTable, measure func(member int) float64) (err error) {
	for m, member := range t.Members {
		if err == nil && slices.Index(t.Members, member) == m {
			err = tr.run.Record(panel, member.String(), t.Steps, measure(m))
		}
	}
	return err
}

// batchSize gives even a small tracker several steps per epoch.
func (tr *trainer) batchSize() int { return min(maxBatch, tr.examples.size()/4) }

// dropout is the fraction of a text's n-grams that a step omits. Without it, a few rare
// n-grams identify each positive, and the others get no gradient. Tags are exempt, because
// half of the queries omit them already.
const dropout = 0.3

func (tr *trainer) sampleBatch(members []Member, step int) *batch {
	e := tr.examples
	random := rand.New(rand.NewPCG(tr.run.Seed, uint64(1+step)))
	batchSize := tr.batchSize()
	minedCount := 0
	for _, m := range members {
		minedCount = max(minedCount, m.Mined)
	}
	b := &batch{documents: make([]int, batchSize), mined: make([][]int, batchSize)}
	texts := make([]Text, 2*batchSize)
	for i := range batchSize {
		sampled := e.sampleExample(random)
		texts[i] = sampled.query
		texts[batchSize+i] = sampled.positive
		b.documents[i] = sampled.document
		for _, pick := range random.Perm(len(sampled.mined))[:min(len(sampled.mined), minedCount)] {
			b.mined[i] = append(b.mined[i], len(texts))
			texts = append(texts, e.documents[sampled.mined[pick]].Text)
		}
	}
	queries := tr.vocabulary.computeAllFeatures(queryTower, texts[:batchSize])
	documents := tr.vocabulary.computeAllFeatures(documentTower, texts[batchSize:])
	b.texts = slices.Concat(queries, documents)
	for i, features := range b.texts {
		b.texts[i] = slices.DeleteFunc(features, func(f feature) bool {
			return f.term>>kindShift != tagGram &&
				random.Float32() < dropout
		})
	}
	return b
}
