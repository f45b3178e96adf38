package githubtest

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
)

// getContents serves a file or a directory listing of the default branch.
func (s *Server) getContents(w http.ResponseWriter, r *http.Request) {
	requestedPath := r.PathValue("path")
	if ref := r.FormValue("ref"); ref != "" {
		s.tb.Errorf("request for %s has ref %q, expected the default branch", requestedPath, ref)
	}
	if content, ok := s.Files[requestedPath]; ok {
		encoded := s.encodeDirectoryEntry(requestedPath)
		encoded["encoding"] = "base64"
		encoded["content"] = base64.StdEncoding.EncodeToString([]byte(content))
		writeOK(w, encoded)
		return
	}
	paths := s.listDirectory(requestedPath)
	if len(paths) == 0 {
		writeNotFound(w)
		return
	}
	writeOK(w, encodeItems(paths, s.encodeDirectoryEntry))
}

// listDirectory returns the paths of the entries of directory. The directory
// .github/workflows always exists, because the repository has runs.
func (s *Server) listDirectory(directory string) []string {
	paths := append(slices.Sorted(maps.Keys(s.Files)), ".github/workflows")
	return filterItems(paths, func(entryPath string) bool { return path.Dir(entryPath) == directory })
}

func (s *Server) encodeDirectoryEntry(entryPath string) object {
	content, isFile := s.Files[entryPath]
	entryURL := s.formatAPIURL("contents/%s", entryPath)
	encoded := object{
		"type":   "dir",
		"name":   path.Base(entryPath),
		"path":   entryPath,
		"sha":    fmt.Sprintf("%040x", hashID(content)),
		"size":   len(content),
		"url":    entryURL,
		"_links": object{"self": entryURL, "git": nil, "html": nil},
	}
	encoded.setAll("download_url git_url html_url", nil)
	if isFile {
		encoded["type"] = "file"
	}
	return encoded
}
