package attribution

import (
	"slices"
	"strings"

	"example.com/culprit/action/internal/diff"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/internal/lazy"
)

const (
	// maxPairedLines bounds the removed lines that an added line is compared with.
	maxPairedLines = 30
	// minPairSimilarity is the share of identifiers from which an added line replaces a removed one.
	minPairSimilarity = 0.4
	// maxShownLines bounds the removed lines that a suspect shows.
	maxShownLines = 4
)

var getStringLiteralPattern = lazy.Regexp(`"([^"]{3,})"|'([^']{3,})'|` + "`([^`]{3,})`")

// A candidate is an added line, a run of removed lines that nothing replaces, or a whole file.
type candidate struct {
	file *changedFile
	// line is in the new file, and 0 for a whole file. For removed lines it is the line that follows.
	line int
	// text is the added line, if isAdded, and removed the lines that it replaces.
	text    string
	isAdded bool
	removed []string

	// identifiers are those of text, or of removed if nothing was added.
	identifiers []string
	stems       []string
	// introduced and dropped are the identifiers that only the new and only the old text has.
	introduced, dropped []string
	// literals are the contents of the strings that differ between the old and the new text.
	literals []string
	// changesValue is true if an operator, a number or a truth value differs from that of the replaced line.
	changesValue           bool
	isDeclaration, isLogic bool
	// definition is nil outside any function or type.
	definition *definition
}

// listCandidates returns the candidates of a file in the order of their lines.
func listCandidates(file *changedFile) []candidate {
	if !file.hasLineCandidates {
		return []candidate{{file: file}}
	}
	var candidates []candidate
	if file.OldPath != "" {
		candidates = append(candidates, candidate{file: file})
	}
	for _, hunk := range file.hunks {
		start := 0
		for end := range len(hunk.Lines) + 1 {
			if end == len(hunk.Lines) || hunk.Lines[end].Context {
				candidates = append(candidates, listBlockCandidates(file, hunk.Lines[start:end])...)
				start = end + 1
			}
		}
	}
	return candidates
}

// listBlockCandidates pairs the removed and added lines between two unchanged lines.
func listBlockCandidates(file *changedFile, block []diff.Line) []candidate {
	var removed []string
	var added []diff.Line
	addedIdentifiers := wordSet{}
	for _, line := range block {
		if line.Added {
			added = append(added, line)
			addedIdentifiers.addIdentifiers(line.Text)
		} else {
			removed = append(removed, line.Text)
		}
	}
	var removedIdentifiers [][]string
	for _, text := range removed[:min(len(removed), maxPairedLines)] {
		removedIdentifiers = append(removedIdentifiers, listIdentifiers(text))
	}

	var candidates []candidate
	isReplaced := make([]bool, len(removed))
	for i, line := range added {
		c := candidate{
			file:        file,
			line:        line.Number,
			text:        line.Text,
			isAdded:     true,
			identifiers: listIdentifiers(line.Text),
		}
		partner := findMostSimilar(c.identifiers, removedIdentifiers)
		if len(added) == len(removed) && (partner < 0 || len(added) == 1) {
			partner = i
		}
		if partner >= 0 {
			isReplaced[partner] = true
			c.removed = removed[partner : partner+1]
		}
		candidates = append(candidates, c.withDifferences(addedIdentifiers))
	}

	var unreplaced []string
	for i, text := range removed {
		if !isReplaced[i] && strings.TrimSpace(text) != "" {
			unreplaced = append(unreplaced, text)
		}
	}
	if len(unreplaced) > 0 || len(added) == 0 && len(removed) > 0 {
		c := candidate{file: file, line: block[0].Number, removed: unreplaced}
		c.identifiers = listIdentifiers(strings.Join(unreplaced, "\n"))
		candidates = slices.Insert(candidates, 0, c.withDifferences(addedIdentifiers))
	}
	return candidates
}

// findMostSimilar returns the index of the line that shares most identifiers, or -1 if none shares enough.
func findMostSimilar(identifiers []string, lines [][]string) int {
	best := -1
	bestSimilarity := float32(minPairSimilarity)
	set := newWordSet(identifiers)
	for i, other := range lines {
		shared := countShared(other, set)
		if similarity := shared / max(float32(len(identifiers)+len(other))-shared, 1); similarity > bestSimilarity {
			best = i
			bestSimilarity = similarity
		}
	}
	return best
}

