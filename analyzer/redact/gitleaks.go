package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// gitleaksConfig is the part of gitleaks' default configuration that applies to
// text. Its rules are run here because gitleaks' own detector compiles every
// expression at start-up, and obeys a "gitleaks:allow" comment in the input.
type gitleaksConfig struct {
	Allowlist *allowlist
	Rules     []*gitleaksRule
}

// replacedRuleIDs lists the gitleaks rules whose secrets this package detects itself.
var replacedRuleIDs = []string{
	// MaskPrivateKeys also handles prefixed and incomplete keys.
	"private-key",
	// The assignment detector does not depend on entropy or stop words.
	"generic-api-key",
	"curl-auth-header",
	// The command detector finds every option of a command, not only the last.
	"curl-auth-user",
	// tokenFormats has its prefix. The rule also matches commit hashes.
	"sourcegraph-access-token",
}

func parseGitleaksConfig() gitleaksConfig {
	var parsed gitleaksConfig
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &parsed); err != nil {
		panic("redact: parse gitleaks' default configuration: " + err.Error())
	}
	return parsed
}

func newGitleaksDetectors() []detector {
	parsed := parseGitleaksConfig()
	var detectors []detector
	for _, rule := range parsed.Rules {
		// A rule with a Path applies only to files of that name.
		if rule.Path != "" || slices.Contains(replacedRuleIDs, rule.ID) {
			continue
		}
		rule.Allowlists = append(rule.Allowlists, parsed.Allowlist)
		rule.pattern = sync.OnceValue(rule.compile)
		detectors = append(detectors, detector{keywords: rule.Keywords, detect: rule.detect})
	}
	return detectors
}

// An allowlist describes matches of a rule that are not secrets.
type allowlist struct {
	// RegexTarget is "match", "line", or empty for the secret itself.
	RegexTarget string
	Regexes     []string
	StopWords   []string
	Paths       []string
	Condition   string

	compileOnce sync.Once
	patterns    []*regexp.Regexp
}

func (a *allowlist) allows(secret, match string) bool {
	// The rest of a line is untrusted input, and text has no path.
	if a.RegexTarget == "line" || a.Condition == "AND" && len(a.Paths) > 0 {
		return false
	}
	lowerSecret := strings.ToLower(secret)
	if slices.ContainsFunc(a.StopWords, func(word string) bool { return strings.Contains(lowerSecret, word) }) {
		return true
	}
	a.compileOnce.Do(func() {
		for _, expression := range a.Regexes {
			a.patterns = append(a.patterns, regexp.MustCompile(expression))
		}
	})
	target := secret
	if a.RegexTarget == "match" {
		target = match
	}
	return slices.ContainsFunc(a.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(target) })
}
