package jenkins

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"example.com/culprit/action/internal/ci"
)

// The results of a build.
const (
	resultSuccess  = "SUCCESS"
	resultUnstable = "UNSTABLE"
	resultFailure  = "FAILURE"
	resultAborted  = "ABORTED"
)

// A build is one run of a Pipeline, freestyle, matrix or multijob project.
type build struct {
	Class               string `json:"_class"`
	URL                 string
	Number              int
	Result              string
	Building            bool
	Timestamp, Duration int64
	BuiltOn             string
	// Runs are the cells of a matrix, and SubBuilds the phases of a multijob.
	Runs, SubBuilds []buildLink
	Actions         []buildAction
	ChangeSet       changeSet
	ChangeSets      []changeSet
}

// A buildLink is another build, as a build lists it.
type buildLink struct {
	URL, Result string
	Number      int
}

type changeSet struct{ Items []commit }

type commit struct {
	CommitID      string
	AffectedPaths []string
}

// A buildAction is what one plugin has recorded on a build. Each plugin sets only its own fields.
type buildAction struct {
	Causes []struct {
		UpstreamURL   string
		UpstreamBuild int
	}
	Parameters []struct {
		Name  string
		Value any
	}
	FailCount         int
	URLName           string
	TriggeredBuilds   []buildLink
	RemoteURLs        []string
	LastBuiltRevision struct {
		SHA1   string
		Branch []struct{ Name string }
	}
	Revision revision
}

func (b *build) getRef() buildRef { return parseBuildRef(b.URL) }

func (b *build) isPipeline() bool {
	return b.Class == "org.jenkinsci.plugins.workflow.job.WorkflowRun"
}

func (b *build) getStartTime() time.Time { return time.UnixMilli(b.Timestamp).UTC() }

// getEndTime is zero while the build runs.
func (b *build) getEndTime() time.Time {
	if b.Building {
		return time.Time{}
	}
	return time.UnixMilli(b.Timestamp + b.Duration).UTC()
}

// getID includes the start time, because a recreated job restarts its build numbers at 1.
func (b *build) getID() string { return fmt.Sprint(b.getRef().getPath(), b.Timestamp) }

func isFailed(result string) bool { return result == resultFailure || result == resultUnstable }

// listUpstreams returns the builds that started this one.
func (b *build) listUpstreams() []buildRef {
	var refs []buildRef
	for _, action := range b.Actions {
		for _, cause := range action.Causes {
			// The Rebuild plugin names the repeated build as the upstream one.
			if jobPath := parseBuildRef(cause.UpstreamURL).jobPath; jobPath != "" && jobPath != b.getRef().jobPath {
				refs = append(refs, newBuildRef(jobPath, cause.UpstreamBuild))
			}
		}
	}
	return refs
}

// getParameters omits the parameters without a value, such as passwords.
func (b *build) getParameters() map[string]string {
	values := map[string]string{}
	for _, action := range b.Actions {
		for _, parameter := range action.Parameters {
			if parameter.Value != nil {
				values[parameter.Name] = fmt.Sprint(parameter.Value)
			}
		}
	}
	return values
}

func (b *build) hasFailedTests() bool {
	return slices.ContainsFunc(b.Actions, func(a buildAction) bool { return a.FailCount > 0 && a.URLName == "testReport" })
}

// listCommits returns the commits since the job's previous build.
func (b *build) listCommits() []commit {
	var commits []commit
	for _, set := range append([]changeSet{b.ChangeSet}, b.ChangeSets...) {
		commits = append(commits, set.Items...)
	}
	return commits
}

func (b *build) listChangedPaths() []string {
	var paths []string
	for _, c := range b.listCommits() {
		paths = append(paths, c.AffectedPaths...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// getWorkflowName is the same for a build of any branch of the project.
func (b *build) getWorkflowName() string {
	return b.getRef().formatName(b.getSource().branchJobPath != "")
}

// getOrigin returns the one commit since the previous build, as the build at url lists it, or zero.
func (b *build) getOrigin(url string) ci.Link {
	if commits := b.listCommits(); len(commits) == 1 {
		return ci.Link{Name: fmt.Sprintf("%.7s", commits[0].CommitID), URL: url + "changes"}
	}
	return ci.Link{}
}

// hashParameters is equal for builds with the same parameters, and reveals none of them.
func (b *build) hashParameters() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, b.getParameters())))
}
