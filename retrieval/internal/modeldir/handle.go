package modeldir

// A Handle carries [Models] through the public API without exposing their
// types. A nil Handle has no models.
type Handle struct{ models Models }

// Wrap returns a handle for models.
func Wrap(models Models) *Handle { return &Handle{models} }

// Unwrap returns the models of h. It is not a method, so other modules cannot call it.
func Unwrap(h *Handle) Models {
	if h == nil {
		return Models{}
	}
	return h.models
}

// RerankerDirectory returns the directory of the fine-tuned cross-encoder, or "" if there is none.
func (h *Handle) RerankerDirectory() string { return Unwrap(h).Reranker }
