package train

import (
	"errors"
	"fmt"
	"testing"

	"example.com/culprit/internal/filelock"
	"example.com/culprit/retrieval/internal/crossencoder"
	"example.com/culprit/retrieval/internal/rank"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
)

func TestListsOfOneQueryAreHeldOutTogether(t *testing.T) {
	var lists []crossencoder.List
	for i := range 90 {
		lists = append(lists, crossencoder.List{Query: fmt.Sprint(i % 30), Grades: []float32{1, 0}})
	}
	if training, validation := splitLists(lists); len(training) != 81 || len(validation) != 9 {
		t.Errorf("got %d training and %d validation lists, expected 81 and 9", len(training), len(validation))
	}
}

func TestTrainingRequiresTheEmbedderOfTheIndex(t *testing.T) {
	st := local.Memory()
	schema := store.Schema{Dense: map[string]int{rank.Dense: 4}}
	if err := st.Rebuild(t.Context(), schema, func(store.Store) error { return nil }); err != nil {
		t.Fatal(err)
	}
	for _, disabled := range []bool{false, true} {
		err := new(Trainer).checkActiveModelsAvailable(t.Context(), st, Options{EmbedderDisabled: disabled})
		if (err == nil) != disabled {
			t.Errorf("EmbedderDisabled=%t: got error %v, expected an error only if false", disabled, err)
		}
	}
}

func TestOpenLocksTheDirectory(t *testing.T) {
	directory := t.TempDir()
	first, err := Open(directory)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	if _, err := Open(directory); !errors.Is(err, filelock.ErrLocked) {
		t.Errorf("got error %v, expected %v", err, filelock.ErrLocked)
	}
}
