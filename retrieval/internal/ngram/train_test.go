package ngram

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/retrieval/internal/trainrun"
	"example.com/culprit/retrieval/internal/vec"
)

const topicCount = 20

// makeWord returns one of a topic's words for a section, such as the title. No other
// section or topic has it, so only training can relate a title to a body.
func makeWord(section string, topic, lineNumber int) string {
	random := rand.New(rand.NewPCG(uint64(len(section)), uint64(topic*100+lineNumber)))
	characters := make([]byte, 5)
	for i := range characters {
		characters[i] = 'g' + byte(random.IntN(20))
	}
	return string(characters)
}

func makeWords(random *rand.Rand, section string, topic, n int) string {
	var s strings.Builder
	for range n {
		s.WriteString(makeWord(section, topic, random.IntN(3)) + " ")
	}
	return s.String()
}

// makeIssues returns issues of which number i is about topic i%topics.
func makeIssues(size int) []Text {
	random := rand.New(rand.NewPCG(1, 1))
	issues := make([]Text, size)
	for i := range issues {
		issues[i] = Text{
			Title: makeWords(random, "title", i%topicCount, 2),
			Body: makeWords(random, "body", i%topicCount, 2) + "\nplease help\n" + makeWords(random, "body",
				i%topicCount, 2),
		}
	}
	return issues
}

