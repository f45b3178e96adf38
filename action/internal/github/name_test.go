package github

import (
	"testing"

	"example.com/culprit/action/internal/ci"
)

func TestParseRemoteAcceptsOnlyGitHubHosts(t *testing.T) {
	t.Setenv("GH_HOST", "git.example.com")
	for remoteURL, expected := range map[string]ci.Repository{
		"git@github.com:acme/shop.git":                {Server: "https://github.com", Name: "acme/shop"},
		"git@github.com-work:acme/shop":               {Server: "https://github.com", Name: "acme/shop"},
		"ssh://git@ssh.github.com:443/acme/shop.git":  {Server: "https://github.com", Name: "acme/shop"},
		"https://me:secret@github.com/acme/shop.js/":  {Server: "https://github.com", Name: "acme/shop.js"},
		"acme@acme.ghe.com:acme/shop.git":             {Server: "https://acme.ghe.com", Name: "acme/shop"},
		"ssh://git@git.example.com:122/acme/shop.git": {Server: "https://git.example.com", Name: "acme/shop"},
		"https://gitlab.example.com/acme/shop.git":    {},
		"/srv/acme/shop":                              {},
	} {
		actual, ok := parseRemote(remoteURL)
		if ok != (expected.Name != "") || ok && actual != expected {
			t.Errorf("parseRemote(%q) = %+v, %t; expected %+v", remoteURL, actual, ok, expected)
		}
	}
}
