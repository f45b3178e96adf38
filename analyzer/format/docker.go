package format

var dockerRules = []rule{
	// A failed RUN has already printed its reason.
	{
		format: "docker", kind: Other, keywords: []string{
			"did not complete successfully: exit code",
			"returned a non-zero code: ", "executor failed running [",
		}, summary: true,
	},
	{
		format: "docker", kind: Dependency, match: dockerError,
		keywords: []string{
			"failed to resolve source metadata", "manifest unknown", "pull access denied",
			"no matching manifest for", "failed to resolve reference",
		},
	},
	{
		format: "docker", kind: Other, keywords: []string{
			"failed to solve: ", "Error response from daemon: ",
			"Cannot connect to the Docker daemon",
		}, match: dockerError,
	},
}

var dockerError = newPattern(`^(?:.*(?:failed to solve|Error response from daemon): |ERROR: )?(?P<message>.*)`)
