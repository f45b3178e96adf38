package githubtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// NewWorkflowRunEnv returns the environment of a workflow_run workflow that run triggered.
func (s *Server) NewWorkflowRunEnv(run *Run) map[string]string {
	event := object{"action": "completed"}
	s.Update(func() { event["workflow_run"] = s.encodeRun(run) })
	env := s.newEnvironment("workflow_run", event)
	env["GITHUB_RUN_ID"] = "1"
	env["GITHUB_RUN_ATTEMPT"] = "1"
	env["GITHUB_JOB"] = "explain"
	return env
}

// NewJobEnv returns the environment of a step of job, which belongs to run.
func (s *Server) NewJobEnv(run *Run, job *Job) map[string]string {
	event := object{}
	s.Update(func() {
		for _, pull := range s.Pulls {
			if run.Event == "pull_request" && pull.Head.isSameBranch(run.Head) {
				event["pull_request"] = s.encodePull(pull)
			}
		}
	})
	env := s.newEnvironment(run.Event, event)
	env["GITHUB_RUN_ID"] = fmt.Sprint(run.ID)
	env["GITHUB_RUN_ATTEMPT"] = fmt.Sprint(run.Attempt)
	env["GITHUB_JOB"] = "job-key"
	env["RUNNER_NAME"] = job.Runner
	return env
}

func (s *Server) newEnvironment(eventName string, event object) map[string]string {
	s.Update(func() { event["repository"] = s.encodeFullRepository() })
	payload, err := json.Marshal(event)
	if err != nil {
		s.tb.Fatal(err)
	}
	directory := s.tb.TempDir()
	writeFile := func(name string, content []byte) string {
		path := filepath.Join(directory, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			s.tb.Fatal(err)
		}
		return path
	}
	return map[string]string{
		"GITHUB_ACTIONS":      "true",
		"GITHUB_REPOSITORY":   Repository,
		"GITHUB_API_URL":      s.URL,
		"GITHUB_SERVER_URL":   serverURL,
		"GITHUB_EVENT_NAME":   eventName,
		"GITHUB_EVENT_PATH":   writeFile("event.json", payload),
		"GITHUB_STEP_SUMMARY": writeFile("summary", nil),
		"GITHUB_OUTPUT":       writeFile("output", nil),
		"GITHUB_WORKSPACE":    s.tb.TempDir(),
		"INPUT_TOKEN":         Token,
	}
}
