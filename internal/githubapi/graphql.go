package githubapi

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

const botSuffix = "[bot]"

type connection[T any] struct {
	TotalCount int
	Nodes      []T
}

type actor struct {
	Type  string `json:"__typename"`
	Login string
}

// runQuery returns the data of a GraphQL query, which may be partial if there is an error.
func runQuery[T any](ctx context.Context, c *Client, query string, variables map[string]any) (T, error) {
	type response struct {
		Data   T
		Errors []struct{ Message string }
	}
	body := map[string]any{"query": query, "variables": variables}
	decoded, err := call[response](ctx, c, http.MethodPost, graphQLPath, body)
	// Errors come with status 200, even a rate limit.
	if err == nil && len(decoded.Errors) > 0 {
		err = retryableError{error: fmt.Errorf("GraphQL: %s", decoded.Errors[0].Message)}
	}
	return decoded.Data, err
}

// getVariables returns the variables $owner and $repo, and one more unless name is empty.
func (r *Repository) getVariables(name string, value any) map[string]any {
	owner, repo, _ := strings.Cut(r.Name, "/")
	variables := map[string]any{"owner": owner, "repo": repo}
	if name != "" {
		variables[name] = value
	}
	return variables
}
