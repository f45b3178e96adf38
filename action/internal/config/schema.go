package config

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/culprit/internal/spelling"
)

// A schemaChecker compares YAML nodes with the types that they are decoded into,
// so that an error names the file's keys instead of Go's types.
type schemaChecker struct {
	// lines is the source of the nodes.
	lines []string
}

// checkNode checks node, the value of key. It resolves aliases, and converts a
// single value to a list where a list is expected.
func (c schemaChecker) checkNode(node *yaml.Node, expected reflect.Type, key string) error {
	switch {
	case node.Kind == yaml.AliasNode:
		*node = *node.Alias
		return c.checkNode(node, expected, key)
	case isNull(node):
		return nil
	case expected.Kind() == reflect.Slice:
		return c.checkList(node, expected.Elem(), key)
	case expected.Kind() == reflect.Struct && expected != reflect.TypeFor[Redaction]():
		return c.checkMapping(node, expected, key)
	case node.Kind != yaml.ScalarNode:
		return fmt.Errorf("line %d: %s is a list or a mapping, expected text; put it in single quotes", node.Line, key)
	case node.Style == 0 && curlyQuotedPattern.MatchString(node.Value):
		return fmt.Errorf("line %d: %s is in curly quotes, which YAML keeps; use straight single quotes", node.Line, key)
	}
	return nil
}

var (
	curlyQuotedPattern = regexp.MustCompile(`^[‘’“”„«].*[‘’“”»]$`)
	// bulletPattern matches the start of an item whose dash YAML does not recognize.
	bulletPattern = regexp.MustCompile(`^(?:-[^-]|[–—•])`)
	// rangePattern matches the inside of a character class such as [A-Z0-9].
	rangePattern = regexp.MustCompile(`^(?:\w-\w)+$`)
)

func (c schemaChecker) checkList(node *yaml.Node, itemType reflect.Type, key string) error {
	if node.Kind != yaml.SequenceNode {
		if resemblesList(node, key) {
			return fmt.Errorf(`line %d: %s is one value that looks like a list; `+
				`start each item with "- " on its own line, or put the value in single quotes`, node.Line, key)
		}
		item := *node
		*node = yaml.Node{Kind: yaml.SequenceNode, Line: node.Line, Content: []*yaml.Node{&item}}
	}
	for _, item := range node.Content {
		if err := c.checkNode(item, itemType, key); err != nil {
			return err
		}
		if problem := c.findItemProblem(node, item, key); problem != "" {
			return fmt.Errorf("line %d: an item of %s %s", item.Line, key, problem)
		}
	}
	return nil
}

// queryKey is the key whose items may wrap and contain commas.
const queryKey = "jira"

// resemblesList reports whether node is unquoted text with a bullet or with commas.
func resemblesList(node *yaml.Node, key string) bool {
	return node.Style == 0 && (bulletPattern.MatchString(node.Value) || key != queryKey && hasListComma(node.Value))
}

// findItemProblem describes how YAML misreads an item of list, or returns "".
func (c schemaChecker) findItemProblem(list, item *yaml.Node, key string) string {
	switch {
	case isNull(item):
		return "is empty"
	case item.Kind != yaml.ScalarNode || key == queryKey:
		return ""
	case c.spansLines(item):
		return `spans several lines, which YAML joins; start each item with "- " and keep it on one line`
	case item.Style == 0 && list.Style == yaml.FlowStyle && rangePattern.MatchString(item.Value):
		return "is a character class that YAML reads as a list; put it in single quotes"
	}
	return ""
}

// spansLines reports whether YAML joined several lines of the source into scalar.
func (c schemaChecker) spansLines(scalar *yaml.Node) bool {
	index := scalar.Line - 1
	source := strings.TrimSpace(scalar.Value)
	switch scalar.Style {
	case yaml.LiteralStyle, yaml.FoldedStyle:
		index++
	case yaml.SingleQuotedStyle:
		source = strings.ReplaceAll(source, "'", "''")
	case yaml.DoubleQuotedStyle:
		return index < len(c.lines) && strings.Count(c.lines[index], `"`) < 2
	}
	return index < len(c.lines) && !strings.Contains(c.lines[index], source)
}

// hasListComma reports whether text has a comma and a space outside brackets,
// unlike the matrix values in "test (linux, 3.12)".
func hasListComma(text string) bool {
	depth := 0
	for i, c := range text {
		switch {
		case strings.ContainsRune("([{", c):
			depth++
		case strings.ContainsRune(")]}", c):
			depth--
		case depth == 0 && strings.HasPrefix(text[i:], ", "):
			return true
		}
	}
	return false
}

func (c schemaChecker) checkMapping(node *yaml.Node, structType reflect.Type, key string) error {
	fieldTypes := map[string]reflect.Type{}
	for field := range structType.Fields() {
		fieldTypes[field.Tag.Get("yaml")] = field.Type
	}
	delete(fieldTypes, "-")
	validKeys := slices.Sorted(maps.Keys(fieldTypes))
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: %s is not a mapping, expected the keys %q", node.Line, key, validKeys)
	}
	for pair := range slices.Chunk(node.Content, 2) {
		keyNode, valueNode := pair[0], pair[1]
		fieldType, ok := fieldTypes[keyNode.Value]
		if !ok {
			nearest := spelling.FindNearest(keyNode.Value, validKeys)
			return fmt.Errorf("line %d: unknown key %.30q; did you mean %q?", keyNode.Line, keyNode.Value, nearest)
		}
		if err := c.checkNode(valueNode, fieldType, keyNode.Value); err != nil {
			return err
		}
	}
	return nil
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
