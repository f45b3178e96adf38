package attribution

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/culprit/analyzer"
	"example.com/culprit/analyzer/format"
	"example.com/culprit/internal/text"
)

const (
	// maxLineDistance is how far from a changed line a frame may be. A run tests a merge,
	// whose lines can differ a little from those of the head.
	maxLineDistance = 2
	// maxMatchedTests is how many of a failure's tests are looked for in the diff.
	maxMatchedTests = 20
)

// A Match connects a failure to the diff by a rule. Matches are features of the ranker,
// and any match keeps a change from being cleared, however the ranker scores it.
type Match struct {
	Strength Strength
	location
	// reason is empty for a match that the ranker's other features describe.
	reason string
}

// IsByName reports whether the failure names what the change added or removed, rather than only its location.
func (m Match) IsByName() bool { return m.reason != "" }

// A Strength says how rarely a [Match] holds for an innocent change.
type Strength int

// The strengths.
const (
	NoMatch Strength = iota
	// AmbiguousMatch may be to another file or host of the same name.
	AmbiguousMatch
	// WeakMatch, such as a modified file, holds for many innocent changes too.
	WeakMatch
	StrongMatch
)

// findMatches returns the match of each rule that has one.
func (c *Change) findMatches(f *analyzer.Failure) []Match {
	matches := []Match{
		c.matchFrame(f), c.matchTest(f), c.matchSymbol(f), c.matchRemovedFile(f), c.matchDependency(f), c.matchHost(f),
		c.matchFile(f),
	}
	return slices.DeleteFunc(matches, func(match Match) bool { return match.Strength == NoMatch })
}

func selectStrongest(matches []Match) Match {
	var strongest Match
	for _, match := range matches {
		if match.Strength > strongest.Strength || (match.IsByName() && !strongest.IsByName()) {
			strongest = match
		}
	}
	return strongest
}

func (c *Change) matchFrame(f *analyzer.Failure) Match {
	var matches []Match
	for _, frame := range f.Frames {
		if frame.Dependency {
			continue
		}
		for _, file := range c.findFiles(frame.File) {
			line, distance := file.findNearestLine(frame.Line)
			match := Match{Strength: WeakMatch, location: location{file, line}}
			// A formatter names only the file.
			isAtChange := (line > 0 && frame.Line > 0 && distance <= maxLineDistance) ||
				(frame.Line == 0 && f.Kind == format.Lint)
			switch {
			case !isFrameInFile(file, frame, f):
				match.Strength = AmbiguousMatch
			case isAtChange && f.Kind != format.Infrastructure: // An outage occurs at whichever line is running.
				match.Strength = StrongMatch
			}
			matches = append(matches, match)
		}
	}
	return selectStrongest(matches)
}

// isFrameInFile reports whether a frame is in the changed file. A test runner may print
// a bare name, which files in other directories have too.
func isFrameInFile(file *changedFile, frame format.Frame, f *analyzer.Failure) bool {
	directory := path.Dir(file.Path)
	return strings.Contains(frame.File, "/") || directory == "." || IsDeterministic(f.Kind) ||
		strings.Contains(f.Trace+f.Excerpt, "/"+path.Base(directory))
}

// matchTest finds the failed test's name among the lines added to its own file.
func (c *Change) matchTest(f *analyzer.Failure) Match {
	for _, test := range f.Tests[:min(len(f.Tests), maxMatchedTests)] {
		name := getTestFunction(test)
		if _, isAdded := c.words.added[name]; !isAdded || !isCodeLike(name) {
			continue
		}
		testWords := splitWords(test)
		for _, file := range c.files {
			isInTrace := slices.ContainsFunc(f.Frames, func(frame format.Frame) bool {
				return file.matchesPath(frame.File) && isFrameInFile(file, frame, f)
			})
			if !isInTrace && !slices.Contains(testWords, getStem(file.Path)) {
				continue
			}
			for _, line := range file.lines {
				if line.Added && strings.Contains(line.Text, name) && slices.Contains(splitWords(line.Text), name) {
					return Match{Strength: StrongMatch, location: location{file, line.Number}}
				}
			}
		}
	}
	return Match{}
}

