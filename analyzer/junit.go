package analyzer

import (
	"io"
	"slices"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
)

// MergeJUnit is [Options.MergeJUnit] with the default options.
func MergeJUnit(failures []Failure, report io.Reader) ([]Failure, error) {
	return Options{}.MergeJUnit(failures, report)
}

// MergeJUnit adds to a log's failures the failed tests of a JUnit XML report
// that the log does not name. Call it once for each report. A failure that
// comes from a report has no Lines, and its HeadlineLine is 0. The readable part
// of a corrupt report is merged, and returned with the error. Of the options,
// only Redactor and Warn apply.
func (o Options) MergeJUnit(failures []Failure, report io.Reader) ([]Failure, error) {
	cases, err := format.ParseJUnit(report)
	merger := newReportMerger(failures, o)
	merger.mergeCases(cases)
	if merger.truncated {
		o.warnOfTestLimit()
	}
	if err != nil {
		markIncomplete(merger.failures)
	}
	return merger.failures, err
}

// A reportMerger merges the cases of one report into a job's failures.
type reportMerger struct {
	opts     Options
	failures []Failure
	// unmatched holds the earlier items that no case has matched yet, by the last part of the test's name.
	unmatched map[string][]Item
	// truncated is set when a failure has more than maxTests tests.
	truncated bool
}

func newReportMerger(failures []Failure, opts Options) *reportMerger {
	merger := &reportMerger{opts: opts, failures: slices.Clone(failures), unmatched: map[string][]Item{}}
	for i := range merger.failures {
		failure := &merger.failures[i]
		// An append must not write to the caller's arrays.
		failure.Items = slices.Clip(failure.Items)
		failure.Tests = slices.Clip(failure.Tests)
		for _, item := range failure.Items {
			if item.Test != "" {
				name := getLastNamePart(item.Test)
				merger.unmatched[name] = append(merger.unmatched[name], item)
			}
		}
	}
	return merger
}

func (m *reportMerger) mergeCases(cases []format.TestFailure) {
	// A case that is followed by a passed case of the same name was retried, or
	// shares its name with another test. A log that names failed tests settles which.
	logNamesTests := slices.ContainsFunc(
		m.failures,
		func(f Failure) bool { return f.HeadlineLine > 0 && len(f.Tests) > 0 },
	)
	var failed, possiblyRetried []Failure
	for i := range cases {
		described := m.describeCase(&cases[i])
		if cases[i].Warning {
			possiblyRetried = append(possiblyRetried, described)
		} else {
			failed = append(failed, described)
		}
	}
	if !logNamesTests && len(m.failures)+len(failed) > 0 {
		failed = append(failed, possiblyRetried...)
		possiblyRetried = nil
	}
	var generic []Failure
	if len(failed) > 0 {
		// The report says why the step failed.
		generic = slices.DeleteFunc(slices.Clone(m.failures), func(f Failure) bool { return !f.Generic })
		m.failures = slices.DeleteFunc(m.failures, func(f Failure) bool { return f.Generic })
	}
	replacesAll := len(m.failures) == 0

	// Equal errors are paired first, so that a case of the same name cannot take their item.
	failed = slices.DeleteFunc(failed, m.mergeEqualCase)
	for _, added := range failed {
		if !m.mergeNamedCase(added) {
			m.addCase(added)
		}
	}
	for _, added := range possiblyRetried {
		if len(m.failures) > 0 && !m.mergeEqualCase(added) {
			m.failures[0].Items = append(m.failures[0].Items, added.Items...)
		}
	}
	m.inheritItems(generic, replacesAll)
}

// describeCase returns a failure with one test and one item.
func (m *reportMerger) describeCase(reported *format.TestFailure) Failure {
	finding := reported.Finding
	finding.Warning = false
	step := steps.ParseQuoted(strings.Join(reported.Lines, "\n"), m.opts.Redactor)
	step.Findings = []format.Finding{finding}
	failure := (&cause{step: step, headline: finding.Headline, finding: &finding}).buildFailure(m.opts.Redactor)
	failure.HeadlineLine = 0
	failure.Lines = [][2]int{}

	inventory := newInventory(rank.ExtractFeatures([]*steps.Step{step})[0], m.opts)
	inventory.addFinding(&finding)
	item := inventory.entries[0].item
	item.origin = fromReport
	item.description.unredacted.HeadlineLine = 0
	item.description.unredacted.Lines = [][2]int{}
	failure.Items = []Item{item}
	return failure
}

