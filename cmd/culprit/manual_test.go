package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

const (
	repositoryRoot = "../../"
	manualGlob     = "{README.md,CHANGELOG.md,CONTRIBUTING.md,docs/*.md,examples/**/*.yml,examples/**/*Jenkinsfile}"

	// codePattern matches a fenced code block, an indented code line or a code span.
	codePattern      = "(?ms)(^```.*?^```$|^    [^\n]*|`[^`\n]+`)"
	codeSpanPattern  = "`([^`\n]+)`"
	yamlBlockPattern = "(?s)```yaml\n(.*?)```"
	flagPattern      = `(?:^|[\s\[(])--([a-z][a-z-]*[a-z])(?:[^a-z*-]|$)`
	// invocationPattern captures the arguments of culprit in a code span, a shell line or the args input.
	invocationPattern = "(?m)(?:(?:`|^\\s*|\\$ |\\| |<\\(|sh '|bin/)culprit|args:) ([a-z]+\\b[^`|#;\n]*)"
)

// readManual returns the content of each file that matches manualGlob, keyed by path.
func readManual(t *testing.T) map[string]string {
	t.Helper()
	paths, err := doublestar.Glob(os.DirFS(repositoryRoot), manualGlob)
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{}
	for _, path := range paths {
		pages[path] = readFile(t, repositoryRoot+path)
	}
	return pages
}

// findCaptures returns the first capture group of each match of pattern in text.
func findCaptures(pattern, text string) []string {
	var captures []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		captures = append(captures, match[1])
	}
	return captures
}

// findFirstCapture fails the test if pattern has no match in text.
func findFirstCapture(t *testing.T, pattern, text string) string {
	t.Helper()
	captures := findCaptures(pattern, text)
	if len(captures) == 0 {
		t.Fatalf("pattern %q has no match in:\n%s", pattern, text)
	}
	return captures[0]
}

// parseFlagNames returns the names of the long flags in commandLine.
func parseFlagNames(commandLine string) []string {
	// flagPattern consumes a space on each side, so adjacent flags need two between them.
	return findCaptures(flagPattern, strings.ReplaceAll(commandLine, " ", "  "))
}

// listFlagNames returns the flag names of command and its subcommands.
func listFlagNames(command *kong.Node) []string {
	names := []string{"help"}
	for _, flag := range command.Flags {
		names = append(names, flag.Name)
		if flag.Tag.Negatable != "" {
			names = append(names, "no-"+flag.Name)
		}
	}
	for _, child := range command.Children {
		names = append(names, listFlagNames(child)...)
	}
	return names
}

func TestDocumentedInvocationsAreValid(t *testing.T) {
	const minInvocationCount = 50
	root := newParser().Model.Node
	pages := readManual(t)
	for _, command := range slices.Concat(root.Children, []*kong.Node{root}) {
		pages["help examples of "+command.Name] = "```\n" + strings.Join(examples[command.Name], "\n") + "\n```"
	}
	invocationCount := 0
	for path, page := range pages {
		code := page
		if !strings.HasPrefix(path, "examples/") {
			// A sentence that starts with "culprit" would match invocationPattern.
			code = strings.Join(findCaptures(codePattern, page), "\n")
		}
		for _, arguments := range findCaptures(invocationPattern, strings.ReplaceAll(code, "\\\n", "")) {
			invocationCount++
			command := findCommand(root, strings.Fields(arguments)[0])
			if command == nil {
				t.Errorf("%s: unknown command in %q", path, "culprit "+arguments)
				continue
			}
			for _, flag := range parseFlagNames(arguments) {
				if !slices.Contains(listFlagNames(command), flag) {
					t.Errorf("%s: unknown flag --%s in %q", path, flag, "culprit "+arguments)
				}
			}
		}
	}
	if invocationCount < minInvocationCount {
		t.Errorf("found %d invocations, expected at least %d", invocationCount, minInvocationCount)
	}
}

func TestDocumentedFlagsExist(t *testing.T) {
	root := newParser().Model.Node
	allFlags := listFlagNames(root)
	scriptPaths, err := filepath.Glob(repositoryRoot + "bench/*.py")
	if err != nil {
		t.Fatal(err)
	}
	for _, scriptPath := range scriptPaths {
		allFlags = append(allFlags, findCaptures(`"--([a-z-]+)"`, readFile(t, scriptPath))...)
	}
	for path, page := range readManual(t) {
		for _, span := range findCaptures(codeSpanPattern, page) {
			firstWord, _, _ := strings.Cut(span, " ")
			validFlags := allFlags
			if command := findCommand(root, firstWord); command != nil {
				validFlags = listFlagNames(command)
			} else if !strings.HasPrefix(firstWord, "--") {
				continue
			}
			for _, flag := range parseFlagNames(span) {
				if !slices.Contains(validFlags, flag) {
					t.Errorf("%s: unknown flag --%s in %q", path, flag, span)
				}
			}
		}
	}
}

func TestDocumentedGoCommandsSelectExistingCode(t *testing.T) {
	for path, page := range readManual(t) {
		for _, arguments := range findCaptures("\\bgo (?:test|run|install) (\\./[^`\n]*)", page) {
			packagePath := strings.Fields(arguments)[0]
			sourcePaths, err := filepath.Glob(filepath.Join(repositoryRoot, packagePath, "*.go"))
			if err != nil || len(sourcePaths) == 0 {
				t.Errorf("%s: package %s has no Go files (error: %v)", path, packagePath, err)
			}
			var testNames []string
			for _, sourcePath := range sourcePaths {
				testNames = append(testNames, findCaptures(`(?m)^func ((?:Test|Benchmark)\w+)`, readFile(t, sourcePath))...)
			}
			for _, selector := range findCaptures(`-(?:run|bench) (\w+)`, arguments) {
				if selector != "NONE" && !slices.ContainsFunc(testNames, regexp.MustCompile(selector).MatchString) {
					t.Errorf("%s: %q matches no test or benchmark in %s", path, selector, packagePath)
				}
			}
		}
	}
}

