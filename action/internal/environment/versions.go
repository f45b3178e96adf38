package environment

import (
	"cmp"
	"regexp"
	"slices"

	"example.com/culprit/internal/lazy"
)

// RunnerImage is the name under which a hosted runner's image drifts.
const RunnerImage = "runner image"

const (
	name    = `(?P<name>[@\w][\w./@-]{0,79}?)`
	version = `v?(?P<version>\d[\w.+~:-]{0,39})`
)

// A versionRule matches the line with which one tool reports an installation.
type versionRule struct {
	keyword    string
	getPattern func() *regexp.Regexp
	// platform names a toolchain or image. Packages are named by their line.
	platform string
}

var versionRules = []versionRule{
	// pip, gem
	{keyword: "Successfully installed ", getPattern: lazy.Regexp(` ` + name + `-(?P<version>\d+\.[\w.+!]{1,39})\b`)},
	// uv, pnpm, Bun
	{keyword: "+ ", getPattern: lazy.Regexp(`(?:^| )\+ ` + name + `(?:==|@| )(?P<version>\d+\.[\w.+-]{1,39})(?: \(|$)`)},
	// Poetry, Bundler, Composer
	{keyword: "Installing ", getPattern: lazy.Regexp(`Installing ` + name + ` \(?v?(?P<version>\d+\.[\w.+-]{1,39})`)},
	// Cargo
	{keyword: "Compiling", getPattern: lazy.Regexp(`Compiling ` + name + ` v(?P<version>\d[\w.+-]{1,39})$`)},
	// Go modules
	{keyword: "go: downloading ", getPattern: lazy.Regexp(`downloading ` + name + ` ` + version)},
	// Maven
	{keyword: "Downloaded from ", getPattern: lazy.Regexp(`/(?P<name>[\w.-]+)/(?P<version>\d[\w.-]{0,39})/[^/ ]+\.jar `)},
	// apt
	{keyword: "Setting up ", getPattern: lazy.Regexp(`Setting up ` + name + `(?::\w+)? \(` + version + `\)`)},
	{keyword: "Download action repository", getPattern: lazy.Regexp(`'` + name + `' \(SHA:(?P<version>\w{7})`)},

	{keyword: "Image Release: ", getPattern: lazy.Regexp(`/tag/[\w-]+%2F` + version), platform: RunnerImage},
	{keyword: "Successfully set up CPython", getPattern: lazy.Regexp(`CPython \(` + version + `\)`), platform: "Python"},
	{keyword: "Using CPython ", getPattern: lazy.Regexp(`CPython ` + version), platform: "Python"},
	{keyword: "go version go", getPattern: lazy.Regexp(`go version go` + version), platform: "Go"},
	{keyword: "rustc 1.", getPattern: lazy.Regexp(`rustc ` + version + ` \(`), platform: "Rust"},
	{keyword: "node: v", getPattern: lazy.Regexp(`node: ` + version + `$`), platform: "Node"},
	{keyword: "Resolved Java ", getPattern: lazy.Regexp(`Resolved Java ` + version), platform: "Java"},
}

type component struct {
	name       string
	isPlatform bool
}

// findVersions lists the versions of each component, since a job can install several.
func (r *Recorder) findVersions() map[component][]string {
	found := map[component][]string{}
	for _, rule := range versionRules {
		for line := range r.findLines(rule.keyword) {
			pattern := rule.getPattern()
			for _, m := range pattern.FindAllStringSubmatch(line, -1) {
				key := component{cmp.Or(rule.platform, m[max(pattern.SubexpIndex("name"), 0)]), rule.platform != ""}
				if v := m[pattern.SubexpIndex("version")]; !slices.Contains(found[key], v) {
					found[key] = append(found[key], v)
				}
			}
		}
	}
	return found
}
