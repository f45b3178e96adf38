// Package qdranttest runs a fake Qdrant on a loopback port. It implements the gRPC calls
// that the store makes, with brute-force search, and validates them as Qdrant does.
package qdranttest

import (
	"cmp"
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"testing"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// nodeCount is the size of the cluster, and so the default number of shards.
const nodeCount = 3

// Start runs a fake server until the test ends, and returns its HOST:PORT. It requires
// apiKey if that is not empty.
func Start(tb testing.TB, apiKey string, options ...grpc.ServerOption) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	db := &database{apiKey: apiKey, collections: map[string]*collection{}, aliases: map[string]string{}}
	server := grpc.NewServer(append(options, grpc.MaxRecvMsgSize(1<<30),
		grpc.ChainUnaryInterceptor(db.interceptCall))...)
	pb.RegisterCollectionsServer(server, collectionsServer{database: db})
	pb.RegisterPointsServer(server, pointsServer{database: db})
	go server.Serve(listener) //nolint:errcheck // it ends when stopped
	tb.Cleanup(server.Stop)
	return listener.Addr().String()
}

type database struct {
	apiKey      string
	mu          sync.Mutex
	collections map[string]*collection
	aliases     map[string]string
}

type collection struct {
	config *pb.CreateCollection
	// points are keyed by the text of their IDs, and never changed in place.
	points        map[string]*pb.PointStruct
	indexedFields []string
	// pollCount is the number of status requests since the collection last changed. From
	// the second, its vectors count as indexed and quantized.
	pollCount int
}

// interceptCall checks the API key, and serializes calls.
func (db *database) interceptCall(
	ctx context.Context, req any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler,
) (any, error) {
	if db.apiKey != "" && !slices.Contains(metadata.ValueFromIncomingContext(ctx, "api-key"), db.apiKey) {
		return nil, status.Error(codes.Unauthenticated, "Invalid API key or JWT")
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	return handle(ctx, req)
}

func (db *database) findCollection(name string) (*collection, error) {
	if c := db.collections[cmp.Or(db.aliases[name], name)]; c != nil {
		return c, nil
	}
	return nil, status.Errorf(codes.NotFound, "Not found: Collection `%s` doesn't exist!", name)
}

type collectionsServer struct {
	pb.UnimplementedCollectionsServer
	*database
}

func (s collectionsServer) Create(_ context.Context, req *pb.CreateCollection) (*pb.CollectionOperationResponse, error) {
	if _, err := s.findCollection(req.GetCollectionName()); err == nil {
		return nil, status.Error(codes.AlreadyExists, "collection already exists")
	}
	s.collections[req.GetCollectionName()] = &collection{config: req, points: map[string]*pb.PointStruct{}}
	return &pb.CollectionOperationResponse{Result: true}, nil
}

func (s collectionsServer) Get(
	_ context.Context, req *pb.GetCollectionInfoRequest,
) (*pb.GetCollectionInfoResponse, error) {
	c, err := s.findCollection(req.GetCollectionName())
	if err != nil {
		return nil, err
	}
	params := &pb.CollectionParams{
		VectorsConfig:     c.config.GetVectorsConfig(),
		ShardNumber:       cmp.Or(c.config.GetShardNumber(), nodeCount),
		ReplicationFactor: new(max(1, c.config.GetReplicationFactor())),
	}
	info := &pb.CollectionInfo{Config: &pb.CollectionConfig{Params: params}, Status: pb.CollectionStatus_Green}
	c.pollCount++
	if c.isOptimized() {
		info.IndexedVectorsCount = new(uint64(len(c.points)))
	}
	return &pb.GetCollectionInfoResponse{Result: proto.CloneOf(info)}, nil
}

func (c *collection) isOptimized() bool { return c.pollCount >= 2 }

func (s collectionsServer) Update(_ context.Context, req *pb.UpdateCollection) (*pb.CollectionOperationResponse, error) {
	c, err := s.findCollection(req.GetCollectionName())
	if err != nil {
		return nil, err
	}
	for name, diff := range req.GetVectorsConfig().GetParamsMap().GetMap() {
		params := c.getVectorParams(name)
		if params == nil {
			return nil, status.Errorf(codes.InvalidArgument, "Not existing vector name error: %s", name)
		}
		params.OnDisk = diff.OnDisk
		params.QuantizationConfig = nil
		if binary := diff.GetQuantizationConfig().GetBinary(); binary != nil {
			params.QuantizationConfig = pb.NewQuantizationBinary(binary)
		} else if scalar := diff.GetQuantizationConfig().GetScalar(); scalar != nil {
			params.QuantizationConfig = pb.NewQuantizationScalar(scalar)
		}
	}
	c.pollCount = 0
	return &pb.CollectionOperationResponse{Result: true}, nil
}

func (c *collection) getVectorParams(name string) *pb.VectorParams {
	return c.config.GetVectorsConfig().GetParamsMap().GetMap()[name]
}

func (s collectionsServer) List(context.Context, *pb.ListCollectionsRequest) (*pb.ListCollectionsResponse, error) {
	response := &pb.ListCollectionsResponse{}
	for name := range s.collections {
		response.Collections = append(response.Collections, &pb.CollectionDescription{Name: name})
	}
	return response, nil
}

func (s collectionsServer) Delete(_ context.Context, req *pb.DeleteCollection) (*pb.CollectionOperationResponse, error) {
	_, existed := s.collections[req.GetCollectionName()]
	delete(s.collections, req.GetCollectionName())
	maps.DeleteFunc(s.aliases, func(_, name string) bool { return name == req.GetCollectionName() })
	return &pb.CollectionOperationResponse{Result: existed}, nil
}

func (s collectionsServer) ListAliases(context.Context, *pb.ListAliasesRequest) (*pb.ListAliasesResponse, error) {
	response := &pb.ListAliasesResponse{}
	for alias, name := range s.aliases {
		response.Aliases = append(response.Aliases, &pb.AliasDescription{AliasName: alias, CollectionName: name})
	}
	return response, nil
}

func (s collectionsServer) UpdateAliases(
	_ context.Context, req *pb.ChangeAliases,
) (*pb.CollectionOperationResponse, error) {
	for _, action := range req.GetActions() {
		create := action.GetCreateAlias()
		if s.collections[create.GetCollectionName()] == nil || s.collections[create.GetAliasName()] != nil {
			return nil, status.Error(codes.InvalidArgument, "alias requires an existing collection and an unused name")
		}
		s.aliases[create.GetAliasName()] = create.GetCollectionName()
	}
	return &pb.CollectionOperationResponse{Result: true}, nil
}
