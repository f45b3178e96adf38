package githubapi_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/githubtest"
)

func startServer(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func newClient(t *testing.T, handler http.HandlerFunc) *githubapi.Client {
	t.Helper()
	t.Parallel()
	client, err := githubapi.New(startServer(t, handler), "secret\n")
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// newFakeClient returns a client of server.
func newFakeClient(t *testing.T, server *githubtest.Server) *githubapi.Client {
	t.Helper()
	client, err := githubapi.NewWithTransport(server.Transport, server.URL, githubtest.Token)
	if err != nil {
		t.Fatal(err)
	}
	return client
}
