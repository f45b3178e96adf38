package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/culprit/internal/githubapi"
	st "example.com/culprit/internal/sourcetest"
)

// A fakeItem is an issue, a pull request or a comment on the fake server.
type fakeItem struct {
	number, id                   int
	body, login, association     string
	state                        string
	labels                       []string
	pull, merged, deleted, moved bool
	created, updated             time.Time
	// closer closed the issue as a duplicate of original, which is in another repository if negative.
	closer   string
	original int
}

// A fakeServer is the issues API of acme/shop, with one second between changes.
type fakeServer struct {
	t *testing.T
	*httptest.Server
	sync.Mutex
	issues, comments []*fakeItem
	now              time.Time
	requests         []string
	remaining        int
	// intercept may handle a request instead of the server, and reports whether it did.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newFakeServer(t *testing.T) *fakeServer {
	t.Helper()
	f := &fakeServer{t: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), remaining: 1000}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /repos/acme/shop/issues", func(w http.ResponseWriter, r *http.Request) {
		f.serveList(w, r, f.issues, func(e *fakeItem) bool { return e.state == "open" || r.FormValue("state") == "all" })
	})
	mux.HandleFunc("GET /repos/acme/shop/issues/comments", func(w http.ResponseWriter, r *http.Request) {
		f.serveList(w, r, f.comments, func(*fakeItem) bool { return true })
	})
	mux.HandleFunc("GET /repos/acme/shop/issues/{number}/comments", func(w http.ResponseWriter, r *http.Request) {
		f.serveList(w, r, f.comments, func(e *fakeItem) bool { return strconv.Itoa(e.number) == r.PathValue("number") })
	})
	mux.HandleFunc("GET /repos/acme/shop/issues/{number}", f.serveIssue)
	mux.HandleFunc("GET /repos/acme/shop", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"url": "%s/repos/acme/shop"}`, f.URL)
	})
	mux.HandleFunc("POST /graphql", f.serveClosures)
	mux.HandleFunc("GET /repos/acme/other/issues/1", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"number": 1, "repository_url": "%s/repos/acme/other"}`, f.URL)
	})
	mux.HandleFunc("GET /repos/acme/shop/collaborators/{login}/permission",
		func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"permission": %q}`,
				cmp.Or(map[string]string{"private-member": "write"}[r.PathValue("login")], "read"))
		})
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/rate_limit" { // GitHub does not charge for it.
			http.NotFound(w, r)
			return
		}
		f.Lock()
		defer f.Unlock()
		f.requests = append(f.requests, r.URL.RequestURI())
		f.remaining--
		w.Header().Set("X-RateLimit-Limit", "1000")
		w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(f.remaining))
		if f.intercept == nil || !f.intercept(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(f.Close)
	return f
}

// newClient returns a new client, and resets the request log.
func (f *fakeServer) newClient() *githubapi.Client {
	f.requests = nil
	client, err := githubapi.New(f.URL, "token")
	st.RequireNoError(f.t, err)
	return client
}

func (f *fakeServer) updateIndex(ix *st.Index) error {
	src, err := New(f.newClient(), "acme/shop", ix.Warn)
	st.RequireNoError(f.t, err)
	return ix.Update(f.t.Context(), src)
}

func (f *fakeServer) touch(e *fakeItem) {
	f.now = f.now.Add(time.Second)
	e.created = cmp.Or(e.created, f.now)
	e.updated = f.now
}

func (f *fakeServer) addIssue(e fakeItem) *fakeItem {
	e.number = len(f.issues) + 1
	e.state = cmp.Or(e.state, "open")
	f.touch(&e)
	f.issues = append(f.issues, &e)
	return &e
}

func (f *fakeServer) addComment(to *fakeItem, e fakeItem) *fakeItem {
	e.number = to.number
	e.id = len(f.comments) + 1
	f.touch(&e)
	to.updated = e.updated
	f.comments = append(f.comments, &e)
	return &e
}

// addIssues adds issues that each have the given number of comments.
func (f *fakeServer) addIssues(issues, comments int) {
	for range issues {
		opened := f.addIssue(fakeItem{body: "text"})
		for i := range comments {
			f.addComment(opened, fakeItem{body: strconv.Itoa(i)})
		}
	}
}

func (f *fakeServer) serveIssue(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	e := f.issues[number-1]
	switch {
	case e.moved:
		http.Redirect(w, r, "/repos/acme/other/issues/1", http.StatusMovedPermanently)
	case e.deleted:
		http.Error(w, `{"message": "This issue was deleted"}`, http.StatusGone)
	default:
		st.RequireNoError(f.t, json.NewEncoder(w).Encode(f.renderItem(e, f.countComments())))
	}
}

// serveClosures responds as GraphQL does, with partial data and an error for a deleted issue.
func (f *fakeServer) serveClosures(w http.ResponseWriter, r *http.Request) {
	type object = map[string]any
	var request struct{ Query string }
	st.RequireNoError(f.t, json.NewDecoder(r.Body).Decode(&request))
	issues := object{}
	errs := []object{}
	for _, field := range regexp.MustCompile(`(\w+): issue\(number: (\d+)\)`).FindAllStringSubmatch(request.Query, -1) {
		number, _ := strconv.Atoi(field[2])
		e := f.issues[number-1]
		issues[field[1]] = nil
		if e.deleted {
			errs = append(errs, object{"message": "Could not resolve to an Issue"})
			continue
		}
		var original any
		if e.original != 0 {
			original = object{
				"number":     max(e.original, -e.original),
				"repository": object{"id": fmt.Sprint(e.original > 0)},
			}
		}
		issues[field[1]] = object{
			"number": number, "repository": object{"id": "true"}, "duplicateOf": original,
			"author": object{"login": cmp.Or(e.login, "visitor")}, "authorAssociation": cmp.Or(e.association, "NONE"),
			"timelineItems": object{"nodes": []object{{"actor": object{"login": e.closer}}}},
		}
	}
	st.RequireNoError(f.t, json.NewEncoder(w).Encode(object{"data": object{"repository": issues}, "errors": errs}))
}

// serveList pages by an offset in the Link header. Like GitHub, it rejects a high offset.
func (f *fakeServer) serveList(w http.ResponseWriter, r *http.Request, all []*fakeItem, keep func(*fakeItem) bool) {
	query := r.URL.Query()
	since, _ := time.Parse(time.RFC3339, query.Get("since"))
	found := slices.DeleteFunc(slices.Clone(all), func(e *fakeItem) bool {
		return e.deleted || e.moved ||
			e.updated.Before(since) || !keep(e)
	})
	if query.Get("sort") == "updated" {
		slices.SortStableFunc(found, func(a, b *fakeItem) int { return a.updated.Compare(b.updated) })
	}
	if query.Get("direction") == "desc" {
		slices.Reverse(found)
	}
	offset, _ := strconv.Atoi(query.Get("after"))
	size, _ := strconv.Atoi(cmp.Or(query.Get("per_page"), "30"))
	if query.Has("page") || (offset >= 1000 && strings.HasSuffix(r.URL.Path, "comments")) {
		http.Error(w, `{"message": "pagination is limited for this resource"}`, http.StatusUnprocessableEntity)
		return
	}
	found = found[min(offset, len(found)):]
	if len(found) > size {
		query.Set("after", strconv.Itoa(offset+size))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, f.URL, r.URL.Path, query.Encode()))
		found = found[:size]
	}
	page := []any{}
	counts := f.countComments()
	for _, e := range found {
		page = append(page, f.renderItem(e, counts))
	}
	st.RequireNoError(f.t, json.NewEncoder(w).Encode(page))
}

func (f *fakeServer) countComments() map[int]int {
	counts := map[int]int{}
	for _, c := range f.comments {
		if !c.deleted {
			counts[c.number]++
		}
	}
	return counts
}

func (f *fakeServer) renderItem(e *fakeItem, counts map[int]int) map[string]any {
	out := map[string]any{
		"body": e.body, "created_at": e.created, "updated_at": e.updated,
		"user": map[string]any{"login": cmp.Or(e.login, "visitor")}, "author_association": cmp.Or(e.association, "NONE"),
	}
	if e.id != 0 {
		out["id"] = e.id
		out["issue_url"] = fmt.Sprintf("%s/repos/acme/shop/issues/%d", f.URL, e.number)
		return out
	}
	labels := []any{}
	for _, label := range e.labels {
		labels = append(labels, map[string]any{"name": label})
	}
	out["number"] = e.number
	out["title"] = "Title"
	out["state"] = e.state
	out["labels"] = labels
	out["comments"] = counts[e.number]
	out["html_url"] = fmt.Sprintf("https://example.com/acme/shop/issues/%d", e.number)
	out["repository_url"] = f.URL + "/repos/acme/shop"
	if e.closer != "" {
		out["state_reason"] = "duplicate"
	}
	if e.merged {
		out["pull_request"] = map[string]any{"merged_at": e.updated}
	} else if e.pull {
		out["pull_request"] = map[string]any{"merged_at": nil}
	}
	return out
}
