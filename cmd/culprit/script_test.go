package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/culprit/retrieval/model/ort"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"culprit": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":   assertExitStatus,
			"tracker":  tracker,
			"tinybert": tinyBERT,
		},
		Condition: func(name string) (bool, error) {
			if name != "ort" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return hasRuntime(), nil
		},
	})
}

// assertExitStatus implements the script command "status EXPECTED PROGRAM ARGS...".
func assertExitStatus(ts *testscript.TestScript, _ bool, args []string) {
	exitStatus := 0
	err := ts.Exec(args[1], args[2:]...)
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok {
		exitStatus = exitErr.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(exitStatus) != args[0] {
		ts.Fatalf("got exit status %d, expected %s", exitStatus, args[0])
	}
}

// hasRuntime reports whether the binary was built with the ORT tag.
func hasRuntime() bool {
	_, err := ort.Open(ort.CPU)
	return !errors.Is(err, ort.ErrNotBuilt)
}
