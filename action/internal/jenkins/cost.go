package jenkins

// estimateRequests estimates the requests for the jobs and logs of b, assuming that it has the structure of reference.
func estimateRequests(b, reference *build, failedNodes []*jobNode) int {
	const maxEstimate = 9
	requestCount := 0
	addIf := func(condition bool, requests int) {
		if condition {
			requestCount += requests
		}
	}
	hasFailed := b.Result != resultSuccess
	isCounted := map[*build]bool{}
	for _, node := range failedNodes {
		if !isCounted[node.build] {
			addIf(node.build != reference && (hasFailed || node.build.isPipeline()), 1) // The downstream build.
			addIf(node.build.isPipeline(), 1)                                           // Its stages.
			addIf(hasFailed, 1)                                                         // Its console.
			addIf(hasFailed && node.build.hasFailedTests(), 1)                          // Its test report.
		}
		isCounted[node.build] = true
		addIf(hasFailed && node.hasStepLogs, 2)
	}
	// A Pipeline's downstream builds are found in its stages and in both its consoles.
	addIf(!isCounted[reference] && b.isPipeline(), 3)
	return min(requestCount, maxEstimate)
}
