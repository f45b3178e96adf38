package format

// actionsRules match the configuration errors of the GitHub runner and of common actions.
var actionsRules = []rule{
	{
		format: "permission", kind: Other, match: errorLine, errorType: "permission", read: readPermission,
		keywords: []string{
			"Resource not accessible by ", "Input required and not supplied", "Bad credentials",
			"Permission denied (publickey", "remote: Permission to ",
			"could not read Username for", "is not authorized to perform", "Credentials could not be loaded",
			"Unable to locate credentials",
			"Username and password required", "Authentication failed for", "unauthorized: ", "401 Unauthorized",
			"403 Forbidden", "denied: requested access",
			"Unable to get ACTIONS_ID_TOKEN_REQUEST_URL", "Token required because branch is protected",
		},
	},
	{
		format: "actions", kind: Other, match: errorLine,
		keywords: []string{
			"Unable to resolve action ", "Can't find 'action.yml'", "because it uses a deprecated version of",
			"The template is not valid",
			"Unable to download artifact", "Unable to locate executable file: ",
			"Dependencies lock file is not found", "Unable to find Node version",
			"' was not found for ", "Some specified paths were not resolved",
			"an artifact with this name already exists",
		},
	},
}

func readPermission(p *parser, f *Finding) bool {
	return isErrorReport(p.lines[f.Start]) && !isRetryableMessage(p.lines[f.Start])
}
