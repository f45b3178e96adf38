// Package synthlog generates the logs of failed GitHub jobs from a short notation, for tests
// and training. analyzer/testdata/jobs/README.md describes the notation.
package synthlog

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// A Job is one synthetic job.
type Job struct {
	Name     string
	notation string
}

// ReadJobs returns the jobs in a directory's archives.
func ReadJobs(directory string) ([]Job, error) {
	paths, err := filepath.Glob(filepath.Join(directory, "*.txtar"))
	if err != nil {
		return nil, err
	}
	var jobs []Job
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			return nil, err
		}
		for _, file := range archive.Files {
			jobs = append(jobs, Job{file.Name, string(file.Data)})
		}
	}
	return jobs, nil
}

// RenderLog returns the job's log and the numbers of the lines that are labeled as good
// headlines. The first step prints priorOutput before its own output.
func (j Job) RenderLog(priorOutput string) (log string, labeledLines map[int]bool) {
	var lines, script []string
	openStep := func(header ...string) {
		lines = append(append(lines, header...), "##[endgroup]")
		for line := range strings.Lines(priorOutput) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
		priorOutput = ""
	}
	labeledLines = map[int]bool{}
	for line := range strings.SplitSeq(strings.TrimSuffix(j.notation, "\n"), "\n") {
		word, rest, _ := strings.Cut(line, " ")
		if word != "run:" && script != nil {
			lines = append(append(lines, "##[group]Run "+script[0]), script...)
			openStep("shell: /usr/bin/bash -e {0}")
			script = nil
		}
		switch word {
		case "run:":
			script = append(script, rest)
		case "uses:":
			openStep("##[group]Run "+rest, "with:")
		case "exit":
			lines = append(lines, fmt.Sprintf("##[error]Process completed with exit code %s.", rest))
		case "»":
			lines = append(lines, rest)
			labeledLines[len(lines)] = true
		default:
			lines = append(lines, line)
		}
	}
	const timestamp = "2026-03-04T05:06:07.1234567Z "
	return timestamp + strings.Join(append(lines, "Post job cleanup."), "\n"+timestamp) + "\n", labeledLines
}
