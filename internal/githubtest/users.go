package githubtest

import (
	"net/http"
	"slices"
	"strings"
)

const botSuffix = "[bot]"

func getAccountType(login string) string {
	if strings.HasSuffix(login, botSuffix) {
		return "Bot"
	}
	return "User"
}

// getAuthorAssociation returns CONTRIBUTOR for a writer, as GitHub does when a
// job's token cannot see that the writer is a private member of the organization.
func (s *Server) getAuthorAssociation(login string) string {
	if slices.Contains(s.Writers, login) {
		return "CONTRIBUTOR"
	}
	return "NONE"
}

func (s *Server) getRole(login string) string {
	if slices.Contains(s.Writers, login) {
		return "write"
	}
	return "read"
}

func (s *Server) encodeUser(login string) object {
	userURL := s.URL + "/users/" + login
	encoded := object{
		"id":          hashID(login),
		"node_id":     formatNodeID("User", login),
		"login":       login,
		"type":        getAccountType(login),
		"url":         userURL,
		"html_url":    serverURL + "/" + login,
		"gravatar_id": nil,
		"site_admin":  false,
	}
	encoded.setURLs(userURL,
		"avatar events followers following gists organizations received_events repos starred subscriptions")
	return encoded
}

func (s *Server) encodeCollaborator(login string) object {
	encoded := s.encodeUser(login)
	encoded["role_name"] = s.getRole(login)
	encoded["permissions"] = object{"pull": true, "push": slices.Contains(s.Writers, login), "admin": false}
	return encoded
}

func (s *Server) getPermission(w http.ResponseWriter, r *http.Request) {
	login := r.PathValue("login")
	role := s.getRole(login)
	writeOK(w, object{"permission": role, "role_name": role, "user": s.encodeCollaborator(login)})
}

// listCollaborators lists the writers and "reader", who has read access only.
func (s *Server) listCollaborators(w http.ResponseWriter, r *http.Request) {
	writePage(w, r, append([]string{"reader"}, s.Writers...), s.encodeCollaborator)
}
