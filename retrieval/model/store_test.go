package model

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/culprit/internal/berttest"
	"example.com/culprit/retrieval/internal/bert"
)

const commit = "0123456789abcdef0123456789abcdef01234567"

var hubSpec = Spec{Source: "acme/tiny", Role: Reranking, Precision: Int8}

// A fakeHub serves one repository, acme/tiny.
type fakeHub struct {
	files berttest.Files
	// intercept, if not nil, may handle a request, and reports whether it did.
	intercept                 func(w http.ResponseWriter, r *http.Request) bool
	requests, weightDownloads atomic.Int32
}

func (h *fakeHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.requests.Add(1)
	if h.intercept != nil && h.intercept(w, r) {
		return
	}
	if strings.HasPrefix(r.URL.Path, "/api/models/acme/tiny/revision/") {
		var siblings []map[string]any
		for name, content := range h.files {
			sibling := map[string]any{"rfilename": name}
			if name == bert.WeightsFile {
				sibling["lfs"] = map[string]string{"sha256": fmt.Sprintf("%x", sha256.Sum256(content))}
			}
			siblings = append(siblings, sibling)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"sha": commit, "siblings": siblings})
		return
	}
	name := strings.TrimPrefix(r.URL.Path, "/acme/tiny/resolve/"+commit+"/")
	if h.files[name] == nil {
		http.NotFound(w, r)
		return
	}
	if name == bert.WeightsFile {
		h.weightDownloads.Add(1)
	}
	_, _ = w.Write(h.files[name])
}

func newStore(t *testing.T) (Store, *fakeHub) {
	t.Helper()
	hub := &fakeHub{files: berttest.NewCrossEncoder(1)}
	server := httptest.NewServer(hub)
	t.Cleanup(server.Close)
	return Store{Converted: t.TempDir(), Downloads: t.TempDir(), HubURL: server.URL}, hub
}

func mustGet(t *testing.T, store Store, spec Spec) *Model {
	t.Helper()
	m, err := store.Get(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got %v, expected an error with %q", err, expected)
	}
}

func TestConcurrentGetsDownloadOnce(t *testing.T) {
	store, hub := newStore(t)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			if m, err := store.Get(t.Context(), hubSpec); err != nil || m.Name() != "acme/tiny@"+commit {
				t.Errorf("got %v and error %v, expected acme/tiny at its commit", m, err)
			}
		})
	}
	workers.Wait()
	if n := hub.weightDownloads.Load(); n != 1 {
		t.Errorf("got %d downloads of the weights, expected 1", n)
	}
	hub.requests.Store(0)
	mustGet(t, store, hubSpec)
	mustGet(t, Store{Installed: store.Converted, HubURL: store.HubURL}, hubSpec)
	if n := hub.requests.Load(); n != 0 {
		t.Errorf("converted model: got %d requests, expected 0", n)
	}
}

func TestCorruptFilesAreRepaired(t *testing.T) {
	store, _ := newStore(t)
	graph := filepath.Join(mustGet(t, store, hubSpec).dir, bert.GraphFile)
	expected, _ := os.ReadFile(graph)
	err := errors.Join(
		os.Truncate(graph, 10),
		os.Truncate(filepath.Join(store.Downloads, hubSpec.Source, commit, bert.WeightsFile), 10),
		os.MkdirAll(filepath.Join(store.Converted, ".partial", "left-by-a-kill"), 0o755),
	)
	if err != nil {
		t.Fatal(err)
	}
	mustGet(t, store, hubSpec)
	if got, _ := os.ReadFile(graph); len(got) == 0 || !bytes.Equal(got, expected) {
		t.Error("got a different graph after the repair, expected the original")
	}
}

func TestFailedDownloadsAreReportedAndNotCached(t *testing.T) {
	for expected, respond := range map[string]func(http.ResponseWriter){
		"SHA-256 is":              func(w http.ResponseWriter) { fmt.Fprint(w, "<html>Sign in to the proxy</html>") },
		"unexpected EOF":          func(w http.ResponseWriter) { w.Header().Set("Content-Length", "100") },
		"403 Forbidden":           func(w http.ResponseWriter) { w.WriteHeader(http.StatusForbidden) },
		"503 Service Unavailable": func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) },
	} {
		store, hub := newStore(t)
		var isRepaired atomic.Bool
		hub.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			broken := !isRepaired.Load() && strings.HasSuffix(r.URL.Path, bert.WeightsFile)
			if broken {
				respond(w)
			}
			return broken
		}
		_, err := store.Get(t.Context(), hubSpec)
		assertErrorContains(t, err, expected)
		isRepaired.Store(true)
		mustGet(t, store, hubSpec)
	}
}

