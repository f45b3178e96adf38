package model

import (
	"encoding/json"
	"errors"
	"slices"
)

// minTokens is enough for the special tokens and a few others.
const minTokens = 8

// specialTokens are the tokens that a model expects around its input.
type specialTokens struct {
	Start uint32 `json:"start"`
	End   uint32 `json:"end"`
	// Separator separates the texts of a pair.
	Separator []uint32 `json:"between"`
	// SecondSegment is the token type of a pair's second text.
	SecondSegment uint32 `json:"second_segment"`
}

// parseSpecialTokens detects BERT's or RoBERTa's special tokens in a tokenizer's added_tokens.
func parseSpecialTokens(addedTokens json.RawMessage) (specialTokens, error) {
	var added []addedToken
	if err := json.Unmarshal(addedTokens, &added); err != nil {
		return specialTokens{}, errors.New("tokenizer has no added_tokens")
	}
	ids := map[string]uint32{}
	for _, token := range added {
		ids[token.Content] = token.ID
	}
	find := func(start, end string) (specialTokens, bool) {
		first, hasFirst := ids[start]
		last, hasLast := ids[end]
		return specialTokens{Start: first, End: last}, hasFirst && hasLast
	}
	if f, ok := find("[CLS]", "[SEP]"); ok {
		f.Separator = []uint32{f.End}
		f.SecondSegment = 1
		return f, nil
	}
	if f, ok := find("<s>", "</s>"); ok {
		f.Separator = []uint32{f.End, f.End}
		return f, nil
	}
	return specialTokens{}, errors.New("added_tokens has neither [CLS] and [SEP] nor <s> and </s>")
}

// getSingleCapacity returns the number of text tokens that fit in maxTokens.
func (f specialTokens) getSingleCapacity(maxTokens int) int { return maxTokens - 2 }

// getPairCapacity returns the number of tokens of both texts that fit in maxTokens.
func (f specialTokens) getPairCapacity(maxTokens int) int { return maxTokens - 2 - len(f.Separator) }

func (f specialTokens) buildSingleInput(text []uint32, maxTokens int) Input {
	text = text[:min(len(text), f.getSingleCapacity(maxTokens))]
	ids := slices.Concat([]uint32{f.Start}, text, []uint32{f.End})
	return Input{IDs: ids, Segments: make([]uint32, len(ids))}
}

// buildPairInput truncates the longer text first, as Hugging Face's tokenizers do, so that
// a long query cannot displace the passage.
func (f specialTokens) buildPairInput(first, second []uint32, maxTokens int) Input {
	capacity := f.getPairCapacity(maxTokens)
	shorter := &first
	longer := &second
	if len(first) > len(second) {
		shorter, longer = longer, shorter
	}
	*shorter = (*shorter)[:min(len(*shorter), capacity/2)]
	*longer = (*longer)[:min(len(*longer), capacity-len(*shorter))]

	ids := slices.Concat([]uint32{f.Start}, first, f.Separator, second, []uint32{f.End})
	segments := make([]uint32, len(ids))
	for i := len(ids) - len(second) - 1; i < len(ids); i++ {
		segments[i] = f.SecondSegment
	}
	return Input{IDs: ids, Segments: segments}
}