// mergeEqualCase merges added if the log or an earlier report has its test with its error.
func (m *reportMerger) mergeEqualCase(added Failure) bool {
	hash := added.Items[0].messageHash
	item, failure := m.takeItem(added, func(item Item) bool { return hash != "" && item.messageHash == hash })
	if failure != nil && item.origin == fromReport {
		failure.Items = append(failure.Items, added.Items...)
	}
	return failure != nil
}

// mergeNamedCase merges added if the log has its test. The log may word the
// error differently or omit it, so added keeps its item.
func (m *reportMerger) mergeNamedCase(added Failure) bool {
	_, failure := m.takeItem(added, func(item Item) bool { return item.origin == fromLog })
	if failure != nil {
		failure.Items = append(failure.Items, added.Items...)
	}
	return failure != nil
}

// takeItem removes from m.unmatched an accepted item of added's test. It returns
// the item and the failure that lists the test, or a nil failure.
func (m *reportMerger) takeItem(added Failure, accept func(Item) bool) (Item, *Failure) {
	test := added.Tests[0]
	name := getLastNamePart(test)
	candidates := m.unmatched[name]
	itemIndex := slices.IndexFunc(
		candidates,
		func(item Item) bool { return isSameTest(item.Test, test) && accept(item) },
	)
	if itemIndex < 0 {
		return Item{}, nil
	}
	failureIndex := slices.IndexFunc(m.failures, func(f Failure) bool { return containsTest(f.Tests, test) })
	if failureIndex < 0 {
		return Item{}, nil
	}
	item := candidates[itemIndex]
	m.unmatched[name] = slices.Delete(candidates, itemIndex, itemIndex+1)
	failure := &m.failures[failureIndex]
	if len(failure.Frames) == 0 && len(failure.Tests) == 1 {
		failure.Frames = added.Frames
	}
	return item, failure
}

// addCase adds a case that no earlier item stands for.
func (m *reportMerger) addCase(added Failure) {
	template := steps.HashTemplate(added.Headline)
	index := slices.IndexFunc(m.failures, func(f Failure) bool { return steps.HashTemplate(f.Headline) == template })
	if index >= 0 {
		m.extendFailure(&m.failures[index], added)
		return
	}
	if !slices.ContainsFunc(m.failures, func(f Failure) bool { return len(f.Tests) > 0 }) {
		// A failed test is more likely to be the cause than an unclassified error, but not than a failed check.
		index = slices.IndexFunc(m.failures, func(f Failure) bool { return f.Kind == format.Other })
		if index < 0 {
			index = len(m.failures)
		}
		m.failures = slices.Insert(m.failures, index, added)
		return
	}
	if len(m.failures) < maxCauses {
		m.failures = append(m.failures, added)
		return
	}
	index = slices.IndexFunc(m.failures, func(f Failure) bool { return f.Headline == overflowHeadline })
	if index >= 0 {
		m.extendFailure(&m.failures[index], added)
		return
	}
	overflow := Failure{
		Kind: format.Test, Headline: overflowHeadline, Excerpt: added.Headline, Tests: added.Tests, Count: 1,
		Lines: added.Lines, Frames: []format.Frame{}, Items: added.Items,
	}
	overflow.redactAndFingerprint(m.opts.Redactor)
	m.failures = append(m.failures, overflow)
}

// extendFailure counts added as one more test of failure.
func (m *reportMerger) extendFailure(failure *Failure, added Failure) {
	failure.Items = append(failure.Items, added.Items...)
	if len(failure.Tests) > 0 {
		failure.Count++
	}
	switch test := added.Tests[0]; {
	case containsTest(failure.Tests, test):
	case len(failure.Tests) < maxTests:
		failure.Tests = append(failure.Tests, test)
	default:
		failure.Incomplete = true
		m.truncated = true
	}
}

// inheritItems moves the items of the replaced failures to the first failure. If
// the report replaces all failures, and they are of one step, it explains that
// step, and the digest of the step's output is not needed.
func (m *reportMerger) inheritItems(replaced []Failure, replacesAll bool) {
	var items []Item
	for _, failure := range replaced {
		items = append(items, failure.Items...)
		if failure.Incomplete {
			markIncomplete(m.failures)
		}
	}
	isDigest := func(item Item) bool { return item.origin == fromOutputDigest }
	withoutDigests := slices.DeleteFunc(slices.Clone(items), isDigest)
	if replacesAll && len(withoutDigests) == len(items)-1 {
		items = withoutDigests
	}
	if len(items) > 0 {
		m.failures[0].Items = append(m.failures[0].Items, items...)
	}
}
