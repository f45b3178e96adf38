package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// project is an entry of the input file, which the package comment describes.
type project struct {
	Source         string       `json:"source"`
	GitDirectory   string       `json:"git_directory"`
	CommitCount    int          `json:"commit_count"`
	TimeoutSeconds int          `json:"timeout_seconds"`
	Environment    []string     `json:"environment"`
	Setup          string       `json:"setup"`
	Checks         []check      `json:"checks"`
	Sources        globs        `json:"sources"`
	Tests          globs        `json:"tests"`
	Configuration  linePatterns `json:"configuration"`
	Dependencies   linePatterns `json:"dependencies"`
	Faults         []string     `json:"faults"`
}

type check struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	Lint    bool   `json:"lint"`
}

// linePatterns maps a file's path to the pattern of its eligible lines.
type linePatterns map[string]*regexp.Regexp

func (p linePatterns) matchLine(line sourceLine) bool {
	pattern := p[line.file.path]
	return pattern != nil && pattern.MatchString(line.text)
}

type globs []string

func (g globs) matchPath(path string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, path)
	})
}

func (p project) isTest(path string) bool {
	return p.Tests.matchPath(path)
}

func (p project) isSource(path string) bool {
	return p.Sources.matchPath(path) && !p.isTest(path)
}

func (p project) isCode(path string) bool {
	return p.isSource(path) || p.isTest(path)
}

func readProjects(path string) ([]project, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	var projects []project
	if err := decoder.Decode(&projects); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for index, project := range projects {
		if err := project.validateFields(); err != nil {
			return nil, fmt.Errorf("%s: project %d: %w", path, index+1, err)
		}
	}
	return projects, nil
}

func (p project) validateFields() error {
	switch {
	case p.Source == "" || p.GitDirectory == "":
		return fmt.Errorf("source %q and git_directory %q must not be empty", p.Source, p.GitDirectory)
	case p.CommitCount <= 0 || p.TimeoutSeconds <= 0:
		return fmt.Errorf("commit_count %d and timeout_seconds %d must be positive", p.CommitCount, p.TimeoutSeconds)
	case len(p.Checks) == 0 || len(p.Sources) == 0:
		return fmt.Errorf("checks %v and sources %v must not be empty", p.Checks, p.Sources)
	}
	return nil
}
