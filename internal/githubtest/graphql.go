package githubtest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

//go:embed schema.graphql
var schemaSource string

var graphQLSchema = gqlparser.MustLoadSchema(&ast.Source{Name: "schema.graphql", Input: schemaSource})

// A graphQLQuery is a validated operation with its coerced variables.
type graphQLQuery struct {
	operation *ast.OperationDefinition
	variables map[string]any
}

// serveGraphQL fails the test on an invalid query. An error response alone would
// go unnoticed, because the client then uses the REST API.
func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	response, err := s.executeGraphQL(r.Body)
	if err != nil {
		s.tb.Errorf("invalid GraphQL request: %v", err)
		response = object{"errors": []object{{"message": err.Error()}}}
	}
	writeOK(w, response)
}

func (s *Server) executeGraphQL(requestBody io.Reader) (object, error) {
	query, err := parseGraphQLRequest(graphQLSchema, requestBody)
	if err != nil {
		return nil, err
	}
	return executeQuery(query, s.newQueryNode())
}

// parseGraphQLRequest validates the query and the variables in body against schema.
func parseGraphQLRequest(schema *ast.Schema, body io.Reader) (graphQLQuery, error) {
	var request struct {
		Query         string
		OperationName string
		Variables     map[string]any
	}
	decoder := json.NewDecoder(body)
	decoder.UseNumber()
	if err := decoder.Decode(&request); err != nil {
		return graphQLQuery{}, fmt.Errorf("decode request body: %w", err)
	}
	document, errs := gqlparser.LoadQueryWithRules(schema, request.Query, nil)
	if len(errs) > 0 {
		return graphQLQuery{}, fmt.Errorf("%w\nin query:\n%s", errs, request.Query)
	}
	operation := document.Operations.ForName(request.OperationName)
	if operation == nil {
		return graphQLQuery{}, fmt.Errorf("query has no operation named %q", request.OperationName)
	}
	for name := range request.Variables {
		if operation.VariableDefinitions.ForName(name) == nil {
			return graphQLQuery{}, fmt.Errorf("variable %q is not declared by the query", name)
		}
	}
	variables, err := validator.VariableValues(schema, operation, request.Variables)
	if err != nil {
		return graphQLQuery{}, err
	}
	return graphQLQuery{operation: operation, variables: variables}, nil
}
