package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const maxOutputBytes = 1 << 20

var errOutputLimit = fmt.Errorf("output exceeds %d bytes", maxOutputBytes)

type commandResult struct {
	output   string
	passed   bool
	duration time.Duration
}

// runCommand runs script in bash. It returns context.DeadlineExceeded after timeout, and
// errOutputLimit for excessive output. A non-zero exit status is not an error.
func (w workspace) runCommand(ctx context.Context, script string, timeout time.Duration) (commandResult, error) {
	ctx, cancelTimeout := context.WithTimeout(ctx, timeout)
	defer cancelTimeout()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	output := &limitedBuffer{cancel: cancel}
	command := exec.CommandContext(ctx, "bash", "-e", "-c", script)
	command.Dir = w.directory
	command.Env = w.environment
	command.Stdout = output
	command.Stderr = output
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = 5 * time.Second

	start := time.Now()
	err := command.Run()
	if ctx.Err() != nil {
		return commandResult{}, context.Cause(ctx)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return commandResult{}, err
	}
	return commandResult{
		output:   w.normalizePaths(output.text.String()),
		passed:   err == nil,
		duration: time.Since(start),
	}, nil
}

// normalizePaths replaces the workspace's directory with that of a checkout on GitHub Actions.
func (w workspace) normalizePaths(output string) string {
	name := filepath.Base(w.directory)
	return strings.ReplaceAll(output, w.directory, path.Join("/home/runner/work", name, name))
}

// limitedBuffer calls cancel instead of growing beyond maxOutputBytes.
type limitedBuffer struct {
	text   strings.Builder
	cancel context.CancelCauseFunc
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > maxOutputBytes {
		b.cancel(errOutputLimit)
		return 0, errOutputLimit
	}
	return b.text.Write(data)
}
