package qdrant

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"example.com/culprit/internal/qdranttest"
	"example.com/culprit/retrieval/store"
)

func TestInvalidURLs(t *testing.T) {
	for _, indexURL := range []string{
		"qdrant://", "qdrant:///name", "qdrant://127.0.0.1:1", "qdrant://127.0.0.1:port/name",
		"qdrant://127.0.0.1:1/a/b",
		"qdrant://127.0.0.1:1/..", "qdrant://user:secret@127.0.0.1:1/name", "qdrants://127.0.0.1:1/name?api-key=secret",
	} {
		if _, _, err := connect(indexURL, ""); !errors.Is(err, ErrInvalidURL) {
			t.Errorf("%s: got error %v, expected ErrInvalidURL", indexURL, err)
		}
	}
}

func TestURLParts(t *testing.T) {
	for indexURL, expected := range map[string]string{
		"qdrant://localhost/name":    "Qdrant at localhost:6334",
		"qdrants://[::1]:7000/name/": "Qdrant at [::1]:7000",
	} {
		server, name, err := connect(indexURL, "")
		requireNoError(t, err)
		if server.String() != expected || name != "name" {
			t.Errorf("%s: got %v and collection %q, expected %s and name", indexURL, server, name, expected)
		}
		requireNoError(t, server.Close())
	}
}

func TestAPIKey(t *testing.T) {
	indexURL := "qdrant://" + qdranttest.Start(t, "right") + "/name"
	_, err := Open(t.Context(), indexURL, Options{APIKey: "wrong"})
	assertErrorContains(t, err, "valid API key in QDRANT_API_KEY")
	requireNoError(t, rebuildWithMetadata(t.Context(), openStore(t, indexURL, Options{APIKey: "right\n"}), "{}"))
}

func TestUnreachableServerIsNamed(t *testing.T) {
	unresponsive, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	defer unresponsive.Close()
	rest := httptest.NewServer(http.NotFoundHandler())
	defer rest.Close()
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	for listener, hint := range map[net.Listener]string{
		unresponsive:    "",
		closed.Listener: "",
		rest.Listener:   " (is this its gRPC port",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := Open(ctx, "qdrant://"+listener.Addr().String()+"/name", Options{})
		assertErrorContains(t, err, "cannot reach Qdrant at "+listener.Addr().String()+hint)
		cancel()
	}
}

// openWithUpsertInterceptor returns an index on a fake server that passes each later upsert to intercept.
func openWithUpsertInterceptor(t *testing.T, intercept func(ctx context.Context, n int32) (any, error)) *Store {
	t.Helper()
	var upserts atomic.Int32
	option := grpc.UnaryInterceptor(func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if strings.HasSuffix(info.FullMethod, "/Upsert") {
			if n := upserts.Add(1) - 1; n > 0 {
				if response, err := intercept(ctx, n); response != nil || err != nil {
					return response, err
				}
			}
		}
		return handle(ctx, req)
	})
	s := openStore(t, "qdrant://"+qdranttest.Start(t, "", option)+"/name", Options{})
	requireNoError(t, rebuildWithMetadata(t.Context(), s, "old"))
	return s
}

func TestWriteRetriesAfterRateLimitAndRestart(t *testing.T) {
	s := openWithUpsertInterceptor(t, func(ctx context.Context, n int32) (any, error) {
		switch n {
		case 1:
			return nil, status.Error(codes.Unavailable, "restarting")
		case 2:
			return nil, errors.Join(grpc.SetTrailer(ctx, metadata.Pairs("retry-after", "0")),
				status.Error(codes.ResourceExhausted, "slow down"))
		}
		return nil, nil
	})
	requireNoError(t, s.Write(t.Context(), store.Change{Metadata: []byte("new")}))
	assertMetadata(t, s, "new")
}

func TestMetadataIsWrittenAfterAllBatches(t *testing.T) {
	s := openWithUpsertInterceptor(t, func(_ context.Context, n int32) (any, error) {
		if n == 2 {
			return &pb.PointsOperationResponse{Result: &pb.UpdateResult{Status: pb.UpdateStatus_WaitTimeout}}, nil
		}
		return nil, nil
	})
	large := []byte(strings.Repeat("x", maxUpsertBytes))
	change := store.Change{Metadata: []byte("new"), Upsert: []store.Record{
		{ID: "a", Source: "bad \xff name", Payload: large},
		{ID: "b", Payload: large},
	}}
	assertErrorContains(t, s.Write(t.Context(), change), "WaitTimeout")
	assertMetadata(t, s, "old")
}

func TestAliasUpdateAppliedAfterTimeoutKeepsTheIndex(t *testing.T) {
	delayed := make(chan func() (any, error), 1)
	option := grpc.UnaryInterceptor(func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if !strings.HasSuffix(info.FullMethod, "/UpdateAliases") {
			return handle(ctx, req)
		}
		delayed <- func() (any, error) { return handle(ctx, req) }
		return nil, status.Error(codes.Internal, "no consensus yet")
	})
	s := openStore(t, "qdrant://"+qdranttest.Start(t, "", option)+"/name", Options{})
	assertErrorContains(t, rebuildWithMetadata(t.Context(), s, "new"), "no consensus yet")
	_, err := (<-delayed)()
	requireNoError(t, err)
	assertMetadata(t, s, "new")
}