// matchSymbol finds that the name which the failure reports as missing was removed by the change.
func (c *Change) matchSymbol(f *analyzer.Failure) Match {
	if !getMissingNamePattern().MatchString(f.Headline) {
		return Match{}
	}
	for _, name := range findHeadlineNames(f) {
		at, isUnbound := c.words.unbound[name]
		_, isAdded := c.words.added[name]
		// Removing an import cannot make its module go missing.
		if isUnbound && !isAdded && !getMissingModulePattern().MatchString(f.Headline) {
			return Match{Strength: StrongMatch, location: at, reason: "it removes `" + name + "`"}
		}
		for _, file := range c.files {
			removedPath := file.getRemovedPath()
			if removedPath != "" && (hasPathSuffix(removedPath, name) || getStem(removedPath) == name) {
				return Match{
					Strength: StrongMatch,
					file:     file,
					reason:   "it removes or renames `" + name + "`",
				}
			}
		}
	}
	return Match{}
}

// matchRemovedFile finds that an error about a missing file names one that the change removed.
func (c *Change) matchRemovedFile(f *analyzer.Failure) Match {
	output := f.Headline + "\n" + f.Excerpt
	for _, file := range c.files {
		removedPath := file.getRemovedPath()
		if removedPath != "" && text.ContainsWord(output, path.Base(removedPath)) &&
			getMissingNamePattern().MatchString(output) {
			return Match{
				Strength: StrongMatch,
				file:     file,
				reason:   "it removes or renames `" + removedPath + "`",
			}
		}
	}
	return Match{}
}

func (c *Change) matchDependency(f *analyzer.Failure) Match {
	if f.Kind == format.Infrastructure {
		return Match{}
	}
	if f.Kind == format.Dependency || getMissingNamePattern().MatchString(f.Headline) {
		for _, name := range findHeadlineNames(f) {
			if at, isChanged := c.words.manifest[normalizePackageName(name)]; isChanged {
				return Match{Strength: StrongMatch, location: at, reason: "it changes the entry for `" + name + "`"}
			}
		}
	}
	// Every trace passes through some package, which need not be at fault.
	for _, name := range findPackages(f.Frames) {
		if at, isChanged := c.words.manifest[name]; isChanged {
			return Match{Strength: WeakMatch, location: at}
		}
	}
	return Match{}
}

// matchHost finds that the change introduced the host that could not be reached.
func (c *Change) matchHost(f *analyzer.Failure) Match {
	if f.Kind != format.Infrastructure {
		return Match{}
	}
	unresolved := getUnresolvedHostPattern().FindStringSubmatch(f.Excerpt)
	hosts := getHostNamePattern().FindAllString(f.Excerpt, -1)
	if unresolved != nil && unresolved[1] != "" {
		hosts = append(hosts, unresolved[1])
	}
	for _, host := range hosts {
		if _, wasUsed := c.words.removed[host]; wasUsed || getPublicHostPattern().MatchString(host) {
			continue
		}
		if at, isAdded := c.words.added[host]; isAdded && unresolved != nil {
			return Match{Strength: StrongMatch, location: at, reason: "it adds the host `" + host + "`"}
		}
		if at := cmp.Or(c.words.added[host], c.words.manifest[normalizePackageName(host)]); at.file != nil {
			return Match{Strength: AmbiguousMatch, location: at}
		}
	}
	return Match{}
}

// matchFile finds a changed file that the headline names, or that the failed test is named after.
func (c *Change) matchFile(f *analyzer.Failure) Match {
	if f.Kind == format.Infrastructure {
		return Match{}
	}
	for _, word := range splitWords(f.Headline) {
		if files := c.findFiles(word); len(files) > 0 && path.Ext(word) != "" {
			return Match{Strength: WeakMatch, file: files[0]}
		}
	}
	for _, frame := range f.Frames {
		testedStem := getTestedStem(frame.File)
		if frame.Dependency || testedStem == "" {
			continue
		}
		for _, file := range c.files {
			if testedStem == getStem(file.Path) && file.role != proseFile {
				return Match{Strength: WeakMatch, file: file}
			}
		}
	}
	return Match{}
}
