package history_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/history"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/retrieval"
)

var referenceTime = time.Date(2026, 9, 1, 12, 0, 0, 0, time.UTC)

// versionOneHistory is what testdata/format-1.json.gz holds. That file must never be written again.
var versionOneHistory = &history.History{
	Version: 1, Repository: "acme/shop", Updated: referenceTime,
	Runs: []history.Run{{
		ID: "12/1", Workflow: "7", URL: "https://github.com/acme/shop/actions/runs/12", Started: referenceTime,
		Ended:  referenceTime.Add(time.Minute),
		Branch: "refunds", Tree: "a1b2c3d", IsProposed: true, Fork: "repository 9",
		Origin: ci.Link{Name: "PR 5", URL: "https://github.com/acme/shop/pull/5"},
		Jobs: []history.Job{{Name: "docs", Passed: true}, {
			Name: "test", URL: "https://github.com/acme/shop/actions/runs/12/job/3", Runner: "builder02",
			BaseCommit: "b2c3d4e", SkippedSteps: []string{"Upload"},
			Failures: []history.Failure{
				{Fingerprint: "9f2c", Headline: "a cent short", Tests: []string{"test_refund"}, Count: 2, Generic: true},
			},
		}},
	}, {ID: "13/1", Ended: referenceTime.Add(time.Hour), Passed: true, IsRerun: true}},
	Feedback: map[int]history.Thread{7: {ReadTime: referenceTime, Feedback: []history.Feedback{{
		ID: "comment 1.0", PullNumber: 7, URL: "https://github.com/acme/shop/pull/7", Time: referenceTime,
		Kind: history.NamesIssue,
		Shown: history.Answer{
			Fingerprint: "9f2c",
			Headline:    "a cent short",
			Class:       report.Flaky,
			MatchID:     "acme/shop#2",
		},
		Issue: retrieval.Match{ID: "acme/shop#3", Title: "Refunds round down", Kind: retrieval.Issue, State: "open"},
	}}}},
}

func TestVersionOneFileOpensUnchanged(t *testing.T) {
	got, err := history.Load("testdata/format-1.json.gz")
	if diff := cmp.Diff(versionOneHistory, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestOverlappingSavesLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index", history.FileName)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			h := history.History{Runs: []history.Run{{ID: fmt.Sprint(i)}, {ID: "shared", Jobs: make([]history.Job, i)}}}
			if err := h.Save(t.Context(), path); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	got, err := history.Load(path)
	if err != nil || len(got.Runs) != 9 || len(got.Runs[8].Jobs) != 7 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestSaveKeepsAnUnreadableFile(t *testing.T) {
	var newer bytes.Buffer
	w := gzip.NewWriter(&newer)
	fmt.Fprint(w, `{"version": 2}`)
	w.Close()
	for expected, content := range map[string][]byte{"corrupt": newer.Bytes()[:12], "upgrade culprit": newer.Bytes()} {
		path := filepath.Join(t.TempDir(), history.FileName)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		err := versionOneHistory.Save(t.Context(), path)
		kept, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), expected) || !bytes.Equal(kept, content) {
			t.Errorf("error = %v, expected %q and the file unchanged", err, expected)
		}
	}
}

func TestFlippedBitIsRejectedOrChangesNothing(t *testing.T) {
	content, err := os.ReadFile("testdata/format-1.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	for bit := range len(content) * 8 {
		corrupt := bytes.Clone(content)
		corrupt[bit/8] ^= 1 << (bit % 8)
		// The gzip header has fields, such as the time, that carry no content.
		if actual, err := history.Read(bytes.NewReader(corrupt)); err == nil && !cmp.Equal(versionOneHistory, actual) {
			t.Errorf("bit %d: a changed history was accepted", bit)
		}
	}
}
