package jenkins

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
)

func TestStalledResponseTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := httptest.NewTestServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, `{"url": `)
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}))
		client := NewClient(server.Client().Transport.(*http.Transport), "http://jenkins.test/", Credentials{})
		if err := client.Ping(t.Context()); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("Ping returned %v, expected %v", err, io.ErrUnexpectedEOF)
		}
	})
}
