package retrieval_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/culprit/analyzer"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store/local"
)

func makeDate(n int) time.Time { return time.Date(2025, 1, n, 0, 0, 0, 0, time.UTC) }

const (
	poolError = "sqlalchemy.exc.TimeoutError: QueuePool limit of size 5 overflow 10 reached, connection timed out"
	mapError  = "fatal error: concurrent map writes in sessionCache.Evict"
	peerError = "npm error ERESOLVE unable to resolve dependency tree for @acme/datepicker"
)

func makeKnownIssues() []doc {
	return []doc{
		{
			ID:      "pool",
			Title:   "Checkout tests hang under load",
			Text:    "Seen on main:\n```\n" + poolError + "\n```",
			Created: makeDate(1),
			State:   "open",
		},
		{
			ID:       "map",
			Title:    "Crash when sessions expire",
			Text:     "It happens about once a week.",
			Comments: []retrieval.Comment{{Text: mapError, Created: makeDate(9)}},
			Created:  makeDate(2),
		},
		{ID: "peer", Title: "Cannot install after the React upgrade", Text: peerError, Created: makeDate(3)},
	}
}

// makeUnrelatedIssues returns issues that share words with the errors but report none of them.
func makeUnrelatedIssues(n int) []doc {
	components := strings.Fields("checkout session pool cache connection dependency test install map limit")
	problems := []string{
		"is slow to start", "fails with an error on Windows", "needs better docs", "timed out once",
		"should be configurable",
	}
	docs := make([]doc, n)
	for i := range docs {
		title := fmt.Sprint("The ", components[i%10], " ", components[i/10%10], " ", problems[i/7%5])
		docs[i] = doc{
			ID:      fmt.Sprint(i),
			Title:   title,
			Text:    "Since the last release, " + title + ".",
			Created: makeDate(1 + i%200),
		}
	}
	return docs
}

func TestOnlyASpecificErrorIsConfident(t *testing.T) {
	embedder, reranker := newFakeModels(t)
	for name, opts := range map[string]retrieval.Options{
		"sparse": {},
		"models": {Embedder: embedder, Reranker: reranker},
	} {
		for _, others := range []int{0, 30, 1000} {
			ix := buildTestIndex(t, opts, append(makeKnownIssues(), makeUnrelatedIssues(others)...)...)
			for query, id := range map[string]string{
				poolError: "pool", mapError: "map", peerError: "peer",
				strings.ReplaceAll(poolError, "5", "20"):                           "pool",
				"KeyError: 'shipping_address'":                                     "",
				"fatal error: all goroutines are asleep - deadlock!":               "",
				"requests.exceptions.ConnectTimeout: connection timed out":         "",
				"npm error code E404 package @acme/charts is not in this registry": "",
				"Error: Process completed with exit code 1.":                       "",
			} {
				assertEqual(t, fmt.Sprint(name, " among ", others, ": ", query),
					ix.findConfidentIDs(newTextQuery(query)), id)
			}
			ix.assertWarnings()
		}
	}
}

func TestAGenericFailureIsNeverConfident(t *testing.T) {
	const line = "Error: Process completed with exit code 1."
	ix := buildTestIndex(t, retrieval.Options{}, doc{ID: "a", Title: line, Text: "./scripts/deploy_preview.sh\n" + line})
	assertEqual(t, "as text", ix.findConfidentIDs(newTextQuery(line)), "")
	failure := analyzer.Failure{Headline: line, Excerpt: "./scripts/deploy_preview.sh\n" + line, Generic: true}
	assertEqual(t, "as a failure", ix.findConfidentIDs(retrieval.FailureQuery(failure)), "")
}

func TestFailureQueryRemovesDuplicateLines(t *testing.T) {
	q := retrieval.FailureQuery(analyzer.Failure{
		Headline: "KeyError: 'sku'", Excerpt: "cart.py:3: in add\nE   boom", Tests: []string{"test_add"},
		Trace: "shop.py:9: in buy\n  cart.py:3: in add",
	})
	assertEqual(t, "text", q.Text, "KeyError: 'sku'\ntest_add\ncart.py:3: in add\nE   boom\nshop.py:9: in buy")
}

