package parallel

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestInOrderUsesEveryResultBeforeAnError(t *testing.T) {
	items := make([]int, 200)
	for i := range items {
		items[i] = i
	}
	workErr := errors.New("broken")
	var consumed []int
	err := InOrder(t.Context(), slices.All(items), func(_ context.Context, _, n int) (int, error) {
		if n == 150 {
			return 0, workErr
		}
		return -n, nil
	}, func(_, _, result int) error {
		consumed = append(consumed, -result)
		return nil
	})
	if !errors.Is(err, workErr) || !slices.Equal(consumed, items[:150]) {
		t.Errorf("got results %v and error %v, expected the first 150 and the worker's error", consumed, err)
	}
}

func TestInOrderDoesNotWaitForMoreItems(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pipe := make(chan struct{})
		defer close(pipe)
		items := func(yield func(int, string) bool) {
			if yield(0, "quick") && yield(1, "slow") {
				<-pipe
			}
		}
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		busy := false
		err := InOrder(ctx, items, func(ctx context.Context, _ int, item string) (string, error) {
			if item == "slow" {
				busy = true
				<-ctx.Done()
				time.Sleep(time.Second)
				busy = false
			}
			return item, nil
		}, func(int, string, string) error {
			synctest.Wait()
			interrupt()
			return nil
		})
		if !errors.Is(err, context.Canceled) || busy {
			t.Errorf("got error %v and busy=%v, expected a cancellation with no running work", err, busy)
		}
	})
}
