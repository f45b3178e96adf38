// Package trackertest generates an issue tracker with a triage convention for a ranker to learn.
package trackertest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"example.com/culprit/retrieval"
)

// A Topic is one bug with three reports and a later duplicate.
type Topic struct {
	// Reports are oldest first. By convention the first stays open and is the duplicate's
	// original, although the later ones are more similar to the duplicate.
	Reports   [3]retrieval.Document
	Duplicate retrieval.Document
}

// GenerateTopics returns the same n topics on every call, oldest first.
func GenerateTopics(n int) []Topic {
	random := rand.New(rand.NewPCG(1, 1))
	generateWords := func(n int) string {
		var text strings.Builder
		for i := range 6 * n {
			text.WriteByte([]string{"bdfgklmnprstvz", "aeiou"}[i%2][random.IntN([]int{14, 5}[i%2])])
			if i%6 == 5 {
				text.WriteByte(' ')
			}
		}
		return text.String()
	}
	topics := make([]Topic, n)
	for i := range topics {
		subject := generateWords(3)
		detail := generateWords(2)
		newReport := func(name string, day int, text string) retrieval.Document {
			return retrieval.Document{
				ID: fmt.Sprint(name, i), Title: subject + "breaks", Text: text + generateWords(4), State: "closed",
				Created: time.Date(2020, 1, 1+3*i+day, 0, 0, 0, 0, time.UTC),
			}
		}
		t := &topics[i]
		t.Reports = [3]retrieval.Document{
			newReport("first", 0, subject), newReport("second", 10, subject+detail),
			newReport("third", 20, subject+detail),
		}
		t.Duplicate = newReport("duplicate", 21, subject+detail)
		t.Reports[0].State = "open"
		t.Duplicate.DuplicateOf = t.Reports[0].ID
	}
	return topics
}

// ListDocuments returns the topics' reports and duplicates.
func ListDocuments(topics []Topic) retrieval.Documents {
	var docs retrieval.Documents
	for _, t := range topics {
		docs = append(append(docs, t.Reports[:]...), t.Duplicate)
	}
	return docs
}