// withDifferences fills in what differs between the old and the new text. An identifier
// that moved to another line of the block is in blockIdentifiers, and was not dropped.
func (c candidate) withDifferences(blockIdentifiers wordSet) candidate {
	oldText := strings.Join(c.removed, "\n")
	oldIdentifiers := listIdentifiers(oldText)
	isOld := newWordSet(oldIdentifiers)
	c.introduced = slices.DeleteFunc(slices.Clone(c.identifiers), func(word string) bool { return isOld[word] })
	c.dropped = slices.DeleteFunc(oldIdentifiers, func(word string) bool { return blockIdentifiers[word] })
	c.literals = append(listLiteralsNotIn(c.text, oldText), listLiteralsNotIn(oldText, c.text)...)
	c.changesValue = c.isAdded && oldText != "" && !slices.Equal(listValues(c.text), listValues(oldText))
	c.isDeclaration = getDeclarationPattern().MatchString(c.getCode())
	c.isLogic = getLogicPattern().MatchString(c.getCode())
	c.stems = listStems(strings.Join(c.identifiers, " "))
	c.definition = c.file.outline.getDefinition(c.line)
	if !c.isAdded {
		c.definition = c.file.outline.getDefinition(max(c.line-1, 1))
	}
	return c
}

var getValuePattern = lazy.Regexp(`[=!<>]=+|&&|\|\||!| [-+*/%<>] |\b(?:\d+|(?i:true|false)|and|or|not)\b`)

func listValues(text string) []string { return getValuePattern().FindAllString(text, -1) }

func listLiteralsNotIn(text, other string) []string {
	var literals []string
	for _, match := range getStringLiteralPattern().FindAllStringSubmatch(text, maxPairedLines) {
		if !strings.Contains(other, match[0]) {
			literals = append(literals, match[1]+match[2]+match[3])
		}
	}
	return literals
}

// getCode returns the added text or else the first removed line, without indentation.
func (c *candidate) getCode() string {
	if c.isAdded || len(c.removed) == 0 {
		return strings.TrimSpace(c.text)
	}
	return strings.TrimSpace(c.removed[0])
}

func (c *candidate) isTestCode() bool {
	return c.file.role == testFile || (c.file.firstTestLine > 0 && c.line >= c.file.firstTestLine)
}

// isInert reports whether the candidate changes only comments, prose or blank lines.
func (c *candidate) isInert() bool {
	switch {
	case c.file.role == proseFile:
		return true
	case c.line == 0 || getDirectivePattern().MatchString(c.getCode()):
		return false
	case c.isAdded:
		// A comment that replaces code has disabled it.
		return c.getCode() == "" || (c.file.commentLines[c.line] && (len(c.removed) == 0 || c.isOldTextComment()))
	}
	return c.isOldTextComment()
}

// isOldTextComment guesses, since only the new file is lexed.
func (c *candidate) isOldTextComment() bool {
	// A comment line without a prefix of its own is within a block comment or a docstring.
	isWithinBlock := func(line int) bool {
		return c.file.commentLines[line] && !getCommentPrefixPattern().MatchString(c.file.content[line-1])
	}
	if c.isAdded && isWithinBlock(c.line) || isWithinBlock(c.line) && c.file.commentLines[c.line-1] {
		return true
	}
	return !slices.ContainsFunc(c.removed, func(text string) bool {
		return !getCommentPrefixPattern().MatchString(text)
	})
}

func (c *candidate) toSuspect() report.Suspect {
	suspect := report.Suspect{File: c.file.Path, Line: c.line}
	_, suspect.URL = c.file.FormatLocation(c.line)
	if c.definition != nil {
		suspect.Function = c.definition.name
	}
	var lines []string
	for _, text := range c.removed[:min(len(c.removed), maxShownLines)] {
		lines = append(lines, "-"+text)
	}
	if c.isAdded {
		lines = append(lines, "+"+c.text)
	}
	suspect.Diff = strings.Join(lines, "\n")
	return suspect
}
