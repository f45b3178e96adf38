package main

import (
	"slices"

	"github.com/alecthomas/kong"
	"github.com/sethvargo/go-githubactions"
)

// flaglessInputs are read from the environment alone. Other users can read a command line,
// so a secret has no flag, and job-status is only ever set by the runner.
var flaglessInputs = []string{"token", "llm-key", "job-status"}

// resolveActionInput gives each flag of the github command the action's input of the same name.
func resolveActionInput(_ *kong.Context, parent *kong.Path, flag *kong.Flag) (any, error) {
	if parent.Command == nil || parent.Command.Name != "github" {
		return nil, nil
	}
	if value := githubactions.GetInput(flag.Name); value != "" {
		return value, nil
	}
	return nil, nil
}

// listInputNames returns all the inputs that the github command reads.
func listInputNames(program *kong.Node) []string {
	names := slices.Clone(flaglessInputs)
	for _, flag := range findCommand(program, "github").Flags {
		if flag.Name != "config" { // A workflow may not choose one.
			names = append(names, flag.Name)
		}
	}
	return names
}

// findCommand returns nil if there is no such command.
func findCommand(program *kong.Node, name string) *kong.Node {
	for _, command := range program.Children {
		if command.Name == name {
			return command
		}
	}
	return nil
}
