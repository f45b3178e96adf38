package qdrant

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "github.com/qdrant/go-client/qdrant"

	"example.com/culprit/retrieval/store"
)

const (
	// A collection is named NAME--culprit-TIME-RANDOM.
	nameInfix      = "--culprit-"
	nameTimeLayout = "20060102T150405"
	// orphanAge is the age at which a collection without an alias is assumed to be left from a killed rebuild.
	orphanAge = 24 * time.Hour
	// consensusTimeoutSeconds replaces the default of 10, which is too short for a busy cluster.
	consensusTimeoutSeconds uint64 = 60
)

// Rebuild implements [store.Store].
func (s *Store) Rebuild(ctx context.Context, schema store.Schema, fill func(store.Store) error) error {
	old := s.getCollection()
	layout, err := s.getClusterLayout(ctx, old)
	if err != nil {
		return err
	}
	tuned, err := s.readSettings(ctx)
	if errors.Is(err, store.ErrCorrupt) {
		tuned = settings{}
	} else if err != nil {
		return err
	}
	maps.DeleteFunc(tuned, func(field string, s setting) bool { return s.Dimensions != schema.Dense[field] })
	name := s.newCollectionName()
	err = s.server.wrapError(s.createCollection(ctx, name, schema, layout, tuned))
	if err == nil {
		err = fill(&Store{server: s.server, name: name, collection: name})
	}
	if err == nil {
		err = s.checkCurrent(ctx, old)
	}
	if err != nil {
		s.deleteUnusedCollections(ctx, name)
		return err
	}
	// Creating an existing alias moves it atomically.
	swap := &pb.ChangeAliases{
		Actions: []*pb.AliasOperations{pb.NewAliasCreate(s.name, name)},
		Timeout: new(consensusTimeoutSeconds),
	}
	if _, err := s.server.GetCollectionsClient().UpdateAliases(ctx, swap); err != nil {
		// The cluster may still apply the change, so both collections are kept.
		return s.server.wrapError(err)
	}
	s.mu.Lock()
	s.collection = name
	s.settings = tuned
	s.mu.Unlock()
	s.deleteUnusedCollections(ctx, old)
	return nil
}

func (s *Store) newCollectionName() string {
	return s.name + nameInfix + time.Now().UTC().Format(nameTimeLayout) + "-" + rand.Text()[:6]
}

// checkCurrent fails if the alias no longer points to collection.
func (s *Store) checkCurrent(ctx context.Context, collection string) error {
	current, err := s.resolveAlias(ctx)
	if err == nil && current != collection {
		return s.server.wrapError(errReplaced)
	}
	return err
}

// getClusterLayout returns the shard and replica counts for the collection that replaces
// old. It fails if s.name is not the alias of a culprit index.
func (s *Store) getClusterLayout(ctx context.Context, old string) (Options, error) {
	layout := s.options
	meta, err := s.Metadata(ctx)
	if !errors.Is(err, store.ErrCorrupt) && (err != nil || meta == nil) {
		return layout, err
	}
	if err := s.checkCurrent(ctx, old); err != nil {
		return layout, err
	}
	if old == s.name {
		return layout, fmt.Errorf("%v: %q is a collection, but a rebuild requires an alias; create one and "+
			"use its name", s.server, s.name)
	}
	info, err := s.server.GetCollectionInfo(ctx, old)
	layout.Shards = cmp.Or(layout.Shards, info.GetConfig().GetParams().GetShardNumber())
	layout.Replicas = cmp.Or(layout.Replicas, info.GetConfig().GetParams().GetReplicationFactor())
	return layout, s.server.wrapError(err)
}

func (s *Store) createCollection(
	ctx context.Context, name string, schema store.Schema, layout Options, tuned settings,
) error {
	dense := map[string]*pb.VectorParams{}
	sparse := map[string]*pb.SparseVectorParams{}
	for field, size := range schema.Dense {
		dense[field] = tuned[field].Quantization.toVectorParams(size)
	}
	for _, field := range schema.Sparse {
		sparse[field] = &pb.SparseVectorParams{Modifier: pb.Modifier_Idf.Enum()}
	}
	request := &pb.CreateCollection{
		CollectionName:      name,
		VectorsConfig:       pb.NewVectorsConfigMap(dense),
		SparseVectorsConfig: pb.NewSparseVectorsConfig(sparse),
		// The default is one shard for each node, but IDF is computed within a shard.
		ShardNumber: new(max(layout.Shards, 1)),
		Timeout:     new(consensusTimeoutSeconds),
	}
	if layout.Replicas > 0 {
		request.ReplicationFactor = &layout.Replicas
	}
	if err := s.server.CreateCollection(ctx, request); err != nil {
		return err
	}
	if err := s.writeSettings(ctx, name, tuned); err != nil {
		return err
	}
	// Strict mode rejects filters on a payload field that has no index.
	return checkCompleted(s.server.CreateFieldIndex(ctx, &pb.CreateFieldIndexCollection{
		CollectionName: name, FieldName: createdField, FieldType: pb.FieldType_FieldTypeInteger.Enum(), Wait: new(true),
	}))
}

// deleteUnusedCollections deletes this index's collections that have no alias and are
// either finished or older than orphanAge. A later rebuild retries any that fail.
func (s *Store) deleteUnusedCollections(ctx context.Context, finished string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*openTimeout)
	defer cancel()
	names, _ := s.server.ListCollections(ctx)
	aliases, err := s.server.ListAliases(ctx)
	if err != nil {
		return
	}
	for _, name := range names {
		suffix, hasPrefix := strings.CutPrefix(name, s.name+nameInfix)
		timestamp, _, _ := strings.Cut(suffix, "-")
		created, err := time.Parse(nameTimeLayout, timestamp)
		aliased := slices.ContainsFunc(aliases, func(alias *pb.AliasDescription) bool {
			return alias.GetCollectionName() == name
		})
		if hasPrefix && err == nil && !aliased && (name == finished || time.Since(created) > orphanAge) {
			_ = s.server.DeleteCollection(ctx, name)
		}
	}
}
