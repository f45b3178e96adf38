package format

var shellRules = []rule{
	{
		format: "shell", kind: Other, keywords: []string{"ommand not found", ": not found", "is not recognized as "},
		match: newPattern(`^(?:\S+: (?:line )?\d+: |\S*sh: |make\S*: )?(?P<message>\S+: ` +
			`(?P<type>(?:[Cc]ommand )?not found)|.* is not recognized as (?:an internal|(?:the|a) name of).*)$`),
	},
	{
		format: "shell", kind: Infrastructure, keywords: []string{"Killed"},
		match:     newPattern(`^(?:\S+: line \d+: +\d+ )?(?P<message>Killed(?:: 9)?(?:  .*)?)$`),
		errorType: outOfMemoryError,
	},
	{
		format: "shell", kind: Crash, keywords: []string{
			"Segmentation fault", "Aborted", "Illegal instruction",
			"Bus error", "Abort trap",
		},
		match: newPattern(`^(?:\S+: line \d+: +\d+ )?(?P<message>(?P<type>Segmentation fault|Aborted|` +
			`Illegal instruction|Bus error|Abort trap)(?:: \d+)?(?: +\(core dumped\).*|  .*)?)$`),
	},
	{
		format: "shell", kind: Other, keywords: []string{": line "},
		match: newPattern(`^(?P<file>\S*sh|\S*/\S+): (?:eval: )?line (?P<line>\d+): (?P<message>.*)`),
		read:  readShellError,
	},
	{
		format: "shell", kind: Other, keywords: []string{
			": No such file or directory", ": Permission denied",
			": File exists",
		},
		match: newPattern(`^(?:/usr)?(?:/bin/)?[a-z][\w.-]*(?:\[\d\])?: .*: ` +
			`(?P<type>No such file or directory|Permission denied|File exists)$`),
	},
	{format: "curl", kind: Other, keywords: []string{"curl: ("}, match: newPattern(`(?P<message>curl: \(\d+\) .*)`)},
}

// readShellError removes the location if the CI service generated the script.
func readShellError(_ *parser, f *Finding) bool {
	file := f.Frames[0].File
	if contains(file, "/_temp/", "/tmp/", "@tmp/", "/.travis/", "/bin/") || !contains(file, ".", "/") {
		f.Frames = nil
	}
	return !hasPrefix(f.Message, "warning: ")
}
