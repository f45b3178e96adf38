package attribution

import (
	"math"
	"path"
	"slices"
	"strings"

	"example.com/culprit/analyzer/format"
	"example.com/culprit/internal/lazy"
)

// A feature is an index into a row. The built-in model depends on their order.
type feature int

const (
	// Where the failure points.
	nearFirstLocation feature = iota
	nearDiagnostic
	nearAnyLocation
	inLocationFunction
	inLocationFile
	inNamedFile
	inRemovedNamedFile
	inCommandFile
	quotedInCommand
	inTestedFile
	sameLanguage
	atStrongMatch
	inMatchedFile

	// What the failure's text shares with the line.
	quotedInOutput
	literalInOutput
	introducedInHeadline
	droppedInHeadline
	introducedInExcerpt
	droppedInExcerpt
	rarestInOutput
	totalInOutput
	stemsInOutput
	nearMissInOutput
	missingNameOnLine
	functionInOutput

	// What the failed tests share with the line.
	calledByTest
	functionInTestName
	fileInTestName
	stemsInTestName
	stemsInTestSource
	rarestInTestSource

	// A failed test's own code has these in place of all the above.
	inFailedTest
	nearAssertion
	editedValueInOutput

	// What the line is.
	inertWithoutLinter
	isInert
	isUnrelatedTest
	isWithoutIdentifiers
	isDeclaration
	isLogic
	changesValue
	isReplacement
	rarestIdentifier
	isDeletion
	isWholeFile
	inFunction
	inTestFile
	inConfiguration
	inLockFile
	logFileLineCount

	// What the failure is.
	isTestFailure
	isDiagnostic
	isCrash
	logCandidateCount

	// The row of a cause outside the diff has these, and those of the failure.
	isOutside
	outsideWithEnvironmentError

	featureCount
)

// A row holds the features of one candidate.
type row [featureCount]float32

// minQuotedLength is the shortest line whose occurrence in the output is no accident.
const minQuotedLength = 10

var (
	getDeclarationPattern = lazy.Regexp(`^(?:import|from|use|using|package|#include|@|#\[)`)
	getLogicPattern       = lazy.Regexp(`[=!<>]=|&&|\|\|| [-+*/%<>] |^(?:if|elif|while|for|return)\b`)
)

// computeRows returns a row for each candidate, and a last one for a cause outside the diff.
func (c *Change) computeRows(q *query) []row {
	var shared row
	kind := q.failure.Kind
	shared[isTestFailure] = toFloat(kind == format.Test)
	shared[isDiagnostic] = toFloat(IsDeterministic(kind))
	shared[isCrash] = toFloat(kind == format.Crash)
	shared[logCandidateCount] = float32(math.Log(float64(len(c.candidates))))

	rows := make([]row, len(c.candidates)+1)
	var fileRow row
	definitionStems := map[*definition][]string{}
	for i := range c.candidates {
		candidate := &c.candidates[i]
		if i == 0 || candidate.file != c.candidates[i-1].file {
			fileRow = shared
			fileRow.setFileFeatures(q, candidate.file)
		}
		rows[i] = fileRow
		rows[i].setLocationFeatures(q, candidate)
		rows[i].setTextFeatures(q, candidate, c.rarity)
		rows[i].setStemFeatures(q, candidate, c.stemRarity)
		rows[i].setDefinitionFeatures(q, candidate.definition, definitionStems)
		rows[i].setLineFeatures(q, candidate)
		if kind == format.Test && candidate.isTestCode() && !rows[i].hasMissingName() {
			rows[i].replaceTestCodeFeatures(q, candidate)
		}
	}
	outside := &rows[len(c.candidates)]
	*outside = shared
	outside[isOutside] = 1
	outside[outsideWithEnvironmentError] = toFloat(q.isResourceError || q.isMissingDependency())
	return rows
}

