package retrieval

import (
	"context"
	"slices"

	"example.com/culprit/retrieval/internal/passage"
	"example.com/culprit/retrieval/internal/rank"
)

// Search returns at most top matches for q, best first. If a model fails, it warns and
// continues without that model.
func (ix *Index) Search(ctx context.Context, q Query, top int) ([]Match, error) {
	s, err := ix.search(ctx, q)
	if err != nil {
		return nil, err
	}
	matches := s.buildMatches()
	matches = matches[:min(top, len(matches))]
	for i, m := range matches {
		originalIndex := slices.IndexFunc(s.Originals, func(d Document) bool { return d.ID == m.ID })
		document := s.Originals[originalIndex]
		if ix.metadata.needsRedaction(ix.opts.Redactor) {
			document = document.redactSecrets(ix.opts.Redactor)
			matches[i].Title = document.Title
			matches[i].URL = document.URL
		}
		matches[i].Passage = passage.Select(document.Body(), s.Query.joinText())
	}
	return matches, nil
}

// A searchState holds the intermediate results of one query.
type searchState struct {
	*Candidates
	model    *rank.Model
	features rank.Table
	// ranked is the ranker's order, and refined is the order after the cross-encoder.
	ranked, refined rank.Ranking
}

func (ix *Index) search(ctx context.Context, q Query) (*searchState, error) {
	model, err := ix.loadRanker()
	if err != nil {
		return nil, err
	}
	found, err := ix.findCandidates(ctx, q)
	if err != nil {
		return nil, err
	}
	s := &searchState{Candidates: found, model: model, features: model.ComputeFeatures(found.Pool)}
	if found.Pool.Vectors[denseField] != nil {
		ix.checkCalibration(ix.metadata.Embedder, model.Embedder)
	}
	s.ranked = s.mergeDuplicates(model.Rank(s.features))
	s.refined = s.ranked
	var rerankInputs []passage.Text
	for _, row := range s.ranked.SelectForReranking().Rows() {
		rerankInputs = append(rerankInputs, passage.Text{Title: s.Documents[row].Title, Body: s.Documents[row].Body()})
	}
	if len(rerankInputs) > 0 && ix.opts.Reranker != nil {
		query, passages := passage.BuildPairs(passage.Text{Title: s.Query.Title, Body: s.Query.Text}, rerankInputs)
		logits, err := ix.opts.Reranker.Score(ctx, query, passages, passage.MaxPairTokens)
		if err != nil {
			ix.warnf("ranking without the cross-encoder: %v", err)
		} else {
			ix.checkCalibration(ix.opts.Reranker.Name(), model.Reranker)
			s.refined = model.Refine(s.features, s.ranked, logits)
		}
	}
	return s, ctx.Err()
}

// loadRanker returns the trained ranker, or else the built-in one.
func (ix *Index) loadRanker() (*rank.Model, error) {
	if ix.trained.Ranker != nil {
		return ix.trained.Ranker, nil
	}
	return rank.LoadDefault()
}

func (ix *Index) checkCalibration(actual, calibratedWith string) {
	if actual != calibratedWith {
		ix.warnf("probabilities were calibrated with %s, and may be inaccurate with %s", calibratedWith, actual)
	}
}

// buildMatches returns the pinned documents, followed by the others in ranked order.
func (s *searchState) buildMatches() []Match {
	pinned := map[string]bool{}
	for row, d := range s.Documents {
		if slices.Contains(s.pinnedIDs, d.ID) {
			pinned[s.Originals[row].ID] = true
		}
	}
	var pinnedMatches, otherMatches []Match
	for i, probability := range s.model.ComputeProbabilities(s.features, s.refined) {
		d := s.Originals[s.refined[i].Row]
		m := Match{
			ID: d.ID, Title: d.Title, URL: d.URL, Probability: probability, Kind: d.Kind, State: d.State,
			Repository: d.Repository, Shareable: d.Shareable,
		}
		if pinned[d.ID] {
			m.Probability = 1
			m.Confident = true
			m.Pinned = true
			pinnedMatches = append(pinnedMatches, m)
			continue
		}
		if i == 0 && len(pinned) == 0 && s.model.IsConfident(probability) {
			m.Confident = !s.Query.vetoesConfidence(s.Documents[s.refined[i].Row])
		}
		otherMatches = append(otherMatches, m)
	}
	return append(append([]Match{}, pinnedMatches...), otherMatches...)
}
