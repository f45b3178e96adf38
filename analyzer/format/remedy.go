package format

import "strings"

// suggestedCommand is a command in quotes, or a bare one that ends its sentence.
var suggestedCommand = newPattern("(?i:\\brun(?:ning)?|\\btry|\\buse|\\bwith):? +(?:[`'\"](" + commandPattern +
	"[^`'\"]*)[`'\"]|(" + commandPattern + "(?: [\\w:./=-]+){0,3}?)(?: (?:and|to|locally|before)\\b|[.,]?$|[.,] ))")

// commandPattern is the start of a command that a maintainer could be told to run.
const commandPattern = `(?:\./[\w./-]+|(?:go|gofmt|npm|npx|yarn|pnpm|bun|make|just|task|cargo|mvn|gradlew?|uv|` +
	`poetry|pdm|pipenv|tox|nox|black|ruff|bundle|composer|pre-commit|dotnet|mix|bazel|terraform|sbt)\b)`

// findRemedy returns a command that the first or last lines of f suggest, or "".
func (p *parser) findRemedy(f *Finding) string {
	for i := f.Start; i < f.End; i++ {
		line := p.lines[i]
		switch {
		case i > f.Start+maxDetailLines && i < f.End-maxDetailLines:
		case i > f.Start && hasPrefix(line, "go get ", "go mod ") && strings.HasSuffix(p.lines[i-1], ":"):
			return line
		case contains(line, "un ", "unning ", "un: ") && !strings.Contains(line, "--explain"):
			if remedy := suggestedCommand.findFirstGroup(line); remedy != "" {
				return remedy
			}
		}
	}
	return ""
}
