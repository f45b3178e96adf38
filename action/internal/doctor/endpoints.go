package doctor

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"example.com/culprit/action/internal/jenkins"
	"example.com/culprit/action/internal/llm"
	"example.com/culprit/analyzer/redact"
	"example.com/culprit/retrieval"
	"example.com/culprit/retrieval/source/jira"
)

// checkNetwork checks the settings that every client shares. Go silently ignores a
// certificate file that it cannot read.
func (r *reporter) checkNetwork() {
	proxies := httpproxy.FromEnvironment()
	if proxy := cmp.Or(proxies.HTTPSProxy, proxies.HTTPProxy); proxy != "" {
		// What precedes the host may be a password.
		r.pass("proxy", "%s, except for loopback and NO_PROXY", proxy[strings.LastIndexByte(proxy, '@')+1:])
	}
	path := os.Getenv("SSL_CERT_FILE")
	if path == "" {
		return
	}
	content, err := os.ReadFile(path)
	if err == nil && !x509.NewCertPool().AppendCertsFromPEM(content) {
		err = errors.New(path + " holds no certificate in PEM form")
	}
	if err != nil {
		r.fail("certificates", err, "point SSL_CERT_FILE at a file that opens with -----BEGIN CERTIFICATE-----")
		return
	}
	r.pass("certificates", "%s", path)
}

// An endpoint is an optional service.
type endpoint struct {
	check string
	// setting is the variable or flag that holds url.
	setting string
	url     string
	remedy  string
}

func (r *reporter) checkEndpoint(ctx context.Context, e endpoint, probe func(context.Context) error) {
	if e.url == "" {
		r.skip(e.check, e.setting+" is not set")
		return
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if err := probe(ctx); err != nil {
		r.fail(e.check, err, e.remedy)
		return
	}
	r.pass(e.check, "%s responds", redact.New().Redact(e.url))
}

func (r *reporter) checkJenkins(ctx context.Context) {
	const remedy = "check JENKINS_URL, JENKINS_USER_ID and JENKINS_API_TOKEN; the user needs Overall/Read and Job/Read"
	e := endpoint{check: "jenkins", setting: "JENKINS_URL", url: os.Getenv("JENKINS_URL"), remedy: remedy}
	r.checkEndpoint(ctx, e, func(ctx context.Context) error {
		server, err := jenkins.ParseURL(e.url)
		if err != nil {
			return err
		}
		client, err := jenkins.NewClientFromEnvironment(server.Root)
		if err != nil {
			return err
		}
		return client.Ping(ctx)
	})
}

func (r *reporter) checkJira(ctx context.Context) {
	const remedy = "check JIRA_URL and JIRA_TOKEN, and on Cloud JIRA_EMAIL"
	site := jira.Site{URL: os.Getenv("JIRA_URL"), Email: os.Getenv("JIRA_EMAIL"), Token: os.Getenv("JIRA_TOKEN")}
	r.checkEndpoint(ctx, endpoint{check: "jira", setting: "JIRA_URL", url: site.URL, remedy: remedy}, func(ctx context.Context) error {
		source, err := jira.New(site, "created >= -1m", func(string, ...any) {})
		if err != nil {
			return err
		}
		for _, err = range source.Changes(ctx, retrieval.SourceState{}) {
			break // The first batch follows the listing.
		}
		return err
	})
}

func (r *reporter) checkLLM(ctx context.Context, url string, newClient func() (*llm.Client, error)) {
	const remedy = "check --llm-url, --llm-model and CULPRIT_LLM_KEY"
	r.checkEndpoint(ctx, endpoint{check: "llm", setting: "--llm-url", url: url, remedy: remedy}, func(ctx context.Context) error {
		client, err := newClient()
		if err == nil {
			_, err = client.ExplainText(ctx, sampleError, nil, nil)
		}
		return err
	})
}
