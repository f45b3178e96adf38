package githubtest

import (
	"encoding/json"
	"net/http"
	"testing"
)

func sendQuery(t *testing.T, s *Server, query string, variables object) string {
	t.Helper()
	body, err := json.Marshal(object{"query": query, "variables": variables})
	if err != nil {
		t.Fatal(err)
	}
	_, response := sendRequest(t, s, http.MethodPost, graphQLPath, string(body))
	return response
}

// inRepository returns a query that selects the given fields of the repository.
func inRepository(selections string) string {
	return `{ repository(owner: "acme", name: "shop") { ` + selections + ` } }`
}

func TestGraphQLReturnsOnlySelectedFields(t *testing.T) {
	s := New(t)
	s.AddPull(7, Head{SHA: "abc", Branch: "fix"})
	s.AddPull(8, Head{SHA: "def", Branch: "fix"}).Closed = true
	s.AddComment(7, "ann", "first")
	s.AddComment(7, Bot, "second")
	s.AddReaction("bob", "-1")
	s.Issues = []*Issue{{Number: 3, Closed: true}}

	for _, test := range []struct{ name, selections, expected string }{
		{
			name:       "alias",
			selections: `pullRequest(number: 7) { sha: headRefOid }`,
			expected:   `{"pullRequest":{"sha":"abc"}}`,
		},
		{
			name:       "merged selections",
			selections: `pullRequest(number: 7) { number } pullRequest(number: 7) { state }`,
			expected:   `{"pullRequest":{"number":7,"state":"OPEN"}}`,
		},
		{
			name:       "filter arguments",
			selections: `pullRequests(headRefName: "fix", states: OPEN, first: 5) { nodes { number } }`,
			expected:   `{"pullRequests":{"nodes":[{"number":7}]}}`,
		},
		{
			name:       "page size",
			selections: `pullRequest(number: 7) { comments(first: 1) { totalCount nodes { reactions { totalCount } } } }`,
			expected:   `{"pullRequest":{"comments":{"nodes":[{"reactions":{"totalCount":1}}],"totalCount":2}}}`,
		},
		{
			name: "type conditions",
			selections: `pullRequest(number: 7) { timelineItems(skip: 1, first: 9) { nodes {
				... on IssueComment { author { __typename ... on User { login } } }
			} } }`,
			expected: `{"pullRequest":{"timelineItems":{"nodes":[{"author":{"__typename":"Bot"}}]}}}`,
		},
		{
			name:       "null values",
			selections: `issue(number: 3) { duplicateOf { number } timelineItems(last: 1) { nodes { __typename } } }`,
			expected:   `{"issue":{"duplicateOf":null,"timelineItems":{"nodes":[{"__typename":"ClosedEvent"}]}}}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			expected := `{"data":{"repository":` + test.expected + `}}`
			if got := sendQuery(t, s, inRepository(test.selections), nil); got != expected {
				t.Errorf("got %s, expected %s", got, expected)
			}
		})
	}
}

func TestGraphQLListsMissingNodeBesideData(t *testing.T) {
	expected := `{"data":{"repository":{"pullRequest":null}},` +
		`"errors":[{"message":"Could not resolve to a PullRequest with the number of 9","type":"NOT_FOUND"}]}`
	if got := sendQuery(t, New(t), inRepository(`pullRequest(number: 9) { title }`), nil); got != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
}

func TestInvalidGraphQLRequestFailsTest(t *testing.T) {
	byNumber := `query($number: Int!) ` + inRepository(`pullRequest(number: $number) { title }`)
	for _, test := range []struct {
		name, query string
		variables   object
		expected    string
	}{
		{name: "syntax error", query: `{ viewer { login }`, expected: "<EOF>"},
		{name: "unknown field", query: `{ viewer { logon } }`, expected: `"logon"`},
		{name: "unknown enum value", query: inRepository(`pullRequests(states: OPENED) { totalCount }`), expected: "OPENED"},
		{name: "unused fragment", query: `{ viewer { login } } fragment f on User { login }`, expected: "never used"},
		{name: "missing variable", query: byNumber, expected: "must be defined"},
		{name: "variable of another type", query: byNumber, variables: object{"number": "seven"}, expected: "variable.number"},
		{
			name:      "undeclared variable",
			query:     byNumber,
			variables: object{"number": 7, "branch": "fix"},
			expected:  `"branch" is not declared`,
		},
		{name: "no page size", query: inRepository(`pullRequests { nodes { title } }`), expected: "first=0"},
		{
			name:     "page size above the limit",
			query:    inRepository(`pullRequests(first: 101) { nodes { title } }`),
			expected: "first=101",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			assertServerFailsTest(t, test.expected, func(s *Server) { sendQuery(t, s, test.query, test.variables) })
		})
	}
}
