package attribution

import (
	_ "embed"
	"math"
	"slices"
	"sync"

	"example.com/culprit/internal/ltr"
)

// priorWeights score a row before any training. They are set by hand, so that evidence which
// generated cases rarely have, such as a renamed file, still counts. The trees correct them.
var priorWeights = row{
	nearFirstLocation:  1.5,
	nearDiagnostic:     3,
	nearAnyLocation:    1.5,
	inLocationFunction: 1,
	inLocationFile:     0.5,
	inNamedFile:        1,
	inRemovedNamedFile: 4,
	inCommandFile:      1.5,
	quotedInCommand:    2.5,
	inTestedFile:       1,
	sameLanguage:       0.5,
	atStrongMatch:      6,
	inMatchedFile:      0.5,

	quotedInOutput:       0.5,
	literalInOutput:      1,
	introducedInHeadline: 1,
	droppedInHeadline:    1.5,
	introducedInExcerpt:  0.5,
	droppedInExcerpt:     1,
	rarestInOutput:       0.5,
	functionInOutput:     0.5,

	calledByTest:       1.5,
	functionInTestName: 1,
	fileInTestName:     0.5,
	stemsInTestName:    1,
	stemsInTestSource:  0.3,
	missingNameOnLine:  2,
	nearMissInOutput:   1,
	rarestInTestSource: 0.5,

	inFailedTest:        0.5,
	nearAssertion:       2,
	editedValueInOutput: 3,

	changesValue:         0.7,
	isLogic:              0.5,
	inertWithoutLinter:   -6,
	isUnrelatedTest:      -2,
	isWithoutIdentifiers: -1,
	inLockFile:           -1,
	// A file with a hundred times as many changed lines is not a hundred times as likely to be the cause.
	logFileLineCount: -0.5,

	isOutside:                   0.5,
	outsideWithEnvironmentError: 4,
}

// outsideGrowth keeps the probability of an outside cause from vanishing merely because a diff is large.
const outsideGrowth = 0.4

//go:embed model.txt
var builtInTrees []byte

// A Model scores candidates.
type Model struct{ trees *ltr.Model }

var loadBuiltInModel = sync.OnceValue(func() *Model {
	var trees ltr.Model
	if err := trees.UnmarshalText(builtInTrees); err != nil || trees.Features() != int(featureCount) {
		return &Model{}
	}
	return &Model{trees: &trees}
})

// MarshalText returns the content of model.txt.
func (m *Model) MarshalText() ([]byte, error) { return m.trees.MarshalText() }

func (r *row) computePriorScore() float64 {
	score := outsideGrowth * r[isOutside] * r[logCandidateCount]
	for i, value := range r {
		score += priorWeights[i] * value
	}
	return float64(score)
}

func (m *Model) computeScores(rows []row) []float64 {
	scores := make([]float64, len(rows))
	for i := range rows {
		scores[i] = rows[i].computePriorScore()
		if m.trees != nil {
			scores[i] += m.trees.Score(rows[i][:])
		}
	}
	return scores
}

func computeSoftmax(scores []float64) []float64 {
	highest := slices.Max(scores)
	probabilities := make([]float64, len(scores))
	total := 0.0
	for i, score := range scores {
		probabilities[i] = math.Exp(score - highest)
		total += probabilities[i]
	}
	for i := range probabilities {
		probabilities[i] /= total
	}
	return probabilities
}
