package githubtest

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
)

const hourlyQuota = 1000

// TakeRequests returns the API requests that were charged to a quota since the last call, as "GET path".
func (s *Server) TakeRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.chargedRequests
	s.chargedRequests = nil
	return requests
}

func (s *Server) chargeQuota(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == rateLimitPath {
		return
	}
	resource := "core"
	remaining := &s.RESTQuota
	if r.URL.Path == graphQLPath {
		resource = "graphql"
		remaining = &s.GraphQLQuota
	}
	s.chargedRequests = append(s.chargedRequests, describeRequest(r))
	*remaining--
	w.Header().Set("X-RateLimit-Resource", resource)
	w.Header().Set("X-RateLimit-Limit", strconv.Itoa(hourlyQuota))
	w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(*remaining))
	w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(s.quotaResetTime.Unix(), 10))
}

// applyETag sets the ETag of response. If the request has the same ETag, it
// changes the status to 304 and refunds the request.
func (s *Server) applyETag(w http.ResponseWriter, response *httptest.ResponseRecorder, r *http.Request) {
	if r.Method != http.MethodGet || response.Code != http.StatusOK {
		return
	}
	etag := fmt.Sprintf(`W/"%x"`, crc32.ChecksumIEEE(response.Body.Bytes()))
	response.Header().Set("ETag", etag)
	if r.Header.Get("If-None-Match") != etag {
		return
	}
	response.Code = http.StatusNotModified
	response.Body.Reset()
	s.RESTQuota++
	w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(s.RESTQuota))
	if index := slices.Index(s.chargedRequests, describeRequest(r)); index >= 0 {
		s.chargedRequests = slices.Delete(s.chargedRequests, index, index+1)
	}
}

func (s *Server) getRateLimit(w http.ResponseWriter, _ *http.Request) {
	writeOK(w, object{
		"rate": s.encodeQuota(s.RESTQuota),
		"resources": object{
			"core":    s.encodeQuota(s.RESTQuota),
			"graphql": s.encodeQuota(s.GraphQLQuota),
			"search":  s.encodeQuota(hourlyQuota),
		},
	})
}

func (s *Server) encodeQuota(remaining int) object {
	return object{
		"limit":     hourlyQuota,
		"remaining": remaining,
		"used":      hourlyQuota - remaining,
		"reset":     s.quotaResetTime.Unix(),
	}
}
