// Package environment reads from the start of a log what a job ran on: the merge that
// it checked out, and the versions of its image, toolchains and packages.
package environment

import (
	"bytes"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/culprit/action/internal/ci"
)

// maxRecordedSize is how much of a log is searched. Jobs install before they build.
const maxRecordedSize = 2 << 20

// A Recorder is an io.Writer that keeps the start of a log.
type Recorder struct{ start []byte }

func (r *Recorder) Write(p []byte) (int, error) {
	if r.start == nil {
		// Pages that are never written cost nothing, and growing would copy.
		r.start = make([]byte, 0, maxRecordedSize)
	}
	r.start = append(r.start, p[:min(len(p), maxRecordedSize-len(r.start))]...)
	return len(p), nil
}

// findLines yields each whole line that holds keyword, without colour.
func (r *Recorder) findLines(keyword string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := r.start; ; {
			offset := bytes.Index(rest, []byte(keyword))
			if offset < 0 {
				return
			}
			line, after, isComplete := bytes.Cut(rest[bytes.LastIndexByte(rest[:offset], '\n')+1:], []byte("\n"))
			if !isComplete || !yield(strings.TrimSpace(ansi.Strip(string(line)))) {
				return
			}
			rest = after
		}
	}
}

var mergePattern = regexp.MustCompile(`HEAD is now at \w+ Merge ([0-9a-f]{40}) into ([0-9a-f]{40})$`)

// FindMerge returns the merge that the job checked out, or zero.
func (r *Recorder) FindMerge() ci.Merge {
	for line := range r.findLines("HEAD is now at ") {
		if m := mergePattern.FindStringSubmatch(line); m != nil {
			return ci.Merge{Head: m[1], Base: m[2]}
		}
	}
	return ci.Merge{}
}

// A Drift is something whose version differs between two runs.
type Drift struct {
	Name, From, To string
	// IsPlatform marks a toolchain or the runner's image, as opposed to a package.
	IsPlatform bool
}

// FindDrift returns what has another version than in an earlier log, by name.
// What only one of them shows is omitted, since a cache may hide it in the other.
func (r *Recorder) FindDrift(earlier *Recorder) []Drift {
	later := make(chan map[component][]string, 1)
	go func() { later <- r.findVersions() }()
	before, after := earlier.findVersions(), <-later
	var drift []Drift
	compareNames := func(a, b component) int { return strings.Compare(a.name, b.name) }
	for _, component := range slices.SortedFunc(maps.Keys(after), compareNames) {
		from := findMissing(after[component], before[component])
		to := findMissing(before[component], after[component])
		if len(from) == 1 && len(to) == 1 {
			drift = append(drift, Drift{Name: component.name, From: from[0], To: to[0], IsPlatform: component.isPlatform})
		}
	}
	return drift
}

func findMissing(known, versions []string) []string {
	return slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return slices.Contains(known, v) })
}
