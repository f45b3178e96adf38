package crossencoder

import (
	"context"
	"sync"

	"example.com/culprit/retrieval/internal/bert"
	"example.com/culprit/retrieval/model"
)

// A stateCache runs the frozen layers on a pair at its first use, and keeps the result
// while there is free memory.
type stateCache struct {
	frozen    *model.FrozenLayers
	maxTokens int

	mu           sync.Mutex
	freeBytes    int
	statesByPair map[pair]bert.States
}

type pair struct{ query, passage string }

func (c *stateCache) getStates(ctx context.Context, query string, passages []string) ([]bert.States, error) {
	states := make([]bert.States, len(passages))
	var missing []string
	c.mu.Lock()
	for i, passage := range passages {
		states[i] = c.statesByPair[pair{query, passage}]
		if states[i].TokenCount() == 0 {
			missing = append(missing, passage)
		}
	}
	c.mu.Unlock()

	computed, err := c.frozen.ComputeStates(ctx, query, missing, c.maxTokens)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, passage := range passages {
		if states[i].TokenCount() > 0 {
			continue
		}
		states[i] = computed[0]
		computed = computed[1:]
		if size := states[i].Bytes(); size <= c.freeBytes {
			c.statesByPair[pair{query, passage}] = states[i]
			c.freeBytes -= size
		}
	}
	return states, nil
}
