package githubtest

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) newQueryNode() object {
	return object{
		"viewer": object{"login": s.Login},
		"repository": resolver(func(arguments object) (any, error) {
			fullName := fmt.Sprintf("%s/%s", arguments["owner"], arguments["name"])
			if !strings.EqualFold(fullName, Repository) {
				return nil, notFoundError("a Repository with the name '" + fullName + "'")
			}
			return s.newRepositoryNode(), nil
		}),
	}
}

func newRepositoryReferenceNode(owner string) object {
	return object{"id": formatNodeID("Repository", owner), "databaseId": hashID(owner)}
}

func (s *Server) newRepositoryNode() object {
	node := newRepositoryReferenceNode(repositoryOwner)
	node["issue"] = resolver(s.resolveIssue)
	node["object"] = resolver(s.resolveTree)
	node["pullRequest"] = resolver(s.resolvePull)
	node["pullRequests"] = resolver(s.resolvePulls)
	return node
}

func (s *Server) resolveTree(arguments object) (any, error) {
	expression, _ := arguments["expression"].(string)
	directory, ok := strings.CutPrefix(expression, "HEAD:")
	if !ok {
		return nil, fmt.Errorf("expression is %q, expected HEAD:DIRECTORY", expression)
	}
	paths := s.listDirectory(directory)
	if len(paths) == 0 {
		return nil, nil
	}
	return object{
		"__typename": "Tree",
		"oid":        fmt.Sprintf("%040x", hashID(directory)),
		"entries":    encodeItems(paths, func(entryPath string) object { return object{"name": path.Base(entryPath)} }),
	}, nil
}

func (s *Server) resolveIssue(arguments object) (any, error) {
	number := arguments["number"].(int64)
	index := slices.IndexFunc(s.Issues, func(issue *Issue) bool { return issue.Number == number })
	if index < 0 {
		return nil, notFoundError(fmt.Sprintf("an Issue with the number of %d", number))
	}
	var closedEvents []object
	if s.Issues[index].Closed {
		closedEvents = append(closedEvents, object{"__typename": "ClosedEvent", "actor": nil})
	}
	return object{
		"number":            number,
		"author":            nil,
		"authorAssociation": "NONE",
		"repository":        s.newRepositoryNode(),
		"duplicateOf":       nil,
		"timelineItems":     newConnectionResolver(closedEvents),
	}, nil
}

func (s *Server) resolvePull(arguments object) (any, error) {
	number := arguments["number"].(int64)
	index := slices.IndexFunc(s.Pulls, func(pull *Pull) bool { return pull.Number == number })
	if index < 0 {
		return nil, notFoundError(fmt.Sprintf("a PullRequest with the number of %d", number))
	}
	return s.newPullNode(s.Pulls[index]), nil
}

// resolvePulls ignores orderBy, because all pull requests have the same update time.
func (s *Server) resolvePulls(arguments object) (any, error) {
	branch, _ := arguments["headRefName"].(string)
	// GraphQL accepts a single value for a list.
	states, isList := arguments["states"].([]any)
	if !isList && arguments["states"] != nil {
		states = []any{arguments["states"]}
	}
	pulls := filterItems(s.Pulls, func(pull *Pull) bool {
		matchesState := states == nil || slices.Contains(states, any(formatGraphQLState(pull)))
		return matchesState && matchesFilter(branch, pull.Head.Branch)
	})
	return newConnectionResolver(encodeItems(pulls, s.newPullNode))(arguments)
}

func formatGraphQLState(pull *Pull) string {
	if pull.MergeCommitSHA != "" {
		return "MERGED"
	}
	return strings.ToUpper(formatState(pull.Closed))
}

func (s *Server) newPullNode(pull *Pull) object {
	comments := newConnectionResolver(encodeItems(s.listIssueComments(pull.Number), s.newCommentNode))
	return object{
		"number":         pull.Number,
		"title":          pull.Title,
		"state":          formatGraphQLState(pull),
		"headRefName":    pull.Head.Branch,
		"headRefOid":     pull.Head.SHA,
		"headRepository": newRepositoryReferenceNode(pull.Head.owner()),
		"comments":       comments,
		"timelineItems":  comments,
	}
}

func (s *Server) newCommentNode(comment *Comment) object {
	// Unlike the REST API, GraphQL gives an app's login without the suffix.
	author := object{"__typename": getAccountType(comment.Author), "login": strings.TrimSuffix(comment.Author, botSuffix)}
	return object{
		"__typename":        "IssueComment",
		"fullDatabaseId":    strconv.FormatInt(comment.ID, 10),
		"url":               comment.htmlURL(),
		"body":              comment.Body,
		"createdAt":         comment.createdAt,
		"updatedAt":         comment.updatedAt,
		"author":            author,
		"authorAssociation": s.getAuthorAssociation(comment.Author),
		"reactions": resolver(func(arguments object) (any, error) {
			content, _ := arguments["content"].(string)
			return object{"totalCount": len(comment.filterReactions(restReactionContents[content]))}, nil
		}),
	}
}

// newConnectionResolver returns the resolver of a connection to nodes. Like GitHub,
// it requires a page size of at most 100 of a query that selects the nodes.
func newConnectionResolver(nodes []object) resolver {
	return func(arguments object) (any, error) {
		resolveNodes := func(object) (any, error) {
			skip, _ := arguments["skip"].(int64)
			first, _ := arguments["first"].(int64)
			last, _ := arguments["last"].(int64)
			pageSize := int(max(first, last))
			if pageSize < 1 || pageSize > maxPageSize {
				return nil, fmt.Errorf("first=%d and last=%d, expected one of them from 1 to %d", first, last, maxPageSize)
			}
			remaining := nodes[min(int(skip), len(nodes)):]
			pageSize = min(pageSize, len(remaining))
			if last > 0 {
				return remaining[len(remaining)-pageSize:], nil
			}
			return remaining[:pageSize], nil
		}
		return object{"totalCount": len(nodes), "nodes": resolver(resolveNodes)}, nil
	}
}
