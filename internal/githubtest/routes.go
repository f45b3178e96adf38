package githubtest

import (
	"net/http"
	"strconv"
	"strings"
)

const (
	restPath       = "/api/v3"
	repositoryPath = restPath + "/repos/" + Repository
	rateLimitPath  = restPath + "/rate_limit"
	graphQLPath    = "/api/graphql"
)

func (s *Server) newAPIRoutes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET actions/runs":                              s.listRuns,
		"GET actions/workflows/{workflow}/runs":         s.listRuns,
		"GET actions/runs/{id}":                         s.getRun,
		"GET actions/runs/{id}/attempts/{attempt}":      s.getRun,
		"GET actions/runs/{id}/attempts/{attempt}/jobs": s.listJobs,
		"GET actions/jobs/{id}/logs":                    s.redirectToLog,
		"GET check-runs/{id}/annotations":               s.listAnnotations,
		"POST actions/runs/{id}/rerun-failed-jobs":      s.rerunFailedJobs,
		"GET actions/artifacts":                         s.listArtifacts,
		"GET actions/artifacts/{id}/zip":                s.redirectToArtifact,
		"GET collaborators":                             s.listCollaborators,
		"GET collaborators/{login}/permission":          s.getPermission,
		"GET contents/{path...}":                        s.getContents,
		"GET commits":                                   s.listCommits,
		"GET commits/{sha}/pulls":                       s.listCommitPulls,
		"GET compare/{range}":                           s.compareCommits,
		"GET pulls":                                     s.listPulls,
		"GET pulls/{id}":                                s.getPull,
		"GET pulls/{id}/files":                          s.listPullFiles,
		"GET issues":                                    s.listIssues,
		"GET issues/{id}":                               s.getIssue,
		"GET issues/comments":                           s.listComments,
		"GET issues/{id}/comments":                      s.listComments,
		"GET issues/comments/{id}/reactions":            s.listReactions,
		"POST issues/{id}/comments":                     s.createComment,
		"PATCH issues/comments/{id}":                    s.updateComment,
		"DELETE issues/comments/{id}":                   s.deleteComment,
	} {
		method, path, _ := strings.Cut(pattern, " ")
		mux.HandleFunc(method+" "+repositoryPath+"/"+path, handler)
	}
	mux.HandleFunc("GET "+repositoryPath, s.getRepository)
	mux.HandleFunc("GET "+restPath+"/user", func(w http.ResponseWriter, _ *http.Request) {
		WriteError(w, http.StatusForbidden, "Resource not accessible by integration")
	})
	mux.HandleFunc("GET "+rateLimitPath, s.getRateLimit)
	mux.HandleFunc("POST "+graphQLPath, s.serveGraphQL)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { writeNotFound(w) })
	return mux
}

func (s *Server) newStorageRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /blobs/{id}", s.serveLog)
	mux.HandleFunc("GET /artifacts/{id}", s.serveArtifact)
	return mux
}

// parsePathInt returns the path parameter name as an integer, or 0.
func parsePathInt(r *http.Request, name string) int64 {
	value, _ := strconv.ParseInt(r.PathValue(name), 10, 64)
	return value
}

// describeRequest returns the method and the path, relative to the repository.
func describeRequest(r *http.Request) string {
	return r.Method + " " + strings.TrimPrefix(r.URL.Path, repositoryPath+"/")
}