func trainModel(tb testing.TB, data Data, opts Options, r *trainrun.Run) *Model {
	tb.Helper()
	m, err := Train(context.Background(), data, opts, r)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

var trainSmallModel = sync.OnceValues(func() (*Model, error) {
	return Train(context.Background(), Data{Documents: makeIssues(200)}, Options{}, &trainrun.Run{})
})

func getSmallModel(tb testing.TB) *Model {
	tb.Helper()
	m, err := trainSmallModel()
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// countCorrectTopics counts the topics whose query ranks a new body of that topic first.
func countCorrectTopics(m *Model, query func(topic int) Text) (correctCount int) {
	for topic := range topicCount {
		queryValue := m.EmbedQuery(query(topic))
		if topic == findArgMax(topicCount, func(other int) float64 {
			return float64(vec.Dot(queryValue, m.EmbedDocument(Text{
				Body: makeWord("body", other, 0) + " " + makeWord("body", other, 1),
			})[0]))
		}) {
			correctCount++
		}
	}
	return correctCount
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	const rows, queries = 12, 5
	b := &batch{documents: []int{0, 1, 2, 3, 1}, mined: [][]int{{10, 11}, nil, {12}, nil, nil}}
	for range 2*queries + 3 {
		features := []feature{{row: -1, weight: 1}}
		for _, row := range random.Perm(rows)[:4] {
			features = append(features, feature{row: int32(row), weight: 0.2 + random.Float32()})
		}
		b.texts = append(b.texts, features)
	}
	table := newEmbeddingTable([]Member{
		{Random: 4, Margin: 0.4}, {Hard: 2, Margin: 0.2}, {Random: 1, Hard: 1, Mined: 2, Margin: 0.6},
	}, rows, 3)
	gradient := make([]float32, len(table.Weights))
	_, gradients := table.forward(b)
	table.backward(b, gradients, func(row int, g []float32) { copy(gradient[row*table.rowSize():], g) })

	errorNorms := make([]float64, len(table.Members))
	gradientNorms := make([]float64, len(table.Members))
	for i, weight := range table.Weights {
		const epsilon = 0.01
		member := i % table.rowSize() / memberSize
		lossAt := func(w float32) float64 {
			table.Weights[i] = w
			losses, _ := table.forward(b)
			table.Weights[i] = weight
			return losses[member]
		}
		expected := (lossAt(weight+epsilon) - lossAt(weight-epsilon)) / (2 * epsilon)
		errorNorms[member] = math.Hypot(errorNorms[member], expected-float64(gradient[i]))
		gradientNorms[member] = math.Hypot(gradientNorms[member], expected)
	}
	for m, member := range table.Members {
		if !(errorNorms[m] < 0.01*gradientNorms[m]) {
			t.Errorf("%v: got gradient norm %g with error %g, expected under 1%%",
				member, gradientNorms[m], errorNorms[m])
		}
	}
}

func TestNegatives(t *testing.T) {
	// The positives are at indexes 6 to 11, and query 2 has the same one as query 0.
	b := &batch{documents: []int{7, 1, 7, 3, 4, 5}, mined: [][]int{{12, 13}}}
	cosines := map[int]float32{6: 1, 7: 0.1, 8: 1, 9: 0.5, 10: 0.2, 11: 0.9}
	for member, expected := range map[Member][]int{
		{Random: 2}:                    {7, 9},
		{Random: 99}:                   {7, 9, 10, 11},
		{Hard: 2}:                      {11, 9},
		{Random: 2, Hard: 1, Mined: 1}: {7, 9, 11, 12},
	} {
		got := member.selectNegatives(b, 0, func(index int) float32 { return cosines[index] }, nil)
		if !slices.Equal(got, expected) {
			t.Errorf("%v: got %v, expected %v", member, got, expected)
		}
	}
}

func TestTrainingLowersTheLossAndRelatesTitlesToBodies(t *testing.T) {
	data := Data{Documents: makeIssues(300)}
	r := &trainrun.Run{}
	title := func(topic int) Text { return Text{Body: makeWord("title", topic, 0)} }
	got := countCorrectTopics(trainModel(t, data, Options{
		Members: []Member{{Random: 32, Margin: 0.4}},
		Epochs:  15,
	}, r), title)
	if got < topicCount-1 {
		t.Errorf("got %d of %d topics correct, expected at most 1 miss", got, topicCount)
	}
	loss := r.Curves[0].Points
	if first, last := loss[0].Value, loss[len(loss)-1].Value; last > 0.7*first {
		t.Errorf("got a loss from %g to %g, expected a decrease of 30%%", first, last)
	}
	untrained := trainModel(t, data, Options{}, &trainrun.Run{Deadline: time.Unix(1, 0)})
	if got := countCorrectTopics(untrained, title); got > topicCount/4 {
		t.Errorf("after the deadline: got %d of %d topics correct, expected at most a quarter", got, topicCount)
	}
}

func TestLabelledPairsTrainTagAssociations(t *testing.T) {
	data := Data{Documents: makeIssues(200)}
	job := func(topic int) Text { return Text{Body: "exit status", Tags: []string{fmt.Sprint("job ", topic)}} }
	for i := range 60 {
		data.Pairs = append(data.Pairs, Pair{Query: job(i % topicCount), Document: i, Mined: []int{i + 1, i + 2}})
	}
	m := trainModel(t, data, Options{
		Members: []Member{{Random: 32, Mined: 1, Margin: 0.4}},
		Epochs:  12,
	}, &trainrun.Run{})
	if got := countCorrectTopics(m, job); got < topicCount-2 {
		t.Errorf("got %d of %d topics correct, expected at most 2 misses", got, topicCount)
	}
}

func TestMarginWithBestRecallIsSelected(t *testing.T) {
	r := &trainrun.Run{}
	trainModel(t, Data{Documents: makeIssues(400)}, Options{Members: []Member{{Random: 8}}, Epochs: 8}, r)
	recalls := slices.DeleteFunc(r.Curves, func(c trainrun.Curve) bool { return c.Metric != "recall" })
	if len(recalls) != len(margins) {
		t.Fatalf("got curves %v, expected one for each margin", recalls)
	}
	selected := findArgMax(len(recalls), func(i int) float64 { return recalls[i].Points[0].Value })
	for i, curve := range recalls {
		if continued := len(curve.Points) > 1; continued != (i == selected) {
			t.Errorf("%s: got continued=%v in %v, expected only the best margin to continue",
				curve.Name, continued, recalls)
		}
	}
}

func TestTrainingIsDeterministic(t *testing.T) {
	data := Data{Documents: makeIssues(200)}
	expected := getSmallModel(t).Name()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	if got := trainModel(t, data, Options{}, &trainrun.Run{}).Name(); got != expected {
		t.Errorf("on five cores: %s, expected %s", got, expected)
	}
	if got := trainModel(t, data, Options{}, &trainrun.Run{Seed: 1}).Name(); got == expected {
		t.Error("got the same model from another seed, expected a different one")
	}
}

func TestAStoppedRunResumes(t *testing.T) {
	data := Data{Documents: makeIssues(200)}
	uninterrupted := &trainrun.Run{}
	expected := trainModel(t, data, Options{}, uninterrupted).Name()
	ctx, stop := context.WithCancel(t.Context())
	stopped := &trainrun.Run{Directory: t.TempDir(), Progress: func(_ string, done, _ int) {
		if done == 20 {
			stop()
		}
	}}
	if _, err := Train(ctx, data, Options{}, stopped); !errors.Is(err, context.Canceled) {
		t.Fatalf("got error %v, expected a cancellation", err)
	}
	resumed := &trainrun.Run{Directory: stopped.Directory, Progress: func(_ string, done, _ int) {
		if done == 1 {
			t.Error("got step 1 after resuming, expected a later one")
		}
	}}
	diff := cmp.Diff(expected, trainModel(t, data, Options{}, resumed).Name()) + cmp.Diff(uninterrupted.Curves,
		resumed.Curves)
	if diff != "" {
		t.Errorf("(-expected +got):\n%s", diff)
	}
}

func TestInvalidInputIsRejected(t *testing.T) {
	enough := makeIssues(MinDocuments)
	for _, c := range []struct {
		data     Data
		opts     Options
		expected string
	}{
		{
			Data{Documents: enough[1:]},
			Options{},
			"too few documents to train the embedder: got 99, expected at least 100",
		},
		{Data{Documents: make([]Text, 100)}, Options{}, "too few documents to train the embedder: no two share a word"},
		{Data{Documents: enough, Pairs: []Pair{{Document: 100}}}, Options{}, "pair has document index 100"},
		{Data{Documents: enough, Validation: []Pair{{Mined: []int{-1}}}}, Options{}, "pair has document index -1"},
		{Data{Documents: enough}, Options{Members: []Member{{Mined: 2}}}, "needs random or hard negatives"},
		{Data{Documents: enough}, Options{Epochs: -1}, "-1 epochs"},
		{
			Data{Documents: enough},
			Options{Members: []Member{{Hard: 1, Margin: float32(math.Inf(1))}}},
			"training diverged",
		},
	} {
		_, err := Train(t.Context(), c.data, c.opts, &trainrun.Run{})
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("got %v, expected %q", err, c.expected)
		}
	}
}

func TestTraceIsSplitFromItsIssue(t *testing.T) {
	const trace = "Traceback (most recent call last):\n  File \"/tmp/pay.py\", line 1, in <module>\n    " +
		"{}[\"currency\"]\nKeyError: 'currency'\n"
	issue := newSplitText(Text{Title: "Refunds fail", Body: "Since Monday:\n" + trace + "Any idea?"})
	random := rand.New(rand.NewPCG(1, 1))
	traces := 0
	for range 50 {
		query, positive := issue.splitRandomly(random)
		if query.Body == issue.trace && strings.Contains(query.Body, "KeyError") {
			traces++
		}
		queryValue := query.Title + query.Body
		if queryValue == "" || strings.Contains(positive.Title+positive.Body, queryValue) {
			t.Errorf("got query %q with positive %q, expected a non-empty query that the positive lacks",
				query, positive)
		}
	}
	if traces < 10 {
		t.Errorf("trace %q: got %d of 50 queries, expected at least 10", issue.trace, traces)
	}
}
