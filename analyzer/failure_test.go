package analyzer_test

import (
	"testing"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
)

func TestLocationIsTheInnermostProjectFrame(t *testing.T) {
	library := format.Frame{File: "site-packages/requests/api.py", Line: 59, Dependency: true}
	project := format.Frame{File: "shop/cart.py", Line: 3}
	for name, test := range map[string]struct {
		frames   []format.Frame
		expected format.Frame
	}{
		"no frame":            {},
		"only a library":      {frames: []format.Frame{library}},
		"below a library":     {[]format.Frame{library, project, {File: "main.py"}}, project},
		"below a native call": {[]format.Frame{{Function: "sort"}, project}, project},
	} {
		got, ok := analyzer.Failure{Frames: test.frames}.Location()
		if got != test.expected || ok != (test.expected.File != "") {
			t.Errorf("%s: got %+v (found: %v), expected %+v", name, got, ok, test.expected)
		}
	}
}
