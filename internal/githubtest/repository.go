package githubtest

import "net/http"

func (s *Server) getRepository(w http.ResponseWriter, _ *http.Request) {
	writeOK(w, s.encodeFullRepository())
}

// encodeRepositoryReference encodes the repository, or a fork, as a run's pull request refers to it.
func (s *Server) encodeRepositoryReference(owner string) object {
	return object{"id": hashID(owner), "name": repositoryName, "url": s.URL + "/repos/" + owner + "/" + repositoryName}
}

// encodeMinimalRepository encodes the repository, or a fork, as a run contains it.
func (s *Server) encodeMinimalRepository(owner string) object {
	fullName := owner + "/" + repositoryName
	encoded := s.encodeRepositoryReference(owner)
	encoded["node_id"] = formatNodeID("Repository", owner)
	encoded["full_name"] = fullName
	encoded["html_url"] = serverURL + "/" + fullName
	encoded["owner"] = s.encodeUser(owner)
	encoded["fork"] = owner != repositoryOwner
	encoded["private"] = false
	encoded["description"] = nil
	encoded.setURLs(s.URL+"/repos/"+fullName, `
		archive assignees blobs branches collaborators comments commits compare contents contributors
		deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events
		issues keys labels languages merges milestones notifications pulls releases stargazers statuses
		subscribers subscription tags teams trees`)
	return encoded
}

// encodeRepository encodes the repository, or a fork, as a pull request contains it.
func (s *Server) encodeRepository(owner string) object {
	encoded := s.encodeMinimalRepository(owner)
	encoded["default_branch"] = defaultBranch
	encoded.setURLs(serverURL+"/"+owner+"/"+repositoryName, "clone git ssh svn")
	encoded.setAll("has_issues", true)
	encoded.setAll("archived disabled has_discussions has_downloads has_pages has_projects has_wiki", false)
	encoded.setAll("forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count", 0)
	encoded.setAll("homepage language license mirror_url", nil)
	encoded.setAll("created_at pushed_at updated_at", StartTime)
	return encoded
}

// encodeFullRepository encodes the repository as its own endpoint and an event contain it.
func (s *Server) encodeFullRepository() object {
	encoded := s.encodeRepository(repositoryOwner)
	encoded.setAll("network_count subscribers_count", 0)
	if s.HasMultiSelectProperty {
		encoded["custom_properties"] = object{"teams": []string{"payments", "platform"}}
	}
	return encoded
}
