package github

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/quota"
	st "example.com/culprit/internal/sourcetest"
	"example.com/culprit/retrieval"
)

func TestIssuesAndMergedPullRequests(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	bug := f.addIssue(fakeItem{body: "one\r\ntwo", labels: []string{"bug"}})
	f.addComment(bug, fakeItem{body: "a fix", association: "MEMBER"})
	f.addComment(bug, fakeItem{body: githubapi.CommentMarker + " -->\nreport"})
	f.addComment(bug, fakeItem{body: "/culprit wrong 2"})
	f.addIssue(fakeItem{merged: true, state: "closed"})
	f.addComment(f.addIssue(fakeItem{pull: true}), fakeItem{body: "on an open pull request"})
	f.addIssue(fakeItem{pull: true, state: "closed"})
	st.RequireNoError(t, f.updateIndex(ix))

	getTime := func(second int) time.Time { return time.Date(2026, 1, 1, 0, 0, second, 0, time.UTC) }
	st.AssertEqual(t, ix.IDs(), []string{"acme/shop#1", "acme/shop#2"})
	st.AssertEqual(t, ix.Docs["acme/shop#1"], retrieval.Document{
		ID: "acme/shop#1", Source: "github:acme/shop", Kind: retrieval.Issue, Title: "Title", Text: "one\ntwo",
		State: "open",
		URL:   "https://example.com/acme/shop/issues/1", Labels: []string{"bug"}, Created: getTime(1),
		Repository: "acme/shop",
		Comments: []retrieval.Comment{
			{ID: "1", Text: "a fix", Created: getTime(2), Trusted: true},
			{ID: "2", Created: getTime(3)},
			{ID: "3", Created: getTime(4)},
		},
	})
	st.AssertEqual(t, ix.Docs["acme/shop#2"].State+" "+string(ix.Docs["acme/shop#2"].Kind), "merged pull_request")
	st.AssertEqual(t, len(f.requests), 2)
}

func TestUpdateFollowsEveryKindOfChange(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	bug := f.addIssue(fakeItem{})
	pull := f.addIssue(fakeItem{pull: true})
	deleted := f.addIssue(fakeItem{})
	moved := f.addIssue(fakeItem{})
	edited := f.addComment(bug, fakeItem{body: "typo"})
	removed := f.addComment(bug, fakeItem{body: "a password"})
	f.addComment(pull, fakeItem{body: "before the merge"})
	f.addIssues(100, 1)
	last := f.addIssue(fakeItem{})
	st.RequireNoError(t, f.updateIndex(ix))

	edited.body = "fixed"
	removed.deleted = true
	pull.merged = true
	bug.state = "closed"
	deleted.deleted = true
	moved.moved = true
	last.deleted = true
	f.touch(edited)
	f.touch(pull)
	f.addComment(bug, fakeItem{body: "new"})
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, ix.Comments("acme/shop#1"), []string{"fixed", "new"})
	st.AssertEqual(t, ix.Comments("acme/shop#2"), []string{"before the merge"})

	newStore := &st.Index{}
	st.RequireNoError(t, f.updateIndex(newStore))
	st.AssertEqual(t, ix.Docs, newStore.Docs)
}

func TestLastIssuesLeaveTheIndex(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	deleted := f.addIssue(fakeItem{})
	moved := f.addIssue(fakeItem{})
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, len(ix.Docs), 2)
	deleted.deleted = true
	moved.moved = true
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, ix.IDs(), nil)
}

func TestLargeRepositoryIsReadAcrossQuotas(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	f.addIssues(700, 2)
	// A bulk change gives more than a page of issues one time.
	for _, e := range f.issues[100:350] {
		e.updated = f.issues[349].updated
	}
	for runs := 1; ; runs++ {
		f.remaining = 456
		ix.Warnings = nil
		st.RequireNoError(t, f.updateIndex(ix))
		if f.remaining < 300 || runs > 10 {
			t.Fatalf("run %d: got %d remaining requests, expected at least 300 and at most 10 runs", runs, f.remaining)
		}
		if !strings.Contains(strings.Join(ix.Warnings, ""), "next update resumes") ||
			len(ix.Comments("acme/shop#700")) == 2 {
			break
		}
	}
	st.AssertEqual(t, len(ix.Docs), 700)
	for id := range ix.Docs {
		st.AssertEqual(t, ix.Comments(id), []string{"0", "1"})
	}
}

func TestEditDuringTheListingHidesNoIssue(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	f.addIssues(250, 0)
	f.intercept = func(http.ResponseWriter, *http.Request) bool {
		f.touch(f.issues[len(f.requests)])
		return false
	}
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, len(ix.Docs), 250)
}

func TestSweepWorksThroughALargeRepository(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	f.addIssues(maxSweepPages*pageSize+300, 0)
	st.RequireNoError(t, f.updateIndex(ix))
	f.issues[9].deleted = true
	f.issues[len(f.issues)-10].deleted = true
	for deletedCount := 1; deletedCount <= 2; deletedCount++ {
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertEqual(t, len(ix.Docs), len(f.issues)-deletedCount)
		if len(f.requests) > maxSweepPages+6 {
			t.Errorf("got %d requests for an update without changes, expected at most %d",
				len(f.requests), maxSweepPages+6)
		}
	}
}

