package attribution

import (
	"regexp"
	"strings"

	"example.com/culprit/internal/lazy"
)

var (
	// getKeywordDefinitionPattern matches a definition that has a keyword, such as def or func.
	getKeywordDefinitionPattern = lazy.Regexp(
		`^(?:[a-z]+(?:\([a-z]+\))? +)*(?:def|func|fn|fun|function\*?|class|struct|enum|trait|interface) +(?:\([^)]*\) *|self\.)?(\w+)`)
	// getAssignedFunctionPattern matches a function literal that is assigned to a name.
	getAssignedFunctionPattern = lazy.Regexp(
		`^(?:[a-z]+ +)*(?:\w+\.)*(\w+) *(?::[^=]*)?[=:] *(?:async +)?(?:function\b|(?:<.*>)?(?:\(.*\).*|\w+ *)=>|\($)`)
	// getSignaturePattern matches the signature of a function in the C family, or of a method.
	getSignaturePattern = lazy.Regexp(`^(?:[\w<>\[\],*&:()]+ +)*[*&]*(?:\w+::)?(\w+) ?\([^;"'=]*\)[\w\s,:<>\[\]|]*\{?$`)
	// getStatementPattern matches the statements that resemble a signature.
	getStatementPattern = lazy.Regexp(
		`^(?:if|else|elif|for|while|switch|catch|match|return|with|assert|await|yield|raise|throw|new|defer|go|case|except|not|and|or)\b`)
)

// An outline has, for each line of a file, the definitions that enclose it. It is inferred
// from indentation, so that it works for any language and on a part of a file.
type outline []*definition

// A definition is a function or a type.
type definition struct {
	name        string
	line        int
	indentation int
	outer       *definition
}

func newOutline(lines []string) outline {
	result := make(outline, len(lines))
	var current *definition
	for i, line := range lines {
		code := strings.TrimLeft(line, " \t")
		indentation := len(line) - len(code)
		// Braces, the end of a parameter list and preprocessor directives are not indented.
		if code != "" && !strings.ContainsAny(code[:1], "{})#") {
			for current != nil && indentation <= current.indentation {
				current = current.outer
			}
			hasBlock := strings.HasSuffix(code, "{") || (i+1 < len(lines) && strings.TrimSpace(lines[i+1]) == "{")
			if name := parseDefinitionName(code, hasBlock); name != "" {
				current = &definition{name: name, line: i + 1, indentation: indentation, outer: current}
			}
		}
		result[i] = current
	}
	return result
}

// parseDefinitionName returns "" unless code opens a definition.
func parseDefinitionName(code string, hasBlock bool) string {
	if !strings.ContainsAny(code, "({:") || getStatementPattern().MatchString(code) {
		return ""
	}
	patterns := []*regexp.Regexp{getKeywordDefinitionPattern()}
	if strings.Contains(code, "=>") || strings.Contains(code, "function") {
		patterns = append(patterns, getAssignedFunctionPattern())
	}
	if hasBlock {
		patterns = append(patterns, getSignaturePattern())
	}
	for _, pattern := range patterns {
		if match := pattern.FindStringSubmatch(code); match != nil && match[1] != "function" && match[1] != "func" {
			return match[1]
		}
	}
	return ""
}

// getDefinition returns the innermost definition at a line number, or nil.
func (o outline) getDefinition(line int) *definition {
	if line < 1 || line > len(o) {
		return nil
	}
	return o[line-1]
}

// findBoundaries extends a range of line numbers to the definitions at its ends, by at most limit lines each.
func (o outline) findBoundaries(first, last, limit int) (start, end int) {
	start, end = first, max(last, first-1)
	for start > max(1, first-limit) && o.getDefinition(start-1) == o.getDefinition(first) {
		start--
	}
	for end < min(len(o), last+limit) && o.getDefinition(end+1) == o.getDefinition(last) {
		end++
	}
	return start, end
}

// A callGraph has the identifiers that each definition of the changed files uses, by its name.
type callGraph map[string]wordSet

// maxCallDepth is the longest chain of calls from a test that is followed.
const maxCallDepth = 4

func newCallGraph(files []*changedFile) callGraph {
	graph := callGraph{}
	for _, file := range files {
		for i, owner := range file.outline {
			if owner == nil {
				continue
			}
			if graph[owner.name] == nil {
				graph[owner.name] = wordSet{}
			}
			graph[owner.name].addIdentifiers(file.content[i])
		}
	}
	return graph
}

// computeDepths returns the length of the shortest chain of uses from roots to each definition.
func (g callGraph) computeDepths(roots wordSet) map[string]int {
	depths := map[string]int{}
	frontier := []wordSet{roots}
	for depth := 1; depth <= maxCallDepth; depth++ {
		var next []wordSet
		for _, used := range frontier {
			for name := range used {
				if callees, isDefined := g[name]; isDefined && depths[name] == 0 {
					depths[name] = depth
					next = append(next, callees)
				}
			}
		}
		frontier = next
	}
	return depths
}
