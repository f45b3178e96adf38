// Package attribution ranks the changed lines of a diff against a failure. Each line is a
// candidate with features, and a model gives each a probability, and one to a cause outside
// the diff. It only reads text, and runs nothing.
package attribution

import (
	"cmp"
	"math"
	"slices"

	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
)

const (
	maxSuspects       = 3
	maxRankedFailures = 12
	// poolingWeight is the share of a failed test's score that comes from all failed tests.
	poolingWeight = 0.5
	// suspectRadius is the distance in lines within which candidates are one suspect.
	suspectRadius = 3
	// minProbability omits suspects that are not worth a reader's time.
	minProbability = 0.01
	// confidentProbability is the least at which a suspect is stated as the likely cause.
	confidentProbability = 0.7
	// LikelyProbability is the least [Result.Probability] at which a change may be blamed.
	LikelyProbability = 0.7
)

// A FileReader returns the content of a file of the repository, or "" if it is not available.
// The content may be that of any commit near the change.
type FileReader func(path string) string

// A Change is a diff that is indexed for ranking.
type Change struct {
	files      []*changedFile
	candidates []candidate
	words      wordIndex
	rarity     rarityTable
	stemRarity rarityTable
	functions  callGraph
	readFile   FileReader
}

// NewChange indexes files. readFile may be nil.
func NewChange(files []diff.File, readFile FileReader) *Change {
	if readFile == nil {
		readFile = func(string) string { return "" }
	}
	c := &Change{files: parseFiles(files, readFile), readFile: readFile}
	for _, file := range c.files {
		c.candidates = append(c.candidates, listCandidates(file)...)
	}
	c.words = newWordIndex(c.files)
	c.rarity = newRarityTable(c.files)
	c.stemRarity = newStemRarityTable(c.candidates)
	c.functions = newCallGraph(c.files)
	return c
}

// A Result is what a diff says of one failure.
type Result struct {
	// Suspects are best first.
	Suspects []report.Suspect
	// Probability is that the cause is in the diff, judging by the failure's text alone.
	Probability float64
	// IsEnvironmentError is true for a timeout or an error of the operating system, which occurs in
	// whatever code is running, and for a missing package that the change neither imports nor installs.
	IsEnvironmentError bool
	// Match is the strongest direct match.
	Match Match
}

// Rank returns the likeliest causes of each of a run's failures by the built-in model.
func (c *Change) Rank(failures []*analyzer.Failure) []Result {
	if len(c.candidates) == 0 {
		return make([]Result, len(failures))
	}
	return c.RankWith(loadBuiltInModel(), failures)
}

// RankWith is Rank with another model. Failures beyond maxRankedFailures get only a Match
// and a Probability of 0.5.
func (c *Change) RankWith(model *Model, failures []*analyzer.Failure) []Result {
	var rankings []*ranking
	for _, failure := range failures[:min(len(failures), maxRankedFailures)] {
		q := c.newQuery(failure)
		rows := c.computeRows(q)
		rankings = append(rankings, &ranking{query: q, rows: rows, scores: model.computeScores(rows)})
	}
	poolTestScores(rankings)
	var results []Result
	for _, r := range rankings {
		results = append(results, c.selectSuspects(r))
	}
	for _, failure := range failures[len(rankings):] {
		results = append(results, Result{Probability: 0.5, Match: selectStrongest(c.findMatches(failure))})
	}
	return results
}

// A ranking has a row and a score for each candidate, and last for a cause outside the diff.
type ranking struct {
	query  *query
	rows   []row
	scores []float64
}

// poolTestScores moves the scores of failed tests towards their mean, since tests that fail
// together mostly share a cause. A test with clear evidence of its own keeps its suspect.
func poolTestScores(rankings []*ranking) {
	tests := slices.DeleteFunc(slices.Clone(rankings), func(r *ranking) bool {
		return r.query.failure.Kind != format.Test
	})
	if len(tests) < 2 {
		return
	}
	for i := range tests[0].scores {
		mean := 0.0
		for _, r := range tests {
			mean += r.scores[i] / float64(len(tests))
		}
		for _, r := range tests {
			r.scores[i] += poolingWeight * (mean - r.scores[i])
		}
	}
}

func (c *Change) selectSuspects(r *ranking) Result {
	probabilities := computeSoftmax(r.scores)
	outside := len(c.candidates)
	result := Result{Probability: roundProbability(1 - probabilities[outside]), Match: selectStrongest(r.query.matches)}
	isUnrelatedDependency := r.query.isMissingDependency() && result.Match.Strength < WeakMatch && !c.ChangesManifest()
	result.IsEnvironmentError = r.query.isResourceError || isUnrelatedDependency

	remaining := probabilities[:outside]
	for range maxSuspects {
		best, probability := c.takeBestWindow(remaining)
		if probability < minProbability {
			break
		}
		suspect := c.candidates[best].toSuspect()
		suspect.Probability = roundProbability(probability)
		suspect.IsConfident = probability >= confidentProbability
		suspect.Reason = c.formatReason(r.query, &c.candidates[best], &r.rows[best])
		result.Suspects = append(result.Suspects, suspect)
	}
	slices.SortStableFunc(result.Suspects, func(a, b report.Suspect) int {
		return cmp.Compare(b.Probability, a.Probability)
	})
	return result
}

// takeBestWindow returns the candidate that is likeliest together with its neighbours, and
// their total probability, which it sets to zero.
func (c *Change) takeBestWindow(probabilities []float64) (best int, total float64) {
	bestScore := 0.0
	for i, probability := range probabilities {
		start, end := c.findNeighbours(i)
		sum := 0.0
		for _, neighbour := range probabilities[start:end] {
			sum += neighbour
		}
		// A line's own probability counts three times, so that a window is centred on its best line.
		if score := sum + 2*probability; probability > 0 && score > bestScore {
			bestScore = score
			best = i
			total = sum
		}
	}
	start, end := c.findNeighbours(best)
	clear(probabilities[start:end])
	return best, total
}

// findNeighbours returns the range of the candidates within suspectRadius of one.
func (c *Change) findNeighbours(index int) (start, end int) {
	center := &c.candidates[index]
	isNear := func(other *candidate) bool {
		return other.file == center.file && getDistance(other.line, center.line) <= suspectRadius
	}
	start, end = index, index+1
	for start > 0 && isNear(&c.candidates[start-1]) {
		start--
	}
	for end < len(c.candidates) && isNear(&c.candidates[end]) {
		end++
	}
	return start, end
}

func getDistance(a, b int) int { return max(a-b, b-a) }

func roundProbability(probability float64) float64 { return math.Round(probability*100) / 100 }
