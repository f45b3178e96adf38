// Package feed lets a source be written as a plain function that returns errors.
package feed

import (
	"errors"
	"iter"

	"example.com/culprit/retrieval"
)

// Emit yields a batch. It fails after the consumer has stopped iterating.
type Emit func(retrieval.Batch) error

var errStopped = errors.New("batch iteration was stopped")

// Batches yields what read emits, and then its error if it has one.
func Batches(read func(Emit) error) iter.Seq2[retrieval.Batch, error] {
	return func(yield func(retrieval.Batch, error) bool) {
		stopped := false
		err := read(func(batch retrieval.Batch) error {
			stopped = stopped || !yield(batch, nil)
			if stopped {
				return errStopped
			}
			return nil
		})
		if err != nil && !stopped {
			yield(retrieval.Batch{}, err)
		}
	}
}
