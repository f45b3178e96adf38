package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/culprit/internal/spelling"
)

// RunnerInputs are the runner's own inputs for a container, which it passes on too.
var RunnerInputs = []string{"args", "entrypoint"}

var actionPattern = regexp.MustCompile(`(?i)/culprit(/gpu)?([@:]|$)`)

// A workflow is what the checks need of a workflow file. Fields that GitHub allows in
// several forms are left as nodes.
type workflow struct {
	Name            string
	On, Permissions yaml.Node
	Jobs            map[string]struct {
		Permissions yaml.Node
		Steps       []step
	}
}

type step struct {
	Uses string
	With map[string]string
}

// callsAction reports whether the step is the action, with no other command in args.
func (s step) callsAction() bool { return actionPattern.MatchString(s.Uses) && s.With["args"] == "" }

// checkWorkflows checks how the checkout's workflows call the action. A laptop's token says
// nothing about the job's, and a wrong name in a trigger gives no error anywhere.
func (r *reporter) checkWorkflows(root string, inputNames []string) {
	paths, _ := filepath.Glob(filepath.Join(root, ".github", "workflows", "*.y*ml"))
	workflows := make([]workflow, len(paths))
	var names []string
	for i, path := range paths {
		content, _ := os.ReadFile(path)
		_ = yaml.Unmarshal(content, &workflows[i]) // GitHub reports an invalid file itself.
		names = append(names, cmp.Or(workflows[i].Name, ".github/workflows/"+filepath.Base(path)))
	}
	isActionUsed := false
	for i, path := range paths {
		otherNames := slices.Delete(slices.Clone(names), i, i+1)
		if r.checkWorkflow(filepath.Base(path), &workflows[i], otherNames, inputNames) {
			isActionUsed = true
		}
	}
	if !isActionUsed {
		r.skip("workflow", "none here uses the action; the README has one to paste")
	}
}

// checkWorkflow reports whether w calls the action.
func (r *reporter) checkWorkflow(file string, w *workflow, otherNames, inputNames []string) (callsAction bool) {
	previousFailureCount := r.failureCount
	for _, job := range w.Jobs {
		permissions := job.Permissions
		if permissions.IsZero() {
			permissions = w.Permissions
		}
		for _, s := range job.Steps {
			if s.callsAction() {
				callsAction = true
				r.checkInputs(file, s, inputNames)
				r.checkGrants(file, s, permissions)
			}
		}
	}
	if !callsAction {
		return false
	}
	r.checkTrigger(file, w.On, otherNames)
	if r.failureCount == previousFailureCount {
		r.pass("workflow", "%s", file)
	}
	return true
}

func (r *reporter) checkInputs(file string, s step, inputNames []string) {
	for _, name := range slices.Sorted(maps.Keys(s.With)) {
		if !slices.Contains(inputNames, strings.ToLower(name)) && !slices.Contains(RunnerInputs, name) {
			remedy := fmt.Sprintf("did you mean %q?", spelling.FindNearest(name, inputNames))
			r.fail("workflow", fmt.Errorf("%s: unknown input %q", file, name), remedy)
		}
	}
}

func (r *reporter) checkGrants(file string, s step, permissions yaml.Node) {
	token := s.With["token"]
	usesOwnToken := token != "" && !strings.Contains(token, "github.token") && !strings.Contains(token, "GITHUB_TOKEN")
	if permissions.Value == "write-all" || usesOwnToken {
		return
	}
	required := map[string]string{"actions": "read", "checks": "read", "contents": "read", "issues": "read", "pull-requests": "write"}
	if s.With["post"] == "false" {
		required["pull-requests"] = "read"
	}
	if cmp.Or(s.With["retry"], "0") != "0" {
		required["actions"] = "write"
	}
	var granted map[string]string
	_ = permissions.Decode(&granted) // "read-all" is not a mapping.
	var missing []string
	for _, scope := range slices.Sorted(maps.Keys(required)) {
		level := cmp.Or(granted[scope], strings.TrimSuffix(permissions.Value, "-all"))
		if level != "write" && level != required[scope] {
			missing = append(missing, scope+": "+required[scope])
		}
	}
	remedy := "add to its permissions: " + strings.Join(missing, ", ")
	if permissions.IsZero() {
		r.warn("workflow", file+" relies on the repository's default permissions, which may not allow a comment", remedy)
	} else if len(missing) > 0 {
		r.fail("workflow", fmt.Errorf("%s grants too few permissions", file), remedy)
	}
}

func (r *reporter) checkTrigger(file string, on yaml.Node, otherNames []string) {
	var events struct {
		WorkflowRun struct{ Workflows []string } `yaml:"workflow_run"`
	}
	_ = on.Decode(&events) // Other forms name no workflow.
	remedy := fmt.Sprintf("choose among %q", otherNames)
	if len(otherNames) == 0 {
		remedy = "add the workflow whose failures culprit should explain"
	}
	for _, name := range events.WorkflowRun.Workflows {
		isPattern := strings.ContainsAny(name, `*?+[!\`)
		if !isPattern && !slices.Contains(otherNames, name) {
			r.fail("workflow", fmt.Errorf("%s follows %q, and no other workflow here has that name", file, name), remedy)
		}
	}
}
