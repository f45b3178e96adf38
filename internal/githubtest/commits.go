package githubtest

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// getBaseSHA returns the last commit of the default branch, or the null SHA if the test has set none.
func (s *Server) getBaseSHA() string {
	if len(s.MainCommits) == 0 {
		return strings.Repeat("0", 40)
	}
	return s.MainCommits[len(s.MainCommits)-1]
}

func (s *Server) encodeCommit(sha string) object {
	commitURL := s.formatAPIURL("commits/%s", sha)
	return object{
		"sha":          sha,
		"node_id":      formatNodeID("Commit", sha),
		"url":          commitURL,
		"html_url":     repositoryURL + "/commit/" + sha,
		"comments_url": commitURL + "/comments",
		"author":       nil,
		"committer":    nil,
		"parents":      []object{},
		"commit": object{
			"url":           s.formatAPIURL("git/commits/%s", sha),
			"message":       "",
			"author":        nil,
			"committer":     nil,
			"comment_count": 0,
			"tree":          object{"sha": sha, "url": s.formatAPIURL("git/trees/%s", sha)},
		},
	}
}

func (s *Server) listChangedPaths(sha string) []string {
	return slices.Sorted(maps.Keys(s.Patches[sha]))
}

func (s *Server) encodeChangedFile(sha, path string) object {
	patch := s.Patches[sha][path]
	additions := strings.Count(patch, "\n+")
	deletions := strings.Count(patch, "\n-")
	return object{
		"filename":     path,
		"sha":          nil,
		"status":       "modified",
		"patch":        patch,
		"additions":    additions,
		"deletions":    deletions,
		"changes":      additions + deletions,
		"blob_url":     repositoryURL + "/blob/" + sha + "/" + path,
		"raw_url":      repositoryURL + "/raw/" + sha + "/" + path,
		"contents_url": s.formatAPIURL("contents/%s?ref=%s", path, sha),
	}
}

func (s *Server) compareCommits(w http.ResponseWriter, r *http.Request) {
	commitRange := r.PathValue("range")
	base, head, _ := strings.Cut(commitRange, "...")
	files := encodeItems(s.listChangedPaths(head), func(path string) object { return s.encodeChangedFile(head, path) })
	encoded := object{
		"url":               s.formatAPIURL("compare/%s", commitRange),
		"base_commit":       s.encodeCommit(base),
		"merge_base_commit": s.encodeCommit(s.MergeBase),
		"commits":           []object{s.encodeCommit(head)},
		"files":             files,
		"status":            "ahead",
		"ahead_by":          1,
		"behind_by":         0,
		"total_commits":     1,
	}
	encoded.setURLs(repositoryURL+"/compare/"+commitRange, "diff html patch permalink")
	writeOK(w, encoded)
}

func (s *Server) listCommits(w http.ResponseWriter, r *http.Request) {
	ancestorCount := slices.Index(s.MainCommits, r.FormValue("sha")) + 1
	ancestors := slices.Clone(s.MainCommits[:ancestorCount])
	slices.Reverse(ancestors)
	writePage(w, r, ancestors, s.encodeCommit)
}
