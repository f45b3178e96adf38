package doctor

import (
	"context"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v60/github"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/action/internal/config"
	"example.com/culprit/action/internal/github"
	"example.com/culprit/action/internal/trust"
	"example.com/culprit/internal/githubapi"
	"example.com/culprit/internal/quota"
)

// probeRequestCount exceeds the requests that the checks take.
const probeRequestCount = 40

func (r *reporter) checkGitHub(ctx context.Context, repository ci.Repository) {
	if repository.Name == "" {
		r.warn("token", "not checked, since there is no GitHub repository here", "run culprit doctor OWNER/REPO, or run it in a checkout")
		return
	}
	credentials := trust.FindGitHubCredentials(repository.Server)
	client, err := githubapi.New(credentials.APIURL, credentials.Token)
	if err != nil {
		r.fail("token", err, "correct GITHUB_API_URL")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	api := client.Repository(repository.Name)
	if !r.checkToken(ctx, api, credentials.Origin) {
		return
	}
	status := client.GetQuota(ctx)
	r.checkQuota(status)
	if status.Check(quota.Essential, probeRequestCount) != nil {
		r.skip("permission", "not checked, to spare the quota")
		return
	}
	r.checkPermissions(ctx, api)
	settings, err := github.FetchConfig(ctx, api)
	r.reportConfig("default branch", settings, err)
}

// checkToken reports whether the token can see the repository. origin is where it was found.
func (r *reporter) checkToken(ctx context.Context, api *githubapi.Repository, origin string) bool {
	const loginRemedy = "run `gh auth login`, or set GH_TOKEN (on Enterprise Server, GH_ENTERPRISE_TOKEN)"
	if !api.HasToken() {
		r.fail("token", fmt.Errorf("no GitHub token for host %s; downloading job logs requires one", api.Host()), loginRemedy)
		return false
	}
	_, err := api.GetMetadata(ctx)
	switch status := githubapi.GetStatusCode(err); {
	case status == http.StatusUnauthorized:
		r.fail("token", fmt.Errorf("%s refuses the token from %s", api.Host(), origin), loginRemedy)
	case status == http.StatusTooManyRequests:
		r.fail("token", err, "wait for the quota to reset, or use another token")
	case githubapi.IsDenied(err):
		const remedy = "check the name, and grant the token that repository (and its organization's single sign-on)"
		r.fail("token", fmt.Errorf("the token from %s has no access to %s", origin, api.Name), remedy)
	case err != nil:
		r.fail("token", err, "check GITHUB_API_URL, and that this machine can reach it")
	default:
		r.pass("token", "from %s, sees %s", origin, api.Name)
	}
	return err == nil
}

func (r *reporter) checkQuota(status quota.Status) {
	remaining := fmt.Sprintf("%d of %d requests left", status.Remaining, status.Limit)
	switch {
	case status.Limit == 0:
		r.pass("quota", "no limit")
	case status.Check(quota.EphemeralIndex, 1) == nil:
		r.pass("quota", "%s", remaining)
	default:
		remedy := "wait until " + status.ResetTime.Format("15:04 MST") + ", or use an app's token, which has a quota of its own"
		r.warn("quota", remaining+", so culprit does less", remedy)
	}
}

// checkPermissions reads something that each read permission guards.
func (r *reporter) checkPermissions(ctx context.Context, api *githubapi.Repository) {
	r.reportPermission("issues: read", api.Probe(ctx, "issues"))
	r.reportPermission("pull-requests: read", api.Probe(ctx, "pulls"))
	r.reportPermission("contents: read", api.Probe(ctx, "commits"))
	runs, err := api.ListNewestRuns(ctx, githubapi.RunQuery{})
	r.reportPermission("actions: read", err)
	if err != nil {
		return
	}
	var jobs []*gh.WorkflowJob
	if len(runs) > 0 {
		jobs, _ = api.ListJobs(ctx, runs[0].GetID(), 1)
	}
	if len(jobs) == 0 {
		r.skip("permission", "checks: read has no job to be tried on")
	} else {
		_, err := api.ListAnnotations(ctx, jobs[0])
		r.reportPermission("checks: read", err)
	}
	r.skip("permission", "pull-requests: write is not tried, since that would post")
}

func (r *reporter) reportPermission(permission string, err error) {
	// A repository with issues disabled responds with 410.
	if err != nil && githubapi.GetStatusCode(err) != http.StatusGone {
		remedy := "grant `" + permission + "` under permissions in the workflow, or to the token"
		r.fail("permission", fmt.Errorf("%s: %w", permission, err), remedy)
		return
	}
	r.pass("permission", "%s", permission)
}

// checkLocalConfig checks the file at path, or else the checkout's, which is about to be merged.
func (r *reporter) checkLocalConfig(path string) {
	if path != "" {
		settings, err := config.Load(path)
		r.reportConfig("--config", settings, err)
		return
	}
	settings, err := config.InCheckout(trust.GetCheckoutRoot())
	r.reportConfig("checkout", settings, err)
}

func (r *reporter) reportConfig(origin string, settings config.Config, err error) {
	switch {
	case err != nil:
		const remedy = "correct it, since no log is read until then; docs/configuration.md has the keys"
		r.fail("configuration", fmt.Errorf("%s: %w", origin, err), remedy)
	case settings.Name == "":
		r.skip("configuration", origin+": no "+config.Path+", and none is needed")
	default:
		const summary = "%s: redactions %d, hints %d, ignored jobs %d"
		r.pass("configuration", summary, origin, len(settings.Redact), len(settings.Hints), len(settings.Ignore))
	}
}
