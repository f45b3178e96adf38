package githubactions_test

import (
	"strings"
	"testing"

	"example.com/culprit/action/internal/githubactions"
)

func TestParseRunURL(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"https://github.com/acme/shop/actions/runs/12":              "https://github.com acme/shop 12",
		"https://www.github.com/acme/shop/actions/runs/12/job/3?pr": "https://github.com acme/shop 12",
		"https://acme.ghe.com/acme/shop/actions/runs/12/attempts/2": "https://acme.ghe.com acme/shop 12/2",
		"https://github.com/acme/shop/pull/12":                      "",
		"acme/shop":                                                 "",
	} {
		event, err := githubactions.ParseRunURL(rawURL)
		actual := strings.TrimSpace(event.Repository.Server + " " + event.Repository.Name + " " + event.RunID)
		if actual != expected || (err != nil) != (expected == "") {
			t.Errorf("ParseRunURL(%q) = %q, %v; expected %q", rawURL, actual, err, expected)
		}
	}
}
