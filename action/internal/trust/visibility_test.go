package trust_test

import (
	"testing"

	"example.com/culprit/action/internal/trust"
	"example.com/culprit/retrieval"
)

func TestRestrictMatch(t *testing.T) {
	tests := []struct {
		name             string
		source, audience string
		isShareable      bool
		expectedTitle    string
	}{
		{name: "own repository", source: "acme/Shop", audience: "acme/shop", expectedTitle: "Merger plans"},
		{name: "other repository", source: "acme/plans", audience: "acme/shop", expectedTitle: "PAY-12"},
		{name: "shareable", source: "acme/plans", audience: "acme/shop", isShareable: true, expectedTitle: "Merger plans"},
		{name: "both unknown", expectedTitle: "PAY-12"},
	}
	for _, test := range tests {
		match := retrieval.Match{ID: "PAY-12", Title: "Merger plans", Repository: test.source, Shareable: test.isShareable}
		if title := trust.RestrictMatch(match, test.audience).Title; title != test.expectedTitle {
			t.Errorf("%s: title is %q, expected %q", test.name, title, test.expectedTitle)
		}
	}
}
