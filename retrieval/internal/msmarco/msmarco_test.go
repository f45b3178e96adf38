package msmarco

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
)

func TestParseGrades(t *testing.T) {
	const template = `{"query": "q", "passages": [{"passage_text": "a", %s}, {"passage_text": "b", %s}]}`
	for labels, expected := range map[[2]string][]float32{
		{`"is_selected": 1`, `"is_selected": 0`}:                {1, 0},
		{`"is_selected": false`, `"is_selected": true`}:         {0, 1},
		{`"is_selected": 1, "grade": 3`, `"grade": -1`}:         {3, 0},
		{`"is_selected": 1, "grade": null`, `"url": "no mark"`}: {1, 0},
		{`"url": "a"`, `"url": "b"`}:                            nil,
	} {
		line := fmt.Sprintf(template, labels[0], labels[1])
		var encoded encodedRow
		if err := json.Unmarshal([]byte(line), &encoded); err != nil {
			t.Fatal(err)
		}
		row, err := encoded.toRow("test")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := row.ParseGrades(); err != nil || !slices.Equal(got, expected) {
			t.Errorf("%s: got %v and error %v, expected %v", line, got, err, expected)
		}
	}
}
