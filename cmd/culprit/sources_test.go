package main

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"example.com/culprit/internal/qdranttest"
)

// TestSourceScripts runs the scripts that need a tracker or a Qdrant.
func TestSourceScripts(t *testing.T) {
	trackers := httptest.NewServer(trackerHandler())
	t.Cleanup(trackers.Close)
	// This server only lends its certificate, which is good for the loopback address.
	tlsServer := httptest.NewTLSServer(nil)
	tlsServer.Close()
	plain := qdranttest.Start(t, "")
	secured := qdranttest.Start(t, "qdrant-key",
		grpc.Creds(credentials.NewServerTLSFromCert(&tlsServer.TLS.Certificates[0])))
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/sources",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": assertExitStatus},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GITHUB_API_URL", trackers.URL)
			env.Setenv("JIRA_URL", trackers.URL)
			env.Setenv("QDRANT", plain)
			env.Setenv("SECURED_QDRANT", secured)
			certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: tlsServer.Certificate().Raw})
			return os.WriteFile(filepath.Join(env.WorkDir, "authority.pem"), certificate, 0o644)
		},
	})
}

// trackerHandler is a GitHub whose every repository has one issue, and a Jira with one.
func trackerHandler() http.Handler {
	mux := http.NewServeMux()
	for pattern, response := range map[string]string{
		"/repos/acme/shop":           `{"private": false}`,
		"/repos/acme/secret":         `{"private": true}`,
		"/repos/acme/{name}/issues":  `[{"number": 1, "title": "Mirror is slow", "state": "open", "comments": 1, "updated_at": "2026-01-02T00:00:00Z"}]`,
		"/repos/acme/{name}/issues/": `[{"id": 1, "issue_url": "issues/1", "body": "ETIMEDOUT from the registry", "updated_at": "2026-01-02T00:00:00Z"}]`,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, response) })
	}
	mux.HandleFunc("/rest/api/2/search", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer jira-token" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"total": 1, "issues": [{"id": "1", "key": "OPS-1", "fields": {"summary": "Vault is sealed", "description": "{code}VaultSealedError{code}"}}]}`)
	})
	return mux
}
