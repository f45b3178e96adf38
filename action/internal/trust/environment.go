// Package trust holds the security policy: which host gets a token, which files a pull
// request may have supplied, and who may see a match.
package trust

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"example.com/culprit/internal/checkout"
)

// IsInActions reports whether this is a job of GitHub Actions.
func IsInActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// IsInJenkins reports whether this is a Jenkins build.
func IsInJenkins() bool { return os.Getenv("BUILD_URL") != "" }

// IsInCI reports whether this is a job of any CI service, whose machine and log are shared.
// Nearly all set CI; Azure Pipelines and TeamCity do not.
func IsInCI() bool {
	isDeclared := !slices.Contains([]string{"", "false", "0"}, strings.ToLower(os.Getenv("CI")))
	return isDeclared || IsInActions() || IsInJenkins() || os.Getenv("TF_BUILD") != "" || os.Getenv("TEAMCITY_VERSION") != ""
}

// GetCheckoutRoot returns the root of the checkout around the working directory, or else that directory.
func GetCheckoutRoot() string {
	directory, _ := os.Getwd()
	return cmp.Or(checkout.FindRoot(directory), ".")
}
