package jira

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	st "example.com/culprit/internal/sourcetest"
	"example.com/culprit/retrieval"
)

func TestIssue(t *testing.T) {
	runOnBothEditions(t, func(f *fakeServer, ix *st.Index) {
		t := f.t
		f.putIssue(1, object{
			"description": f.formatRichText("it fails"), "labels": []string{"ci"},
			"components": []object{{"id": "7", "name": "Web shop"}},
			"status":     object{"statusCategory": object{"key": "done"}}, "resolution": object{"name": "Duplicate"},
			"issuelinks": []object{
				{"type": object{"name": "Duplicate"}, "inwardIssue": object{"key": "SHOP-8"}},
				{"type": object{"name": "Duplicate"}, "outwardIssue": object{"key": "SHOP-9"}},
			},
			"comment": []object{{"id": "5", "body": f.formatRichText("a fix")}},
		})
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertEqual(t, ix.Docs["SHOP-1"], retrieval.Document{
			ID: "SHOP-1", Source: "jira:" + f.Listener.Addr().String() + "/jira:project = SHOP", Kind: retrieval.Issue,
			Title: "Title", Text: "it fails", URL: f.URL + "/jira/browse/SHOP-1", State: "closed",
			Labels:  []string{"ci", "Web shop"},
			Created: time.Date(2020, 1, 1, 8, 1, 0, 0, time.UTC), DuplicateOf: "SHOP-9",
			Comments: []retrieval.Comment{{ID: "5", Text: "a fix"}},
		})
	})
}

func TestRestrictedIssuesAndCommentsAreSkipped(t *testing.T) {
	runOnBothEditions(t, func(f *fakeServer, ix *st.Index) {
		t := f.t
		newComment := func(text string) object { return object{"body": f.formatRichText(text)} }
		forRole := newComment("for a role")
		internal := newComment("internal")
		forRole["visibility"] = object{"type": "role", "value": "Administrators"}
		if f.isCloud {
			internal["jsdPublic"] = false
		} else {
			internal["properties"] = []object{{"key": "sd.public.comment", "value": object{"internal": true}}}
		}
		f.putIssue(1, object{
			"comment": []object{newComment("one"), forRole, newComment("two"), newComment("three"), newComment("four")},
		})
		f.putIssue(2, object{
			"comment": []object{internal, newComment("one")},
			"project": object{"projectTypeKey": "service_desk"},
		})
		f.putIssue(3, object{"security": object{"name": "Staff"}})
		f.putIssue(4, object{
			"issuerestriction": object{
				"issuerestrictions": object{"projectrole": []object{{"restrictionValue": "10002"}}},
			},
		})
		f.putIssue(1, object{"issuerestriction": object{"issuerestrictions": object{}, "shouldDisplay": true}})
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertEqual(t, ix.IDs(), []string{"SHOP-1", "SHOP-2"})
		st.AssertEqual(t, ix.Comments("SHOP-1"), []string{"one", "two", "three", "four"})
		st.AssertEqual(t, ix.Comments("SHOP-2"), []string{"one"})

		f.issues[1]["security"] = object{"name": "Staff"}
		f.issues[2]["security"] = object{"name": "Staff"}
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertEqual(t, ix.IDs(), nil)
	})
}

func TestUpdatesResumeAndFetchOnlyChanges(t *testing.T) {
	runOnBothEditions(t, func(f *fakeServer, ix *st.Index) {
		t := f.t
		for id := 1; id <= 250; id++ {
			f.putIssue(id, nil)
		}
		f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			isLastBatch := strings.Contains(r.FormValue("jql"), "250")
			if isLastBatch {
				http.Error(w, `{"errorMessages": ["Try later."]}`, http.StatusBadRequest)
			}
			return isLastBatch
		}
		st.AssertError(t, f.updateIndex(ix), `400: "Try later."`)
		f.intercept = nil
		st.RequireNoError(t, f.updateIndex(ix))
		// The issue at the cursor is read again, in case another shares its time.
		st.AssertEqual(t, []int{len(ix.Docs), ix.Yielded}, []int{250, 51})

		f.putIssue(7, object{"summary": "New title"})
		f.issues[300] = f.issues[8] // An old issue comes into view.
		delete(f.issues, 8)
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertEqual(t, []string{
			ix.Docs["SHOP-7"].Title, ix.Docs["SHOP-8"].Title, ix.Docs["SHOP-300"].Title,
		}, []string{"New title", "", "Title"})
		st.AssertEqual(t, ix.Yielded, 3)
	})
}

