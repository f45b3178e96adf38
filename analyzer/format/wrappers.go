package format

// wrapperRules are for task runners, which report that a command failed but not why.
var wrapperRules = []rule{
	{
		format: "make", kind: Other, keywords: []string{": *** "},
		match: newPattern(`^\S*make\S*: \*\*\* (?:\[.*\] |Waiting for)`), summary: true,
	},
	{
		format: "make", kind: Other, keywords: []string{": *** "},
		match: newPattern(`^(?:\S*make\S*|(?P<file>\S+):(?P<line>\d+)): \*\*\* (?P<message>.*?)(?: +Stop\.)?$`),
	},
	{format: "make", kind: Other, keywords: []string{": recipe for target "}, summary: true},
	{format: "ninja", kind: Compile, keywords: []string{"^ninja: build stopped"}, summary: true},
	{
		format: "ninja", kind: Compile, keywords: []string{"^FAILED: "},
		match: newPattern(`^FAILED: (?:\[code=\d+\] )?\S+[./]`), summary: true,
	},
	{
		format: "bazel", kind: Test, keywords: []string{"^//"},
		match: newPattern(`^(?P<test>//\S+) +(?:FAILED|TIMEOUT)(?: in |$)`), summary: true,
	},
	{
		format: "bazel", kind: Compile, keywords: []string{
			" failed: (Exit ",
			"Build did NOT complete successfully",
		}, summary: true,
	},
	{
		format: "tox", kind: Other, keywords: []string{
			": FAIL code ", ": commands failed", "InvocationError",
			"^evaluation failed :(",
		}, summary: true,
	},
	{
		format: "nox", kind: Other, keywords: []string{"^nox > "},
		match: newPattern(` failed(?:\.| with exit code .*)?$`), summary: true,
	},
	{
		format: "task", kind: Other, keywords: []string{
			"^task: Failed to run task", "run failed: command ",
			"^Failed tasks:",
		}, summary: true,
	},
	{
		format: "xcodebuild", kind: Other, keywords: []string{
			"^** BUILD FAILED", "^** TEST FAILED",
			"^** ARCHIVE FAILED",
		}, summary: true,
	},
}
