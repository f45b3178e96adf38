package githubtest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
)

func requirePublishedSchemas(t *testing.T) *publishedSchemas {
	t.Helper()
	schemas, err := loadPublishedSchemasOnce()
	if err != nil {
		t.Fatal(err)
	}
	if schemas == nil {
		t.Skipf("%s and %s are not set", graphQLSchemaVariable, openAPIVariable)
	}
	return schemas
}

func TestGraphQLSchemaIsSubsetOfPublishedSchema(t *testing.T) {
	published := requirePublishedSchemas(t).graphQL
	for name, definition := range graphQLSchema.Types {
		original := published.Types[name]
		if original == nil || original.Kind != definition.Kind {
			t.Errorf("published schema has no %s named %s", definition.Kind, name)
			continue
		}
		for _, member := range slices.Concat(definition.Interfaces, definition.Types) {
			if expected := slices.Concat(original.Interfaces, original.Types); !slices.Contains(expected, member) {
				t.Errorf("%s has interface or member %s, expected one of %v", name, member, expected)
			}
		}
		for _, value := range definition.EnumValues {
			if original.EnumValues.ForName(value.Name) == nil {
				t.Errorf("published enum %s has no value %s", name, value.Name)
			}
		}
		for _, field := range definition.Fields {
			assertFieldIsPublished(t, original, field)
		}
	}
}

func assertFieldIsPublished(t *testing.T, publishedType *ast.Definition, field *ast.FieldDefinition) {
	t.Helper()
	name := publishedType.Name + "." + field.Name
	original := publishedType.Fields.ForName(field.Name)
	if original == nil {
		t.Errorf("published schema has no field %s", name)
		return
	}
	if field.Type.String() != original.Type.String() {
		t.Errorf("%s has type %s, expected %s", name, field.Type, original.Type)
	}
	for _, argument := range field.Arguments {
		expected := original.Arguments.ForName(argument.Name)
		if expected == nil || argument.Type.String() != expected.Type.String() {
			t.Errorf("published field %s has no argument %s of type %s", name, argument.Name, argument.Type)
		}
	}
	for _, argument := range original.Arguments {
		isRequired := argument.Type.NonNull && argument.DefaultValue == nil
		if isRequired && field.Arguments.ForName(argument.Name) == nil {
			t.Errorf("%s lacks the required argument %s", name, argument.Name)
		}
	}
}

func TestInvalidRESTRequestFailsTest(t *testing.T) {
	requirePublishedSchemas(t)
	for _, test := range []struct{ name, method, path, body, expected string }{
		{name: "unknown path", method: http.MethodGet, path: "/isues", expected: "no matching operation"},
		{name: "unknown parameter", method: http.MethodGet, path: "/issues?stat=all", expected: `no query parameter "stat"`},
		{name: "invalid parameter", method: http.MethodGet, path: "/issues?state=any", expected: `parameter "state"`},
		{
			name:     "invalid body",
			method:   http.MethodPost,
			path:     "/issues/7/comments",
			body:     `{"text": "x"}`,
			expected: `"body" is missing`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			assertServerFailsTest(t, test.expected, func(s *Server) {
				sendRequest(t, s, test.method, repositoryPath+test.path, test.body)
			})
		})
	}
}

func TestInvalidRESTResponseFailsTest(t *testing.T) {
	requirePublishedSchemas(t)
	for expected, corrupt := range map[string]func(object){
		`"full_name" is missing`:    func(repository object) { delete(repository, "full_name") },
		`"ful_name" is unsupported`: func(repository object) { repository["ful_name"] = Repository },
		"must be a boolean":         func(repository object) { repository["private"] = "no" },
	} {
		t.Run(expected, func(t *testing.T) {
			assertServerFailsTest(t, expected, func(s *Server) {
				repository := s.encodeFullRepository()
				corrupt(repository)
				response := httptest.NewRecorder()
				writeOK(response, repository)
				validateResponse := s.validateRequest(httptest.NewRequest(http.MethodGet, repositoryPath, nil))
				validateResponse(response)
			})
		})
	}
}
