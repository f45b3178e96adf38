package githubtest

import (
	"archive/zip"
	"fmt"
	"net/http"
	"slices"
)

// An Artifact is a file that a run of Head uploaded. Its ID is its index in [Server.Artifacts].
type Artifact struct {
	Name, File string
	Content    []byte
	Head       Head
}

func (s *Server) listArtifacts(w http.ResponseWriter, _ *http.Request) {
	artifacts := []object{}
	for id, artifact := range slices.Backward(s.Artifacts) {
		artifacts = append(artifacts, s.encodeArtifact(id, artifact))
	}
	writeOK(w, object{"total_count": len(artifacts), "artifacts": artifacts})
}

func (s *Server) encodeArtifact(id int, artifact Artifact) object {
	encoded := object{
		"id":                   id,
		"node_id":              formatNodeID("Artifact", id),
		"name":                 artifact.Name,
		"size_in_bytes":        len(artifact.Content),
		"expired":              false,
		"url":                  s.formatAPIURL("actions/artifacts/%d", id),
		"archive_download_url": s.formatAPIURL("actions/artifacts/%d/zip", id),
		"workflow_run": object{
			"repository_id":      hashID(repositoryOwner),
			"head_repository_id": hashID(artifact.Head.owner()),
			"head_branch":        artifact.Head.Branch,
		},
	}
	encoded.setAll("created_at expires_at updated_at", nil)
	return encoded
}

func (s *Server) redirectToArtifact(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, fmt.Sprintf("%s/artifacts/%d", s.storageURL, parsePathInt(r, "id")), http.StatusFound)
}

func (s *Server) serveArtifact(w http.ResponseWriter, r *http.Request) {
	artifact := s.Artifacts[parsePathInt(r, "id")]
	archive := zip.NewWriter(w)
	defer archive.Close()
	if file, err := archive.Create(artifact.File); err == nil {
		_, _ = file.Write(artifact.Content)
	}
}
