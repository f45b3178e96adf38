package jenkins

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"example.com/culprit/internal/jenkinstest"
	"example.com/culprit/internal/roundtrip"
)

func TestSweepSavesStateAfterEachIntervalAndAtEnd(t *testing.T) {
	server := jenkinstest.New(t)
	for _, job := range []string{"a", "b", "c", "d", "e"} {
		server.AddBuild(&jenkinstest.Build{Job: "job/" + job + "/", Result: jenkinstest.Failure})
	}
	// Without sockets, synctest can advance its clock.
	inMemoryClient := &http.Client{Transport: roundtrip.Func(func(r *http.Request) (*http.Response, error) {
		response := httptest.NewRecorder()
		server.ServeHTTP(response, r)
		return response.Result(), nil
	})}
	synctest.Test(t, func(t *testing.T) {
		statePath := filepath.Join(t.TempDir(), "sweep.json")
		var savedJobCounts []int
		recordJobCount := func() error {
			state, err := loadSweepState(statePath)
			if err == nil {
				savedJobCounts = append(savedJobCounts, len(state.Jobs))
			}
			return err
		}
		sweep := Sweep{Client: &Client{rootURL: server.URL, http: inMemoryClient}, StatePath: statePath}
		sweep.Visit = func(context.Context, URL) error {
			time.Sleep(saveInterval * 2 / 3)
			return recordJobCount()
		}
		if err := errors.Join(sweep.Run(t.Context()), recordJobCount()); err != nil {
			t.Fatal(err)
		}
		if expected := []int{0, 0, 2, 2, 4, 5}; !slices.Equal(savedJobCounts, expected) {
			t.Errorf("got saved job counts %v, expected %v", savedJobCounts, expected)
		}
	})
}
