package files

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A jobLog is the log of one job.
type jobLog struct {
	name string
	// path identifies the log within its archive.
	path string
	// entries are the whole log, or its steps in order.
	entries []entry
}

func (l jobLog) open(context.Context) (io.ReadCloser, error) {
	if len(l.entries) == 1 {
		return l.entries[0].open()
	}
	return io.NopCloser(concatenateEntries(l.entries)), nil
}

// groupLogs makes a log of each entry, except in the layout of a GitHub run's
// archive. That has "0_build.txt" for a whole job, or "build/1_Set up job.txt" and
// so on for its steps, or both, and "build/system.txt" for the runner's messages.
func groupLogs(entries []entry) []jobLog {
	if len(entries) == 1 && !entries[0].inArchive {
		return []jobLog{{name: entries[0].path, entries: entries}}
	}
	byDirectory := map[string][]entry{}
	// wholeJobs holds the directory that would contain the steps of each job with a whole log.
	wholeJobs := map[string]bool{}
	for _, entry := range entries {
		directory := path.Dir(entry.path)
		byDirectory[directory] = append(byDirectory[directory], entry)
		if _, name := parseEntryName(entry); strings.HasSuffix(entry.path, "_"+name+".txt") {
			wholeJobs[path.Join(directory, name)] = true
		}
	}

	var wholeLogs, stepLogs []jobLog
	for _, directory := range slices.Sorted(maps.Keys(byDirectory)) {
		siblings := byDirectory[directory]
		slices.SortStableFunc(siblings, compareEntryNumbers)
		hasSteps := slices.ContainsFunc(siblings, isSetUpStep)
		if hasSteps || wholeJobs[directory] {
			siblings = slices.DeleteFunc(siblings, func(e entry) bool { return path.Base(e.path) == "system.txt" })
		}
		if !hasSteps {
			for i, entry := range siblings {
				_, name := parseEntryName(entry)
				wholeLogs = append(wholeLogs, jobLog{name: name, path: entry.path, entries: siblings[i : i+1]})
			}
		} else if !wholeJobs[directory] {
			stepLogs = append(stepLogs, jobLog{name: path.Base(directory), path: directory, entries: siblings})
		}
	}
	logs := slices.Concat(wholeLogs, stepLogs)
	qualifyDuplicateNames(logs)
	return logs
}

// qualifyDuplicateNames replaces each name that several logs share with the log's path.
func qualifyDuplicateNames(logs []jobLog) {
	nameCounts := map[string]int{}
	for _, log := range logs {
		nameCounts[log.name]++
	}
	for i, log := range logs {
		if nameCounts[log.name] > 1 {
			logs[i].name = log.path
		}
	}
}

// parseEntryName splits a file name such as "2_Run tests.txt". The number is 0 if there is none.
func parseEntryName(e entry) (number int, name string) {
	name = strings.TrimSuffix(path.Base(e.path), ".txt")
	prefix, rest, _ := strings.Cut(name, "_")
	number, err := strconv.Atoi(prefix)
	if err != nil || rest == "" {
		return 0, name
	}
	return number, rest
}

func compareEntryNumbers(a, b entry) int {
	numberA, _ := parseEntryName(a)
	numberB, _ := parseEntryName(b)
	return cmp.Compare(numberA, numberB)
}

func isSetUpStep(e entry) bool {
	_, name := parseEntryName(e)
	return name == "Set up job"
}
