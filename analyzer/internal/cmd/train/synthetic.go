package main

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"

	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
	"example.com/culprit/analyzer/internal/synthlog"
)

// A benignOutput is the end of a step that printed errors and still passed.
type benignOutput struct{ project, text string }

// findBenignOutputs returns the benign outputs in log.
func findBenignOutputs(log []byte, project string) []benignOutput {
	const tailLines = 120
	var found []benignOutput
	var lines []string
	passed := true
	scanner := logscan.NewScanner(bytes.NewReader(log))
	for scanner.Scan() {
		switch line := scanner.Line(); line.Role {
		case logscan.Output, logscan.Warning:
			lines = append(lines, string(line.Text))
		case logscan.Error, logscan.Failed, logscan.Canceled:
			passed = false
		case logscan.Step, logscan.Action:
			lines = lines[max(len(lines)-tailLines, 0):]
			if passed && slices.ContainsFunc(lines, rank.ReportsError) {
				found = append(found, benignOutput{project, strings.Join(lines, "\n") + "\n"})
			}
			lines = nil
		}
	}
	return found
}

// buildSyntheticExamples returns each synthetic job twice: alone, and after a benign output.
// Labeled logs rarely have a harmless error line together with a cause that has no error
// keyword.
func buildSyntheticExamples(directory string, benignOutputs []benignOutput) ([]trainingExample, error) {
	jobs, err := synthlog.ReadJobs(directory)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	var trainingSet []trainingExample
	for _, job := range jobs {
		priorOutputs := []benignOutput{{}}
		if len(benignOutputs) > 0 {
			priorOutputs = append(priorOutputs, benignOutputs[random.IntN(len(benignOutputs))])
		}
		for _, prior := range priorOutputs {
			log, labeledLines := job.RenderLog(prior.text)
			failedSteps, err := steps.CollectAndParse(strings.NewReader(log), true)
			if err != nil {
				return nil, err
			}
			example := rank.Example{Steps: failedSteps, LabeledLines: labeledLines, OnlyHeadline: true}
			trainingSet = append(trainingSet, trainingExample{example, prior.project, syntheticKind})
		}
	}
	return trainingSet, nil
}
