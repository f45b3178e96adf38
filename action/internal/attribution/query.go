package attribution

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/internal/lazy"
	"example.com/culprit/internal/text"
)

const (
	maxOutputBytes = 16 << 10
	maxLocations   = 50
	// maxTestFiles bounds the files that are read for the source of the failed tests.
	maxTestFiles = 5
	// maxDirectories bounds the directories in which a bare file name is looked up.
	maxDirectories = 20
	// testSourceRadius is how many lines around a frame stand for a test that has no name in the source.
	testSourceRadius = 12
	maxTestLines     = 80
)

var (
	getLocationPattern = lazy.Regexp(`([\w./-]+\.[a-zA-Z]\w*)(?::|\(|", line )(\d{1,7})`)
	getDoctestPattern  = lazy.Regexp(`(?i)doc-?test|Failed example:|\.rs - .*\(line \d+\)`)
	// getResourceErrorPattern matches errors that the machine causes more often than the code.
	getResourceErrorPattern = lazy.Regexp(`(?i)\btimed out\b|\btimeout(error|exception| of| exceeded)|deadline exceeded|` +
		`\[Errno \d+\]|no such file|permission denied|operation not permitted|read-only file|too many open|` +
		`out of memory|cannot allocate|memoryerror|killed|no space|file too large|size limit|temporarily unavailable|` +
		`connection (refused|reset)|address already in use|is unreachable|` +
		`\bE(ACCES|PERM|MFILE|NOMEM|NOSPC|FBIG|AGAIN|ADDRINUSE|CONN[A-Z]+|TIMEDOUT)\b`)
)

// A query is a failure, indexed for comparison with candidates.
type query struct {
	failure *analyzer.Failure
	// output is all of the failure's text.
	output                                   string
	headlineWords, excerptWords, outputWords wordSet
	outputStems                              wordSet
	// testStems come from the names of the failed tests and their files, and testWords from their source.
	testStems, testWords wordSet
	testSourceStems      wordSet
	// missingNames are what the headline reports as undefined.
	missingNames wordSet
	// testNames are those of the tests' functions.
	testNames wordSet
	// outputVariants has the words of the output, and their deletions.
	outputVariants wordSet
	// callDepths has the number of calls from the failed tests or lines to each function of the changed files.
	callDepths map[string]int
	// locations are in the project, the innermost frame first.
	locations []format.Frame
	// locationsByFile has the indexes of the locations in each changed file.
	locationsByFile map[*changedFile][]int
	matches         []Match
	isResourceError bool
	isDoctest       bool
}

func (c *Change) newQuery(failure *analyzer.Failure) *query {
	q := &query{
		failure:         failure,
		output:          text.Truncate(failure.Headline+"\n"+failure.Excerpt+"\n"+failure.Trace, maxOutputBytes),
		headlineWords:   newWordSet(listIdentifiers(failure.Headline)),
		excerptWords:    newWordSet(listIdentifiers(getLocationPattern().ReplaceAllString(failure.Excerpt, ""))),
		locationsByFile: map[*changedFile][]int{},
		matches:         c.findMatches(failure),
	}
	q.missingNames = findMissingNames(failure)
	q.isDoctest = getDoctestPattern().MatchString(q.output)
	q.isResourceError = failure.Kind == format.Infrastructure ||
		(!IsDeterministic(failure.Kind) && getResourceErrorPattern().MatchString(failure.Headline+"\n"+failure.Excerpt))
	withoutLocations := getLocationPattern().ReplaceAllString(q.output, "")
	q.outputWords = newWordSet(listIdentifiers(withoutLocations))
	q.outputVariants = wordSet{}
	for word := range q.outputWords {
		q.outputVariants[word] = true
		maps.Copy(q.outputVariants, newWordSet(listDeletions(word)))
	}
	q.outputStems = newWordSet(listStems(withoutLocations))
	q.locations = listLocations(failure, q.output)
	for i, location := range q.locations {
		for _, file := range c.findFiles(location.File) {
			q.locationsByFile[file] = append(q.locationsByFile[file], i)
		}
	}
	c.indexTests(q)
	return q
}

