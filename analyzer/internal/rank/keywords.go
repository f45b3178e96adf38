package rank

import (
	"strings"
	"sync"
)

// keywordTable lists the phrases of each flag that depends on keywords. A phrase must start a
// word. It must also end one, unless it ends in "*".
var keywordTable = [...]struct {
	flag    lineFlags
	phrases string
}{
	{flagError, `error|errors|errored|err!|[err]|erro[*`},
	{flagFailed, `fail|fails|failed|failing|failure|failures|not ok|unsuccessful*|✗|✖|✕|✘|×|❌|⨯|🚨|⛔|[!]`},
	{flagFatal, `fatal|panic|panicked|abort|aborted|aborting|segmentation fault|segfault|core dumped|killed|` +
		`critical|crash|crashed|exception|traceback|uncaught|unhandled|sigsegv|sigabrt|sigbus|sigkill|sigill|` +
		`out of memory|no space left|deadlock|data race`},
	{flagProblem, `cannot|can't|can not|could not|couldn't|unable to|not found|no such|does not|doesn't|` +
		`do not match|did not|didn't|is not|isn't|are not|aren't|was not|were not|has no|have no|has not|not be|` +
		`not allowed|not permitted|not supported|not set|not defined|not available|not accessible|not supplied|` +
		`not provided|not authorized|not installed|not configured|not enabled|not empty|not valid|not met|` +
		`not signed|not recognized|not executable|nothing to commit|not a valid|no matching|no module|no rule|` +
		`no files|no version*|no longer|never|missing|invalid|unknown|unexpected*|undefined|undeclared|` +
		`unrecogni*|unsupported|unresolved|unmet|unused|unavailable|unreachable|unauthori*|unsatisf*|denied|` +
		`refus*|reject*|forbidden|timed out|exceed*|conflict*|mismatch*|incompatible|illegal|incorrect*|wrong|` +
		`bad|broken|malformed|corrupt*|violat*|too long|too many|too large|too old|too low|too big|is below|` +
		`are below|lacks|has to|have to|less than|over the limit|absent|longer than|more than|must|should|needs|` +
		`need to|is required|are required|requires|duplicate*|already exists|expired|insufficient|rate limit*|` +
		`problem|problems|dead link*|interrupt*|keyboardinterrupt|issues|found no|disallowed|prohibited|` +
		`ambiguous|obsolete|overfull`},
	{flagComparison, `assert*|expect|expected|expects|actual|received|but was|but got|but found|got:|want:|` +
		`wanted|to equal|to be|not equal`},
	{flagStaleFiles, `reformat*|formatted|formatting|misformatted|unformatted|code style|out of date|` +
		`out-of-date|outdated|not up to date|not up-to-date|out of sync|dirty|uncommitted|not committed|` +
		`untracked|not staged|modified|differ|differs|diff in|has changed|have changed|changes detected|misspel*|` +
		`typo|typos|trailing whitespace|license header*|vulnerabilit*|threshold|would be|would have|issues found|` +
		`offenses|unsorted|stale|not clean|not sorted|not formatted|unstaged`},
	{flagSuggestion, `please|did you|forgot|make sure|to fix|try running|you can run|and commit|regenerate|` +
		`re-generate`},
	{flagWarning, `warn|warning|warnings|userwarning|runtimewarning|futurewarning|resourcewarning|deprecat*|` +
		`notice|⚠`},
	{flagNonFatal, `ignored|ignoring|skip|skipped|skipping|retry|retrying|will retry|trying again|non-fatal|` +
		`nonfatal|optional|expected failure*|xfail*|continuing|falling back|fallback|as expected|allowed to fail|` +
		`harmless|cache miss|cache not found|debug|verbose`},
	{flagSuccess, `pass|passed|passing|... ok|[ok]|ok ]|success|successful|successfully|succeeded|done|` +
		`finished|completed|up-to-date|up to date|all good|no issues|no errors|no problems|no warnings|` +
		`no offenses|✓|✔|√|✅`},
	{flagProgress, `download*|installing|installed|compiling|compiled|fetching|resolving|collecting|` +
		`unpacking|extracting|building|running|cloning|checking|copying|creating|generating|loading|linking|` +
		`preparing|processing|setting up|selecting|starting|using|uploading|writing|pulling|adding|removing|` +
		`updating|entering directory|leaving directory|already satisfied|receiving|reading|executing`},
	{flagExitStatus, `exit code|exiting with|exited abnormally|exit status|exit value|exited with|exited (*|` +
		`exitcode|return code|returned code|returned non-zero|non-zero exit|non-zero code|nonzero exit|with code|` +
		`error code 1|failed with exit*|failed with status|command failed|elifecycle|build failed|build failure|` +
		`job failed|task failed|tasks failed|script failed|lifecycle script|run failed|step failed|build stopped|` +
		`subcommand failed|recipe for target|] error 1|] error 2|] error 127|finished: failure|` +
		`finished: unstable|finished: aborted|marked build as|operation was canceled|task was canceled|` +
		`your build has been stopped|test failed. see above|tests failed|there are test failures|` +
		`there were failing tests|some checks failed|compilation failed|compilation error :|` +
		`compilation terminated|could not compile|aborting due to|test failed, to rerun|test run failed|` +
		`evaluation failed|commands failed|invocationerror|rake aborted|failed tasks|` +
		`did not complete successfully|errors occurred|exiting now|exited with an error|command execution failed|` +
		`exit with code|did not complete making|aborting on container exit|finished with error|` +
		`custom container implementation failed|err_pnpm_recursive*`},
	{flagBoilerplate, `[help 1]|re-run maven|to see the full stack|for more information|for more details|` +
		`more information about|complete log of this run|not a problem with|additional logging output|` +
		`failed at the|after correcting the problems|mvn <args>|mvn <goals>|please refer to|please report|` +
		`does not currently take into account|learn more|more at http*|run with --*|get more help|* try:|` +
		`* what went wrong|for documentation about|see full trace|rust_backtrace|please include the following|` +
		`waiting for other jobs|waiting for unfinished jobs|/_logs/*|to see all|npm err! errno|npm err! path|` +
		`npm err! argv|npm err! node|npm err! npm|npm err! cwd|npm err! command|npm error path|npm error command|` +
		`npm error workspace|npm error location|tell the author|npm owner ls|npm bugs|npm err! system|` +
		`this error originates from|this is an issue with the package|see above for|short test summary|` +
		`total time:|finished at:|final memory:|reactor summary|deprecated gradle features|--warning-mode|` +
		`actionable task*|a new release of pip|node.js v*|see the report at`},
}

// loadSummaryWords are, in the singular, the words of lines that only announce failures.
var loadSummaryWords = newWordSet(`a an the some all one more or and of in on to with for there were was is are has have
	had following these this due
	error fail failed failing failure fatal aborted aborting abort found detected occurred encountered reported
	issue problem
	test suite case spec check build job task run execute execution compilation lint linting linter validation step script
	action process command operation stopping exiting info warn during did not pass errored testing time werror
	expected result summary report status detail output see above below total general`)

// loadCountedNouns are the singular nouns that a summary line counts.
var loadCountedNouns = newWordSet(`file test subtest problem issue violation check failure error vulnerabilities
	vulnerability offense example spec link`)

func newWordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[strings.TrimSuffix(word, "s")] = true
		}
		return set
	})
}
