package source

import (
	"context"
	"errors"
	"iter"
	"testing"

	st "example.com/culprit/internal/sourcetest"
	"example.com/culprit/retrieval"
)

// oneTimeSource yields its documents on the first update only.
type oneTimeSource []retrieval.Document

func (oneTimeSource) Name() string { return "once" }

func (o oneTimeSource) Changes(_ context.Context, since retrieval.SourceState) iter.Seq2[retrieval.Batch, error] {
	return func(yield func(retrieval.Batch, error) bool) {
		if since.Cursor != "read" {
			yield(retrieval.Batch{Documents: append([]retrieval.Document(nil), o...), Cursor: "read"}, nil)
		}
	}
}

func TestChangingShareableReadsTheSourceAgain(t *testing.T) {
	var ix st.Index
	for _, step := range []struct {
		shareable bool
		yielded   int
	}{{false, 1}, {false, 0}, {true, 1}, {true, 0}, {false, 1}} {
		st.RequireNoError(t, ix.Update(t.Context(), Shareable(oneTimeSource{{ID: "a"}}, step.shareable)))
		st.AssertEqual(t, ix.Yielded, step.yielded)
		st.AssertEqual(t, ix.Docs["a"].Shareable, step.shareable)
	}
}

func TestGuard(t *testing.T) {
	deny := func() error { return errors.New("it is public") }
	internal := retrieval.Document{ID: "own", Repository: "Acme/Shop"}
	shared := retrieval.Document{ID: "shared", Shareable: true}
	var ix st.Index
	for _, external := range []retrieval.Document{{ID: "outsider"}, {ID: "outsider", Repository: "acme/secret"}} {
		st.AssertError(t, ix.Update(t.Context(), Guard(oneTimeSource{internal, external}, "acme/shop", deny)),
			`"outsider", which is from outside the repository: it is public`)
	}
	st.AssertError(t, ix.Update(t.Context(), Guard(oneTimeSource{{ID: "nobody's"}}, "", deny)), "it is public")
	st.AssertEqual(t, ix.IDs(), nil)
	st.RequireNoError(t, ix.Update(t.Context(), Guard(oneTimeSource{internal, shared}, "acme/shop", deny)))
	st.AssertEqual(t, ix.IDs(), []string{"own", "shared"})
}
