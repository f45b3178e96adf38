package jira

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	st "example.com/culprit/internal/sourcetest"
)

type object = map[string]any

// A fakeServer is a Jira site under /jira, with small page sizes.
type fakeServer struct {
	t *testing.T
	*httptest.Server
	isCloud bool
	// issues holds fields by id. Issue 7 has the key SHOP-7.
	issues map[int]object
	now    time.Time
	// intercept may handle a request instead of the server, and reports whether it did.
	intercept func(http.ResponseWriter, *http.Request) bool
}

const fakePageSize, fakeCommentPageSize = 40, 2

// runOnBothEditions runs a test against Cloud and against Data Center.
func runOnBothEditions(t *testing.T, test func(*fakeServer, *st.Index)) {
	t.Helper()
	for name, isCloud := range map[string]bool{"cloud": true, "data center": false} {
		t.Run(name, func(t *testing.T) {
			f := &fakeServer{
				t:       t,
				isCloud: isCloud,
				issues:  map[int]object{},
				now:     time.Date(2020, 1, 1, 0, 0, 0, 0, time.FixedZone("", -8*3600)),
			}
			f.Server = httptest.NewServer(http.HandlerFunc(f.serve))
			defer f.Close()
			test(f, &st.Index{})
		})
	}
}

func (f *fakeServer) newSite(token string) Site {
	if f.isCloud {
		return Site{URL: f.URL + "/jira/", Email: "ci@example.com", Token: token}
	}
	return Site{URL: f.URL + "/jira/", Token: token}
}

func (f *fakeServer) updateIndexAs(ix *st.Index, site Site) error {
	src, err := New(site, "project = SHOP order by updated DESC", ix.Warn)
	st.RequireNoError(f.t, err)
	return ix.Update(f.t.Context(), src)
}

func (f *fakeServer) updateIndex(ix *st.Index) error { return f.updateIndexAs(ix, f.newSite("right")) }

func (f *fakeServer) putIssue(id int, fields object) {
	f.now = f.now.Add(time.Minute)
	timestamp := f.now.Format("2006-01-02T15:04:05.000-0700")
	if f.issues[id] == nil {
		f.issues[id] = object{
			"summary":     "Title",
			"created":     timestamp,
			"description": nil,
			"security":    nil,
			"resolution":  nil,
			"comment":     []object{},
		}
	}
	maps.Copy(f.issues[id], fields)
	f.issues[id]["updated"] = timestamp
}

// formatRichText returns a paragraph in the site's format.
func (f *fakeServer) formatRichText(text string) any {
	if f.isCloud {
		return object{
			"type":    "doc",
			"version": 1,
			"content": []object{{"type": "paragraph", "content": []object{{"type": "text", "text": text}}}},
		}
	}
	return text
}

func (f *fakeServer) serve(w http.ResponseWriter, r *http.Request) {
	if f.intercept != nil && f.intercept(w, r) {
		return
	}
	api := "/jira/rest/api/2/"
	search := "search"
	isAuthenticated := r.Header.Get("Authorization") == "Bearer right"
	if f.isCloud {
		user, password, _ := r.BasicAuth()
		api = "/jira/rest/api/3/"
		search = "search/jql"
		isAuthenticated = user == "ci@example.com" && password == "right"
	}
	var id int
	_, notComments := fmt.Sscanf(r.URL.Path, api+"issue/SHOP-%d/comment", &id)
	start, _ := strconv.Atoi(cmp.Or(r.FormValue("startAt"), "0"))
	switch {
	case f.isCloud && strings.HasSuffix(r.URL.Path, "/search"):
		w.WriteHeader(http.StatusGone)
	case !isAuthenticated && f.isCloud:
		w.Header().Set("X-Seraph-LoginReason", "AUTHENTICATED_FAILED")
		fmt.Fprint(w, `{"issues": [], "isLast": true}`)
	case !isAuthenticated:
		w.Header().Set("X-AUSERNAME", "anonymous")
		fmt.Fprint(w, `{"issues": [{"id": "1", "key": "SHOP-1", "fields": {}}], "total": 1}`)
	case r.URL.Path == api+search:
		f.serveSearch(w, r, start)
	case r.URL.Path == api+"myself" && f.isCloud:
		fmt.Fprint(w, `{"accountId": "5b10a2844c20165700ede21g"}`)
	case r.URL.Path == api+"myself":
		fmt.Fprint(w, `{"name": "ci"}`)
	case notComments == nil:
		st.RequireNoError(f.t, json.NewEncoder(w).Encode(f.getCommentPage(id, start, r.FormValue("expand") == "properties")))
	default:
		http.NotFound(w, r)
	}
}

func (f *fakeServer) serveSearch(w http.ResponseWriter, r *http.Request, start int) {
	ids := slices.Sorted(maps.Keys(f.issues))
	if list, ok := strings.CutPrefix(r.FormValue("jql"), "id in ("); ok {
		requested := strings.Split(strings.TrimSuffix(list, ") ORDER BY key ASC"), ",")
		ids = slices.DeleteFunc(ids, func(id int) bool { return !slices.Contains(requested, strconv.Itoa(id)) })
		if len(ids) < len(requested) && !f.isCloud && r.FormValue("validateQuery") != "false" {
			http.Error(w, `{"errorMessages": ["A value does not exist for the field 'id'."]}`, http.StatusBadRequest)
			return
		}
	} else {
		st.AssertEqual(f.t, r.FormValue("jql"), "project = SHOP ORDER BY created ASC, key ASC")
	}
	response := object{"total": len(ids)}
	if f.isCloud {
		start, _ = strconv.Atoi(r.FormValue("nextPageToken"))
		response = (object{})
		if start+fakePageSize < len(ids) {
			response["nextPageToken"] = strconv.Itoa(start + fakePageSize)
		}
	}
	issues := []object{}
	for _, id := range ids[min(start, len(ids)):min(start+fakePageSize, len(ids))] {
		fields := maps.Clone(f.issues[id])
		fields["comment"] = f.getCommentPage(id, 0, false)
		maps.DeleteFunc(fields, func(name string, _ any) bool {
			return !slices.Contains(strings.Split(r.FormValue("fields"), ","), name)
		})
		issues = append(issues, object{"id": strconv.Itoa(id), "key": fmt.Sprint("SHOP-", id), "fields": fields})
	}
	response["issues"] = issues
	st.RequireNoError(f.t, json.NewEncoder(w).Encode(response))
}

func (f *fakeServer) getCommentPage(id, start int, properties bool) object {
	all := f.issues[id]["comment"].([]object)
	page := []object{}
	for _, c := range all[start:min(start+fakeCommentPageSize, len(all))] {
		c = maps.Clone(c)
		if !properties {
			delete(c, "properties")
		}
		page = append(page, c)
	}
	return object{"comments": page, "total": len(all)}
}
