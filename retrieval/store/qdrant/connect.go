package qdrant

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"example.com/culprit/internal/intranet"
)

const (
	grpcPort, restPort = 6334, 6333
	// openTimeout prevents an unresponsive server from blocking a CI job.
	openTimeout = 5 * time.Second
	// callTimeout exceeds the server's own timeout of one minute.
	callTimeout = 90 * time.Second
	maxRetries  = 4
)

// IsURL reports whether location is the URL of a Qdrant collection.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "qdrant://") || strings.HasPrefix(location, "qdrants://")
}

// ErrInvalidURL is the error for a malformed URL. It omits the URL, which may contain an API key.
var ErrInvalidURL = errors.New("invalid Qdrant URL, expected qdrant://HOST:6334/COLLECTION, or qdrants:// for TLS; " +
	"COLLECTION has up to 100 letters, digits, dots, hyphens and underscores, and the API key goes in QDRANT_API_KEY")

// A server is a connection to Qdrant.
type server struct {
	*pb.Client
	host   string
	port   int
	tls    bool
	apiKey string
}

// connect returns a connection and the collection name for indexURL.
func connect(indexURL, apiKey string) (*server, string, error) {
	u, err := url.Parse(indexURL)
	if err != nil || !IsURL(indexURL) || u.Hostname() == "" || u.User != nil || u.RawQuery != "" {
		return nil, "", ErrInvalidURL
	}
	name := strings.Trim(u.Path, "/")
	port, err := strconv.Atoi(cmp.Or(u.Port(), strconv.Itoa(grpcPort)))
	if err != nil || !regexp.MustCompile(`^\w[\w.-]{0,99}$`).MatchString(name) {
		return nil, "", ErrInvalidURL
	}
	s := &server{
		host:   strings.TrimSuffix(u.Host, ":"+u.Port()),
		port:   port,
		tls:    u.Scheme == "qdrants",
		apiKey: strings.TrimSpace(apiKey),
	}
	options := []grpc.DialOption{
		grpc.WithChainUnaryInterceptor(s.interceptCall),
		// Responses are otherwise limited to 4 MiB.
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		// The DNS lookup of a service config is slow where TXT queries time out.
		grpc.WithDisableServiceConfig(),
	}
	if s.apiKey != "" && !s.tls {
		dialer := net.Dialer{Control: intranet.NewDialControl("qdrants://")}
		options = append(options, grpc.WithContextDialer(func(ctx context.Context, peer string) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp", peer)
		}))
	}
	s.Client, err = pb.NewClient(&pb.Config{
		Host: s.host, Port: s.port, UseTLS: s.tls, GrpcOptions: options, PoolSize: 1,
		// The client's default minimum, TLS 1.3, is not supported by many proxies.
		TLSConfig: &tls.Config{MinVersion: tls.VersionTLS12},
		// That check takes up to a minute, and then only warns.
		SkipCompatibilityCheck: true,
		// Keepalive pings time out after two seconds on a busy server. Calls have their own deadline.
		KeepAliveTime: -1,
	})
	return s, name, err
}

// interceptCall adds the API key to a request, and retries it after a rate limit or a restart.
func (s *server) interceptCall(
	ctx context.Context,
	method string,
	req, response any,
	conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker,
	options ...grpc.CallOption,
) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if s.apiKey != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "api-key", s.apiKey)
	}
	for attempt := 0; ; attempt++ {
		var trailer metadata.MD
		err := invoke(ctx, method, req, response, conn, append(options, grpc.Trailer(&trailer))...)
		// Calls on points are idempotent. The others either create something, or open the
		// store and must fail quickly.
		code := status.Code(err)
		isRetryable := code == codes.Unavailable || code == codes.ResourceExhausted
		if attempt == maxRetries || !isRetryable || !strings.HasPrefix(method, "/qdrant.Points/") {
			return err
		}
		wait := 250 * time.Millisecond << attempt
		if seconds, err := strconv.Atoi(strings.Join(trailer.Get("retry-after"), "")); err == nil {
			wait = time.Duration(seconds) * time.Second
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(wait):
		}
	}
}

func (s *server) String() string { return fmt.Sprintf("Qdrant at %s:%d", s.host, s.port) }

// wrapError adds the server's address and the likely cause to err.
func (s *server) wrapError(err error) error {
	var response interface{ GRPCStatus() *status.Status }
	if err == nil {
		return nil
	} else if !errors.As(err, &response) {
		return fmt.Errorf("%v: %w", s, err)
	}
	switch message := response.GRPCStatus().Message(); response.GRPCStatus().Code() {
	case codes.Canceled:
		return context.Canceled
	case codes.Unauthenticated:
		return fmt.Errorf("%v requires a valid API key in QDRANT_API_KEY: %s", s, message)
	case codes.PermissionDenied:
		return fmt.Errorf("%v denied the operation for this API key: %s", s, message)
	case codes.Unavailable, codes.DeadlineExceeded:
		return fmt.Errorf("cannot reach %v%s: %s", s, s.getConnectionHint(message), message)
	default:
		return fmt.Errorf("%v: %s", s, message)
	}
}

func (s *server) getConnectionHint(message string) string {
	switch {
	case s.port == restPort:
		return fmt.Sprintf(" (that is the REST port; gRPC is on %d)", grpcPort)
	case !s.tls && !strings.Contains(message, "dialing") && strings.Contains(message, "connection"):
		return " (is this its gRPC port, and does it require qdrants:// for TLS?)"
	case strings.Contains(message, "does not look like a TLS handshake"):
		return " (without TLS, the URL starts with qdrant://)"
	case strings.Contains(message, "unknown authority"):
		return " (set SSL_CERT_FILE to the certificate of the private CA)"
	}
	return ""
}
