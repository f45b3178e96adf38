package store

import "context"

// Recall is the fraction of a dense field's exact RecallTopK results that an approximate
// search returns among RecallCandidates.
const (
	RecallTopK       = 10
	RecallCandidates = 100
	DefaultRecall    = 0.98
)

// A Tuner is a store that can trade recall in dense fields for size and speed.
type Tuner interface {
	// Tune applies the cheapest setting that reaches recall, or else the one with the
	// highest recall. The setting persists across writes and rebuilds. It returns nil for
	// a field that is small enough for exact search.
	Tune(ctx context.Context, field string, recall float64, onTrial func(Trial)) (*Trial, error)
	// ListDenseFields returns the names of the dense fields, in order.
	ListDenseFields(ctx context.Context) ([]string, error)
}

// A Trial is a setting that was measured.
type Trial struct {
	// Setting has parameters that are specific to the store.
	Setting []Parameter
	Recall  float64
}

// A Parameter is one formatted value of a setting or of its cost.
type Parameter struct{ Name, Value string }
