package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/hashicorp/go-retryablehttp"

	"example.com/culprit/internal/roundtrip"
	"example.com/culprit/retrieval/internal/bert"
)

const (
	responseTimeout = 15 * time.Second
	downloadTimeout = 30 * time.Minute
)

// A snapshot is one commit of a repository on the hub.
type snapshot struct {
	commit string
	// files maps each name to its SHA-256, or to "" where the hub lists none.
	files map[string]string
}

var pinnedSnapshots = map[string]snapshot{
	DefaultEmbedder: {"1110a243fdf4706b3f48f1d95db1a4f5529b4d41", map[string]string{
		bert.ConfigFile:     "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
		bert.WeightsFile:    "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
		tokenizerFile:       "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
		tokenizerConfigFile: "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b",
		modulesFile:         "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf",
		sentenceConfigFile:  "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7",
		poolingFile:         "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
	}},
	DefaultReranker: {"233902d25c440f23af6f7d6e94d2946bac0bee0a", map[string]string{
		bert.ConfigFile:     "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
		bert.WeightsFile:    "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
		tokenizerFile:       "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
		tokenizerConfigFile: "a5c2e5a7b1a29a0702cd28c08a399b5ecc110c263009d17f7e3b415f25905fd8",
	}},
}

// findPinnedName identifies a copy of a default model by the digest of its weights.
func findPinnedName(digest string) (string, bool) {
	for name, snap := range pinnedSnapshots {
		if snap.files[bert.WeightsFile] == digest {
			return name + "@" + snap.commit, true
		}
	}
	return "", false
}

// A hubRepository is a model on the Hugging Face hub. go-huggingface's client is not used,
// because it verifies no digest and has no timeout.
type hubRepository struct {
	store          Store
	name, revision string
}

func (s Store) newHubRepository(name, revision string) hubRepository {
	return hubRepository{s, name, cmp.Or(revision, pinnedSnapshots[name].commit, "main")}
}

func (r hubRepository) getCacheKey() string { return r.name + "@" + r.revision }

func (r hubRepository) fetch(ctx context.Context) (checkpoint, error) {
	snap, err := r.fetchSnapshot(ctx)
	if err != nil {
		return checkpoint{}, err
	}
	c := checkpoint{name: r.name + "@" + snap.commit, dir: filepath.Join(r.store.Downloads, r.name, snap.commit)}
	hasFile := func(name string) bool {
		_, ok := snap.files[name]
		return ok
	}
	download := func(names []string) error {
		for _, name := range names {
			if hasFile(name) {
				if err := r.download(ctx, snap, name, filepath.Join(c.dir, name)); err != nil {
					return fmt.Errorf("downloading %s: %w", name, err)
				}
			}
		}
		return nil
	}
	if err := download(settingsFiles); err != nil {
		return c, err
	}
	if c.weights, err = chooseWeights(c.dir, hasFile); err != nil {
		return c, err
	}
	if r.store.OnDownload != nil && !fileExists(filepath.Join(c.dir, c.weights)) {
		r.store.OnDownload("downloading " + r.name)
	}
	return c, download(listGraphFiles(c.weights))
}

func (r hubRepository) fetchSnapshot(ctx context.Context) (snapshot, error) {
	if snap := pinnedSnapshots[r.name]; snap.commit == r.revision {
		return snap, nil
	}
	var listing struct {
		SHA      string
		Siblings []struct {
			Name string `json:"rfilename"`
			LFS  struct{ SHA256 string }
		}
	}
	err := r.get(ctx, "/api/models/"+r.name+"/revision/"+r.revision+"?blobs=true", func(body io.Reader) error {
		return json.NewDecoder(body).Decode(&listing)
	})
	if err != nil {
		return snapshot{}, fmt.Errorf("no such directory, and the hub request failed: %w", err)
	}
	if listing.SHA == "" || strings.Trim(listing.SHA, "0123456789abcdef") != "" {
		return snapshot{}, fmt.Errorf("hub response has sha %q, expected a commit hash", listing.SHA)
	}
	snap := snapshot{listing.SHA, map[string]string{}}
	for _, file := range listing.Siblings {
		snap.files[file.Name] = file.LFS.SHA256
	}
	return snap, nil
}

// download writes a file of snap to path, unless path already has the expected digest.
func (r hubRepository) download(ctx context.Context, snap snapshot, name, path string) error {
	isExpected := func(digest string) bool { return slices.Contains([]string{"", digest}, snap.files[name]) }
	if digest, err := computeFileDigest(path); err == nil && isExpected(digest) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // it only cleans up after another error
	return r.get(ctx, "/"+r.name+"/resolve/"+snap.commit+"/"+name, func(body io.Reader) error {
		hash := sha256.New()
		if _, err := io.Copy(io.MultiWriter(file, hash), body); err != nil {
			return err
		}
		if digest := fmt.Sprintf("%x", hash.Sum(nil)); !isExpected(digest) {
			return fmt.Errorf("SHA-256 is %s, expected %s", digest, snap.files[name])
		}
		return file.CloseAtomicallyReplace()
	})
}

func (r hubRepository) get(ctx context.Context, path string, read func(body io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(r.store.HubURL, "/")+path, nil)
	if err != nil {
		return err
	}
	if r.store.Token != "" { // net/http drops it on a redirect to another domain
		request.Header.Set("Authorization", "Bearer "+r.store.Token)
	}
	response, err := newHubClient().Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok { // its URL may be a signed one
		return fmt.Errorf("%s: %w", request.Host, urlErr.Err)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s returned status %s", request.Host, response.Status)
	}
	return read(response.Body)
}

func newHubClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = responseTimeout
	transport.DisableKeepAlives = true
	return &http.Client{Transport: roundtrip.WithRetries(transport, &retryablehttp.Client{
		RetryMax:   2,
		CheckRetry: retryablehttp.DefaultRetryPolicy,
		// Retry-After is ignored, because a report without a model is better than a late one.
		Backoff: func(_, _ time.Duration, attempt int, _ *http.Response) time.Duration {
			return 200 * time.Millisecond << attempt
		},
	})}
}
