package analyzer

import (
	"slices"
	"strconv"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/analyzer/internal/logscan"
	"example.com/culprit/analyzer/internal/normalize"
	"example.com/culprit/analyzer/internal/rank"
	"example.com/culprit/analyzer/internal/steps"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/internal/text"
)

// addItems sets Items and Incomplete of failures, which describe causes in the same order.
func addItems(failures []Failure, causes []*cause, stepFeatures []*rank.StepFeatures, opts Options) {
	owners := map[*format.Finding]int{}
	for i, c := range causes {
		for _, finding := range c.listFindings() {
			owners[finding] = i
		}
	}
	incomplete := false
	for _, features := range stepFeatures {
		step := features.Step()
		if !step.ContributesToFailure && !features.WasSearched() {
			continue
		}
		inventory := newInventory(features, opts)
		firstCause := slices.IndexFunc(causes, func(c *cause) bool { return c.step == step })
		// The ranker may have found the cause outside every parsed failure.
		forceDigest := firstCause >= 0 && !inventory.isSpecific(causes[firstCause].finding)
		for _, entry := range inventory.collectEntries(forceDigest) {
			owner, isOwned := owners[entry.finding]
			if !isOwned {
				owner = max(firstCause, 0)
			}
			failures[owner].Items = append(failures[owner].Items, entry.item)
		}
		incomplete = incomplete || inventory.hasDroppedFailure()
	}
	for i := range failures {
		failures[i].Incomplete = failures[i].Incomplete || incomplete || len(failures[i].Items) == 0
	}
}

// An inventory lists everything that failed in one step. It reads no score and
// no baseline, so that two runs of one failure give the same items.
type inventory struct {
	step           *steps.Step
	redactor       *redact.Redactor
	skipSignatures bool
	classes        []rank.LineClass
	// covered marks the lines that a finding's item accounts for.
	covered []bool
	// hashed marks the lines that are in a finding's signature.
	hashed  []bool
	entries []inventoryEntry
	// seen holds the keys of the items that are listed once however often they repeat.
	seen map[itemKey]bool
	// needsDigest is set when a test is known only by its name.
	needsDigest bool
	// hasFullDigest is set when an item covers all output, including the dropped lines.
	hasFullDigest bool
}

type inventoryEntry struct {
	item Item
	// finding is nil for an item of an unparsed line.
	finding *format.Finding
}

// An itemKey is equal for two reports of one error. location separates equal
// errors on different lines of a file.
type itemKey struct {
	text     string
	location string
}

func newInventory(features *rank.StepFeatures, opts Options) *inventory {
	step := features.Step()
	return &inventory{
		step:           step,
		redactor:       opts.Redactor,
		skipSignatures: opts.SkipSignatures,
		classes:        features.ClassifyLines(),
		covered:        make([]bool, len(step.Lines)),
		hashed:         make([]bool, len(step.Lines)),
		seen:           map[itemKey]bool{},
	}
}

// collectEntries returns the step's items, the most specific first.
func (v *inventory) collectEntries(forceDigest bool) []inventoryEntry {
	findingsByTest := map[string][]*format.Finding{}
	for i := range v.step.Findings {
		finding := &v.step.Findings[i]
		if !rank.IsPrimaryFailure(finding) {
			continue
		}
		v.addFinding(finding)
		for _, test := range finding.Tests {
			name := getLastNamePart(test)
			findingsByTest[name] = append(findingsByTest[name], finding)
		}
	}
	for i := range v.step.Findings {
		switch finding := &v.step.Findings[i]; {
		case finding.Warning:
			// Any report can become that of a retried test, so its lines remain unparsed.
			v.covered[finding.Headline] = v.covered[finding.Headline] || finding.Kind != format.Test
		case finding.Summary:
			v.addSummary(finding, findingsByTest)
		}
	}
	v.addUnparsedLines()
	start := v.findUnexplainedOutput()
	if forceDigest || v.needsDigest {
		start = 0
	}
	if start == 0 || start < len(v.step.Lines) {
		digest := Item{Kind: format.Other, origin: fromOutputDigest}
		if !v.skipSignatures {
			digest.Signature = digestOutput(v.step, start, v.redactor)
		}
		v.entries = append(v.entries, inventoryEntry{item: digest})
		v.hasFullDigest = start == 0
	}
	return v.entries
}

