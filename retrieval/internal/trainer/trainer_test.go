package trainer

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/internal/trackertest"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
	"example.com/culprit/retrieval/internal/modeldir"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/internal/trainrun"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildTopicIndex returns an index of n topics, and its closed duplicates as labels.
func buildTopicIndex(t *testing.T, n int) (store.Store, []Label) {
	t.Helper()
	return buildLabelledIndex(t, trackertest.ListDocuments(trackertest.GenerateTopics(n)))
}

func buildLabelledIndex(t *testing.T, docs retrieval.Documents) (store.Store, []Label) {
	t.Helper()
	st := local.Memory()
	ix, err := retrieval.Open(t.Context(), st, retrieval.Options{})
	requireNoError(t, err)
	_, err = ix.Update(t.Context(), docs)
	requireNoError(t, err)
	cases, err := eval.ListDuplicateCases(t.Context(), ix)
	requireNoError(t, err)
	var labels []Label
	for _, c := range cases {
		labels = append(labels, Label{Case: c})
	}
	return st, labels
}

func newOptions(t *testing.T, only Stage) Options {
	t.Helper()
	return Options{
		OnlyStage: only,
		Run:       &trainrun.Run{Seed: 1, Directory: t.TempDir()},
		Warn:      func(message string) { t.Log(message) },
	}
}

func TestRankerLearnsAConventionDeterministically(t *testing.T) {
	t.Parallel()
	st, labels := buildTopicIndex(t, 80)
	outcome, err := Train(t.Context(), st, labels, newOptions(t, Ranker))
	requireNoError(t, err)
	baseline := outcome.Scores[0]
	after := outcome.Scores[1]
	if outcome.BestStage != "ranker" || outcome.ValidationCount != 20 || baseline.Top1 > 0.3 || after.Top1 < 0.9 ||
		after.GainLow <= 0 {
		t.Fatalf("got %+v, expected the ranker to raise top-1 from 0.3 to 0.9 on 20 labels", outcome)
	}

	// The same seed gives the same model, which cannot beat itself.
	opts := newOptions(t, Ranker)
	opts.Active = outcome.Models
	secondResult, err := Train(t.Context(), st, labels, opts)
	requireNoError(t, err)
	if secondResult.BestStage != "" || secondResult.Scores[0].MRR != after.MRR || secondResult.Scores[1].MRR != after.MRR {
		t.Errorf("got %+v, expected the same MRR and no new best stage", secondResult)
	}
}

func TestModelThatFailsValidationIsNotInstalled(t *testing.T) {
	t.Parallel()
	st, labels := buildTopicIndex(t, 80)
	for i := range labels {
		if topic := strings.TrimPrefix(labels[i].ID, "duplicate"); len(topic) == 2 && topic >= "60" {
			labels[i].Relevant = map[string]float64{"third" + topic: 1}
		}
	}
	outcome, err := Train(t.Context(), st, labels, newOptions(t, Ranker))
	requireNoError(t, err)
	if outcome.BestStage != "" || outcome.Models.Ranker != nil || outcome.Scores[1].GainHigh >= 0 {
		t.Errorf("got %+v, expected a significantly worse ranker and no best stage", outcome)
	}
}

func TestWithNoLabelsOnlyTheEmbedderIsTrained(t *testing.T) {
	t.Parallel()
	st, _ := buildTopicIndex(t, 50)
	opts := newOptions(t, "")
	outcome, err := Train(t.Context(), st, nil, opts)
	requireNoError(t, err)
	if len(outcome.Scores) != 2 || outcome.Scores[1].Name != "embedder" || outcome.ValidationCount != 37 ||
		outcome.LabelCount != 0 {
		t.Errorf("got %+v, expected only the embedder, validated on 37 titles", outcome)
	}
	ix, err := retrieval.Open(t.Context(), st, retrieval.Options{})
	requireNoError(t, err)
	requireNoError(t, ix.ForEachDocument(t.Context(), func(d retrieval.Document) {
		if d.Title == "" {
			t.Errorf("document %s: got no title, expected the original index to be unchanged", d.ID)
		}
	}))

	var plot bytes.Buffer
	requireNoError(t, PlotCurves(&plot, append(opts.Run.Curves, trainrun.Curve{
		Metric: "<one>",
		Name:   "a & b",
		Points: []trainrun.Point{{Step: 1, Value: 2}},
	})))
	lines := strings.Count(plot.String(), "<polyline")
	if lines != len(opts.Run.Curves)+1 || strings.Contains(plot.String(), "NaN") {
		t.Errorf("got %d lines in %s, expected one for each curve and no NaN", lines, &plot)
	}
	for decoder := xml.NewDecoder(&plot); err == nil; {
		_, err = decoder.Token()
	}
	if err != io.EOF { //nolint:errorlint // the decoder does not wrap it
		t.Errorf("got XML error %v, expected EOF", err)
	}
}

