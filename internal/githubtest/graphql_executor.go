package githubtest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

// A resolver computes the value of a field from its arguments. Each value of a
// node is a resolver, a scalar, a node, a list of nodes or nil.
type resolver func(arguments object) (any, error)

// A notFoundError makes its field null, and is listed in the response beside the data.
type notFoundError string

func (e notFoundError) Error() string { return "Could not resolve to " + string(e) }

// An executor builds the response to one query.
type executor struct {
	variables   map[string]any
	fieldErrors []object
}

// executeQuery returns the response to query, which contains only the selected fields of root.
func executeQuery(query graphQLQuery, root object) (object, error) {
	e := &executor{variables: query.variables}
	data, err := e.selectFields(root, graphQLSchema.Query, query.operation.SelectionSet)
	if err != nil {
		return nil, err
	}
	response := object{"data": data}
	if len(e.fieldErrors) > 0 {
		response["errors"] = e.fieldErrors
	}
	return response, nil
}

func (e *executor) selectFields(node object, nodeType *ast.Definition, selections ast.SelectionSet) (object, error) {
	fieldsByAlias := map[string][]*ast.Field{}
	for _, field := range collectFields(nodeType, selections) {
		fieldsByAlias[field.Alias] = append(fieldsByAlias[field.Alias], field)
	}
	selected := object{}
	for alias, fields := range fieldsByAlias {
		value, err := e.resolveField(node, nodeType, fields)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", alias, err)
		}
		selected[alias] = value
	}
	return selected, nil
}

// collectFields returns the fields of selections and of those fragments that apply to nodeType.
func collectFields(nodeType *ast.Definition, selections ast.SelectionSet) []*ast.Field {
	var fields []*ast.Field
	addFragment := func(typeCondition string, fragment ast.SelectionSet) {
		if typeCondition == "" || slices.Contains(graphQLSchema.PossibleTypes[typeCondition], nodeType) {
			fields = append(fields, collectFields(nodeType, fragment)...)
		}
	}
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			fields = append(fields, selection)
		case *ast.InlineFragment:
			addFragment(selection.TypeCondition, selection.SelectionSet)
		case *ast.FragmentSpread:
			addFragment(selection.Definition.TypeCondition, selection.Definition.SelectionSet)
		}
	}
	return fields
}

// resolveField evaluates fields, which are all the selections of one alias.
func (e *executor) resolveField(node object, nodeType *ast.Definition, fields []*ast.Field) (any, error) {
	field := fields[0]
	if field.Name == "__typename" {
		return nodeType.Name, nil
	}
	value, ok := node[field.Name]
	if !ok {
		return nil, fmt.Errorf("field %s.%s has no resolver", nodeType.Name, field.Name)
	}
	if resolve, ok := value.(resolver); ok {
		var err error
		value, err = resolve(field.ArgumentMap(e.variables))
		if notFound, ok := errors.AsType[notFoundError](err); ok {
			e.fieldErrors = append(e.fieldErrors, object{"type": "NOT_FOUND", "message": notFound.Error()})
		} else if err != nil {
			return nil, err
		}
	}
	var selections ast.SelectionSet
	for _, field := range fields {
		selections = append(selections, field.SelectionSet...)
	}
	return e.completeValue(value, field.Definition.Type, selections)
}

// completeValue checks that value has valueType, and applies selections to the nodes in it.
func (e *executor) completeValue(value any, valueType *ast.Type, selections ast.SelectionSet) (any, error) {
	definition := graphQLSchema.Types[valueType.NamedType]
	switch value := value.(type) {
	case nil:
		if !valueType.NonNull {
			return nil, nil
		}
	case []object:
		if valueType.Elem != nil {
			return e.completeList(value, valueType.Elem, selections)
		}
	case object:
		for _, nodeType := range graphQLSchema.PossibleTypes[valueType.NamedType] {
			if !definition.IsAbstractType() || value["__typename"] == nodeType.Name {
				return e.selectFields(value, nodeType, selections)
			}
		}
	default:
		if definition != nil && isValidLeaf(value, definition) {
			return value, nil
		}
	}
	return nil, fmt.Errorf("resolver returned %#v, expected a value of type %s", value, valueType)
}

func (e *executor) completeList(nodes []object, elementType *ast.Type, selections ast.SelectionSet) ([]any, error) {
	completed := make([]any, len(nodes))
	for i, node := range nodes {
		value, err := e.completeValue(node, elementType, selections)
		if err != nil {
			return nil, err
		}
		completed[i] = value
	}
	return completed, nil
}

// isValidLeaf reports whether value is of the scalar or enum type leafType.
func isValidLeaf(value any, leafType *ast.Definition) bool {
	switch value := value.(type) {
	case int, int64:
		return leafType.Name == "Int"
	case bool:
		return leafType.Name == "Boolean"
	case time.Time:
		return leafType.Name == "DateTime"
	case string:
		return leafType.OneOf("String", "ID", "BigInt", "GitObjectID", "URI") || leafType.EnumValues.ForName(value) != nil
	}
	return false
}
