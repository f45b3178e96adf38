package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/comment"
	"example.com/culprit/action/internal/jenkins"
	"example.com/culprit/action/internal/pipeline"
	"example.com/culprit/action/internal/render"
	"example.com/culprit/action/internal/trust"
)

// JenkinsOptions configure [App.ExplainJenkinsBuild].
type JenkinsOptions struct {
	// URL defaults to BUILD_URL, and for a sweep to JENKINS_URL.
	URL string
	// SweepPath, if not empty, is the state file of a sweep over all builds beneath URL.
	SweepPath string
	// Post defaults to true for BUILD_URL and in a sweep, and otherwise to false.
	Post *bool
	// IsShareable allows quoting a console on a public pull request.
	IsShareable     bool
	OutputDirectory string
	Format          string
	StateOptions
	LLM LLMOptions
}

// ExplainJenkinsBuild explains one build, or every build of a sweep, and comments on its pull request.
func (a *App) ExplainJenkinsBuild(ctx context.Context, options JenkinsOptions) error {
	target, err := options.parseTarget()
	if err != nil {
		return usageError{err}
	}
	isUnattended := options.URL == "" || options.SweepPath != ""
	if isUnattended {
		options.OutputDirectory = cmp.Or(options.OutputDirectory, ".")
	}
	f, err := a.newJenkinsFlow(ctx, target, options.StateOptions)
	if err != nil {
		return err
	}
	f.HasPrivateLogs = !options.IsShareable
	f.Explainer, err = options.LLM.newExplainer()
	if err != nil {
		return err
	}
	shouldPost := cmp.Or(options.Post, &isUnattended)
	if *shouldPost {
		f.OpenHost = func(repository ci.Repository) (comment.Host, error) { return f.openRepository(repository) }
	}
	if options.SweepPath != "" {
		return a.sweepBuilds(ctx, f, target, options)
	}

	// Other jobs may write the comment concurrently. A sweep is sequential, and needs no delay.
	f.SettleDelay = settleDelay
	result, err := f.explainBuild(ctx, target)
	addWarnings(&result, f.close())
	if result.Run.ID == "" {
		return err
	}
	return errors.Join(err, a.printJenkinsResult(&result, options.Format, options.OutputDirectory))
}

func (f *jenkinsFlow) explainBuild(ctx context.Context, build jenkins.URL) (pipeline.Result, error) {
	provider := f.openProvider(build)
	defer provider.Close()
	return f.Run(ctx, build.Path())
}

func (a *App) sweepBuilds(ctx context.Context, f *jenkinsFlow, scope jenkins.URL, options JenkinsOptions) error {
	ownBuild, _ := jenkins.ParseURL(os.Getenv("BUILD_URL")) // Outside Jenkins there is no job to exclude.
	sweep := jenkins.Sweep{Client: f.client, Scope: scope, Excluded: ownBuild, StatePath: options.SweepPath}
	sweep.Visit = func(ctx context.Context, build jenkins.URL) error {
		result, err := f.explainBuild(ctx, build)
		// A build that was not posted for lack of quota is retried.
		err = cmp.Or(err, result.DeferredErr)
		if len(result.Report.Failures) > 0 {
			a.console.Warn(result.Run.URL)
			directory := filepath.Join(options.OutputDirectory, build.GetReportDirectory())
			err = errors.Join(err, a.printJenkinsResult(&result, options.Format, directory))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(result.Run.Name, build.Path()), err)
		}
		return nil
	}
	err := sweep.Run(ctx)
	a.console.WarnAll(f.close())
	return err
}

func (o *JenkinsOptions) parseTarget() (jenkins.URL, error) {
	variable := "BUILD_URL"
	if o.SweepPath != "" {
		variable = "JENKINS_URL"
	}
	rawURL := cmp.Or(o.URL, os.Getenv(variable))
	if rawURL == "" {
		return jenkins.URL{}, fmt.Errorf("no URL given and %s is not set; Jenkins sets it once its own URL is configured", variable)
	}
	target, err := jenkins.ParseURL(rawURL)
	switch {
	case err != nil:
	case o.SweepPath == "" && !target.IsBuild():
		err = fmt.Errorf("%s is not a build; add its number or lastFailedBuild, or use --sweep", rawURL)
	case o.SweepPath != "" && target.IsBuild():
		err = fmt.Errorf("%s is one build; --sweep takes a job, a folder or the whole Jenkins", rawURL)
	}
	return target, err
}

// printJenkinsResult also saves the report in directory, unless that is empty.
func (a *App) printJenkinsResult(result *pipeline.Result, format, directory string) error {
	var err error
	if trust.IsInJenkins() && format == "text" {
		// This becomes part of a console that a later run reads. The prefix distinguishes it from the build's errors.
		for line := range strings.Lines(render.Text(new(render.ToMaskable(result.Report)))) {
			err = cmp.Or(err, a.console.Print("culprit: "+line))
		}
		a.console.WarnAll(result.Report.Warnings)
	} else {
		err = a.printReport(&result.Report, format)
	}
	a.printCommentStatus(result)
	if directory == "" {
		return err
	}
	return errors.Join(err, saveReportFiles(result, directory))
}

// saveReportFiles writes culprit-report.json, .md and .html, for the build to archive.
func saveReportFiles(result *pipeline.Result, directory string) error {
	encoded, jsonErr := render.JSON(&result.Report)
	page, htmlErr := render.HTML(&result.Report, result.Run.Name, result.Run.URL)
	err := errors.Join(jsonErr, htmlErr, os.MkdirAll(directory, 0o755))
	if err != nil {
		return err
	}
	markdown := []byte(render.Markdown(&result.Report, math.MaxInt))
	for extension, content := range map[string][]byte{"json": encoded, "html": page, "md": markdown} {
		// A rename replaces a symbolic link that a fork's checkout may have put there, and never follows it.
		err = errors.Join(err, renameio.WriteFile(filepath.Join(directory, "culprit-report."+extension), content, 0o644))
	}
	return err
}