// isSpecific reports whether finding is a tool's own report of what failed and
// why. A bare "error: …" line, a build tool's final message and a pre-commit
// hook's status may only follow the output that says why.
func (v *inventory) isSpecific(finding *format.Finding) bool {
	if !rank.IsToolSpecific(finding) || finding.Kind == format.Other || finding.Format == "pre-commit" {
		return false
	}
	isSummary := v.classes[finding.Headline] == rank.SummaryLine || v.classes[finding.Headline] == rank.CounterLine
	return !isSummary || len(finding.Tests) > 0
}

// findUnexplainedOutput returns the index of the first line that may hold the
// real cause. A failed check explains the whole step. A step can recover from
// any other error, so the output after the last one is unexplained.
func (v *inventory) findUnexplainedOutput() int {
	start := 0
	for i := range v.step.Findings {
		finding := &v.step.Findings[i]
		if !v.isSpecific(finding) {
			continue
		}
		if rank.IsCheckKind(finding.Kind) {
			return len(v.step.Lines)
		}
		start = max(start, finding.End)
	}
	for i := max(start, 1); i < len(v.step.Lines); i++ {
		if v.step.CountDroppedBefore(i) > 0 {
			return 0 // Dropped lines are not stored in order.
		}
	}
	return start
}

// addFinding adds an item for each test of finding, or one for finding itself.
func (v *inventory) addFinding(finding *format.Finding) {
	lines := v.selectIdentifyingLines(finding)
	if len(finding.Tests) == 0 {
		// Build tools repeat a diagnostic in their summary, and for each file that includes a header.
		v.addFindingItem(finding, "", lines, true)
	}
	for _, test := range finding.Tests {
		v.addFindingItem(finding, test, lines, false)
		v.needsDigest = v.needsDigest || len(lines) <= 1 && strings.Contains(finding.Message, getLastNamePart(test))
	}
}

// addSummary adds an item for each test in summary that has no report of its own.
func (v *inventory) addSummary(summary *format.Finding, findingsByTest map[string][]*format.Finding) {
	if len(summary.Tests) == 0 {
		// The headline of any other summary names a failed target, and is an item like an unparsed line.
		if v.classes[summary.Headline] == rank.CounterLine || countsFailures(summary.Message) {
			v.covered[summary.Headline] = true
		} else if v.classes[summary.Headline] != rank.ErrorLine {
			v.classes[summary.Headline] = rank.SummaryLine
		}
		return
	}
	headline := &v.step.Lines[summary.Headline]
	for _, test := range summary.Tests {
		name := getLastNamePart(test)
		hasMessage := len(summary.Tests) == 1 && !strings.Contains(summary.Message, name)
		isRepeatedBy := func(finding *format.Finding) bool {
			namesTest := slices.ContainsFunc(finding.Tests, func(other string) bool { return isSameTest(other, test) })
			return namesTest && (!hasMessage || v.containsMessage(finding, summary.Message))
		}
		switch {
		case slices.ContainsFunc(findingsByTest[name], isRepeatedBy):
		case hasMessage:
			v.addFindingItem(summary, test, []*steps.Line{headline}, true)
		default:
			v.addFindingItem(summary, test, nil, true)
			v.needsDigest = true
		}
	}
	for i := summary.Start; i < summary.End; i++ {
		namesTest := func(test string) bool { return strings.Contains(v.step.Lines[i].Text, getLastNamePart(test)) }
		v.covered[i] = v.covered[i] || i == summary.Headline || slices.ContainsFunc(summary.Tests, namesTest)
	}
}

// containsMessage reports whether a line of finding contains message, which a summary may have cut short.
func (v *inventory) containsMessage(finding *format.Finding, message string) bool {
	message = strings.TrimSuffix(message, "...")
	containsIt := func(line steps.Line) bool { return strings.Contains(line.Text, message) }
	return slices.ContainsFunc(v.step.Lines[finding.Start:finding.End], containsIt)
}

// countsFailures reports whether text is like "due to 2 previous errors". The
// count changes when some of the failures are fixed.
func countsFailures(text string) bool {
	const maxWordsAfterCount = 2
	words := strings.Fields(text)
	for i, word := range words {
		if strings.Trim(word, digits) != "" {
			continue
		}
		following := strings.Join(words[i+1:min(i+1+maxWordsAfterCount, len(words))], " ")
		for _, noun := range [...]string{"error", "fail", "issue", "problem", "file", "violation", "offense"} {
			if strings.Contains(following, noun) {
				return true
			}
		}
	}
	return false
}

// selectMessageLevel keeps the durations and addresses of an assertion, since they are what it compares.
func selectMessageLevel(finding *format.Finding) normalize.Level {
	message := strings.ToLower(finding.Message)
	isInMessage := func(word string) bool { return text.ContainsWord(message, word) }
	if finding.Kind == format.Test && slices.ContainsFunc([]string{"want", "wanted", "expected", "==", "!="}, isInMessage) {
		return normalize.TestName
	}
	return normalize.Message
}

