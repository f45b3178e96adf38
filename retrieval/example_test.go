package retrieval_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"example.com/culprit/analyzer"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/store/local"
)

// Index some documents in memory, and look up the failure in a log. With no
// models in the options, it is ranked by words and traces alone.
func Example() {
	ctx := context.Background()
	index, err := retrieval.Open(ctx, local.Memory(), retrieval.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = index.Update(ctx, retrieval.Documents{
		{ID: "INC-1", Title: "The registry mirror times out", Text: "npm error code ETIMEDOUT"},
		{
			ID:    "INC-2",
			Title: "Small runners cannot link",
			Text:  "collect2: fatal error: ld terminated with signal 9 [Killed]",
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	build := "[42/42] Linking CXX executable shop\ncollect2: fatal error: ld terminated with signal 9 [Killed]\n"
	failures, err := analyzer.Analyze(strings.NewReader(build), analyzer.Options{Failed: true})
	if err != nil {
		log.Fatal(err)
	}
	matches, err := index.Search(ctx, retrieval.FailureQuery(failures[0]), 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(matches[0].ID, matches[0].Title)
	// Output: INC-2 Small runners cannot link
}
