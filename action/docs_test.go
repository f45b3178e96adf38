package action

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/retrieval"
)

func TestReportFieldsAndConfigurationKeysAreDocumented(t *testing.T) {
	// masked_at occurs only in the report that is stored in a comment's marker.
	undocumentedNames := []string{"", "-", "masked_at"}
	tests := []struct {
		path, tag string
		values    []any
	}{
		{"../docs/reference.md", "json", []any{
			report.Report{},
			report.Failure{},
			report.JobRef{},
			report.Verdict{},
			report.Evidence{},
			report.Explanation{},
			retrieval.Match{},
			format.Frame{},
			config.Hint{},
		}},
		{"../docs/configuration.md", "yaml", []any{config.Config{}, config.Sources{}, config.Hint{}}},
	}
	for _, test := range tests {
		page, err := os.ReadFile(test.path)
		if err != nil {
			t.Fatal(err)
		}
		for _, value := range test.values {
			for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
				name, _, _ := strings.Cut(field.Tag.Get(test.tag), ",")
				if !slices.Contains(undocumentedNames, name) && !strings.Contains(string(page), "`"+name+"`") {
					t.Errorf("%s does not document `%s`", test.path, name)
				}
			}
		}
	}
}
