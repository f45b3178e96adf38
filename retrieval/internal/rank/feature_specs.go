package rank

import (
	"slices"
	"strings"

	"example.com/culprit/internal/ltr"
)

// A featureSpec lists the features of a stage by monotone constraint. Evidence for a match
// cannot lower its score, which helps the trees generalize to other projects.
type featureSpec struct{ increasing, decreasing, unconstrained string }

func (c featureSpec) listNames() []string {
	return strings.Fields(c.increasing + " " + c.decreasing + " " + c.unconstrained)
}

func (c featureSpec) listConstraints() []int8 {
	repeat := func(sign int8, names string) []int8 { return slices.Repeat([]int8{sign}, len(strings.Fields(names))) }
	return slices.Concat(repeat(1, c.increasing), repeat(-1, c.decreasing), repeat(0, c.unconstrained))
}

// fit adds trees to those of from, which may be empty.
func (c featureSpec) fit(groups []ltr.Group, params ltr.Params, from Trees) (Trees, error) {
	params.Monotone = c.listConstraints()
	params.From = from.Model
	model, err := ltr.Train(groups, params)
	return Trees{Features: c.listNames(), Model: model}, err
}

var rankerFeatures = featureSpec{
	increasing: `route.words route.words.lead route.words.rank route.phrases route.phrases.lead route.phrases.rank
		route.titles route.titles.lead route.titles.rank dense dense.lead dense.rank
		ngrams ngrams.lead ngrams.rank ngrams.learnt ngrams.learnt.lead ngrams.learnt.rank
		words.mass.lead words.cosine words.cosine.lead words.rare words.rare.lead words.rarest
		identifiers.cover identifiers.rare.lead numbers.cover numbers.mass numbers.rare.lead
		pairs.cover pairs.cover.lead pairs.cosine pairs.rare pairs.rare.lead pairs.rarest
		triples.cover triples.rare triples.rare.lead triples.rarest lines.rarest lines.rare.lead
		title.words.mass title.words.mass.lead title.words.cover title.words.cover.lead title.words.rarest
		title.words.both title.words.both.lead title.words.found title.words.of_query title.pairs.rarest
		line.words.best line.words.best.lead line.words.early line.words.early.lead line.words.first
		line.pairs.best.lead line.pairs.early.lead line.pairs.mean.lead
		best_line.mass.lead best_line.purity passage.cover passage.cover.lead run.lead
		trace.fingerprint trace.message trace.type trace.tests trace.frames
		headline.words.cover headline.words.cover.lead headline.words.mass headline.pairs.cover headline.pairs.cover.lead
		tests.words.cover tests.identifiers.cover`,
	decreasing: `age title.words.missed title.pairs.missed identifiers.missed pairs.missed`,
	unconstrained: `age.over_older age.over_newer open length title.length code best_line.place
		query.length query.title query.code query.words index.size`,
}

var refinerFeatures = featureSpec{increasing: `cross cross.lead`, unconstrained: `query.length query.title query.code`}

var calibratorFeatures = featureSpec{
	increasing: `score score.odds score.lead dense dense.lead route.words.lead route.phrases.lead
		words.cover words.rare words.rarest identifiers.cover numbers.cover numbers.rare
		pairs.cover pairs.rare pairs.rare.lead pairs.rarest
		triples.cover triples.rare triples.rarest lines.cover lines.rarest
		title.words.mass title.words.cover title.words.rarest title.words.both title.pairs.rarest
		line.words.best line.words.early line.words.first line.pairs.best line.pairs.early line.pairs.first
		best_line.purity run trace.fingerprint trace.message trace.type trace.tests trace.frames
		line.words.early.lead line.pairs.early.lead best_line.mass.lead line.words.best.lead line.words.mean.lead
		title.words.mass.lead title.words.cover.lead title.words.both.lead title.words.of_query title.words.found
		headline.pairs.cover.lead headline.words.cover headline.words.mass
		headline.pairs.cover headline.pairs.mass headline.identifiers.cover
		tests.words.cover tests.identifiers.cover`,
	decreasing: `age title.words.missed headline.words.missed headline.pairs.missed index.size`,
	unconstrained: `length title.length code best_line.place age.over_older age.over_newer
		query.length query.title query.code query.words`,
}
