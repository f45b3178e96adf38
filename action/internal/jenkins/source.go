package jenkins

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/culprit/action/internal/ci"
	"example.com/culprit/internal/checkout"
)

// unknownFork is the fork of a build that does not name its head repository, which is therefore untrusted.
const unknownFork = "unknown"

// A revision is what a multibranch project built.
type revision struct {
	Hash, PullHash string
	Merge          bool
	Head           struct {
		Name string
		// Origin has a name only for a fork.
		Origin struct{ Name string }
	}
	Target *revision
}

// A buildSource is the code that a build tested.
type buildSource struct {
	// branch is "PR-7" for a pull request, whose commit is its head.
	branch, commit string
	// branchJobPath is the job of the branch, if it has one of its own.
	branchJobPath string
	// workflow is that of the build that stated the source, which may be an upstream build.
	workflow string

	// The remaining fields are set only for a pull request.
	isPullRequest bool
	pull          pullRequest
	fork          string
	target        string
	// isMerged is true when the head was merged into the target's tip, which baseCommit names if known.
	isMerged   bool
	baseCommit string
}

// A pullRequest is one on GitHub, or zero.
type pullRequest struct {
	repository ci.Repository
	number     int
}

var (
	pullURLPattern = regexp.MustCompile(`^(https?://[^/@]+)(?:/api/v3/repos)?/([\w-]+/[\w.-]*[\w-])/pulls?/(\d{1,9})/?$`)
	pullRefPattern = regexp.MustCompile(`(?:^|/)(?:pull|pr)/(\d{1,9})/(head|merge)\b`)
	pullJobPattern = regexp.MustCompile(`(?:^|/)job/[PM]R-\d+(-\w+)?/$`)
)

func parsePullURL(pullURL string) pullRequest {
	groups := pullURLPattern.FindStringSubmatch(pullURL)
	if groups == nil {
		return pullRequest{}
	}
	number, _ := strconv.Atoi(groups[3])
	return pullRequest{repository: ci.Repository{Server: groups[1], Name: groups[2]}, number: number}
}

// getSource returns the source that the build's own actions state.
func (b *build) getSource() buildSource {
	for _, action := range b.Actions {
		if action.Revision.Head.Name != "" {
			return action.Revision.toSource(b.getRef().jobPath)
		}
	}
	if s := b.findPullRequestSource(); s.isPullRequest {
		s.branch = fmt.Sprintf("PR-%d", s.pull.number)
		return s
	}
	if checkouts := b.listCheckouts(); len(checkouts) == 1 {
		built := checkouts[0].LastBuiltRevision
		s := buildSource{commit: built.SHA1}
		if len(built.Branch) > 0 {
			s.branch = strings.TrimPrefix(strings.TrimPrefix(built.Branch[0].Name, "refs/remotes/"), "origin/")
		}
		return s
	}
	// Of several repositories, such as a shared library's, any may be the one that changed.
	return buildSource{}
}

func (r *revision) toSource(jobPath string) buildSource {
	s := buildSource{branch: r.Head.Name, commit: cmp.Or(r.PullHash, r.Hash), branchJobPath: jobPath}
	if r.Target != nil {
		s.isPullRequest = true
		s.isMerged = r.Merge
		s.fork = r.Head.Origin.Name
		s.target = r.Target.Head.Name
		s.baseCommit = r.Target.Hash
		// A pull request that is built both merged and unmerged has two jobs.
		s.branch = strings.TrimSuffix(strings.TrimSuffix(s.branch, "-head"), "-merge")
	}
	return s
}

// findPullRequestSource finds a pull request in the parameters that trigger plugins and upstream builds set.
func (b *build) findPullRequestSource() buildSource {
	parameters := b.getParameters()
	s := buildSource{
		pull:   parsePullURL(cmp.Or(parameters["ghprbPullLink"], parameters["GITHUB_PR_URL"], parameters["CHANGE_URL"])),
		commit: cmp.Or(parameters["ghprbActualCommit"], parameters["GITHUB_PR_HEAD_SHA"]),
		target: cmp.Or(parameters["ghprbTargetBranch"], parameters["GITHUB_PR_TARGET_BRANCH"], parameters["CHANGE_TARGET"]),
		fork:   unknownFork,
	}
	refs := slices.Sorted(maps.Values(parameters))
	isPullRef := func(ref string) bool { return !strings.ContainsAny(ref, " \n") && pullRefPattern.MatchString(ref) }
	if i := slices.IndexFunc(refs, isPullRef); i >= 0 {
		groups := pullRefPattern.FindStringSubmatch(refs[i])
		s.isPullRequest = true
		s.isMerged = groups[2] == "merge"
		if s.pull.number == 0 {
			s.pull.number, _ = strconv.Atoi(groups[1])
			checkouts := b.listCheckouts()
			if len(checkouts) == 1 && len(checkouts[0].RemoteURLs) > 0 && !s.isMerged {
				s.pull.repository.Server, s.pull.repository.Name = checkout.ParseRemote(checkouts[0].RemoteURLs[0])
				s.commit = checkouts[0].LastBuiltRevision.SHA1
			}
		}
	}
	if _, headRepository := checkout.ParseRemote(parameters["ghprbAuthorRepoGitUrl"]); headRepository != "" {
		s.fork = headRepository
		if strings.EqualFold(headRepository, s.pull.repository.Name) {
			s.fork = ""
		}
	}
	s.isPullRequest = s.isPullRequest || s.pull.number != 0
	return s
}

// listCheckouts returns the Git plugin's actions, one for each commit.
func (b *build) listCheckouts() []buildAction {
	var checkouts []buildAction
	isSeen := map[string]bool{}
	for _, action := range b.Actions {
		if commit := action.LastBuiltRevision.SHA1; commit != "" && !isSeen[commit] {
			isSeen[commit] = true
			checkouts = append(checkouts, action)
		}
	}
	return checkouts
}

// getTree is equal for builds of the same tree, and empty if the tree is unknown.
func (s *buildSource) getTree() string {
	switch {
	case !s.isMerged:
		return s.commit
	case s.baseCommit == "" || s.commit == "":
		return ""
	}
	return s.commit + "+" + s.baseCommit
}

// findRepository returns the repository of the pull request, or else of the checkout of the
// tested commit. Any other checkout may be a shared library's.
func (b *build) findRepository(source buildSource) ci.Repository {
	repository := source.pull.repository
	checkouts := b.listCheckouts()
	for _, action := range checkouts {
		isTested := action.LastBuiltRevision.SHA1 == source.commit
		if source.pull.repository.Name == "" && len(action.RemoteURLs) > 0 && (isTested || len(checkouts) == 1) {
			repository.Server, repository.Name = checkout.ParseRemote(action.RemoteURLs[0])
			repository.IsGuessed = !isTested || len(action.RemoteURLs) > 1
		}
	}
	return repository
}
