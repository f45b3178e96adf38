package github

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	st "example.com/culprit/internal/sourcetest"
)

func listOriginals(ix *st.Index) (numbers []string) {
	for _, id := range ix.IDs() {
		numbers = append(numbers, strings.TrimPrefix(ix.Docs[id].DuplicateOf, "acme/shop"))
	}
	return numbers
}

func (f *fakeServer) countGraphQLRequests() int {
	return strings.Count(strings.Join(f.requests, " "), "/graphql")
}

func TestOnlyMaintainersCloseAsDuplicate(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	for _, e := range []fakeItem{
		{closer: "triager", original: 20},
		{closer: "owner", login: "owner", association: "OWNER", original: 21},
		{closer: "private-member", login: "private-member", original: 22},
		{closer: "visitor", original: 23},
		{closer: "triager", original: -24},
		{closer: "triager"},
		{closer: "triager", original: 25},
	} {
		e.state = "closed"
		f.addIssue(e)
	}
	// The last is deleted between the listing and the query.
	f.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		f.issues[6].deleted = r.Method == http.MethodPost
		return false
	}
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, listOriginals(ix), []string{"#20", "#21", "#22", "", "", "", ""})
	st.AssertEqual(t, []int{f.countGraphQLRequests(), len(ix.Warnings)}, []int{1, 0})
}

func TestClosureAppliesUntilTheIssueIsReopened(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	closed := f.addIssue(fakeItem{state: "closed", closer: "triager", original: 20})
	marked := f.addIssue(fakeItem{state: "closed"})
	comments := []*fakeItem{
		f.addComment(closed, fakeItem{body: "Duplicate of #21", association: "OWNER"}),
		f.addComment(marked, fakeItem{body: "Duplicate of #22", association: "OWNER"}),
	}
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, listOriginals(ix), []string{"#20", "#22"})

	// Only the comments are listed.
	f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/issues") {
			fmt.Fprint(w, "[]")
		}
		return strings.HasSuffix(r.URL.Path, "/issues")
	}
	for _, item := range comments {
		item.body = "Sorry, no."
		f.touch(item)
	}
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, listOriginals(ix), []string{"#20", ""})
	st.AssertEqual(t, f.countGraphQLRequests(), 0)

	f.intercept = nil
	closed.state = "open"
	f.touch(closed)
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, listOriginals(ix), []string{"", ""})
}

func TestUpdateContinuesWithoutGraphQL(t *testing.T) {
	for status, response := range map[int]string{
		http.StatusNotFound: `{"message": "Not Found"}`,
		http.StatusOK:       `{"errors": [{"message": "Field 'duplicateOf' doesn't exist on type 'Issue'"}]}`,
	} {
		f := newFakeServer(t)
		ix := &st.Index{}
		f.addIssue(fakeItem{state: "closed", closer: "triager", original: 20})
		st.RequireNoError(t, f.updateIndex(ix))
		f.addIssue(fakeItem{state: "closed", closer: "triager", original: 21})
		f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPost {
				w.WriteHeader(status)
				fmt.Fprint(w, response)
			}
			return r.Method == http.MethodPost
		}
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertEqual(t, listOriginals(ix), []string{"#20", ""})
		st.AssertEqual(t, len(ix.Warnings), 1)

		f.intercept = nil
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertEqual(t, listOriginals(ix), []string{"#20", "#21"})
	}
}

func TestClosuresAreQueriedInBatches(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	f.addIssues(900, 1)
	for i := range 250 {
		f.addComment(f.addIssue(fakeItem{state: "closed", closer: "triager", original: 1}), fakeItem{
			body:  "Duplicate of #2",
			login: fmt.Sprint("visitor", i%5),
		})
	}
	countDuplicates := func(ix *st.Index) int { return strings.Count(strings.Join(listOriginals(ix), ""), "#1") }
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, []int{countDuplicates(ix), f.countGraphQLRequests()}, []int{250, 3})

	src, err := Newest(f.newClient(), "acme/shop")
	st.RequireNoError(t, err)
	ix = &st.Index{}
	st.RequireNoError(t, ix.Update(t.Context(), src))
	st.AssertEqual(t, []int{countDuplicates(ix), f.countGraphQLRequests(), len(f.requests)}, []int{100, 1, 23})
}
