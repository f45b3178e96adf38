package jenkins

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

// makeLinearFlow returns a flow graph without forks. A spec is "{name" for a block's start, "}name"
// for its end, and otherwise a step. It may end in "|" and the node's iconColor, as Jenkins names it.
func makeLinearFlow(specs []string) []flowNode {
	classes := map[byte]string{'{': "StepStartNode", '}': "StepEndNode"}
	var nodes []flowNode
	for i, spec := range specs {
		name, iconColor, _ := strings.Cut(strings.TrimLeft(spec, "{}"), "|")
		nodes = append(nodes, flowNode{
			Class:       classes[spec[0]],
			ID:          strconv.Itoa(i + 1),
			DisplayName: name,
			IconColor:   iconColor,
			Parents:     []string{strconv.Itoa(i)},
		})
	}
	return nodes
}

func wrapInPassedStage(name string, specs ...string) []string {
	return slices.Concat([]string{"{Stage : Start", "{" + name}, specs, []string{"}", "}"})
}

func wrapInFailedStage(name string, specs ...string) []string {
	return slices.Concat([]string{"{Stage : Start", "{" + name}, specs, []string{"}|red", "}|red"})
}

func TestBuildStagesAssignsResults(t *testing.T) {
	const (
		retry      = "Retry the body up to N times"
		failedStep = "sh|red"
	)
	tests := []struct {
		name  string
		specs []string
		// expected has the name and result of each stage.
		expected string
	}{
		{name: "caught error", specs: wrapInPassedStage("Caught", failedStep, "echo"), expected: "Caught SUCCESS"},
		{
			name:     "result set by catchError",
			specs:    wrapInPassedStage("Marked", "{Catch error : Start|red", failedStep, "}"),
			expected: "Marked FAILURE",
		},
		{
			name:     "error of a nested stage",
			specs:    wrapInFailedStage("Outer", append([]string{"checkout"}, wrapInFailedStage("Inner", failedStep)...)...),
			expected: "Outer SUCCESS Inner FAILURE",
		},
		{
			name:     "running post block",
			specs:    []string{"{Stage : Start", "{Open|blue_anime", failedStep, "junit|yellow", "sh|blue_anime"},
			expected: "Open FAILURE",
		},
		{
			name:     "matrix cell",
			specs:    append([]string{"{Branch: Matrix - OS = 'mac'"}, wrapInFailedStage("Test", failedStep)...),
			expected: "Test (OS = 'mac') FAILURE",
		},
		{
			name: "passed on retry",
			specs: slices.Concat(
				[]string{"{" + retry + " : Start", "{"},
				wrapInFailedStage("Fetch", failedStep),
				[]string{"}" + retry + " : Body : End|red", "{"},
				wrapInPassedStage("Fetch", "sh"),
				[]string{"}" + retry + " : Body : End", "}" + retry + " : End"},
			),
			expected: "Fetch SUCCESS",
		},
	}
	for _, test := range tests {
		var fields []string
		for _, s := range buildStages(makeLinearFlow(test.specs)) {
			fields = append(fields, s.name, s.result)
		}
		if actual := strings.Join(fields, " "); actual != test.expected {
			t.Errorf("%s: got %q, expected %q", test.name, actual, test.expected)
		}
	}
}
