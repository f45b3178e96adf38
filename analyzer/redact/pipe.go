package redact

import "regexp"

// echoPattern matches the start of `echo PASSWORD | docker login --password-stdin`.
var echoPattern = regexp.MustCompile(`\b(?:echo|printf)(?: -n)? +(?:"([^"\n]+)"|'([^'\n]+)'|([^\s|]+)) *\|[^|\n]*$`)

// newPipeDetector returns the detector for a secret that is piped to a login command.
func newPipeDetector() detector {
	detect := func(text string, keyword span) (secrets []span, resumeOffset int) {
		windowStart := max(0, keyword.start-maxProbeLength)
		groups := echoPattern.FindStringSubmatchIndex(text[windowStart:keyword.start])
		for i := 2; i < len(groups); i += 2 {
			argument := span{windowStart + groups[i], windowStart + groups[i+1]}
			if argument.length() > 0 && isSecretLiteral(argument.slice(text)) {
				secrets = append(secrets, argument)
			}
		}
		return secrets, keyword.end
	}
	return detector{keywords: []string{"--password-stdin", "--with-token"}, detect: detect}
}
