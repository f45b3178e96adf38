package main

import (
	"fmt"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/culprit/internal/qdranttest"
	"example.com/culprit/retrieval/store"
	"example.com/culprit/retrieval/store/local"
	"example.com/culprit/retrieval/store/storetest"
)

func TestTuneScripts(t *testing.T) {
	qdrant := qdranttest.Start(t, "")
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/tune",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("QDRANT", qdrant)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": assertExitStatus,
			// embedded makes an index with a large and a small dense field, sooner than a model could.
			"embedded": func(ts *testscript.TestScript, _ bool, args []string) {
				st, err := local.Edit(t.Context(), ts.MkAbs(args[0]), func() {})
				ts.Check(err)
				defer st.Close()
				change := store.Change{Metadata: []byte(`{"format":1}`)}
				for i, vector := range storetest.GenerateVectors(10_000, 48) {
					change.Upsert = append(change.Upsert, store.Record{ID: fmt.Sprint(i), Dense: map[string][][]float32{"large": {vector}}})
				}
				fields := store.Schema{Dense: map[string]int{"large": 48, "small": 2}}
				ts.Check(st.Rebuild(t.Context(), fields, func(newStore store.Store) error { return newStore.Write(t.Context(), change) }))
			},
		},
	})
}
