package githubactions_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	fake "example.com/culprit/internal/githubtest"
)

var simulationCount = flag.Uint64("simulations", 50, "number of pull requests that TestFaults simulates, with ten runs each")

const (
	runsPerSimulation = 10
	// logPassword is in every failed log, in the line that a comment quotes.
	logPassword = "s3cr3t-Pa55w0rd"
)

var simulatedWorkflows = []string{"CI", "Go", "Docs"}

// TestFaults runs on a simulated clock, so that stalls and rate limits have their real
// durations, and the result does not depend on the machine's load.
func TestFaults(t *testing.T) {
	t.Parallel()
	var statistics simulationStatistics
	for seed := range *simulationCount {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				simulation := newFaultSimulation(t, seed, &statistics)
				simulation.simulateRuns()
				simulation.assertCommentConverges()
			})
		})
	}
	t.Logf("%+v", statistics)
}

type simulationStatistics struct {
	Processes, Killed, Incomplete, Writes, DuplicateComments, RepairedByNextRun int
}

// A faultSimulation is one pull request whose requests fail and whose processes are killed at random.
type faultSimulation struct {
	*testEnv
	random     *rand.Rand
	statistics *simulationStatistics
	// isInsideRun makes culprit the last job of each run, instead of a workflow_run workflow.
	isInsideRun bool

	mu sync.Mutex
	// processes are keyed by user agent.
	processes map[string]*simulatedProcess
	// lastWriter made the last write of a comment, when the runs were as in lastWriteSnapshot.
	lastWriter        *simulatedProcess
	lastWriteSnapshot runSnapshot
}

// A simulatedProcess is one invocation of the action.
type simulatedProcess struct {
	// remainingEvents counts the requests and responses until the process is stopped. It is negative for no limit.
	remainingEvents int
	cancel          func()
	// awaitsFirstWrite suspends that count until a write has completed, after which a kill does the most harm.
	awaitsFirstWrite bool
	// stopsGracefully makes the stop a cancellation, after which the process can still send requests.
	stopsGracefully bool
	// isIncomplete is true if the process was killed, or reported that it could not finish.
	isIncomplete bool
}

// A runSnapshot is the pull request's head, and the latest run of each workflow at that head.
type runSnapshot struct {
	head fake.Head
	runs map[string]*fake.Run
}

func newFaultSimulation(t *testing.T, seed uint64, statistics *simulationStatistics) *faultSimulation {
	t.Helper()
	s := &faultSimulation{
		testEnv:     &testEnv{Server: fake.NewInMemory(t), t: t},
		random:      rand.New(rand.NewPCG(seed, 0)),
		statistics:  statistics,
		isInsideRun: seed%4 == 3,
		processes:   map[string]*simulatedProcess{},
	}
	s.pull = s.AddPull(7, pickRandom(s.random, branchHead, forkHead))
	s.Login = pickRandom(s.random, fake.Bot, "ci-helper[bot]")
	s.GraphQLQuota = pickRandom(s.random, lowGraphQLQuota, 1000)
	s.FaultInjector = &fake.FaultInjector{
		Seed:          seed,
		FaultRate:     pickRandom(s.random, 0, 0.05, 0.1, 0.2, 0.4),
		Latency:       200 * time.Millisecond,
		WriteLatency:  15 * time.Second,
		StallDuration: time.Minute,
		RetryAfter:    20 * time.Second,
		OnStallTimeout: func(r *http.Request) {
			t.Errorf("%s did not time out on the stalled request %s %s", r.UserAgent(), r.Method, r.URL.Path)
		},
		Observe: s.observeEvent,
	}
	return s
}