// findMissingNames returns the identifiers that the headline reports as undefined, if any.
func findMissingNames(failure *analyzer.Failure) wordSet {
	if !getMissingNamePattern().MatchString(failure.Headline) {
		return nil
	}
	subject, _, _ := strings.Cut(failure.Headline, " is not ")
	names := append(findHeadlineNames(failure), subject[strings.LastIndexByte(subject, ' ')+1:])
	return newWordSet(listIdentifiers(strings.Join(names, " ")))
}

// indexTests sets the fields of q that describe the failed tests and the functions that they call.
func (c *Change) indexTests(q *query) {
	tests := q.failure.Tests[:min(len(q.failure.Tests), maxMatchedTests)]
	q.testStems = newWordSet(listStems(strings.Join(tests, " ")))
	q.testNames = wordSet{}
	for _, test := range tests {
		q.testNames[getTestFunction(test)] = true
	}
	q.testWords = c.readTestWords(q.testNames, q.locations)
	q.testSourceStems = newWordSet(listStems(strings.Join(slices.Collect(maps.Keys(q.testWords)), " ")))
	roots := newWordSet(listIdentifiers(strings.Join(tests, " ")))
	maps.Copy(roots, q.testWords)
	for file, indexes := range q.locationsByFile {
		for _, index := range indexes {
			if line := q.locations[index].Line; line > 0 && line <= len(file.content) {
				roots.addIdentifiers(file.content[line-1])
			}
		}
	}
	q.callDepths = c.functions.computeDepths(roots)
}

// listLocations returns the project's frames, then those of the other items, then any that the text names.
func listLocations(failure *analyzer.Failure, output string) []format.Frame {
	frames := slices.Clone(failure.Frames)
	for _, item := range failure.Items[:min(len(failure.Items), maxLocations)] {
		frames = append(frames, item.Frame)
	}
	for _, match := range getLocationPattern().FindAllStringSubmatch(output, maxLocations) {
		line, _ := strconv.Atoi(match[2]) // The pattern admits only short numbers.
		frames = append(frames, format.Frame{
			File:       match[1],
			Line:       line,
			Dependency: getInstalledPackagePattern().MatchString(match[1]),
		})
	}
	var locations []format.Frame
	for _, frame := range frames {
		frame.File = strings.TrimPrefix(frame.File, "./")
		isKnown := slices.ContainsFunc(locations, func(known format.Frame) bool {
			return known.Line == frame.Line && path.Base(known.File) == path.Base(frame.File)
		})
		if frame.File != "" && !frame.Dependency && !isKnown && len(locations) < maxLocations {
			locations = append(locations, frame)
		}
	}
	return locations
}

// readTestWords returns the identifiers in the source of the failed tests, as far as it is available.
func (c *Change) readTestWords(names wordSet, locations []format.Frame) wordSet {
	words := wordSet{}
	for name := range names {
		maps.Copy(words, c.functions[name])
	}
	linesByFile := map[string][]string{}
	for _, location := range locations {
		if classifyFile(location.File) != testFile {
			continue
		}
		lines, isRead := linesByFile[location.File]
		if !isRead && len(linesByFile) < maxTestFiles {
			lines = c.readLines(location.File)
			linesByFile[location.File] = lines
			addNamedFunctions(words, lines, names)
		}
		start := min(max(location.Line-testSourceRadius, 0), len(lines))
		words.addIdentifiers(strings.Join(lines[start:min(max(location.Line, start), len(lines))], "\n"))
	}
	return words
}

// addNamedFunctions adds to words the identifiers of the functions in lines that have one of names.
func addNamedFunctions(words wordSet, lines []string, names wordSet) {
	for i, owner := range newOutline(lines) {
		for ; owner != nil; owner = owner.outer {
			if names[owner.name] && i < owner.line+maxTestLines {
				words.addIdentifiers(lines[i])
			}
		}
	}
}

// readLines returns the lines of a file that a tool named, possibly without its directory.
func (c *Change) readLines(name string) []string {
	if files := c.findFiles(name); len(files) > 0 {
		return files[0].content
	}
	directories := []string{"."}
	for _, file := range c.files {
		directory := path.Dir(file.Path)
		if len(directories) < maxDirectories && !slices.Contains(directories, directory) {
			directories = append(directories, directory)
		}
	}
	for _, directory := range directories {
		if content := c.readFile(path.Join(directory, name)); content != "" {
			return splitLines(content)
		}
	}
	return nil
}
