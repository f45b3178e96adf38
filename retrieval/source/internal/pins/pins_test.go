package pins

import (
	"strings"
	"testing"

	st "example.com/culprit/internal/sourcetest"
)

func TestExtract(t *testing.T) {
	for text, expected := range map[string][][]string{
		"see\n'''culprit\n  first\n\nsecond\n'''\n~~~ culprit\nthird\n~~~": {{"first", "second"}, {"third"}},
		"- in a list\n  '''culprit\n  line\n  '''":                         {{"line"}},
		"> '''culprit\n> quoted\n> '''":                                    nil,
		"''''markdown\n'''culprit\nan example\n'''\n''''":                  nil,
		"<!--\n'''culprit\nfrom a template\n'''\n-->":                      nil,
		"'''culprits\nother\n'''\n'''culprit\n'''":                         nil,
		strings.Repeat(">", 60_000) + " culprit":                           nil,
	} {
		st.AssertEqual(t, Extract(strings.ReplaceAll(text, "'", "\x60")), expected)
	}
}
