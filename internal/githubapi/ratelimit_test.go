package githubapi_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/githubtest"
	"example.com/culprit/internal/quota"
)

func hasQuota(t *testing.T, client *githubapi.Client, priority quota.Priority, requestCount int) bool {
	t.Helper()
	return client.GetQuota(t.Context()).Check(priority, requestCount) == nil
}

func TestLowerPrioritiesStopFirst(t *testing.T) {
	client := newClient(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-RateLimit-Limit", "1000")
		w.Header().Set("X-RateLimit-Remaining", r.URL.Path[1:])
		fmt.Fprint(w, "0")
	})
	if !hasQuota(t, client, quota.EphemeralIndex, 5000) {
		t.Error("got no quota, expected no limit before the server states one")
	}
	// The second response is an older one that arrives late.
	for _, remaining := range []string{"605", "900"} {
		if _, err := githubapi.Get[int](t.Context(), client, remaining); err != nil {
			t.Fatal(err)
		}
	}
	if hasQuota(t, client, quota.EphemeralIndex, 1) {
		t.Error("got quota for an ephemeral index at 605 of 1,000, expected none")
	}
	if !hasQuota(t, client, quota.Baselines, 5) || hasQuota(t, client, quota.Baselines, 6) {
		t.Error("expected quota for exactly 5 baseline requests at 605 of 1,000")
	}
}

func TestResponseHeadersOverrideRateLimitEndpoint(t *testing.T) {
	var requestCount atomic.Int32
	client := newClient(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/rate_limit" {
			resetTime := time.Now().Add(time.Hour)
			fmt.Fprintf(w, `{"resources": {"core": {"limit": 1000, "remaining": 1000, "reset": %d}}}`, resetTime.Unix())
			return
		}
		requestCount.Add(1)
		w.Header().Set("X-RateLimit-Limit", "1000")
		w.Header().Set("X-RateLimit-Remaining", "320")
		w.Header().Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(30*time.Minute).Unix()))
		fmt.Fprint(w, "0")
	})
	client.GetQuota(t.Context())
	if _, err := githubapi.Get[int](t.Context(), client, "a"); err != nil {
		t.Fatal(err)
	}
	_, err := githubapi.Get[int](t.Context(), client, "b")
	if !errors.Is(err, quota.ErrReserve) || requestCount.Load() != 1 {
		t.Errorf("got error %v after %d requests, expected ErrReserve after 1", err, requestCount.Load())
	}
}

func TestReserveShrinksBeforeQuotaReset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := githubtest.NewInMemory(t)
		server.RESTQuota = 500
		for _, expected := range []bool{false, true} {
			client := newFakeClient(t, server)
			if hasQuota(t, client, quota.EphemeralIndex, 23) != expected {
				t.Errorf("at %s: got hasQuota=%t for an index, expected %t", time.Now().Format(time.TimeOnly), !expected, expected)
			}
			time.Sleep(50 * time.Minute)
		}
	})
}
