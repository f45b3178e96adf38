package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/culprit/internal/trackertest"
)

// tracker writes the issues of some topics, and of one more whose duplicate is
// not filed yet: tracker 80 issues.jsonl duplicate.txt.
func tracker(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	topics := trackertest.GenerateTopics(n + 1)
	var rows bytes.Buffer
	for _, d := range append(trackertest.ListDocuments(topics[:n]), topics[n].Reports[:]...) {
		ts.Check(json.NewEncoder(&rows).Encode(map[string]any{
			"_id": d.ID, "title": d.Title, "text": d.Text,
			"metadata": map[string]any{"created": d.Created, "state": d.State, "duplicate_of": d.DuplicateOf},
		}))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), rows.Bytes(), 0o666))
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(topics[n].Duplicate.Title+"\n"+topics[n].Duplicate.Text), 0o666))
}
