package format

// coverageRules are the gates of coverage.py, pytest-cov, Jest, nyc, Vitest,
// JaCoCo and SimpleCov.
var coverageRules = []rule{{
	format: "coverage", kind: Test,
	keywords: []string{"overage", "^Rule violated for "},
	match: newPattern(`^(?:ERROR: |FAIL |Jest: )?(?P<message>(?:Coverage failure: |` +
		`Required test coverage .* not reached|Rule violated for ` +
		`|.*[Cc]overage .*(?:does not meet .*threshold|threshold .* not met|` +
		`is below the (?:expected )?(?:minimum|threshold))).*)`),
}}
