package main

import (
	"context"
	"slices"
)

const (
	maxCasesPerRange     = 5
	maxTrialsPerRange    = 12
	maxInnocentTrials    = 3
	innocentShare        = 0.2
	faultShare           = 0.4 // of the innocent trials
	maxCompileErrorShare = 0.25
)

const faultKind = "environment"

// experiment tries to break a range whose head is checked out and passes its checks.
type experiment struct {
	*generator
	commitRange commitRange
	baselines   []baseline
	mutator     mutator
}

// runTrials saves up to maxCasesPerRange cases, of which at most one is innocent.
func (e *experiment) runTrials(ctx context.Context) error {
	caseCount := 0
	innocentTrialCount := 0
	for trial := 0; trial < maxTrialsPerRange && caseCount < maxCasesPerRange; trial++ {
		runTrial := e.runGuiltyTrial
		if innocentTrialCount < maxInnocentTrials && e.lacksInnocentCases() {
			runTrial = e.runInnocentTrial
			innocentTrialCount++
		}
		c, err := runTrial(ctx)
		if err != nil {
			return err
		}
		if !e.acceptsCase(c) {
			continue
		}
		if err := e.saveCase(c); err != nil {
			return err
		}
		caseCount++
		if !c.Guilty {
			innocentTrialCount = maxInnocentTrials
		}
	}
	return nil
}

func (e *experiment) lacksInnocentCases() bool {
	isInnocent := func(c trainingCase) bool { return !c.Guilty }
	return e.dataset.computeShare(isInnocent) < innocentShare
}

// acceptsCase rejects a case without a failure, and keeps compile errors to their share. A compile
// error outside the diff is rejected too, because the base could not have passed.
func (e *experiment) acceptsCase(c trainingCase) bool {
	if len(c.Jobs) == 0 {
		return false
	}
	if c.Kind == faultKind || !c.hasCompileError() {
		return true
	}
	return c.Guilty && e.dataset.computeShare(trainingCase.hasCompileError) < maxCompileErrorShare
}

// newCase returns an innocent case without jobs.
func (e *experiment) newCase(kind, note string) trainingCase {
	r := e.commitRange
	return trainingCase{Base: r.base, Head: r.head, Patch: r.patch, Kind: kind, Note: note, Edits: []edit{}, Lines: [][3]any{}}
}

func (e *experiment) runGuiltyTrial(ctx context.Context) (trainingCase, error) {
	m, found := e.mutator.drawMutation(guiltyKinds)
	if !found {
		return trainingCase{}, nil
	}
	c := e.newCase(m.kind.name, m.line.formatNote())
	c.Guilty = true
	c.Edits = []edit{m.edit}
	c.Lines = [][3]any{{m.edit.Path, m.edit.Line, m.edit.Line}}
	err := e.workspace.runWithEdit(m.edit, func() (err error) {
		c.Patch, err = e.workspace.runGit(ctx, "diff", "-M", c.Base)
		if err != nil {
			return err
		}
		altered, err := parseRange(c.Base, c.Head, c.Patch)
		if err != nil || !altered.showsEdit(m.edit) {
			return err
		}
		c.Jobs, err = e.detectMutation(ctx, m)
		return err
	})
	return c, err
}

func (e *experiment) runInnocentTrial(ctx context.Context) (trainingCase, error) {
	if len(e.project.Faults) > 0 && e.random.Float64() < faultShare {
		return e.runFaultTrial(ctx)
	}
	m, found := e.mutator.drawMutation(innocentKinds)
	if !found {
		return trainingCase{}, nil
	}
	c := e.newCase(m.kind.name, m.line.formatNote())
	err := e.workspace.runWithEdit(m.edit, func() (err error) {
		c.Jobs, err = e.workspace.runChecks(ctx, e.selectBaselines(false), "")
		return err
	})
	return c, err
}

func (e *experiment) runFaultTrial(ctx context.Context) (c trainingCase, err error) {
	fault := e.project.Faults[e.random.IntN(len(e.project.Faults))]
	c = e.newCase(faultKind, fault)
	c.Jobs, err = e.workspace.runChecks(ctx, e.baselines, fault)
	return c, err
}

// detectMutation returns the jobs that fail with m applied. To save time, it runs the other
// checks only after the failure of one that m targets.
func (e *experiment) detectMutation(ctx context.Context, m mutation) ([]job, error) {
	if !e.project.isCode(m.edit.Path) {
		return e.workspace.runChecks(ctx, e.baselines, "")
	}
	jobs, err := e.workspace.runChecks(ctx, e.selectBaselines(m.kind.isLint), "")
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	otherJobs, err := e.workspace.runChecks(ctx, e.selectBaselines(!m.kind.isLint), "")
	return append(jobs, otherJobs...), err
}

func (e *experiment) selectBaselines(isLint bool) []baseline {
	return slices.DeleteFunc(slices.Clone(e.baselines), func(b baseline) bool { return b.Lint != isLint })
}
