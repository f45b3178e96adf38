// Package doctor checks a set-up, and says how to correct each fault. It changes nothing,
// except that it downloads missing models.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/console"
	"example.com/culprit/action/internal/llm"
	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/search"
	"example.com/culprit/action/internal/trust"
)

const (
	// probeTimeout is how long a service has to respond to a check.
	probeTimeout  = time.Minute
	maxLineLength = 400
	// sampleError is what the checks send to models and indexes.
	sampleError = "ModuleNotFoundError: No module named 'yaml'"
)

// Options say what to check.
type Options struct {
	Version string
	// Repository is zero if none was named or found.
	Repository  ci.Repository
	Index       string
	HistoryPath string
	ConfigPath  string
	Models      search.ModelOptions
	// InputNames are the inputs of the action.
	InputNames []string
	LLMURL     string
	NewLLM     func() (*llm.Client, error)
}

// Run prints the outcome of each check as soon as it is known.
func Run(ctx context.Context, con *console.Console, options Options) error {
	r := &reporter{console: con}
	r.pass("version", "culprit %s on %s/%s", options.Version, runtime.GOOS, runtime.GOARCH)
	r.checkNetwork()
	r.checkGitHub(ctx, options.Repository)
	r.checkLocalConfig(options.ConfigPath)
	r.checkWorkflows(trust.GetCheckoutRoot(), options.InputNames)
	models := r.checkModels(ctx, options.Models, options.Index)
	defer models.Close()
	r.checkIndex(ctx, options.Index, models)
	r.checkHistory(options.HistoryPath)
	r.checkJenkins(ctx)
	r.checkJira(ctx)
	r.checkLLM(ctx, options.LLMURL, options.NewLLM)
	if r.failureCount > 0 {
		return fmt.Errorf("%d of the checks failed", r.failureCount)
	}
	return nil
}

// A reporter runs checks and prints their outcomes.
type reporter struct {
	console      *console.Console
	failureCount int
}

func (r *reporter) pass(check, format string, args ...any) {
	r.printOutcome(render.Green, "ok", check, fmt.Sprintf(format, args...), "")
}

// skip is for an optional feature that is not in use.
func (r *reporter) skip(check, reason string) { r.printOutcome(render.Faint, "-", check, reason, "") }

// warn is for something that culprit works without, though less well.
func (r *reporter) warn(check, finding, remedy string) {
	r.printOutcome(render.Yellow, "warn", check, finding, remedy)
}

func (r *reporter) fail(check string, err error, remedy string) {
	r.failureCount++
	r.printOutcome(render.Red, "FAIL", check, err.Error(), cmp.Or(console.GetNetworkRemedy(err.Error()), remedy))
}

func (r *reporter) printOutcome(color render.Color, label, check, finding, remedy string) {
	label = r.console.Palette().Colorize(color, fmt.Sprintf("%-4s", label))
	fmt.Fprintf(r.console.Stdout, "%s %-13s %s\n", label, check, render.Line(finding, maxLineLength))
	if remedy != "" {
		fmt.Fprintf(r.console.Stdout, "%18s Fix: %s\n", "", render.Line(remedy, maxLineLength))
	}
}
