package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

// TestKilledProcesses complements TestFaults of action/internal/githubactions with real processes, sockets
// and signals. Timing decides when each process is killed, but not whether the test passes.
func TestKilledProcesses(t *testing.T) {
	if hasRuntime() {
		t.Skip("the test loads no model, so the build without the ORT tag covers it")
	}
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simulation := newCrashSimulation(t, seed)
			for round := range 4 {
				simulation.runRound(round)
				simulation.assertIndexIsIntact()
			}
			simulation.assertCommentIsRepaired()
		})
	}
}

// A crashSimulation has concurrent processes that update one comment and one index, and are killed at random.
type crashSimulation struct {
	*fake.Server
	t         *testing.T
	indexPath string
	random    *rand.Rand
	// headRuns are the runs of the current head.
	headRuns []*fake.Run

	mu sync.Mutex
	// killTarget is killed after eventsUntilKill more requests and responses, of any process.
	killTarget      *os.Process
	eventsUntilKill int
}

// logPassword is in every failed log of a crashSimulation.
const logPassword = "s3cr3t-Pa55w0rd"

func newCrashSimulation(t *testing.T, seed uint64) *crashSimulation {
	t.Helper()
	server, _ := newServerWithFailedRun(t)
	s := &crashSimulation{
		Server:    server,
		t:         t,
		indexPath: filepath.Join(t.TempDir(), "index"),
		random:    rand.New(rand.NewPCG(seed, 0)),
	}
	mustRun(t, s.newIndexCommand())
	s.Update(func() {
		s.FaultInjector = &fake.FaultInjector{
			Seed:          seed,
			FaultRate:     0.1,
			Latency:       2 * time.Millisecond,
			WriteLatency:  50 * time.Millisecond,
			StallDuration: 100 * time.Millisecond,
			Observe:       s.observeEvent,
		}
	})
	return s
}

func (s *crashSimulation) observeEvent(*http.Request, bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.eventsUntilKill--
	if s.eventsUntilKill == 0 {
		_ = s.killTarget.Kill()
	}
	return true
}

func (s *crashSimulation) newIndexCommand(flags ...string) *exec.Cmd {
	args := []string{"index", "--index", s.indexPath, "--embedder", noModel, "--github", fake.Repository, "--runs", fake.Repository}
	return newCommand(s.t, newTokenEnv(s.Server), append(args, flags...)...)
}

func (s *crashSimulation) newActionCommand(run *fake.Run) *exec.Cmd {
	env := s.NewWorkflowRunEnv(run)
	env["INPUT_INDEX"] = s.indexPath
	env["INPUT_EMBEDDER"] = noModel
	env["INPUT_RERANKER"] = noModel
	return newCommand(s.t, env, "github")
}

// pushFailingCommit pushes a commit at which three workflows fail, and adds an issue to index.
func (s *crashSimulation) pushFailingCommit(round int) {
	head := forkHead
	head.SHA = fmt.Sprintf("c%06d%033d", round, 0)
	s.Update(func() {
		s.Pulls[0].Head = head
		s.RESTQuota = 1000
		s.Issues = append(s.Issues, &fake.Issue{Number: int64(10 + round), Title: fmt.Sprint("Round ", round)})
	})
	s.headRuns = nil
	for _, workflow := range []string{"CI", "Go", "Docs"} {
		output := fmt.Sprintf("fatal: %s could not clone https://ci:%s@git.test/shop", workflow, logPassword)
		jobs := []*fake.Job{newFailedJob("deploy", "./deploy", output)}
		run := s.AddRun(&fake.Run{Workflow: workflow, Head: head, Conclusion: "failure", Jobs: jobs})
		s.headRuns = append(s.headRuns, run)
	}
}

// runRound runs the action for each run of a new commit beside two updates of the index, and kills one of each.
func (s *crashSimulation) runRound(round int) {
	s.pushFailingCommit(round)
	rebuildCommand := s.newIndexCommand("--rebuild")
	var actionCommands []*exec.Cmd
	for _, run := range s.headRuns {
		actionCommands = append(actionCommands, s.newActionCommand(run))
	}
	allExited := s.startCommands(append([]*exec.Cmd{rebuildCommand, s.newIndexCommand()}, actionCommands...))

	s.mu.Lock()
	s.killTarget = actionCommands[s.random.IntN(len(actionCommands))].Process
	s.eventsUntilKill = 1 + s.random.IntN(150)
	s.mu.Unlock()
	s.waitForIndexChanges(1+s.random.IntN(4), allExited)
	_ = rebuildCommand.Process.Kill()
	<-allExited
}

// startCommands returns a channel that is closed when all commands have exited and their output has been checked.
func (s *crashSimulation) startCommands(commands []*exec.Cmd) <-chan struct{} {
	var processGroup sync.WaitGroup
	for _, cmd := range commands {
		var output bytes.Buffer
		cmd.Stdout = &output
		cmd.Stderr = &output
		if err := cmd.Start(); err != nil {
			s.t.Fatal(err)
		}
		processGroup.Go(func() {
			_ = cmd.Wait() // The process may have been killed, or have exhausted its retries.
			assertNotContains(s.t, output.String(), logPassword, fake.Token, fake.Signature)
			assertNotContains(s.t, output.String(), "panic:", "corrupt", "searching only the newest")
		})
	}
	allExited := make(chan struct{})
	go func() {
		processGroup.Wait()
		close(allExited)
	}()
	return allExited
}

// waitForIndexChanges returns when the index's list of files has changed changeCount times, or done is closed.
func (s *crashSimulation) waitForIndexChanges(changeCount int, done <-chan struct{}) {
	listFiles := func() []string {
		paths, _ := filepath.Glob(filepath.Join(s.indexPath, "*"))
		return paths
	}
	previous := listFiles()
	for changeCount > 0 {
		select {
		case <-done:
			return
		case <-time.After(time.Millisecond):
		}
		if current := listFiles(); !slices.Equal(current, previous) {
			previous = current
			changeCount--
		}
	}
}

func (s *crashSimulation) assertIndexIsIntact() {
	const query = "Refunds are a cent short"
	cmd := newCommand(s.t, nil, "search", "--index", s.indexPath, "--embedder", noModel, "--reranker", noModel, query)
	stdout, _ := mustRun(s.t, cmd)
	assertContains(s.t, stdout, "issues/3")
	assertContains(s.t, readHistory(s.t, s.indexPath), fake.Repository)
}

// assertCommentIsRepaired checks that one run without faults repairs whatever the killed processes left.
func (s *crashSimulation) assertCommentIsRepaired() {
	s.Update(func() {
		s.FaultInjector = nil
		s.RESTQuota = 1000
	})
	mustRun(s.t, s.newIndexCommand())
	s.assertIndexIsIntact()
	mustRun(s.t, s.newActionCommand(s.headRuns[0]))
	comment := getComment(s.t, s.Server)
	for _, run := range s.headRuns {
		assertContains(s.t, comment, fmt.Sprintf("/job/%d#step", run.Jobs[0].ID))
	}
	assertContains(s.t, comment, "behind 3 failed jobs")
	assertNotContains(s.t, comment, logPassword, fake.Token, fake.Signature)
}
