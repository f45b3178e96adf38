package githubapi_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/internal/githubapi"
)

func TestRequestIsRetriedOnlyIfSafe(t *testing.T) {
	retryNow := map[string]string{"Retry-After": "0"}
	newExhaustedHeader := func(untilReset time.Duration) map[string]string {
		return map[string]string{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": fmt.Sprint(time.Now().Add(untilReset).Unix())}
	}
	for name, testCase := range map[string]struct {
		method  string
		status  int
		header  map[string]string
		message string
		// errorStatus is the status of the expected error, or 0 if the retry succeeds.
		errorStatus int
	}{
		"server error":            {method: "GET", status: 502},
		"429 with retry-after":    {method: "GET", status: 429, header: retryNow},
		"403 with retry-after":    {method: "GET", status: 403, header: retryNow},
		"quota resets now":        {method: "GET", status: 403, header: newExhaustedHeader(0)},
		"quota resets in an hour": {method: "GET", status: 403, header: newExhaustedHeader(time.Hour), errorStatus: 429},
		"missing permission":      {method: "GET", status: 403, errorStatus: 403},
		"delayed write":           {method: "PATCH", status: 403, header: retryNow, errorStatus: 403},
		"non-idempotent request":  {method: "POST", status: 502, errorStatus: 502},
		"backoff past the deadline": {
			method:      "GET",
			status:      403,
			message:     "You have exceeded a secondary rate limit.",
			errorStatus: 429,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var requestCount atomic.Int32
			client := newClient(t, func(w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), "text") {
					t.Errorf("got request body %q, expected the comment's text", body)
				}
				if requestCount.Add(1) == 1 {
					for name, value := range testCase.header {
						w.Header().Set(name, value)
					}
					w.WriteHeader(testCase.status)
				}
				fmt.Fprintf(w, `{"message": %q}`, testCase.message)
			})
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Second)
			defer cancel()
			_, err := githubapi.Call(ctx, client, testCase.method, "x", &gh.IssueComment{Body: new("text")})
			status := githubapi.GetStatusCode(err)
			if status != testCase.errorStatus || (err == nil) != (requestCount.Load() == 2) {
				t.Errorf("got status %d after %d requests (%v), expected %d", status, requestCount.Load(), err, testCase.errorStatus)
			}
		})
	}
}

func TestTokenIsSentOnlyToAPI(t *testing.T) {
	serveUnauthenticated := func(w http.ResponseWriter, r *http.Request) {
		if authorization := r.Header.Get("Authorization"); authorization != "" {
			t.Errorf("request for %s has Authorization %q, expected none", r.URL, authorization)
		}
		fmt.Fprint(w, "[2]")
	}
	otherURL := startServer(t, serveUnauthenticated)
	client := newClient(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/signed": // Enterprise Server serves logs from the API's host.
			serveUnauthenticated(w, r)
		case r.Header.Get("Authorization") != "Bearer secret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, otherURL, http.StatusMovedPermanently)
		case strings.HasSuffix(r.URL.Path, "/logs"):
			http.Redirect(w, r, "/signed", http.StatusFound)
		default:
			w.Header().Set("Link", `<`+otherURL+`?after=x>; rel="next"`)
			fmt.Fprint(w, "[1]")
		}
	})

	var items []int
	for _, path := range []string{"listing", "moved"} {
		for page, err := range githubapi.ListIntPages(t.Context(), client, path, nil) {
			if err != nil {
				t.Fatal(err)
			}
			items = append(items, page...)
		}
	}
	log, err := client.Repository("a/b").OpenJobLog(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	content, err := io.ReadAll(log)
	if err != nil || string(content) != "[2]" {
		t.Errorf("got log %q and error %v, expected [2]", content, err)
	}
	if expected := []int{1, 2, 2}; !slices.Equal(items, expected) {
		t.Errorf("got items %v, expected %v", items, expected)
	}
}

func TestErrorsOmitSignedURLs(t *testing.T) {
	storageURL := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.URL.String(), http.StatusFound)
	})
	client := newClient(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, storageURL+"/log?sig=signature", http.StatusFound)
	})
	_, err := client.Repository("a/b").OpenJobLog(t.Context(), 1)
	if err == nil || strings.Contains(err.Error(), "signature") {
		t.Errorf("got error %v, expected one without the signature", err)
	}
}