func TestInvalidResponsesDeleteNothing(t *testing.T) {
	runOnBothEditions(t, func(f *fakeServer, ix *st.Index) {
		t := f.t
		f.putIssue(1, nil)
		f.putIssue(2, nil)
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertError(t, f.updateIndexAs(ix, f.newSite("expired")), "the Jira token has expired or is wrong")
		updateWithResponse := func(status int, body string) error {
			f.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
				http.Error(w, body, status)
				return true
			}
			return f.updateIndex(ix)
		}
		st.AssertError(t, updateWithResponse(http.StatusUnauthorized, ""), "the Jira token has expired or is wrong")
		st.AssertError(t, updateWithResponse(http.StatusOK, "<html>"), "sign-in page")
		st.AssertError(t, updateWithResponse(http.StatusOK, "{}"), "not a list of issues")
		st.RequireNoError(t, updateWithResponse(http.StatusOK, `{"issues": [], "total": 0}`))
		st.AssertEqual(t, len(ix.Warnings), 1)
		if f.isCloud {
			st.AssertError(t, updateWithResponse(http.StatusOK, `{"issues": [], "nextPageToken": "same"}`), "repeats a page")
			st.RequireNoError(t, updateWithResponse(http.StatusOK, `{"issues": [{"id": "1", "key": "SHOP-1"}], "isLast": false}`))
			f.intercept = nil
			st.AssertError(t, f.updateIndexAs(ix, Site{URL: f.URL + "/jira", Token: "right"}), "is Jira Cloud")
		}
		st.AssertEqual(t, ix.IDs(), []string{"SHOP-1", "SHOP-2"})
	})
}

func TestLastDeletedIssueLeavesTheIndex(t *testing.T) {
	runOnBothEditions(t, func(f *fakeServer, ix *st.Index) {
		f.putIssue(1, nil)
		st.RequireNoError(f.t, f.updateIndex(ix))
		st.AssertEqual(f.t, ix.IDs(), []string{"SHOP-1"})
		delete(f.issues, 1)
		st.RequireNoError(f.t, f.updateIndex(ix))
		st.AssertEqual(f.t, ix.IDs(), nil)
	})
}

func TestDeletionDuringAnUpdateKeepsOtherIssues(t *testing.T) {
	runOnBothEditions(t, func(f *fakeServer, ix *st.Index) {
		t := f.t
		for id := 1; id <= 2*fakePageSize; id++ {
			f.putIssue(id, nil)
		}
		st.RequireNoError(t, f.updateIndex(ix))
		f.putIssue(1, nil)
		f.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			// Cloud's tokens keep their position, so only offsets need the harder case.
			if r.FormValue("startAt") != "" || strings.HasPrefix(r.FormValue("jql"), "id in") {
				delete(f.issues, 1)
			}
			return false
		}
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertEqual(t, len(ix.Docs), 2*fakePageSize)
	})
}

func TestLinksLeadToTheSiteAndNotItsGateway(t *testing.T) {
	runOnBothEditions(t, func(f *fakeServer, ix *st.Index) {
		f.putIssue(1, nil)
		f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			r.URL.Path = strings.Replace(r.URL.Path, "/ex/jira/cloud-id", "/jira", 1)
			requested := strings.HasSuffix(r.URL.Path, "/serverInfo")
			if requested {
				fmt.Fprint(w, `{"baseUrl": "https://shop.example.com"}`)
			}
			return requested
		}
		site := f.newSite("right")
		site.URL = f.URL + "/ex/jira/cloud-id"
		st.RequireNoError(f.t, f.updateIndexAs(ix, site))
		st.AssertEqual(f.t, ix.Docs["SHOP-1"].URL, "https://shop.example.com/browse/SHOP-1")
	})
}

