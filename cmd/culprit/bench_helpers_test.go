package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

// newServerWithIssues returns a repository with a pull request for forkHead, and issues from the
// corpus at CULPRIT_BENCH_ISSUES. Each issue has the next one's text as a comment.
func newServerWithIssues(b *testing.B, issueCount int) *fake.Server {
	b.Helper()
	server := fake.New(b)
	server.AddPull(7000, forkHead)
	corpus, err := os.Open(os.Getenv("CULPRIT_BENCH_ISSUES"))
	if err != nil {
		b.Fatal(err)
	}
	defer corpus.Close()
	decoder := json.NewDecoder(bufio.NewReader(corpus))
	for number := range int64(issueCount) {
		var row struct{ Title, Text string }
		if err := decoder.Decode(&row); err != nil {
			b.Fatal(err)
		}
		server.Issues = append(server.Issues, &fake.Issue{Number: number + 1, Title: row.Title, Body: row.Text})
		server.AddComment(number, "visitor", row.Text)
	}
	return server
}

// padLog repeats the second quarter of the log at path until it has size bytes. passedLog is
// the prefix that ends after the repetitions.
func padLog(b *testing.B, path string, size int) (passedLog, failedLog string) {
	b.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	lines := strings.SplitAfter(string(content), "\n")
	repeated := strings.Join(lines[len(lines)/4:len(lines)/2], "")
	repeatCount := max(size-len(content), 0) / len(repeated)
	passedLog = strings.Join(lines[:len(lines)/2], "") + strings.Repeat(repeated, repeatCount)
	failedLog = passedLog + strings.Join(lines[len(lines)/2:], "")
	return failedLog[:len(passedLog)], failedLog
}

// A resourceUsage accumulates the cost of commands.
type resourceUsage struct {
	wallTime time.Duration
	cpuTime  time.Duration
	// peakKiB is the highest resident set size of any command. It is measured only on Linux.
	peakKiB int
}

// measureCommand runs cmd, adds its cost to u, and returns its standard output.
func (u *resourceUsage) measureCommand(b *testing.B, cmd *exec.Cmd) string {
	b.Helper()
	var stdout strings.Builder
	cmd.Stdout = &stdout
	startTime := time.Now()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case err := <-exited:
			if err != nil {
				b.Fatal(err)
			}
			u.wallTime += time.Since(startTime)
			u.cpuTime += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return stdout.String()
		case <-time.After(2 * time.Millisecond):
			u.peakKiB = max(u.peakKiB, readPeakKiB(cmd.Process.Pid))
		}
	}
}

// readPeakKiB returns 0 if the process has exited. The value from wait(2) would include the parent's memory.
func readPeakKiB(processID int) (peakKiB int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", processID))
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(value, &peakKiB)
	return peakKiB
}