func TestRateLimitedRequestIsRetriedWithTheToken(t *testing.T) {
	store, hub := newStore(t)
	store.Token = "sesame"
	hub.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		reject := hub.requests.Load() == 1 || r.Header.Get("Authorization") != "Bearer sesame"
		if reject {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return reject
	}
	mustGet(t, store, hubSpec)
}

func TestUnresponsiveDownloadCanBeCancelled(t *testing.T) {
	store, hub := newStore(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	hub.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		cancel()
		<-r.Context().Done()
		return true
	}
	if _, err := store.Get(ctx, hubSpec); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, expected a cancellation", err)
	}
}

func TestDefaultModelIsPinnedByDigest(t *testing.T) {
	store, hub := newStore(t)
	shadowing := berttest.Files{}
	for name, content := range hub.files {
		shadowing[DefaultReranker+"/"+name] = content
	}
	t.Chdir(shadowing.Save(t))
	hub.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		_, _ = w.Write(hub.files[filepath.Base(r.URL.Path)])
		return true
	}
	_, err := store.Get(t.Context(), Spec{DefaultReranker, Reranking, Int8})
	assertErrorContains(t, err, "SHA-256 is")
}

func TestLocalModelIsNamedByItsWeights(t *testing.T) {
	store, _ := newStore(t)
	dir := berttest.NewCrossEncoder(1).Save(t)
	name := mustGet(t, store, Spec{dir, Embedding, Int8}).Name()
	if moved := mustGet(t, store, Spec{berttest.NewCrossEncoder(1).Save(t), Embedding, FP32}).Name(); moved != name {
		t.Errorf("copy: got name %s, expected %s", moved, name)
	}
	err := os.Rename(filepath.Join(berttest.NewCrossEncoder(2).Save(t), bert.WeightsFile),
		filepath.Join(dir, bert.WeightsFile))
	if err != nil {
		t.Fatal(err)
	}
	if tuned := mustGet(t, store, Spec{dir, Embedding, Int8}).Name(); tuned == name {
		t.Errorf("new weights: got name %s, expected a different one", name)
	}
}

func TestSettingsFollowSentenceTransformers(t *testing.T) {
	store, _ := newStore(t)
	for _, c := range []struct {
		file, content string
		maxTokens     int
		firstToken    bool
	}{
		{tokenizerConfigFile, `{"model_max_length": 1000000000000000019884624838656}`, 64, false},
		{tokenizerConfigFile, `{"model_max_length": 40}`, 40, false},
		{sentenceConfigFile, `{"max_seq_length": 32}`, 32, false},
		{poolingFile, `{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}`, 64, true},
		{poolingFile, `{"pooling_mode": "cls"}`, 64, true},
	} {
		files := berttest.NewCrossEncoder(1)
		files[c.file] = []byte(c.content)
		got := mustGet(t, store, Spec{files.Save(t), Embedding, Int8}).manifest
		if got.MaxTokens != c.maxTokens || got.FirstTokenPooling != c.firstToken {
			t.Errorf("%s: got %+v, expected %+v", c.content, got, c)
		}
	}
}

func TestUnsupportedModelsAreRejectedBeforeDownload(t *testing.T) {
	store, hub := newStore(t)
	hub.files[bert.ConfigFile] = []byte(`{"model_type": "mpnet"}`)
	_, err := store.Get(t.Context(), hubSpec)
	assertErrorContains(t, err, `reranker acme/tiny: model_type is "mpnet", expected "bert": export it to ONNX`)
	if hub.weightDownloads.Load() != 0 {
		t.Error("got a download of the weights, expected none")
	}
}

func TestUnusableModelsAreExplained(t *testing.T) {
	store, _ := newStore(t)
	writeModelWith := func(name, content string) string {
		files := berttest.NewCrossEncoder(1)
		files[name] = []byte(content)
		if content == "" {
			delete(files, name)
		}
		return files.Save(t)
	}
	for source, expected := range map[string]string{
		"./missing":                            "no such directory",
		"acme/../../etc":                       "no such directory",
		"acme/missing":                         "404 Not Found",
		writeModelWith(bert.WeightsFile, ""):   "neither model.safetensors nor model.onnx",
		writeModelWith(tokenizerFile, ""):      "tokenizer.json: no such file",
		writeModelWith(tokenizerFile, "{}"):    "no added_tokens",
		writeModelWith(bert.ConfigFile, "{,}"): "config.json: invalid character",
		writeModelWith(poolingFile, `{"pooling_mode_max_tokens": true}`):                "pooling mode max_tokens",
		writeModelWith(modulesFile, `[{"type": "sentence_transformers.models.Dense"}]`): "Dense is not supported",
	} {
		_, err := store.Get(t.Context(), Spec{source, Embedding, Int8})
		assertErrorContains(t, err, expected)
	}
}
