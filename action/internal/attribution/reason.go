package attribution

import (
	"maps"

	"example.com/culprit/analyzer/format"
)

// minReasonWeight is the rarity from which a shared identifier is worth naming.
const minReasonWeight = 0.5

// formatReason states the strongest fact behind a suspect. Text in backticks is code.
func (c *Change) formatReason(q *query, suspect *candidate, features *row) string {
	for _, match := range q.matches {
		if features[atStrongMatch] == 1 && match.file == suspect.file && match.IsByName() {
			return match.reason
		}
	}
	// An ordinary word that a test's title or message shares with the line says little.
	named := maps.Clone(q.headlineWords)
	maps.DeleteFunc(named, func(word string, _ bool) bool {
		return q.failure.Kind == format.Test && !isCodeLike(word) && !q.missingNames[word]
	})
	dropped := c.rarity.measureOverlap(suspect.dropped, named)
	introduced := c.rarity.measureOverlap(suspect.introduced, named)
	switch {
	case features[editedValueInOutput] >= minReasonWeight:
		return "it changes a value of the test that the output contains"
	case features[nearAssertion] == 1:
		return "this is where the test failed"
	case features[inFailedTest] == 1:
		return "it is part of the failed test"
	case features[nearAnyLocation] == 1:
		return "the error points at this line"
	case features[inRemovedNamedFile] == 1:
		return "it removes or renames a file that the output names"
	case features[quotedInCommand] == 1:
		return "it is part of the failed command"
	case features[quotedInOutput] == 1:
		return "the output quotes this line"
	case dropped.best >= max(minReasonWeight, introduced.best):
		return "it removes `" + dropped.rarest + "`, which the error names"
	case features[literalInOutput] == 1:
		return "it changes a string that the output contains"
	case introduced.best >= minReasonWeight:
		return "it adds `" + introduced.rarest + "`, which the error names"
	case features[inLocationFunction] == 1:
		return "the error points into this function"
	case features[calledByTest] == 1 && len(q.failure.Tests) > 0:
		return "the failed test uses this function"
	case features[nearAnyLocation] >= 1.0/(1+suspectRadius):
		return "the error points next to this line"
	case features[functionInTestName] == 1:
		return "the failed test is named after this function"
	case features[calledByTest] > 0:
		return "the failing code leads to this function"
	case features[inNamedFile] == 1:
		return "the output names this file"
	case features[inTestedFile] == 1:
		return "the failed test is named after this file"
	}
	return "no other changed line fits the failure better"
}