func pickRandom[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// simulateRuns completes runs in quick succession, with pushes and re-runs between them.
func (s *faultSimulation) simulateRuns() {
	var processGroup sync.WaitGroup
	stopsProcesses := s.random.IntN(3) > 0
	for runIndex := range runsPerSimulation {
		time.Sleep(pickRandom(s.random, 0, 0, 3*time.Second, 6*time.Second, 12*time.Second, 2*time.Minute))
		if s.random.IntN(5) == 0 {
			s.Update(func() { s.pull.Head.SHA = fmt.Sprintf("c%06d%033d", runIndex, 0) })
		}
		run := s.addRandomRun()
		variables := s.NewWorkflowRunEnv(run)
		if s.isInsideRun {
			variables = s.NewJobEnv(run, run.Jobs[1])
		}
		queueDelay := pickRandom(s.random, 0, 0, 0, 0, 2*time.Second, 30*time.Second)
		process := &simulatedProcess{remainingEvents: -1}
		if stopsProcesses && s.random.IntN(3) == 0 {
			s.scheduleStop(process)
		}
		processGroup.Go(func() {
			time.Sleep(queueDelay)
			s.runProcess(fmt.Sprint("job ", runIndex), process, variables)
			s.Update(func() { completeRun(run) })
		})
	}
	processGroup.Wait()
	time.Sleep(time.Minute) // Requests of killed processes may still be in flight.
}

func (s *faultSimulation) scheduleStop(process *simulatedProcess) {
	process.remainingEvents = 1 + s.random.IntN(30)
	process.stopsGracefully = s.random.IntN(4) == 0
	process.awaitsFirstWrite = s.random.IntN(2) == 0
	if process.awaitsFirstWrite {
		process.remainingEvents = 1 + s.random.IntN(3)
	}
}

// addRandomRun adds a run or an attempt with two jobs: one that may fail, and culprit's.
func (s *faultSimulation) addRandomRun() *fake.Run {
	snapshot := s.takeSnapshot()
	run := &fake.Run{Workflow: pickRandom(s.random, simulatedWorkflows...), Head: snapshot.head}
	previous := snapshot.runs[run.Workflow]
	isRerun := s.random.IntN(2) == 0
	s.Update(func() {
		if isRerun && previous != nil && previous.Conclusion != "" {
			run.ID = previous.ID
			run.Attempt = previous.Attempt + 1
		}
	})
	job := &fake.Job{Name: "deploy", Conclusion: "success", Log: fake.FormatLog("./deploy", "done", 0)}
	if pickRandom(s.random, "failure", "failure", "success") == "failure" {
		output := fmt.Sprintf("fatal: %s could not clone https://ci:%s@git.test/shop", run.Workflow, logPassword)
		job = newFailedJob("deploy", "./deploy", output)
	}
	run.Jobs = []*fake.Job{job, {Name: "Explain"}}
	if !s.isInsideRun {
		completeRun(run)
	}
	return s.AddRun(run)
}

// completeRun ends culprit's job, and with it a run from addRandomRun.
func completeRun(run *fake.Run) {
	run.Jobs[1].Conclusion = "success"
	run.Conclusion = run.Jobs[0].Conclusion
}

func (s *faultSimulation) takeSnapshot() runSnapshot {
	snapshot := runSnapshot{runs: map[string]*fake.Run{}}
	s.Update(func() {
		snapshot.head = s.pull.Head
		for _, run := range s.Runs {
			if run.Head == snapshot.head {
				snapshot.runs[run.Workflow] = run
			}
		}
	})
	return snapshot
}

func (s *faultSimulation) runProcess(name string, process *simulatedProcess, variables map[string]string) {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	s.mu.Lock()
	process.cancel = cancel
	s.processes[name] = process
	s.mu.Unlock()

	startTime := time.Now()
	result := s.tryAction(ctx, variables, func(setup *pipelineSetup) {
		setup.client.SetUserAgent(name)
		setup.SettleDelay = 2 * time.Second
	})
	s.assertProcessResult(name, result, time.Since(startTime))

	s.mu.Lock()
	defer s.mu.Unlock()
	s.statistics.Processes++
	warnings := result.joinWarnings()
	if result.err != nil || strings.Contains(warnings, "the comment may lack") || strings.Contains(warnings, "identify the token") {
		process.isIncomplete = true
	}
	if process.remainingEvents == 0 {
		s.statistics.Killed++
	} else if process.isIncomplete {
		s.statistics.Incomplete++
	}
}

// observeEvent records each write, and stops a process whose events are used up.
func (s *faultSimulation) observeEvent(r *http.Request, isResponse bool) (isAlive bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	process := s.processes[r.UserAgent()]
	if process == nil {
		return true // Storage requests do not have the process's user agent.
	}
	if isResponse && r.Method != http.MethodGet && strings.Contains(r.URL.Path, "/comments") {
		s.recordWrite(process, r.Method)
	}
	if process.remainingEvents > 0 && !process.awaitsFirstWrite {
		process.remainingEvents--
		if process.remainingEvents == 0 {
			process.isIncomplete = !process.stopsGracefully
			process.cancel()
		}
	}
	return process.remainingEvents != 0 || process.stopsGracefully
}

func (s *faultSimulation) recordWrite(process *simulatedProcess, method string) {
	process.awaitsFirstWrite = false
	s.lastWriter = process
	s.lastWriteSnapshot = s.takeSnapshot()
	s.statistics.Writes++
	comments := s.ListPostedComments()
	if method == http.MethodPost && len(comments) > 1 {
		s.statistics.DuplicateComments++
	}
	for _, body := range comments {
		s.assertNoSecret(body, fake.DecodeMarker(s.t, body))
	}
}