func TestFailedOrEmptyResponseDeletesNothing(t *testing.T) {
	f := newFakeServer(t)
	ix := &st.Index{}
	f.addIssues(3, 1)
	st.RequireNoError(t, f.updateIndex(ix))
	for status, expected := range map[int]string{
		401: "may have expired",
		403: "`issues: read`",
		404: "check its name",
		200: "",
	} {
		f.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			w.WriteHeader(status)
			fmt.Fprint(w, "[]")
			return true
		}
		if err := f.updateIndex(ix); expected == "" {
			st.RequireNoError(t, err)
		} else {
			st.AssertError(t, err, expected)
		}
		st.AssertEqual(t, len(ix.Docs), 3)
		st.AssertEqual(t, ix.Comments("acme/shop#1"), []string{"0"})
	}
	// A listing that merely omits an issue is not believed either.
	f.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		f.issues[1].deleted = strings.HasSuffix(r.URL.Path, "/issues")
		return false
	}
	st.RequireNoError(t, f.updateIndex(ix))
	st.AssertEqual(t, len(ix.Docs), 3)
}

func TestOnlyMaintainersPinAndMarkDuplicates(t *testing.T) {
	const pin, duplicateComment = "```culprit\nmirror timed out\n```", "Duplicate of #9"
	f := newFakeServer(t)
	ix := &st.Index{}
	f.addIssue(fakeItem{body: pin, association: "OWNER"})
	f.addIssue(fakeItem{body: pin, labels: []string{"culprit"}})
	f.addComment(f.addIssue(fakeItem{state: "closed"}), fakeItem{
		body:        pin + "\n" + duplicateComment,
		login:       "private-member",
		association: "CONTRIBUTOR",
	})
	f.addComment(f.addIssue(fakeItem{body: pin, labels: []string{"bug"}, state: "closed"}), fakeItem{
		body:        pin + "\n" + duplicateComment,
		association: "CONTRIBUTOR",
	})
	f.addComment(f.addIssue(fakeItem{labels: []string{"culprit"}}), fakeItem{body: pin})
	f.addComment(f.addIssue(fakeItem{}), fakeItem{body: duplicateComment, association: "OWNER"})
	f.addComment(f.addIssue(fakeItem{state: "closed"}), fakeItem{
		body:        "Duplicate of acme/other#9",
		association: "OWNER",
	})
	st.RequireNoError(t, f.updateIndex(ix))
	var got []string
	for _, id := range ix.IDs() {
		got = append(got, fmt.Sprint(ix.Docs[id].Pins, ix.Docs[id].DuplicateOf))
	}
	st.AssertEqual(t, got, []string{
		"[[mirror timed out]]", "[[mirror timed out]]", "[[mirror timed out]]acme/shop#9", "[]", "[]", "[]", "[]",
	})
}

func TestDuplicateMark(t *testing.T) {
	for text, expected := range map[string]int{
		"Duplicate of #12":                                     12,
		"Thanks! Closing as a dup of #12.":                     12,
		"I checked.\nThis is a duplicate of #12, so closing":   12,
		"Duplicate of https://example.com/acme/shop/issues/12": 12,
		"This is not a duplicate of #12":                       0,
		"Possibly a duplicate of #12":                          0,
		"Duplicate of #12 perhaps?":                            0,
		"> Duplicate of #12\n\nNo.":                            0,
		"```\nDuplicate of #12\n```":                           0,
	} {
		if _, got := parseDuplicateMark(text); got != expected {
			t.Errorf("%q: got %d, expected %d", text, got, expected)
		}
	}
}

func TestInvalidRepositoryNames(t *testing.T) {
	for _, name := range []string{"", "shop", "acme/shop/issues", "acme/..", "acme/shop?x=1"} {
		_, err := New(nil, name, nil)
		st.AssertError(t, err, "expected OWNER/REPO")
	}
}

func TestNewest(t *testing.T) {
	f := newFakeServer(t)
	f.addIssues(1200, 1)
	read := func() (*st.Index, error) {
		src, err := Newest(f.newClient(), "acme/shop")
		st.RequireNoError(t, err)
		var ix st.Index
		return &ix, ix.Update(t.Context(), src)
	}
	ix, err := read()
	st.RequireNoError(t, err)
	st.AssertEqual(t, []int{len(ix.Docs), len(f.requests)}, []int{1000, 20})
	st.AssertEqual(t, ix.Comments("acme/shop#201"), []string{"0"})

	f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.FormValue("after") == "300" {
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
		return r.FormValue("after") == "300"
	}
	ix, err = read()
	st.AssertError(t, err, "422")
	st.AssertEqual(t, len(ix.Docs), 300)

	f.intercept = nil
	f.remaining = 754
	_, err = read()
	if !errors.Is(err, quota.ErrReserve) || len(f.requests) > 5 {
		t.Errorf("near the reserve: got %d requests and error %v, expected at most 5 and ErrReserve",
			len(f.requests), err)
	}
}
