package githubtest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

// If these environment variables are set, every Server validates its API requests
// and responses against GitHub's published schemas.
const (
	// graphQLSchemaVariable names schema.graphql of the npm package @octokit/graphql-schema.
	graphQLSchemaVariable = "CULPRIT_TEST_GITHUB_GRAPHQL"
	// openAPIVariable names generated/api.github.com.json of the npm package @octokit/openapi.
	openAPIVariable = "CULPRIT_TEST_GITHUB_OPENAPI"
)

type publishedSchemas struct {
	graphQL *ast.Schema
	rest    routers.Router
}

// loadPublishedSchemasOnce returns nil if neither environment variable is set.
var loadPublishedSchemasOnce = sync.OnceValues(func() (*publishedSchemas, error) {
	graphQLFile := os.Getenv(graphQLSchemaVariable)
	openAPIFile := os.Getenv(openAPIVariable)
	if graphQLFile == "" && openAPIFile == "" {
		return nil, nil
	}
	graphQL, err := loadGraphQLSchema(graphQLFile)
	if err != nil {
		return nil, fmt.Errorf("load %s=%q: %w", graphQLSchemaVariable, graphQLFile, err)
	}
	rest, err := loadOpenAPIRouter(openAPIFile)
	if err != nil {
		return nil, fmt.Errorf("load %s=%q: %w", openAPIVariable, openAPIFile, err)
	}
	return &publishedSchemas{graphQL: graphQL, rest: rest}, nil
})

func loadGraphQLSchema(path string) (*ast.Schema, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	document, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: path, Input: string(source)})
	if err != nil {
		return nil, err
	}
	// GitHub deprecates some fields but not the interface fields that they implement,
	// which the validator rejects. Field directives do not affect a query's validity.
	for _, definition := range document.Definitions {
		for _, field := range definition.Fields {
			field.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(document)
}

func loadOpenAPIRouter(path string) (routers.Router, error) {
	document, err := openapi3.NewLoader().LoadFromFile(path)
	if err != nil {
		return nil, err
	}
	document.Servers = openapi3.Servers{{URL: restPath}}
	// OpenAPI cannot express that this parameter spans path segments. The router's syntax can.
	contents := document.Paths.Value("/repos/{owner}/{repo}/contents/{path}")
	document.Paths.Set("/repos/{owner}/{repo}/contents/{path:.*}", contents)
	// This parameter is declared as a date-time, but documented as a range such as "<=2026-01-02".
	document.Components.Parameters["created"].Value.Schema.Value.Format = ""
	// A property that GitHub does not declare is an error: a client could come to depend on it.
	for _, schema := range document.Components.Schemas {
		additional := &schema.Value.AdditionalProperties
		if len(schema.Value.Properties) > 0 && additional.Has == nil && additional.Schema == nil {
			additional.Has = new(false)
		}
	}
	return gorillamux.NewRouter(document)
}

// validateRequest fails the test if r violates a published schema, and returns a
// function that does the same for the response to r.
func (s *Server) validateRequest(r *http.Request) (validateResponse func(*httptest.ResponseRecorder)) {
	skipResponse := func(*httptest.ResponseRecorder) {}
	if s.schemas == nil {
		return skipResponse
	}
	input, err := s.schemas.validateRequest(r)
	if err != nil {
		s.tb.Errorf("request %s %s violates GitHub's schema: %v", r.Method, r.URL, err)
	}
	if input == nil {
		return skipResponse
	}
	return func(response *httptest.ResponseRecorder) {
		if err := validateRESTResponse(input, response); err != nil {
			s.tb.Errorf("response to %s %s violates GitHub's schema: %v", r.Method, r.URL, err)
		}
	}
}

// validateRequest returns the input for validating a REST response. It returns none
// for GraphQL, whose executor checks each response against a subset of the published schema.
func (p *publishedSchemas) validateRequest(r *http.Request) (*openapi3filter.RequestValidationInput, error) {
	if r.URL.Path == graphQLPath {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		_, err = parseGraphQLRequest(p.graphQL, bytes.NewReader(body))
		return nil, err
	}

	route, pathParameters, err := p.rest.FindRoute(r)
	if err != nil {
		return nil, err
	}
	for name := range r.URL.Query() {
		// The URL in a Link header is opaque, so its parameters need no declaration.
		if name != cursorParameter && route.Operation.Parameters.GetByInAndName("query", name) == nil {
			return nil, fmt.Errorf("operation %s has no query parameter %q", route.Operation.OperationID, name)
		}
	}
	options := &openapi3filter.Options{MultiError: true, SkipSettingDefaults: true}
	options.WithCustomSchemaErrorFunc(func(err *openapi3.SchemaError) string {
		return fmt.Sprintf("%v: %s", err.JSONPointer(), err.Reason)
	})
	input := &openapi3filter.RequestValidationInput{Request: r, PathParams: pathParameters, Route: route, Options: options}
	return input, openapi3filter.ValidateRequest(context.Background(), input)
}

func validateRESTResponse(request *openapi3filter.RequestValidationInput, response *httptest.ResponseRecorder) error {
	options := *request.Options
	// GitHub's description omits many error statuses, but no other status.
	options.IncludeResponseStatus = response.Code < http.StatusBadRequest
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request,
		Status:                 response.Code,
		Header:                 response.Header(),
		Options:                &options,
	}
	return openapi3filter.ValidateResponse(context.Background(), input.SetBodyBytes(response.Body.Bytes()))
}