func (r *row) setFileFeatures(q *query, file *changedFile) {
	r[inLocationFile] = toFloat(len(q.locationsByFile[file]) > 0)
	r[inNamedFile] = toFloat(strings.Contains(q.output, path.Base(file.Path)))
	r[inCommandFile] = toFloat(strings.Contains(q.failure.Command, path.Base(file.Path)))
	if removedPath := file.getRemovedPath(); removedPath != "" {
		r[inRemovedNamedFile] = toFloat(strings.Contains(q.output, path.Base(removedPath)))
	}
	for _, location := range q.locations {
		r[inTestedFile] = max(r[inTestedFile], toFloat(getTestedStem(location.File) == getStem(file.Path)))
		r[sameLanguage] = max(r[sameLanguage], toFloat(path.Ext(location.File) == path.Ext(file.Path)))
	}
	for _, match := range q.matches {
		r[inMatchedFile] = max(r[inMatchedFile], toFloat(match.file == file && match.Strength >= WeakMatch))
	}
	r[fileInTestName] = min(countShared(listStems(getStem(file.Path)), q.testStems), 2)
	r[inTestFile] = toFloat(file.role == testFile)
	r[inConfiguration] = toFloat(file.role == manifestFile || file.role == configFile)
	r[logFileLineCount] = float32(math.Log(float64(max(len(file.lines), 1))))
	r[inLockFile] = toFloat(file.role == lockFile)
}

func (r *row) setLocationFeatures(q *query, c *candidate) {
	for _, index := range q.locationsByFile[c.file] {
		location := q.locations[index]
		if location.Line == 0 || c.line == 0 {
			continue
		}
		closeness := 1 / float32(1+getDistance(location.Line, c.line))
		r[nearAnyLocation] = max(r[nearAnyLocation], closeness)
		if index == 0 {
			r[nearFirstLocation] = closeness
			r[nearDiagnostic] = closeness * r[isDiagnostic]
		}
		if c.definition != nil && c.file.outline.getDefinition(location.Line) == c.definition {
			r[inLocationFunction] = 1
		}
	}
	for _, match := range q.matches {
		isHere := match.file == c.file && (match.line == c.line || c.line == 0)
		if isHere && match.Strength == StrongMatch && match.IsByName() {
			r[atStrongMatch] = 1
		}
	}
}

func (r *row) setTextFeatures(q *query, c *candidate, rarity rarityTable) {
	code := c.getCode()
	r[quotedInOutput] = toFloat(len(code) >= minQuotedLength && strings.Contains(q.output, code))
	command := strings.TrimPrefix(strings.TrimPrefix(code, "- "), "run: ")
	r[quotedInCommand] = toFloat(len(command) >= minQuotedLength && strings.Contains(q.failure.Command, command))
	r[literalInOutput] = min(float32(len(q.findLiteral(c)))/minQuotedLength, 1)
	r[introducedInHeadline] = rarity.measureOverlap(c.introduced, q.headlineWords).best
	r[droppedInHeadline] = rarity.measureOverlap(c.dropped, q.headlineWords).best
	r[introducedInExcerpt] = rarity.measureOverlap(c.introduced, q.excerptWords).best
	r[droppedInExcerpt] = rarity.measureOverlap(c.dropped, q.excerptWords).best
	inOutput := rarity.measureOverlap(c.identifiers, q.outputWords)
	r[missingNameOnLine] = rarity.measureOverlap(slices.Concat(c.introduced, c.dropped), q.missingNames).best
	r[rarestInOutput] = inOutput.best
	r[totalInOutput] = min(inOutput.total, 3)
	r[rarestInTestSource] = rarity.measureOverlap(c.identifiers, q.testWords).best
	for _, identifier := range c.introduced {
		r[rarestIdentifier] = max(r[rarestIdentifier], rarity.getWeight(identifier))
		if rarity.lineCounts[identifier] == 1 && !q.outputWords[identifier] {
			isNearMiss := q.outputVariants[identifier] || countShared(listDeletions(identifier), q.outputVariants) > 0
			r[nearMissInOutput] = max(r[nearMissInOutput], toFloat(isNearMiss && len(identifier) > 3))
		}
	}
}

func (r *row) setStemFeatures(q *query, c *candidate, rarity rarityTable) {
	const maxTotal = 2
	r[stemsInOutput] = min(rarity.measureOverlap(c.stems, q.outputStems).total, maxTotal)
	r[stemsInTestName] = min(rarity.measureOverlap(c.stems, q.testStems).total, maxTotal)
	r[stemsInTestSource] = min(rarity.measureOverlap(c.stems, q.testSourceStems).total, maxTotal)
}

