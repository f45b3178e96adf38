//go:build cgo && ORT

package ort

import (
	"github.com/daulet/tokenizers"

	"example.com/culprit/retrieval/model"
)

// tokenizer is Hugging Face's own, which hugot links. It is opened here because
// hugot would let a literal "[SEP]" in a log end the query.
type tokenizer struct{ *tokenizers.Tokenizer }

func (backend) Tokenizer(definition []byte) (model.Tokenizer, error) {
	t, err := tokenizers.FromBytes(definition, tokenizers.WithEncodeSpecialTokens())
	return tokenizer{t}, err
}

func (t tokenizer) Encode(text string) (model.Tokens, error) {
	encoding, err := t.EncodeWithOptionsErr(text, false, tokenizers.WithReturnOffsets())
	starts := make([]int, len(encoding.Offsets))
	for i, offset := range encoding.Offsets {
		starts[i] = int(offset[0])
	}
	return model.Tokens{IDs: encoding.IDs, Starts: starts}, err
}
