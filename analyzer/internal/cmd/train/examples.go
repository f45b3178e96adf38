package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
)

// A trainingExample is a rank.Example with its origin.
//
// Few logs have labels, and the parsers recognize most of their tools. So each log is also
// used with its findings removed, as if its tool had no parser. For an unlabeled log, the
// removed findings are the labels.
type trainingExample struct {
	rank.Example
	// project is empty for a fixture, which belongs to no fold.
	project string
	kind    exampleKind
}

type exampleKind int

const (
	labeledKind exampleKind = iota
	labeledTravisKind
	findingsHiddenKind
	parserLabeledKind
	fixtureKind
	syntheticKind
)

// kindWeights favor recent log formats and human labels.
var kindWeights = [...]float64{
	labeledKind: 1, labeledTravisKind: 0.7, findingsHiddenKind: 0.3,
	parserLabeledKind: 0.3, fixtureKind: 0.4, syntheticKind: 0.15,
}

// assignWeights divides the weight of each example by the square root of the number of
// examples with its project and kind, because a project's logs are similar.
func assignWeights(trainingSet []trainingExample) []rank.Example {
	type origin struct {
		project string
		kind    exampleKind
	}
	counts := map[origin]float64{}
	for _, example := range trainingSet {
		counts[origin{example.project, example.kind}]++
	}
	var examples []rank.Example
	for _, example := range trainingSet {
		example.Weight = kindWeights[example.kind]
		if example.kind < fixtureKind {
			example.Weight /= math.Sqrt(counts[origin{example.project, example.kind}])
		}
		examples = append(examples, example.Example)
	}
	return examples
}

func buildTrainingSet(cases []*logCase, analyzerDirectory string) ([]trainingExample, error) {
	var trainingSet []trainingExample
	var benignOutputs []benignOutput
	sampled := map[string]bool{}
	for _, c := range cases {
		log, passing, err := c.readLogs()
		if err != nil {
			return nil, err
		}
		caseExamples, err := c.buildExamples(log, passing)
		if err != nil {
			return nil, fmt.Errorf("build the examples of case %s: %w", c.ID, err)
		}
		trainingSet = append(trainingSet, caseExamples...)
		// The logs of one project are similar, so sample one.
		if !sampled[c.getProject()] {
			outputs := findBenignOutputs(log, c.getProject())
			benignOutputs = append(benignOutputs, outputs...)
			sampled[c.getProject()] = len(outputs) > 0
		}
	}
	fixtures, err := buildFixtureExamples(filepath.Join(analyzerDirectory, "format", "testdata"))
	if err != nil {
		return nil, err
	}
	synthetic, err := buildSyntheticExamples(filepath.Join(analyzerDirectory, "testdata", "jobs"), benignOutputs)
	return slices.Concat(trainingSet, fixtures, synthetic), err
}

func (c *logCase) buildExamples(log, passing []byte) ([]trainingExample, error) {
	failedSteps, err := steps.CollectAndParse(bytes.NewReader(log), true)
	if err != nil {
		return nil, err
	}
	if len(c.Lines) == 0 {
		return labelWithParser(failedSteps, c.getProject(), parserLabeledKind), nil
	}
	example := rank.Example{Steps: failedSteps, LabeledLines: expandRanges(c.Lines), OnlyHeadline: c.set == "pytorch"}
	trainingSet := []trainingExample{{example, c.getProject(), labeledKind}}
	if c.set == "logchunks" {
		trainingSet[0].kind = labeledTravisKind
	}
	example.Steps = removeFindings(failedSteps)
	trainingSet = append(trainingSet, trainingExample{example, c.getProject(), findingsHiddenKind})
	if passing == nil {
		return trainingSet, nil
	}
	if example.Steps, err = steps.CollectAndParse(bytes.NewReader(log), true); err != nil {
		return nil, err
	}
	trainingSet = append(trainingSet, trainingExample{example, c.getProject(), labeledKind})
	return trainingSet, steps.MarkBaselineLines(example.Steps, bytes.NewReader(passing))
}

func removeFindings(failedSteps []*steps.Step) []*steps.Step {
	var hidden []*steps.Step
	for _, step := range failedSteps {
		stripped := *step
		stripped.Findings = nil
		hidden = append(hidden, &stripped)
	}
	return hidden
}

// labelWithParser labels a log with the findings of the format that the priors choose, and hides all findings.
func labelWithParser(failedSteps []*steps.Step, project string, kind exampleKind) []trainingExample {
	const shortReportLines = 24
	ranked := new(rank.Model).RankHeadlines(rank.ExtractFeatures(failedSteps), true)
	if len(ranked) == 0 || !rank.IsPrimaryFailure(ranked[0].Finding) {
		return nil
	}
	if kind != fixtureKind && !rank.IsCheckKind(ranked[0].Finding.Kind) {
		return nil
	}
	step := ranked[0].Step
	labeledLines := map[int]bool{}
	for _, f := range step.Findings {
		if f.Format != ranked[0].Finding.Format || f.Warning {
			continue
		}
		for i := f.Start; i < f.End; i++ {
			isShort := f.End-f.Start <= shortReportLines
			isNearHeadline := max(i-f.Headline, f.Headline-i) <= shortReportLines/2
			if slices.Contains(f.Excerpt, i) || !f.Summary && (isShort || isNearHeadline) {
				labeledLines[step.Lines[i].Number] = true
			}
		}
	}
	example := rank.Example{Steps: removeFindings(failedSteps), LabeledLines: labeledLines}
	trainingSet := []trainingExample{{example, project, kind}}
	if kind == fixtureKind {
		example.Steps = failedSteps
		trainingSet = append(trainingSet, trainingExample{example, project, kind})
	}
	return trainingSet
}

// buildFixtureExamples makes a failed step of each tool's real output, after that of a tool that passed.
func buildFixtureExamples(directory string) ([]trainingExample, error) {
	paths, err := filepath.Glob(filepath.Join(directory, "*.log"))
	if err != nil {
		return nil, err
	}
	passing := [][]byte{nil}
	failing := [][]byte{}
	for _, path := range paths {
		output, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(filepath.Base(path), "green-") {
			passing = append(passing, output)
		} else {
			failing = append(failing, output)
		}
	}
	var trainingSet []trainingExample
	for i, output := range failing {
		log := slices.Concat(passing[i%len(passing)], output,
			[]byte("\n##[error]Process completed with exit code 1.\n"))
		failedSteps, err := steps.CollectAndParse(bytes.NewReader(log), true)
		if err != nil {
			return nil, err
		}
		trainingSet = append(trainingSet, labelWithParser(failedSteps, "", fixtureKind)...)
	}
	return trainingSet, nil
}
