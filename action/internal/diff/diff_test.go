package diff_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/action/internal/diff"
)

func TestLines(t *testing.T) {
	file := diff.File{Patch: "@@ -1,3 +1,3 @@ func a() {\n one\n--- two\n+++ zwei\n\n" +
		"@@ -20,2 +20,2 @@\n twenty\n-last\n\\ No newline at end of file\n+letzte\r"}
	expected := []diff.Line{
		{Number: 2, Text: "-- two"},
		{Number: 2, Text: "++ zwei", Added: true},
		{Number: 21, Text: "last"},
		{Number: 21, Text: "letzte", Added: true},
	}
	changed := slices.DeleteFunc(file.LinesInContext(), func(line diff.Line) bool { return line.Context })
	if difference := cmp.Diff(expected, changed); difference != "" {
		t.Errorf("Lines (-expected +actual):\n%s", difference)
	}
	if lines := new(diff.File).LinesInContext(); lines != nil {
		t.Errorf("got lines %v for a file without a patch, expected none", lines)
	}
}
