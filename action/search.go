package action

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/report"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/internal/parallel"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/eval"
)

// SearchOptions configure [App.Search].
type SearchOptions struct {
	Index string
	// Exactly one of Text and QueriesPath must be set. The Text "-" is standard input.
	Text        string
	QueriesPath string
	MatchCount  int
	Format      string
	// Explain has the language model explain Text from its matches.
	Explain bool
	Models  ModelOptions
	LLM     LLMOptions
}

// Search prints the issues and docs that match an error, or each query of a file.
func (a *App) Search(ctx context.Context, options SearchOptions) error {
	if options.MatchCount < 1 {
		return newUsageError("--top is %d, expected at least 1", options.MatchCount)
	}
	cases, err := a.readQueries(options)
	if err != nil {
		return err
	}
	explain, err := a.newQueryExplainer(options)
	if err != nil {
		return err
	}
	opened, err := search.OpenStore(ctx, options.Index)
	if err != nil {
		return err
	}
	defer opened.Close()
	models := search.OpenModels(ctx, a.console, options.Models, options.Index)
	defer models.Close()
	indexOptions := models.NewIndexOptions(a.console, nil)
	index, err := retrieval.Open(ctx, opened, indexOptions)
	if err != nil {
		return err
	}

	restrict := search.NewConsoleRestriction(a.console)
	findMatches := func(ctx context.Context, _ int, c eval.Case) ([]retrieval.Match, error) {
		matches, err := index.Search(ctx, c.Query, options.MatchCount)
		return restrict(matches), err
	}
	return parallel.InOrder(ctx, slices.All(cases), findMatches, func(i int, c eval.Case, matches []retrieval.Match) error {
		defer indexOptions.Progress("searching", i+1, len(cases))
		result := render.SearchResult{QueryID: c.ID, Matches: matches, Explanation: explain(ctx, c.Query, matches)}
		if options.Format == "text" {
			return a.console.Print(result.FormatText())
		}
		line, err := json.Marshal(result)
		if err != nil {
			return err
		}
		return a.console.Print(string(render.SanitizeJSON(line)) + "\n")
	})
}

func (a *App) readQueries(options SearchOptions) ([]eval.Case, error) {
	text := options.Text
	switch {
	case (options.QueriesPath == "") == (text == ""):
		return nil, newUsageError("give either a text to search for or --queries")
	case options.QueriesPath != "":
		return eval.ReadQueries(options.QueriesPath)
	case text == "-":
		piped, err := io.ReadAll(transform.NewReader(a.console.Stdin, textunicode.BOMOverride(transform.Nop)))
		if err != nil {
			return nil, err
		}
		text = string(piped)
	}
	if strings.TrimSpace(text) == "" {
		return nil, newUsageError("the search query is empty")
	}
	return []eval.Case{{Query: retrieval.Query{Text: text}}}, nil
}

// A queryExplainer returns nil if it has no explanation.
type queryExplainer func(context.Context, retrieval.Query, []retrieval.Match) *report.Explanation

func (a *App) newQueryExplainer(options SearchOptions) (queryExplainer, error) {
	if !options.Explain {
		return func(context.Context, retrieval.Query, []retrieval.Match) *report.Explanation { return nil }, nil
	}
	if options.QueriesPath != "" {
		return nil, newUsageError("--explain is for one text, not for --queries")
	}
	// The text is about to leave the machine, so the checkout's redactions apply.
	settings, err := config.InCheckout(trust.GetCheckoutRoot())
	if err != nil {
		return nil, err
	}
	client, err := options.LLM.newClient()
	return func(ctx context.Context, query retrieval.Query, matches []retrieval.Match) *report.Explanation {
		explanation, err := client.ExplainText(ctx, query.Text, matches, settings.Redactor())
		if err != nil {
			a.console.Warnf("no explanation: %v", err)
		}
		return explanation
	}, err
}
