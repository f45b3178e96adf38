package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
)

// A Head is a commit on a branch.
type Head struct {
	SHA, Branch string
	// Fork is the owner of the fork that has the branch, or empty.
	Fork string
}

func (h Head) isSameBranch(other Head) bool { return h.Branch == other.Branch && h.Fork == other.Fork }

func (h Head) owner() string { return cmp.Or(h.Fork, repositoryOwner) }

func (h Head) label() string { return h.owner() + ":" + h.Branch }

// A Pull is a pull request into the default branch.
type Pull struct {
	Number int64
	Title  string
	Head   Head
	Closed bool
	// MergeCommitSHA is the SHA of the merge commit, or empty.
	MergeCommitSHA string
}

// AddPull opens a pull request and returns it.
func (s *Server) AddPull(number int64, head Head) *Pull {
	pull := &Pull{Number: number, Head: head}
	s.Update(func() { s.Pulls = append(s.Pulls, pull) })
	return pull
}

func (s *Server) getBase() Head { return Head{SHA: s.getBaseSHA(), Branch: defaultBranch} }

// encodeMinimalPull encodes pull as a run contains it: without its title or state.
func (s *Server) encodeMinimalPull(pull *Pull) object {
	encodeBranch := func(head Head) object {
		return object{"sha": head.SHA, "ref": head.Branch, "repo": s.encodeRepositoryReference(head.owner())}
	}
	return object{
		"id":     pull.Number,
		"number": pull.Number,
		"url":    s.formatAPIURL("pulls/%d", pull.Number),
		"head":   encodeBranch(pull.Head),
		"base":   encodeBranch(s.getBase()),
	}
}

// encodeListedPull encodes pull as a listing contains it.
func (s *Server) encodeListedPull(pull *Pull) object {
	pullURL := s.formatAPIURL("pulls/%d", pull.Number)
	links := object{}
	links.setAll("comments commits html issue review_comment review_comments self statuses", object{"href": pullURL})
	encoded := object{
		"id":                 pull.Number,
		"node_id":            formatNodeID("PullRequest", pull.Number),
		"number":             pull.Number,
		"title":              pull.Title,
		"state":              formatState(pull.Closed),
		"url":                pullURL,
		"html_url":           fmt.Sprintf("%s/pull/%d", repositoryURL, pull.Number),
		"head":               s.encodePullBranch(pull.Head),
		"base":               s.encodePullBranch(s.getBase()),
		"user":               s.encodeUser(pull.Head.owner()),
		"author_association": "NONE",
		"labels":             []object{},
		"locked":             false,
		"_links":             links,
	}
	encoded.setURLs(pullURL, "comments commits diff issue patch review_comment review_comments statuses")
	encoded.setAll("assignee auto_merge body closed_at merge_commit_sha merged_at milestone", nil)
	encoded.setAll("created_at updated_at", StartTime)
	if pull.MergeCommitSHA != "" {
		encoded["merged_at"] = StartTime
		encoded["merge_commit_sha"] = pull.MergeCommitSHA
	}
	return encoded
}

func (s *Server) encodePull(pull *Pull) object {
	encoded := s.encodeListedPull(pull)
	encoded["merged"] = pull.MergeCommitSHA != ""
	encoded["changed_files"] = len(s.Patches[pull.Head.SHA])
	encoded["comments"] = len(s.listIssueComments(pull.Number))
	encoded["commits"] = 1
	encoded["maintainer_can_modify"] = false
	encoded["mergeable_state"] = "unknown"
	encoded.setAll("additions deletions review_comments", 0)
	encoded.setAll("mergeable merged_by", nil)
	return encoded
}

func (s *Server) encodePullBranch(head Head) object {
	return object{
		"sha":   head.SHA,
		"ref":   head.Branch,
		"label": head.label(),
		"repo":  s.encodeRepository(head.owner()),
		"user":  s.encodeUser(head.owner()),
	}
}

func (s *Server) listPulls(w http.ResponseWriter, r *http.Request) {
	pulls := filterItems(s.Pulls, func(pull *Pull) bool {
		return !pull.Closed && pull.Head.label() == r.FormValue("head")
	})
	writePage(w, r, pulls, s.encodeListedPull)
}

func (s *Server) listCommitPulls(w http.ResponseWriter, r *http.Request) {
	pulls := filterItems(s.Pulls, func(pull *Pull) bool { return pull.MergeCommitSHA == r.PathValue("sha") })
	writePage(w, r, pulls, s.encodeListedPull)
}

func (s *Server) findPull(w http.ResponseWriter, r *http.Request) *Pull {
	return findOrNotFound(w, s.Pulls, func(pull *Pull) bool { return pull.Number == parsePathInt(r, "id") })
}

func (s *Server) getPull(w http.ResponseWriter, r *http.Request) {
	if pull := s.findPull(w, r); pull != nil {
		writeOK(w, s.encodePull(pull))
	}
}

func (s *Server) listPullFiles(w http.ResponseWriter, r *http.Request) {
	pull := s.findPull(w, r)
	if pull == nil {
		return
	}
	sha := pull.Head.SHA
	writePage(w, r, s.listChangedPaths(sha), func(path string) object { return s.encodeChangedFile(sha, path) })
}
