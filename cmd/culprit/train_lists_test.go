package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/culprit/internal/berttest"
)

// tinyBERT writes a checkpoint, and lists whose right passage is the one with a z: tinybert DIR LISTS.
func tinyBERT(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.Mkdir(ts.MkAbs(args[0]), 0o777))
	for name, content := range berttest.NewCrossEncoder(1) {
		ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(args[0]), name), content, 0o666))
	}
	var rows strings.Builder
	for i := range 50 {
		a := 'a' + i%25
		b := 'a' + i/2
		fmt.Fprintf(&rows, `{"query": "%c %c", "passages": [{"passage_text": "%c %c", "is_selected": 0}, `, a, b, b, a)
		fmt.Fprintf(&rows, `{"passage_text": "%c z", "is_selected": 1}, {"passage_text": "%c", "is_selected": 0}]}`+"\n", b, a)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(rows.String()), 0o666))
}
