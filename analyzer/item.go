package analyzer

import (
	"slices"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/redact"
)

// An Item is one thing that failed: a diagnostic, a test with its error, or an
// unparsed error line. A step that no parser explains also has an item for the
// whole of its output.
type Item struct {
	// Signature is a hash that is equal for the same failure in different runs.
	// It is empty if part of the item's text was redacted or cut, and then
	// matches no other signature.
	Signature string
	Kind      format.Kind
	Test      string
	// Frame is the innermost project frame, with its path from the checkout root.
	Frame format.Frame
	// IsSummary marks an exit code, a counter or a build tool's closing line, which follows any failure.
	IsSummary bool

	// description is nil for an item that says only that something failed.
	description *itemDescription
	origin      itemOrigin
	// messageHash identifies a test's error in both a log and a JUnit report.
	messageHash string
}

type itemOrigin uint8

const (
	fromLog itemOrigin = iota
	fromOutputDigest
	fromReport
)

// An itemDescription holds the text that [Failure.LeadWith] shows. Few items are
// ever shown, so the text is redacted then.
type itemDescription struct {
	unredacted Failure
	redactor   *redact.Redactor
}

// LeadWith returns f with the Headline, HeadlineLine, Lines, Excerpt, Trace,
// ErrorType and Frames of items[0], and with the tests of items first in Tests.
// If items[0] is an exit code, a counter or a step's whole output, which says
// less than f does, only Tests changes.
func (f Failure) LeadWith(items []Item) Failure {
	if len(items) == 0 {
		return f
	}
	f.Tests = moveTestsToFront(f.Tests, items)
	description := items[0].description
	if description == nil {
		return f
	}
	lead := description.unredacted
	lead.Frames = slices.Clone(lead.Frames)
	lead.redactAndFingerprint(description.redactor)
	f.Headline = lead.Headline
	f.HeadlineLine = lead.HeadlineLine
	f.Lines = slices.Clone(lead.Lines)
	f.Excerpt = lead.Excerpt
	f.Trace = lead.Trace
	f.ErrorType = lead.ErrorType
	f.Frames = lead.Frames
	return f
}

// moveTestsToFront returns the tests of items followed by the rest of tests. It
// keeps the spelling in tests, which is the longest in the log.
func moveTestsToFront(tests []string, items []Item) []string {
	front := []string{}
	rest := slices.Clone(tests)
	for _, item := range items {
		isItemTest := func(name string) bool { return isSameTest(name, item.Test) }
		if item.Test == "" || len(front) == maxTests || slices.ContainsFunc(front, isItemTest) {
			continue
		}
		if index := slices.IndexFunc(rest, isItemTest); index >= 0 {
			front = append(front, rest[index])
			rest = slices.Delete(rest, index, index+1)
		} else {
			front = append(front, item.Test)
		}
	}
	return append(front, rest...)
}