func TestQueryCutoffExcludesNewerContent(t *testing.T) {
	ix := buildTestIndex(t, retrieval.Options{},
		append(makeKnownIssues(), doc{ID: "guide", Text: "How to resolve a dependency"})...)
	assertEqual(t, "before the issue", joinIDs(ix.search(retrieval.Query{
		Text:   "resolve dependency tree",
		Before: makeDate(3),
	})), "guide")
	assertEqual(t, "after the issue", ix.findConfidentIDs(retrieval.Query{Text: peerError, Before: makeDate(4)}), "peer")
	assertEqual(t, "before the comment", ix.findConfidentIDs(retrieval.Query{Text: mapError, Before: makeDate(8)}), "")
}

func TestDuplicatesResolveToTheirOriginal(t *testing.T) {
	ix := buildTestIndex(t, retrieval.Options{},
		doc{ID: "original", Title: "Tidy up", State: "open", Created: makeDate(1)},
		doc{ID: "second", Title: "Nothing alike", DuplicateOf: "original", Created: makeDate(2)},
		doc{ID: "third", Text: poolError, DuplicateOf: "second", State: "closed", Created: makeDate(3)},
		doc{ID: "fourth", Text: poolError, DuplicateOf: "original", State: "closed", Created: makeDate(4)},
		doc{ID: "orphan", Text: "zebra", DuplicateOf: "not indexed"},
		doc{ID: "early", Text: "giraffe", DuplicateOf: "late", Created: makeDate(1)},
		doc{ID: "late", Text: "okapi", DuplicateOf: "early", Created: makeDate(5)},
	)
	matches := ix.search(newTextQuery(poolError))
	assertEqual(t, "matches", joinIDs(matches), "original")
	assertEqual(t, "state and confidence", fmt.Sprint(matches[0].State, " ", matches[0].Confident), "open true")
	assertEqual(t, "original not indexed", joinIDs(ix.search(newTextQuery("zebra"))), "orphan")
	assertEqual(t, "original not yet written",
		joinIDs(ix.search(retrieval.Query{Text: "giraffe", Before: makeDate(2)})), "early")
	assertEqual(t, "a circle", len(ix.search(newTextQuery("giraffe"))), 1)
}

func TestPins(t *testing.T) {
	ix := buildTestIndex(t, retrieval.Options{}, append(makeKnownIssues(),
		doc{
			ID:      "pinned",
			Title:   "Upstream bug",
			Created: makeDate(5),
			Pins:    [][]string{{"in test_pay", "QueuePool  limit"}, {"no route to builder02"}},
		},
		doc{
			ID: "greedy",
			Pins: [][]string{
				{"Process completed with exit code 1."},
				{"Error"},
				{"AssertionError"},
				{"Traceback (most recent call last):"},
				{"", " "},
				{},
			},
		},
	)...)
	ix.assertWarnings(`ignoring a pin in "greedy"`)
	for query, id := range map[string]string{
		"shop.py:3: in test_pay\nE " + poolError: "pinned",
		"ssh: no route to builder02.":            "pinned",
		"ssh: no route to builder021":            "",
		"in test_payout\nQueuePool limit":        "",
		"in test_pay":                            "",
		"Traceback (most recent call last):\nAssertionError\nError: Process completed with exit code 1.": "",
	} {
		matches := slices.DeleteFunc(ix.search(newTextQuery(query)), func(m retrieval.Match) bool { return !m.Pinned })
		assertEqual(t, query, joinIDs(matches), id)
	}
	first := ix.search(newTextQuery("in test_pay\n" + poolError))[0]
	assertEqual(t, "first match", fmt.Sprint(first.ID, " ", first.Probability, first.Confident), "pinned 1 true")
	assertEqual(t, "before the pin's issue", ix.findConfidentIDs(retrieval.Query{
		Text:   "no route to builder02",
		Before: makeDate(4),
	}), "")
}