func TestRateLimitIsRetried(t *testing.T) {
	runOnBothEditions(t, func(f *fakeServer, ix *st.Index) {
		t := f.t
		f.putIssue(1, nil)
		f.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			f.intercept = nil
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		st.RequireNoError(t, f.updateIndex(ix))
		st.AssertEqual(t, ix.IDs(), []string{"SHOP-1"})
	})
}

func TestCredentialsStayOnTheJiraHost(t *testing.T) {
	runOnBothEditions(t, func(f *fakeServer, ix *st.Index) {
		t := f.t
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			t.Error("got a request after the redirect, expected none")
		}))
		defer other.Close()
		f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			http.Redirect(w, r, other.URL+"/login", http.StatusFound)
			return true
		}
		st.AssertError(t, f.updateIndex(ix), fmt.Sprintf("redirects to %q", other.Listener.Addr()))
	})
}

func TestInvalidSettings(t *testing.T) {
	for site, expected := range map[Site]string{
		{URL: "localhost"}:                                  "must look like",
		{URL: "https://user:secret@localhost"}:              "must look like",
		{URL: "https://localhost", Email: "ci@example.com"}: "both an e-mail address and an API token",
	} {
		_, err := New(site, "project = SHOP", nil)
		st.AssertError(t, err, expected)
	}
}

func TestOnlyTheOrderByClauseIsRemoved(t *testing.T) {
	for jql, expected := range map[string]string{
		`project = A ORDER BY "Story Points" DESC`:       `project = A`,
		`text ~ "sort order by date"`:                    `text ~ "sort order by date"`,
		`text ~ "an order by" AND a = "b" order by rank`: `text ~ "an order by" AND a = "b"`,
	} {
		src, err := New(Site{URL: "https://localhost"}, jql, nil)
		st.RequireNoError(t, err)
		st.AssertEqual(t, src.Name(), "jira:localhost:"+expected)
	}
}

func TestRichText(t *testing.T) {
	for response, expected := range map[string]string{
		`null`: "",
		`{"type": "doc", "content": [
			{"type": "heading", "content": [{"type": "text", "text": "Steps"}]},
			{"type": "bulletList", "content": [{"type": "listItem", "content": [{"type": "paragraph", "content": [
				{"type": "text", "text": "see "}, {"type": "inlineCard", "attrs": {"url": "https://example.com/a"}},
				{"type": "hardBreak"}, {"type": "text", "text": "then", "marks": [{"type": "strong"}]}]}]}]},
			{"type": "expand", "attrs": {"title": "Log"}, "content": [
				{"type": "codeBlock", "attrs": {"language": "java"}, "content": [{"type": "text", "text": "Error\n\tat A.b(A.java:1)"}]}]},
			{"type": "newKind", "content": [{"type": "text", "text": "kept"}]}]}`: "Steps\nsee https://example.com/a\nthen\nLog\n```java\nError\n\tat A.b(A.java:1)\n```\nkept",
		`"h2. Steps\r\nRun {{make}}, {color:red}see{color} [this|https://example.com/a] !shot.png|thumbnail!{code:title=A.java|java}\r\nh1. {{a}} [b|c]\r\n{code}\r\n__init__ [ERROR]"`: "Steps\nRun `make`, see this (https://example.com/a) \n```java\nh1. {{a}} [b|c]\n```\n__init__ [ERROR]",
		`"{noformat}` + "```" + ` {code} never closed"`: "````\n``` {code} never closed\n````",
	} {
		var got richText
		st.RequireNoError(t, json.Unmarshal([]byte(response), &got))
		st.AssertEqual(t, string(got), expected)
	}
}
