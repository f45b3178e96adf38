package jenkinstest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

type object = map[string]any

// writeJSON writes the fields of value that the request's tree parameter selects.
func writeJSON(w http.ResponseWriter, r *http.Request, value object) {
	w.Header().Set("Content-Type", "application/json;charset=utf-8")
	_ = json.NewEncoder(w).Encode(selectFields(value, r.FormValue("tree")))
}

// selectFields returns the fields of source that a tree such as "a,b[c]{0,5}" names.
func selectFields(source object, tree string) object {
	selected := object{}
	if class, hasClass := source["_class"]; hasClass {
		selected["_class"] = class
	}
	for _, field := range splitFields(tree) {
		maxItems := -1
		if selector, limit, hasRange := strings.CutLast(field, "]{0,"); hasRange && strings.HasSuffix(field, "}") {
			field = selector + "]"
			maxItems, _ = strconv.Atoi(strings.TrimSuffix(limit, "}"))
		}
		name, subtree, _ := strings.Cut(strings.TrimSuffix(field, "]"), "[")
		switch value := source[name].(type) {
		case nil:
		case object:
			selected[name] = selectFields(value, subtree)
		case []object:
			items := []object{}
			for _, item := range value {
				if len(items) != maxItems {
					items = append(items, selectFields(item, subtree))
				}
			}
			selected[name] = items
		default:
			selected[name] = value
		}
	}
	return selected
}

// splitFields splits tree at the commas outside brackets and braces.
func splitFields(tree string) []string {
	var fields []string
	var depth, start int
	for i, r := range tree + "," {
		switch {
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth--
		case r == ',' && depth == 0:
			fields = append(fields, tree[start:i])
			start = i + 1
		}
	}
	if depth != 0 {
		panic(fmt.Sprintf("tree %q has unbalanced brackets", tree))
	}
	return fields
}
