package redact

import (
	"regexp"
	"slices"
	"testing"
)

// The rules are compiled on first use, so an incompatible gitleaks release must fail here.
func TestGitleaksRulesAreUsable(t *testing.T) {
	rules := parseGitleaksConfig().Rules
	var ids []string
	assignmentCount := 0
	for _, rule := range rules {
		ids = append(ids, rule.ID)
		var expressions []string
		if rule.compile().NumSubexp() < rule.SecretGroup {
			t.Errorf("rule %s has no group %d", rule.ID, rule.SecretGroup)
		}
		for _, allowlist := range rule.Allowlists {
			expressions = append(expressions, allowlist.Regexes...)
		}
		for _, expression := range expressions {
			if _, err := regexp.Compile(expression); err != nil {
				t.Errorf("rule %s: %v", rule.ID, err)
			}
		}
		if rule.matchesAssignment() {
			assignmentCount++
		}
	}
	if len(rules) < 200 || assignmentCount < 50 {
		t.Errorf("got %d rules and %d for assignments, expected at least 200 and 50", len(rules), assignmentCount)
	}
	for _, id := range replacedRuleIDs {
		if !slices.Contains(ids, id) {
			t.Errorf("replacedRuleIDs has %q, which is not a gitleaks rule", id)
		}
	}
}