func TestLabelledReportsAreIndexedAsDuplicates(t *testing.T) {
	t.Parallel()
	topics := trackertest.GenerateTopics(80)
	var docs retrieval.Documents
	var labels []Label
	for i, topic := range topics[:40] {
		docs = append(docs, topic.Reports[0])
		// Two reports that have nothing in common with their original.
		for _, report := range topics[40+i].Reports[1:] {
			query := retrieval.Query{Title: report.Title, Text: report.Text, Before: report.Created}
			labels = append(labels, Label{
				ID:       report.ID,
				Query:    query,
				Relevant: map[string]float64{topic.Reports[0].ID: 1},
			})
		}
	}
	st := local.Memory()
	ix, err := retrieval.Open(t.Context(), st, retrieval.Options{})
	requireNoError(t, err)
	_, err = ix.Update(t.Context(), docs)
	requireNoError(t, err)
	outcome, err := Train(t.Context(), st, labels, newOptions(t, ""))
	requireNoError(t, err)
	// Only the second of each two can be found.
	s := outcome.Scores[1]
	if s.Name != "labels" || s.Top1 < 0.5 || s.Top1 > 0.65 || outcome.Scores[0].Top1 > 0.1 ||
		len(outcome.Duplicates) != 80 {
		t.Errorf("got %+v, expected the labels stage with a top-1 of 0.5 to 0.65", outcome.Scores)
	}

	opts := newOptions(t, "")
	opts.PrivateLabels = true
	stages, err := (&trainingState{Options: opts}).planStages(t.Context(), &candidateModels{store: st}, labels)
	requireNoError(t, err)
	if slices.Contains(stages, addDuplicatesStage) {
		t.Errorf("private labels: got stages %q, expected none that adds them to the index", stages)
	}
}

func TestActiveModelsAreEvaluatedWithTheirVectors(t *testing.T) {
	st, labels := buildTopicIndex(t, 60)
	opts := newOptions(t, Ranker)
	var err error
	opts.Active, err = modeldir.Load("../modeldir/testdata/trained-1")
	requireNoError(t, err)
	active := candidateModels{Models: opts.Active, store: st}
	_, err = (&trainingState{Options: opts}).planStages(t.Context(), &active, labels)
	requireNoError(t, err)
	ix, err := active.openIndex(t.Context())
	requireNoError(t, err)
	found, err := ix.Internals().FindCandidates(t.Context(), labels[0].Query)
	requireNoError(t, err)
	if len(found.Pool.Hits[rank.NGrams]) == 0 {
		t.Error("got no hits in the n-gram field, expected some")
	}
}

func TestEmbedderWithTooFewDocumentsIsSkipped(t *testing.T) {
	t.Parallel()
	// Most of the documents are reports that are used as queries.
	topics := trackertest.GenerateTopics(200)
	docs := retrieval.Documents{topics[0].Reports[0]}
	for _, topic := range topics {
		topic.Duplicate.DuplicateOf = docs[0].ID
		docs = append(docs, topic.Duplicate)
	}
	st, labels := buildLabelledIndex(t, docs)
	outcome, err := Train(t.Context(), st, labels, newOptions(t, ""))
	requireNoError(t, err)
	if len(outcome.Scores) != 2 || outcome.Scores[1].Name != "ranker" {
		t.Errorf("got %+v, expected only the ranker", outcome.Scores)
	}
}

func TestUnmetPrerequisites(t *testing.T) {
	st, labels := buildTopicIndex(t, 10)
	for only, expected := range map[Stage]string{
		Ranker:   "got 10 labelled queries, expected at least 60",
		Embedder: "got 40 documents, expected at least 200",
		Reranker: "requires a build with ONNX Runtime",
		"":       "cannot train the embedder",
	} {
		_, err := Train(t.Context(), st, labels, newOptions(t, only))
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("stage %q: got error %v, expected %q", only, err, expected)
		}
	}
}

