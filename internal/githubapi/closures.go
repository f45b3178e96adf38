package githubapi

import (
	"context"
	"fmt"
	"strings"
)

// A Closure describes how an issue was closed as a duplicate, which REST does not expose.
type Closure struct {
	Number int
	// Original is 0 if none was named, or it is in another repository.
	Original int
	// Author and Closer are logins, and empty for a deleted account.
	Author, Closer string
	// Association is the author's relation to the repository, such as MEMBER.
	Association string
}

// ClosuresPerQuery is the maximum number of issues to pass to [Repository.QueryClosures].
const ClosuresPerQuery = 100

const closuresQuery = `query($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) { %s }
}
fragment closure on Issue {
  number author { login } authorAssociation repository { id }
  duplicateOf { number repository { id } }
  timelineItems(last: 1, itemTypes: CLOSED_EVENT) { nodes { ... on ClosedEvent { actor { login } } } }
}`

type issueNode struct {
	Number     int
	Repository struct{ ID string }
}

type closureNode struct {
	issueNode
	Author            actor
	AuthorAssociation string
	DuplicateOf       issueNode
	TimelineItems     connection[struct{ Actor actor }]
}

// QueryClosures reads issues in one GraphQL query, and omits deleted ones.
func (r *Repository) QueryClosures(ctx context.Context, numbers []int) ([]Closure, error) {
	var fields strings.Builder
	for _, number := range numbers {
		fmt.Fprintf(&fields, "issue%d: issue(number: %[1]d) { ...closure }\n", number)
	}
	type closuresData struct{ Repository map[string]*closureNode }
	data, err := runQuery[closuresData](ctx, r.Client, fmt.Sprintf(closuresQuery, &fields), r.getVariables("", nil))
	// A deleted issue, or an original that the token cannot see, gives an error beside the data.
	if len(data.Repository) == 0 {
		return nil, err
	}
	var closures []Closure
	for _, number := range numbers {
		if node := data.Repository[fmt.Sprint("issue", number)]; node != nil {
			closures = append(closures, node.toClosure())
		}
	}
	return closures, nil
}

func (n *closureNode) toClosure() Closure {
	closure := Closure{Number: n.Number, Author: n.Author.Login, Association: n.AuthorAssociation}
	if n.DuplicateOf.Repository == n.Repository {
		closure.Original = n.DuplicateOf.Number
	}
	for _, event := range n.TimelineItems.Nodes {
		closure.Closer = event.Actor.Login
	}
	return closure
}
