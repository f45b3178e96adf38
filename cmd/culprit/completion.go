package main

import (
	"fmt"

	"github.com/alecthomas/kong"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

// completionScripts have the shell call culprit with the line so far in COMP_LINE,
// and offer file names where it has no answer.
var completionScripts = map[string]string{
	"bash": "complete -o default -C culprit culprit",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C culprit culprit",
	"fish": "complete -c culprit -a '(env COMP_LINE=(commandline -cp) culprit)'",
}

func (c *completionCommand) Run(parsed *kong.Context) error {
	_, err := fmt.Fprintln(parsed.Stdout, completionScripts[c.Shell])
	return err
}