func TestLabelSplit(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2025, 1, n, 0, 0, 0, 0, time.UTC) }
	docs := map[string]retrieval.Document{"old": {ID: "old", Created: day(1)}, "new": {ID: "new", Created: day(30)}}
	label := func(id string, dayNumber int, relevant string) Label {
		return Label{
			ID:       id,
			Query:    retrieval.Query{Text: id, Before: day(dayNumber)},
			Relevant: map[string]float64{relevant: 1},
		}
	}
	labels := []Label{
		label("too early", 2, "new"), label("not indexed", 2, "gone"),
		{ID: "rejected", Query: retrieval.Query{Before: day(3)}, Rejected: "old"},
		{ID: "rejected later", Query: retrieval.Query{Before: day(20)}, Rejected: "old"},
		{Case: label("fix", 4, "old").Case, Hindsight: true},
		{Case: label("later fix", 20, "old").Case, Hindsight: true},
	}
	for n := 9; n > 1; n-- {
		labels = append(labels, label(fmt.Sprint(n), n, "old"))
	}
	repeatedLabel := label("2", 25, "old")
	repeatedLabel.ID = "2 again"
	labels = append(labels, repeatedLabel)
	s := newLabelSplit(labels, docs, modeldir.TrainedLabels{})
	got := [][]string{
		collectIDs(s.training), collectIDs(s.validation), collectIDs(s.hindsight), collectIDs(s.rejections),
	}
	if diff := cmp.Diff([][]string{{"2", "3", "4", "5", "6", "7"}, {"8", "9"}, {"fix"}, {"rejected"}}, got); diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
	s = newLabelSplit(labels, docs, modeldir.TrainedLabels{NGramsLabels: []string{"2", "8"}})
	if !slices.Equal(collectIDs(s.validation), []string{"9"}) || s.countLabels() != 4 {
		t.Errorf("with one validation label trained on: got %d labels and validation set %q, expected 4 and [9]",
			s.countLabels(), collectIDs(s.validation))
	}
}

func TestBestCandidateSelection(t *testing.T) {
	training := &trainingState{Options: newOptions(t, "")}
	bestScore := Score{MRR: 0.6, reciprocalRanks: []float64{1, 0, 1, 0, 1}}
	for name, c := range map[string]struct {
		score    Score
		expected []Stage
	}{
		"clearly better": {
			Score{MRR: 1, reciprocalRanks: []float64{1, 1, 1, 1, 1}}, []Stage{Ranker, Embedder, Reranker},
		},
		"lucky":         {Score{MRR: 0.8, reciprocalRanks: []float64{0, 1, 1, 1, 1}}, []Stage{Ranker, Embedder}},
		"unlucky":       {Score{MRR: 0.4, reciprocalRanks: []float64{0, 1, 0, 1, 0}}, []Stage{Embedder}},
		"clearly worse": {Score{reciprocalRanks: make([]float64, 5)}, nil},
	} {
		for _, stage := range []Stage{Ranker, Embedder, Reranker} {
			if got := training.isNewBest(stage, c.score, bestScore); got != slices.Contains(c.expected, stage) {
				t.Errorf("%s %s: got %v, expected %v", name, stage, got, !got)
			}
		}
	}
}

func TestSignificantImprovement(t *testing.T) {
	baseline := Score{reciprocalRanks: slices.Repeat([]float64{0, 1}, 50), Confident: 20, ConfidentCorrect: 18}
	for name, c := range map[string]struct {
		gains              []float64
		confident, correct int
		expected           bool
	}{
		"clear":             {slices.Repeat([]float64{1, 0}, 10), 20, 18, true},
		"not significant":   {[]float64{1, -1, 1, -1, 1}, 20, 18, false},
		"with wrong claims": {slices.Repeat([]float64{1, 0}, 10), 40, 25, false},
	} {
		after := Score{
			reciprocalRanks:  slices.Clone(baseline.reciprocalRanks),
			Confident:        c.confident,
			ConfidentCorrect: c.correct,
		}
		for i, gain := range c.gains {
			after.reciprocalRanks[i] += gain
		}
		after.computeGainInterval(baseline, 1)
		if after.isSignificantlyBetter(baseline) != c.expected {
			t.Errorf("%s: got the opposite result for the interval %.3f to %.3f, expected %v",
				name, after.GainLow, after.GainHigh, c.expected)
		}
	}
}