// hasMissingName reports whether the failure is a missing name or file of the candidate, and so no failed assertion.
func (r *row) hasMissingName() bool {
	return r[missingNameOnLine]+r[atStrongMatch]+r[inRemovedNamedFile] > 0
}

// replaceTestCodeFeatures discards the evidence that a failed test's lines have whatever the
// cause is: the output points at them and quotes them even when the tested code is at fault.
func (r *row) replaceTestCodeFeatures(q *query, c *candidate) {
	isOwnTest := c.definition != nil && q.testNames[c.definition.name]
	r[inFailedTest] = toFloat(isOwnTest || r[inLocationFunction] == 1 || r[nearAnyLocation] >= 1.0/testSourceRadius)
	r[nearAssertion] = r[nearAnyLocation]
	// The code still produces what the test expected before the change.
	r[editedValueInOutput] = toFloat(len(c.removed) > 0) * max(r[droppedInExcerpt], r[literalInOutput])
	r[isUnrelatedTest] = toFloat(r[inFailedTest] == 0 && r[calledByTest] == 0 && r[editedValueInOutput] == 0)
	clear(r[:inFailedTest])
}

// findLiteral returns the longest changed string of c that the output has, or "".
func (q *query) findLiteral(c *candidate) string {
	longest := ""
	for _, literal := range c.literals {
		if len(literal) > len(longest) && strings.Contains(q.output, literal) {
			longest = literal
		}
	}
	return longest
}

// setDefinitionFeatures takes the best of the enclosing definitions, each outer one at half the weight.
func (r *row) setDefinitionFeatures(q *query, innermost *definition, stemCache map[*definition][]string) {
	r[inFunction] = toFloat(innermost != nil)
	weight := float32(1)
	for d := innermost; d != nil; d = d.outer {
		if _, isCached := stemCache[d]; !isCached {
			stemCache[d] = listStems(d.name)
		}
		stems := stemCache[d]
		r[functionInOutput] = max(r[functionInOutput], weight*toFloat(q.outputWords[d.name]))
		r[functionInTestName] = max(r[functionInTestName],
			weight*countShared(stems, q.testStems)/float32(max(len(stems), 1)))
		if depth := q.callDepths[d.name]; depth > 0 {
			r[calledByTest] = max(r[calledByTest], weight/float32(depth))
		}
		weight /= 2
	}
}

func (r *row) setLineFeatures(q *query, c *candidate) {
	r[isInert] = toFloat(c.isInert())
	// A linter or a doctest reads comments, and then names their file.
	readsComments := q.failure.Kind == format.Lint || r[nearDiagnostic] == 1 || r[quotedInOutput] == 1 ||
		c.file.role == proseFile || q.isDoctest
	r[inertWithoutLinter] = toFloat(c.isInert() && (!readsComments || r[inNamedFile] == 0))
	r[isUnrelatedTest] = toFloat(c.file.role == testFile && r[inNamedFile] == 0 && r[functionInOutput] == 0)
	r[isWithoutIdentifiers] = toFloat(c.line > 0 && len(c.identifiers) == 0)
	r[isDeclaration] = toFloat(c.isDeclaration)
	r[isLogic] = toFloat(c.isLogic)
	r[changesValue] = toFloat(c.changesValue)
	r[isReplacement] = toFloat(c.isAdded && len(c.removed) > 0)
	r[isDeletion] = toFloat(c.line > 0 && !c.isAdded)
	r[isWholeFile] = toFloat(c.line == 0)
}

func (q *query) isMissingDependency() bool {
	return getMissingModulePattern().MatchString(q.failure.Headline) ||
		strings.Contains(q.failure.Headline, "command not found")
}

// IsDeterministic holds for failures that depend only on the code and its tools.
func IsDeterministic(kind format.Kind) bool { return kind == format.Compile || kind == format.Lint }

func toFloat(condition bool) float32 {
	if condition {
		return 1
	}
	return 0
}