func TestBoilerplatePinIsIgnored(t *testing.T) {
	for line, pinned := range map[string]bool{
		"panic: runtime error: invalid memory address or nil pointer dereference": false,
		"expected: <true> but was: <false>":                                       false,
		"AssertionError: assert False":                                            false,
		"expect(received).toBe(expected) // Object.is equality":                   false,
		"During handling of the above exception, another exception occurred:":     false,
		"called `Option::unwrap()` on a `None` value":                             false,
		"AssertionError: assert cart.total_cents == 1999":                         true,
		"TypeError: Cannot read properties of undefined (reading 'invoiceId')":    true,
	} {
		ix := buildTestIndex(t, retrieval.Options{}, doc{ID: "a", Text: line, Pins: [][]string{{line}}})
		assertEqual(t, line, ix.search(newTextQuery(line))[0].Pinned, pinned)
	}
}

func TestSearchContinuesWithoutAFailingModel(t *testing.T) {
	embedder, reranker := newFakeModels(t)
	ix := buildTestIndex(t, retrieval.Options{Embedder: embedder, Reranker: reranker},
		append(makeKnownIssues(), makeUnrelatedIssues(30)...)...)
	ix.search(newTextQuery(poolError))
	assertEqual(t, "texts cross-encoded for a clear winner", len(reranker.inputs), 0)
	embedder.remainingCalls = 0
	reranker.remainingCalls = 0
	for range 2 {
		assertEqual(t, "confident", ix.findConfidentIDs(newTextQuery(poolError)), "pool")
		assertEqual(t, "matches", len(ix.search(newTextQuery("since the last release"))), 10)
	}
	ix.assertWarnings("without dense vectors: model failed", "without the cross-encoder: model failed")
}

func TestAnEmptyIndexHasNoMatches(t *testing.T) {
	assertEqual(t, "matches",
		len(openTestIndex(t, local.Memory(), retrieval.Options{}).search(newTextQuery(poolError))), 0)
}

func TestAnyQueryGetsOrderedProbabilities(t *testing.T) {
	embedder, reranker := newFakeModels(t)
	ix := buildTestIndex(t, retrieval.Options{Embedder: embedder, Reranker: reranker},
		append(makeKnownIssues(), append(makeUnrelatedIssues(20), doc{ID: "blank"})...)...)
	word := rapid.OneOf(rapid.SampledFrom(strings.Fields(poolError+" "+mapError+" the cache")), rapid.Just("\n"),
		rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		q := retrieval.Query{Title: word.Draw(t, "title"), Text: strings.Join(rapid.SliceOf(word).Draw(t, "words"), " ")}
		last, sum := 1.0, 0.0
		for _, m := range ix.search(q) {
			if math.IsNaN(m.Probability) || m.Probability < 0 || m.Probability > last+1e-9 {
				t.Fatalf("got probability %v after %v, expected a non-increasing sequence", m.Probability, last)
			}
			last = m.Probability
			sum += m.Probability
		}
		if sum > 1+1e-9 {
			t.Fatalf("got a sum of probabilities of %v, expected at most 1", sum)
		}
	})
}

func TestConcurrentSearches(t *testing.T) {
	ix := buildTestIndex(t, retrieval.Options{}, makeKnownIssues()...)
	var searches sync.WaitGroup
	for range 8 {
		searches.Go(func() { assertEqual(t, "confident", ix.findConfidentIDs(newTextQuery(peerError)), "peer") })
	}
	searches.Wait()
}

func TestSearchReturnsChangesOfAnotherWriter(t *testing.T) {
	reader := buildTestIndex(t, retrieval.Options{}, doc{ID: "a", Title: "Disk full"})
	assertEqual(t, "before", reader.search(newTextQuery("disk"))[0].Title, "Disk full")
	openTestIndex(t, reader.store, retrieval.Options{}).update(newFakeSource(doc{ID: "a", Title: "Disk nearly full"}))
	assertEqual(t, "after", reader.search(newTextQuery("disk"))[0].Title, "Disk nearly full")
}
