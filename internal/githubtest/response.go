package githubtest

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultPageSize = 30
	maxPageSize     = 100
	// cursorParameter is the query parameter of a Link header's URL that selects the page.
	cursorParameter = "after"
)

// An object is a JSON object.
type object map[string]any

// setAll assigns value to each of the space-separated keys. GitHub's schemas
// require many properties whose values no test depends on.
func (o object) setAll(keys string, value any) {
	for key := range strings.FieldsSeq(keys) {
		o[key] = value
	}
}

// setURLs assigns a URL under baseURL to NAME_url, for each of the space-separated names.
func (o object) setURLs(baseURL, names string) {
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = baseURL + "/" + name
	}
}

// hashID derives a stable ID from a name.
func hashID(name string) int64 { return int64(crc32.ChecksumIEEE([]byte(name))) }

func formatNodeID(typeName string, id any) string { return fmt.Sprintf("%s_%v", typeName, id) }

// formatAPIURL returns the URL of a path under the repository's REST endpoint.
func (s *Server) formatAPIURL(pathFormat string, args ...any) string {
	return s.URL + "/repos/" + Repository + "/" + fmt.Sprintf(pathFormat, args...)
}

// WriteError writes an error response in GitHub's format.
func WriteError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, object{"message": message, "documentation_url": "https://docs.github.com/rest"})
}

func writeNotFound(w http.ResponseWriter) { WriteError(w, http.StatusNotFound, "Not Found") }

func writeOK(w http.ResponseWriter, body any) { writeJSON(w, http.StatusOK, body) }

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have disconnected.
}

func writeRecorded(w http.ResponseWriter, response *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), response.Header())
	w.WriteHeader(response.Code)
	_, _ = response.Body.WriteTo(w)
}

// findOrNotFound returns the first item that matches. If none does, it writes a 404 response and returns nil.
func findOrNotFound[T any](w http.ResponseWriter, items []*T, matches func(*T) bool) *T {
	index := slices.IndexFunc(items, matches)
	if index < 0 {
		writeNotFound(w)
		return nil
	}
	return items[index]
}

func filterItems[T any](items []T, matches func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(item) })
}

func encodeItems[T any](items []T, encode func(T) object) []object {
	encoded := make([]object, len(items))
	for i, item := range items {
		encoded[i] = encode(item)
	}
	return encoded
}

// selectPage returns the requested page of items, and sets the Link header if there is a next page.
func selectPage[T any](w http.ResponseWriter, r *http.Request, items []T) []T {
	query := r.URL.Query()
	pageSize, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		pageSize = defaultPageSize
	}
	start, _ := strconv.Atoi(query.Get(cursorParameter))
	end := min(start+min(pageSize, maxPageSize), len(items))
	if end < len(items) {
		query.Set(cursorParameter, strconv.Itoa(end))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return items[min(start, end):end]
}

// writePage writes the requested page of items as an array.
func writePage[T any](w http.ResponseWriter, r *http.Request, items []T, encode func(T) object) {
	writeOK(w, encodeItems(selectPage(w, r, items), encode))
}
