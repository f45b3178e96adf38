package main

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestGPUActionForwardsAllInputsAndOutputs(t *testing.T) {
	if runInDirectory(t, repositoryRoot, "scripts/gpu-action.sh") != readFile(t, repositoryRoot+"gpu/action.yml") {
		t.Fatal("action.yml has changed: run make gpu/action.yml")
	}
	container := readAction(t, repositoryRoot)
	composite := readAction(t, repositoryRoot+"gpu")
	step := composite.Runs.Steps[0]
	if !maps.Equal(container.Inputs, composite.Inputs) {
		t.Errorf("got inputs %v, expected %v", composite.Inputs, container.Inputs)
	}
	assertNotContains(t, step.Run, "${{")
	for name := range container.Inputs {
		if step.Env["INPUT_"+strings.ToUpper(name)] != "${{ inputs."+name+" }}" {
			t.Errorf("input %s is not forwarded", name)
		}
	}
	for name := range container.Outputs {
		if composite.Outputs[name].Value != "${{ steps.culprit.outputs."+name+" }}" {
			t.Errorf("output %s is not forwarded", name)
		}
	}
}

// fakeDocker prints the arguments of `docker run`, one per line, and then INPUT_LLM-KEY. The ID of a
// built image depends on the build's flags. With NO_TOOLKIT=1 it rejects --gpus.
const fakeDocker = `#!/usr/bin/env bash
case "$NO_TOOLKIT$*" in
1*--gpus*) exit 125 ;;
*build*CUDA=1*) printf built-cuda >"${@: -2:1}" ;;
*build\ *) printf built-cpu >"${@: -2:1}" ;;
*) printf '%s\n' "$@" && printenv INPUT_LLM-KEY ;;
esac
`

func TestGPUActionSelectsImage(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the action is for Linux runners")
	}
	const key = "a \"secret\"; $(exit 1)\nof two lines"
	released := publishAction(t, "pulled-cpu", "pulled-cuda")
	for name, testCase := range map[string]struct {
		directory, variable, image string
		hasGPU, expectsGPU         bool
	}{
		"without GPU":         {directory: released, image: "pulled-cpu"},
		"with GPU":            {directory: released, image: "pulled-cuda", hasGPU: true, expectsGPU: true},
		"without toolkit":     {directory: released, variable: "NO_TOOLKIT=1", image: "pulled-cuda", hasGPU: true},
		"custom image":        {directory: released, variable: "CULPRIT_CPU_IMAGE=custom", image: "custom"},
		"unreleased":          {directory: repositoryRoot, image: "built-cpu"},
		"unreleased with GPU": {directory: repositoryRoot, image: "built-cuda", hasGPU: true, expectsGPU: true},
	} {
		t.Run(name, func(t *testing.T) {
			toolDirectory := writeFakeGPUTools(t, testCase.hasGPU)
			args := append(strings.Fields(testCase.variable),
				"PATH="+toolDirectory+":"+os.Getenv("PATH"),
				"RUNNER_TEMP="+toolDirectory,
				"ENGINE_BUILD=",
				"GITHUB_WORKSPACE=/w",
				"GITHUB_EVENT_PATH=/e",
				"GITHUB_OUTPUT=/o",
				"GITHUB_STEP_SUMMARY=/s",
				"INPUT_LLM-KEY="+key,
				"INPUT_ARGS=index --jira \"project = A\"\n* $(exit) `exit`;",
				"gpu/run.sh",
			)
			output := runInDirectory(t, testCase.directory, "env", args...)

			expectedSuffix := "\n--\n" + testCase.image + "\nindex\n--jira\nproject = A\n*\n$(exit)\n`exit`;\n" + key + "\n"
			if !strings.HasSuffix(output, expectedSuffix) {
				t.Errorf("expected suffix %q in:\n%s", expectedSuffix, output)
			}
			if !strings.Contains(output, "--env\nINPUT_LLM-KEY\n") || strings.Count(output, "secret") != 1 {
				t.Errorf("expected INPUT_LLM-KEY to be passed by name only in:\n%s", output)
			}
			if strings.Contains(output, "--gpus\nall\n") != testCase.expectsGPU {
				t.Errorf("expected gpus=%t in:\n%s", testCase.expectsGPU, output)
			}
			expectsWarning := testCase.hasGPU && !testCase.expectsGPU
			if strings.Contains(output, "::warning::") != expectsWarning {
				t.Errorf("expected warning=%t in:\n%s", expectsWarning, output)
			}
		})
	}
}

// writeFakeGPUTools returns a directory with fakes of docker and nvidia-smi.
func writeFakeGPUTools(t *testing.T, hasGPU bool) string {
	t.Helper()
	scripts := map[string]string{"docker": fakeDocker, "nvidia-smi": "#!/bin/sh\n"}
	if !hasGPU {
		scripts["nvidia-smi"] += "exit 9\n"
	}
	directory := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}
