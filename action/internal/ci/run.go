package ci

import "time"

// A Conclusion is how a run or a job ended.
type Conclusion int

// The conclusions.
const (
	Running Conclusion = iota
	Passed
	Failed
	Cancelled
	// Skipped also covers a run that awaits approval, or is stale.
	Skipped
)

func (c Conclusion) String() string {
	return [...]string{"running", "passed", "failed", "cancelled", "skipped"}[c]
}

// A Run is one attempt of a workflow run, or one build.
type Run struct {
	// ID distinguishes it from every other run and attempt.
	ID string
	// Name is the workflow's, for display.
	Name string
	URL  string
	// LatestAttemptURL, if not empty, shows whichever attempt is the latest.
	LatestAttemptURL string
	// Workflow is equal for runs that have the same jobs, on any branch.
	Workflow string
	// Variant, if not empty, is equal for runs that were given the same parameters.
	Variant string
	// StatusKey is equal for runs of which only the latest counts for a pull request.
	StatusKey string
	// Number increases with each run of a StatusKey, and Attempt with each re-run of it.
	Number  int64
	Attempt int

	Conclusion Conclusion
	// Created is when the first attempt started, and Started when this one did.
	Created, Started time.Time
	// Ended is zero while the run is in progress.
	Ended time.Time

	Repository Repository
	// Branch is the tested branch: for a pull request, its head.
	Branch string
	// DefaultBranch is the branch that changes are merged into, if known without a request.
	DefaultBranch string
	// Head is the tested commit, before any merge.
	Head string
	// Tree is equal for runs of identical code, and empty if that is unknown.
	Tree string
	// Merge is the merge commit that was checked out, if a log shows it.
	Merge Merge
	// Origin is what brought Head to the branch, if known without a request.
	Origin Link
	// Fork identifies the repository that the code came from, if it is another.
	Fork string
	Pull PullRef

	// IsProposed marks the run of a pull request.
	IsProposed bool
	// IsQueued marks the run of a merge queue.
	IsQueued bool
	// IsDownstream marks a run that is a part of the run that started it.
	IsDownstream bool
	// ContainsSelf is true if culprit is running as a step of this run.
	ContainsSelf bool

	Cost Cost
}

// A Cost estimates the requests that reading a run takes.
type Cost struct {
	ListJobs int
	// OpenLog is for each log. It is 0 if ListJobs includes the logs.
	OpenLog int
}

// A Merge is a pull request's head merged into the tip of its target.
type Merge struct{ Head, Base string }

// A Link is a page and its display name.
type Link struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// A Repository is a repository on a code host, or zero if a run's is unknown.
type Repository struct {
	// Server is the web URL of the host, such as https://github.com.
	Server string
	// Name is OWNER/REPO.
	Name string
	// IsGuessed is true if the run checked it out, but may have tested another repository.
	IsGuessed bool
}

// IsDecided reports whether the run showed its code to pass or to fail.
func (r *Run) IsDecided() bool { return r.Conclusion == Passed || r.Conclusion == Failed }

// IsOnBranch reports whether the run tested branch itself, not a proposed change to it.
func (r *Run) IsOnBranch(branch string) bool {
	return r.Fork == "" && !r.IsProposed && r.Branch == branch
}

// HasSameBranch reports whether two runs tested one branch of one repository.
func (r *Run) HasSameBranch(other *Run) bool {
	return r.Fork == other.Fork && r.Branch == other.Branch
}

// IsAttemptOf reports whether two runs are attempts of the same run.
func (r *Run) IsAttemptOf(other *Run) bool {
	return r.StatusKey == other.StatusKey && r.Number == other.Number
}

// Precedes reports whether r was created before other.
func (r *Run) Precedes(other *Run) bool {
	if r.Created.Equal(other.Created) {
		return r.Number < other.Number
	}
	return r.Created.Before(other.Created)
}