// addFindingItem adds an item whose signature covers test, the finding's message and project frame, and lines.
func (v *inventory) addFindingItem(finding *format.Finding, test string, lines []*steps.Line, deduplicate bool) {
	headline := &v.step.Lines[finding.Headline]
	frame := findProjectFrame(finding.Frames)
	frame.File = normalize.RelativePath(frame.File)

	var builder signatureBuilder
	builder.addSource(headline)
	for _, name := range [...]string{test, frame.File, frame.Function} {
		builder.addText(name, normalize.TestName)
	}
	if len(lines) > 0 {
		builder.addText(finding.Message, selectMessageLevel(finding))
	}
	for _, line := range lines {
		builder.addLine(line, normalize.Message)
	}
	if deduplicate && v.markSeen(&builder, formatLocation(frame, headline)) {
		return
	}
	item := Item{
		Signature:   v.buildSignature(&builder),
		Kind:        finding.Kind,
		Test:        strings.Clone(test),
		Frame:       cloneFrame(frame),
		description: v.describe(&cause{step: v.step, headline: finding.Headline, finding: finding}),
	}
	if item.Signature == "" {
		item.Test = v.redactor.Redact(item.Test)
		item.Frame.File = v.redactor.Redact(item.Frame.File)
		item.Frame.Function = v.redactor.Redact(item.Frame.Function)
	}
	if test != "" && (item.Signature != "" || v.skipSignatures) {
		item.messageHash = hashText(normalize.Append(nil, finding.Message, normalize.Message))
	}
	v.entries = append(v.entries, inventoryEntry{item, finding})
}

// addUnparsedLines adds an item for each line that reports a failure outside the findings.
func (v *inventory) addUnparsedLines() {
	var summaries []inventoryEntry
	for i := range v.step.Lines {
		line := &v.step.Lines[i]
		if v.covered[i] || line.IsBlank() || !v.classes[i].ReportsFailure() {
			continue
		}
		var builder signatureBuilder
		builder.addSource(line)
		if v.classes[i] == rank.CounterLine {
			// It counts all tests too.
			builder.addLine(line, normalize.Output)
		} else {
			builder.addLine(line, normalize.Message)
		}
		// A program that retries prints its error a varying number of times. An
		// annotation has lost its file, so equal ones may be different errors.
		if line.Role != logscan.Error && v.markSeen(&builder, formatLocation(format.Frame{}, line)) {
			continue
		}
		item := Item{Signature: v.buildSignature(&builder), Kind: format.Other}
		if v.classes[i] != rank.ErrorLine {
			item.IsSummary = true
			summaries = append(summaries, inventoryEntry{item: item})
			continue
		}
		item.description = v.describe(&cause{step: v.step, headline: i})
		item.Frame = findProjectFrame(item.description.unredacted.Frames)
		if item.Signature == "" {
			item.Frame.File = v.redactor.Redact(item.Frame.File)
		}
		v.entries = append(v.entries, inventoryEntry{item: item})
	}
	v.entries = append(v.entries, summaries...)
}

func (v *inventory) buildSignature(builder *signatureBuilder) string {
	if v.skipSignatures {
		return ""
	}
	return builder.build(v.redactor)
}

// markSeen records an item, and reports whether it was recorded before.
func (v *inventory) markSeen(builder *signatureBuilder, location string) bool {
	key := itemKey{string(builder.normalized), location}
	wasSeen := v.seen[key]
	v.seen[key] = true
	return wasSeen
}

// formatLocation returns a text that differs for errors at different positions, or "" if there is no position.
func formatLocation(frame format.Frame, line *steps.Line) string {
	if _, _, ok := rank.FindLeadingLocation(line.Text); ok {
		return line.Text
	}
	if frame.Line > 0 {
		return strconv.Itoa(frame.Line)
	}
	return ""
}

// describe copies the text that shows c, so that the item does not retain the step.
func (v *inventory) describe(c *cause) *itemDescription {
	excerpt := c.selectExcerpt()
	unredacted := c.describeError(excerpt, excerpt)
	unredacted.replaceTexts(strings.Clone)
	return &itemDescription{unredacted, v.redactor}
}

func cloneFrame(frame format.Frame) format.Frame {
	frame.File = strings.Clone(frame.File)
	frame.Function = strings.Clone(frame.Function)
	return frame
}
