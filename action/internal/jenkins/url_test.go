package jenkins

import (
	"strings"
	"testing"
)

func TestParseURL(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"https://ci.example":                                       "https://ci.example/ ",
		" http://ci.example:8080/ci/job/shop/42 ":                  "http://ci.example:8080/ci/ job/shop/42/",
		"https://ci.example/job/shop/42/consoleFull#L3":            "https://ci.example/ job/shop/42/",
		"https://ci.example/job/shop/42/execution/node/7/log/":     "https://ci.example/ job/shop/42/",
		"https://ci.example/job/a/view/change-requests/job/PR-7/3": "https://ci.example/ job/a/job/PR-7/3/",
		"https://ci.example/view/job/job/job/job/7/lastBuild/":     "https://ci.example/ job/job/job/7/lastBuild/",
		"https://ci.example/job/my shop/job/fix%252Ftax/3/":        "https://ci.example/ job/my%20shop/job/fix%252Ftax/3/",
		"https://ci.example/job/shop/jdk=17,os=linux/3/":           "https://ci.example/ job/shop/jdk=17%2Cos=linux/3/",
		"https://ci.example/job/shop/3/os=linux/console":           "https://ci.example/ job/shop/os=linux/3/",
		"https://ci.example/job/shop/./os=linux/3/":                "https://ci.example/ job/shop/os=linux/3/",
	} {
		parsed, err := ParseURL(rawURL)
		if actual := parsed.Root + " " + parsed.Path(); err != nil || actual != expected {
			t.Errorf("ParseURL(%q) = %q, %v; expected %q", rawURL, actual, err, expected)
		}
	}
}

func TestParseURLErrorNamesCauseWithoutPassword(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"ci.example/job/shop/42":                                     "not a Jenkins URL",
		"https://me:hunter2@ci.example/job/shop/42":                  "JENKINS_API_TOKEN",
		"me:hunter2@ci.example/job/shop/42":                          "JENKINS_API_TOKEN",
		"https://ci.example/blue/organizations/jenkins/shop/detail/": "classic",
	} {
		_, err := ParseURL(rawURL)
		if err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("ParseURL(%q) returned %v, expected an error with %q and no password", rawURL, err, expected)
		}
	}
}

func TestBranchJobPathIsEscapedTwice(t *testing.T) {
	const expected = "job/shop/job/release%252F2.0/"
	if actual := parseBuildRef("job/shop/job/PR-7/3/").getBranchJobPath("release/2.0"); actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
