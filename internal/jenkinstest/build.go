package jenkinstest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// The results of a build, stage or step.
const (
	Success  = "SUCCESS"
	Unstable = "UNSTABLE"
	Failure  = "FAILURE"
	Aborted  = "ABORTED"
)

const buildDuration = 5 * time.Minute

// A Build belongs to a Pipeline if it has Stages, to a matrix project if it has
// Configurations, and otherwise to a freestyle project.
type Build struct {
	// Job is a path such as "job/shop/job/main/", and for a matrix configuration "os=linux/".
	Job     string
	Result  string
	Running bool
	Deleted bool
	Started time.Time
	Agent   string
	// Output is a freestyle build's console, or what a Pipeline prints after its stages.
	Output      string
	Stages      []Stage
	FailedTests []TestCase

	Revision   Revision
	Parameters map[string]string
	// Checkout is the Git plugin's commit, on origin/main of Remote.
	Checkout, Remote string
	ChangedPaths     []string

	// Configurations are added with the build. Triggered builds and Phases must be added before it.
	Configurations, Triggered, Phases []*Build
	Upstream                          *Build

	// Number and URL are set by [Server.AddBuild].
	Number int
	URL    string
}

// A Revision is what a multibranch project built: a branch, or with Target a pull request.
type Revision struct {
	Branch, Commit              string
	Target, Base, Fork, PullURL string
	// HeadOnly means that the head was not merged into the target.
	HeadOnly bool
}

// A TestCase is a failed test in a build's test report.
type TestCase struct {
	// Stage is the name of the stage that recorded it.
	Stage                       string
	Class, Name, Message, Trace string
}

func (b *Build) getPath() string { return fmt.Sprintf("%s%d/", b.Job, b.Number) }

func (b *Build) serveResource(w http.ResponseWriter, r *http.Request, resource string) {
	nodeID := strings.TrimSuffix(strings.TrimPrefix(resource, "execution/node/"), "/log/logText/progressiveText")
	stepLog := b.newFlowGraph().stepLogs[nodeID]
	switch {
	case resource == "api/json":
		writeJSON(w, r, b.encode())
	case resource == "consoleText":
		writeText(w, stripHTML(b.formatConsoleHTML()))
	case resource == "logText/progressiveHtml":
		b.serveProgressiveConsole(w, r)
	case stepLog != "":
		writeText(w, strings.ReplaceAll(stepLog, "\n", "\r\n"))
	case resource == "testReport/api/json" && b.FailedTests != nil:
		writeJSON(w, r, b.encodeTestReport())
	default:
		http.NotFound(w, r)
	}
}

func (b *Build) encodeLink() object {
	return object{"url": advertisedRootURL + b.getPath(), "number": b.Number, "result": b.Result}
}

func encodeLinks(builds []*Build) []object {
	var links []object
	for _, b := range builds {
		links = append(links, b.encodeLink())
	}
	return links
}

func (b *Build) encode() object {
	encoded := b.encodeLink()
	encoded["building"] = b.Running
	encoded["timestamp"] = b.Started.UnixMilli()
	encoded["duration"] = buildDuration.Milliseconds()
	if b.Running {
		encoded["duration"] = 0
	}
	encoded["actions"] = b.encodeActions()

	changeSet := object{}
	if b.ChangedPaths != nil {
		changeSet["items"] = []object{{"commitId": cmp.Or(b.Revision.Commit, b.Checkout), "affectedPaths": b.ChangedPaths}}
	}
	if b.Stages != nil {
		encoded["_class"] = "org.jenkinsci.plugins.workflow.job.WorkflowRun"
		encoded["changeSets"] = []object{changeSet}
		return encoded
	}
	encoded["_class"] = "hudson.model.FreeStyleBuild"
	encoded["changeSet"] = changeSet
	encoded["builtOn"] = b.Agent
	encoded["runs"] = encodeLinks(b.Configurations)
	encoded["subBuilds"] = encodeLinks(b.Phases)
	return encoded
}

func (b *Build) encodeActions() []object {
	actions := []object{
		{},
		{"nodes": b.newFlowGraph().nodes},
		{"triggeredBuilds": encodeLinks(b.Triggered)},
		{"revision": b.Revision.encode()},
	}
	if b.Upstream != nil {
		cause := object{"upstreamUrl": b.Upstream.Job, "upstreamBuild": b.Upstream.Number}
		actions = append(actions, object{"causes": []object{cause}})
	}
	for name, value := range b.Parameters {
		actions = append(actions, object{"parameters": []object{{"name": name, "value": value}}})
	}
	if b.Checkout != "" {
		revision := object{"SHA1": b.Checkout, "branch": []object{{"name": "refs/remotes/origin/main"}}}
		actions = append(actions, object{"lastBuiltRevision": revision, "remoteUrls": []string{b.Remote}})
	}
	if b.FailedTests != nil {
		actions = append(actions, object{"failCount": len(b.FailedTests), "urlName": "testReport"})
	}
	return actions
}

func (r Revision) encode() object {
	head := object{"name": r.Branch, "origin": object{"name": r.Fork}}
	if r.Target == "" {
		return object{"hash": r.Commit, "head": head}
	}
	target := Revision{Branch: r.Target, Commit: r.Base}
	return object{"pullHash": r.Commit, "merge": !r.HeadOnly, "head": head, "target": target.encode()}
}

// encodeTestReport adds a passed test to the failed ones.
func (b *Build) encodeTestReport() object {
	stageStartIDs := b.newFlowGraph().stageStartIDs
	suites := []object{{"cases": []object{{"className": "shop.CartTest", "name": "passes", "status": "FIXED"}}}}
	for _, test := range b.FailedTests {
		testCase := object{
			"className":       test.Class,
			"name":            test.Name,
			"status":          "REGRESSION",
			"errorDetails":    test.Message,
			"errorStackTrace": test.Trace,
		}
		suites = append(suites, object{"enclosingBlocks": []string{stageStartIDs[test.Stage]}, "cases": []object{testCase}})
	}
	return object{"suites": suites}
}