func TestEveryCommandHasExamplesAndReferenceRow(t *testing.T) {
	reference := readFile(t, repositoryRoot+"docs/reference.md")
	for _, command := range newParser().Model.Children {
		if len(examples[command.Name]) == 0 {
			t.Errorf("help.go has no examples for command %q", command.Name)
		}
		rowPattern := regexp.MustCompile("(?m)^\\| [^|]*`" + command.Name + "\\b")
		if !rowPattern.MatchString(reference) {
			t.Errorf("docs/reference.md has no table row for command %q", command.Name)
		}
	}
}

// readActionParameters returns the sorted names of the inputs and outputs in action.yml.
func readActionParameters(t *testing.T) (inputs, outputs []string) {
	t.Helper()
	var metadata struct{ Inputs, Outputs map[string]any }
	if err := yaml.Unmarshal([]byte(readFile(t, repositoryRoot+"action.yml")), &metadata); err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(maps.Keys(metadata.Inputs)), slices.Sorted(maps.Keys(metadata.Outputs))
}

func TestActionInputsAndOutputsAreDocumented(t *testing.T) {
	inputs, outputs := readActionParameters(t)
	page := readFile(t, repositoryRoot+"docs/github.md")
	for header, expected := range map[string][]string{"Input": inputs, "Output": outputs} {
		table := findFirstCapture(t, `(?s)\n\| `+header+` \|(.*?)\n\n`, page)
		firstColumn := strings.Join(findCaptures(`(?m)^\|([^|]+)`, table), "")
		documented := findCaptures(codeSpanPattern, firstColumn)
		slices.Sort(documented)
		if !slices.Equal(documented, expected) {
			t.Errorf("table %q in docs/github.md lists %q, expected %q from action.yml", header, documented, expected)
		}
	}
}

func TestActionInputsAreRead(t *testing.T) {
	inputs, _ := readActionParameters(t)
	supportedInputs := append(listInputNames(newParser().Model.Node), "args")
	for _, input := range inputs {
		if !slices.Contains(supportedInputs, input) {
			t.Errorf("action.yml declares input %q, which the command does not read", input)
		}
	}
}

func TestDocumentedWorkflowsUseDeclaredInputs(t *testing.T) {
	declaredInputs, _ := readActionParameters(t)
	for path, page := range readManual(t) {
		snippets := findCaptures(yamlBlockPattern, page)
		if strings.HasSuffix(path, ".yml") {
			snippets = []string{page}
		}
		for _, snippet := range snippets {
			var document yaml.Node
			if err := yaml.Unmarshal([]byte(snippet), &document); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			for _, input := range listStepInputs(&document) {
				if !slices.Contains(declaredInputs, input) {
					t.Errorf("%s: input %q is not declared in action.yml", path, input)
				}
			}
		}
	}
}

// listStepInputs returns the input names of each step under node that uses the action.
func listStepInputs(node *yaml.Node) []string {
	var step struct {
		Uses string
		With map[string]any
	}
	if node.Decode(&step) == nil && strings.Contains(step.Uses, "/culprit") {
		return slices.Collect(maps.Keys(step.With))
	}
	var inputs []string
	for _, child := range node.Content {
		inputs = append(inputs, listStepInputs(child)...)
	}
	return inputs
}

func TestConfigurationPageMatchesOutput(t *testing.T) {
	const logPath = "examples/demo/test.log"
	page := readFile(t, repositoryRoot+"docs/configuration.md")
	transcript := findFirstCapture(t, "(?s)```console\n\\$ culprit (.*?)```", page)
	arguments, expected, _ := strings.Cut(transcript, "\n")
	command := newCommand(t, nil, strings.Fields(arguments)...)
	writeFiles(t, command.Dir, map[string]string{
		configPath: findFirstCapture(t, yamlBlockPattern, page),
		logPath:    readFile(t, repositoryRoot+logPath),
	})
	if actual, _ := mustRun(t, command); actual != expected {
		t.Errorf("culprit %s printed:\n%s\nexpected:\n%s", arguments, actual, expected)
	}
}

func TestRelativeLinksResolve(t *testing.T) {
	for path, page := range readManual(t) {
		for _, link := range findCaptures(`\]\(([^):]{2,})\)`, page) {
			file, anchor, _ := strings.Cut(link, "#")
			if file == "" {
				file = filepath.Base(path)
			}
			targetPath := filepath.Join(repositoryRoot, filepath.Dir(path), file)
			if _, err := os.Stat(targetPath); err != nil {
				t.Errorf("%s: link %q: %v", path, link, err)
			} else if anchor != "" && !slices.Contains(listAnchors(readFile(t, targetPath)), anchor) {
				t.Errorf("%s: link %q: %s has no heading with anchor %q", path, link, file, anchor)
			}
		}
	}
}

// listAnchors returns the anchor that GitHub generates for each heading of page.
func listAnchors(page string) []string {
	punctuationPattern := regexp.MustCompile(`[^\w -]`)
	var anchors []string
	for _, heading := range findCaptures(`(?m)^#+ (.*)`, page) {
		words := punctuationPattern.ReplaceAllString(strings.ToLower(heading), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
