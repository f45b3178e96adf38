package crossencoder

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/culprit/internal/berttest"
	"example.com/culprit/retrieval/internal/bert"
	"example.com/culprit/retrieval/internal/trainrun"
)

// The backend is empty, so any work at all would crash.
func TestInvalidRequestsAreRejectedEarly(t *testing.T) {
	type request struct {
		lists, validation []List
		Options
		out string
	}
	changed := func(name, content string) string {
		files := berttest.NewCrossEncoder(1)
		files[name] = []byte(content)
		if content == "" {
			delete(files, name)
		}
		return files.Save(t)
	}
	for expected, invalidate := range map[string]func(*request){
		"needs 20 with a positive and a negative passage, and has 19": func(r *request) { r.lists = r.lists[:19] },
		"has 0 (of 30 lists, 30 have no positive)": func(r *request) {
			for _, l := range r.lists {
				clear(l.Grades)
			}
		},
		"list 2 has 1 grades for 12 passages": func(r *request) { r.lists[1].Grades = []float32{1} },
		"list 3 has a grade that is not a non-negative": func(r *request) {
			r.lists[2].Grades[0] = float32(math.NaN())
		},
		"no validation list has a positive and a negative": func(r *request) {
			r.validation = []List{{Passages: []string{"a", "b"}}}
		},
		`model_type is "roberta", expected "bert"$`: func(r *request) {
			r.Base = changed("config.json", `{"model_type": "roberta"}`)
		},
		"has no tokenizer.json": func(r *request) { r.Base = changed("tokenizer.json", "") },
		"model.safetensors": func(r *request) {
			r.Base = changed("model.safetensors", "cut short")
		},
		"no such directory":               func(r *request) { r.Base = "missing" },
		"insufficient memory":             func(r *request) { r.Memory = 1000 },
		`loss is "hinge"`:                 func(r *request) { r.Loss = "hinge" },
		"epochs is NaN, expected above 0": func(r *request) { r.Epochs = math.NaN() },
		"learning rate is -1":             func(r *request) { r.LearningRate = -1 },
		"is not empty":                    func(r *request) { r.out = r.Base },
		"not a directory": func(r *request) {
			r.out = filepath.Join(r.Base, "config.json", "model")
		},
	} {
		dir := t.TempDir()
		r := request{lists: makeLetterLists(30, 1), Options: newTinyOptions(t), out: filepath.Join(dir, "model")}
		invalidate(&r)
		_, err := Train(t.Context(), Backend{}, r.lists, r.validation, r.Options, r.out, &trainrun.Run{})
		if err == nil || !strings.Contains(err.Error()+"$", expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
		if remaining, _ := os.ReadDir(dir); len(remaining) > 0 {
			t.Errorf("%s: got files %v, expected an empty directory", expected, remaining)
		}
	}
}

func TestALargerBaseTrainsFewerLayersByDefault(t *testing.T) {
	for hidden, expected := range map[int]int{384: 6, 512: 3, 768: 2, 1024: 2} {
		if got := getDefaultLayerCount(bert.Config{HiddenSize: hidden, IntermediateSize: 4 * hidden}); got != expected {
			t.Errorf("a base %d wide trains %d layers, expected %d", hidden, got, expected)
		}
	}
}
