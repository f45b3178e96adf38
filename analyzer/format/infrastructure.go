package format

import "sync"

// The error types of Infrastructure findings that have no type of their own.
const (
	networkError     = "network"
	serverError      = "server error"
	rateLimitError   = "rate limit"
	DiskFull         = "disk full"
	outOfMemoryError = "out of memory"
	timeoutError     = "timeout"
	runnerLostError  = "runner lost"
)

// infrastructureRules match errors that a code change cannot fix, as operating systems, HTTP
// libraries and CI services print them.
var infrastructureRules = []rule{
	newInfrastructureRule(DiskFull,
		"o space left on device", "ENOSPC: no space", "not enough space on the disk", "Disk quota exceeded",
		"running out of disk space", "o space left on disk", "You don't have enough free space",
		"low on resource: ephemeral-storage"),
	newInfrastructureRule(rateLimitError,
		"rate limit exceeded", "Rate limit exceeded", "secondary rate limit", "toomanyrequests", "Too Many Requests",
		"pull rate limit", "returned error: 429", "code E429", "HTTP Error 429", "HTTP error 429",
		"Received status code 429", "status code: 429", "storage quota has been hit", "over its data quota",
		"exceeded its LFS budget"),
	newInfrastructureRule(outOfMemoryError,
		"OOMKilled", "Out of memory: Kill", "oom-kill", "Cannot allocate memory", "cannot allocate memory",
		"signal: killed", "Killed signal terminated program", "signal: 9, SIGKILL"),
	newInfrastructureRule(timeoutError,
		"has exceeded the maximum execution time", "' has timed out after ",
		"No output has been received in the last", "exceeded the maximum time limit", "execution took longer than",
		"Build timed out (after", "Cancelling nested steps due to timeout", "Too long with no output"),
	newInfrastructureRule(runnerLostError,
		"runner has received a shutdown signal", "lost communication with the server", "Job failed (system failure)",
		"was not acquired by Runner", "hudson.remoting.ChannelClosedException", "Agent went offline during",
		"AgentOfflineException", "Cannot connect to the Docker daemon", "timed out waiting for pod to start",
		"pod failed to come online", "hudson.remoting.RequestAbortedException", "Agent was removed",
		"We stopped hearing from agent"),
	newInfrastructureRule(serverError,
		"502 Bad Gateway", "503 Service Unavailable", "503 Service Temporarily", "504 Gateway Time",
		"500 Internal Server Error", "returned error: 50", "Bad Gateway (502)", "Service Unavailable (503)",
		"Gateway Timeout (504)", "HTTP Error 50", "HTTP error 50", "(HTTP 50", "HTTP response: 50",
		"response code: 50", "Received status code 50", "Return code is: 50", "status code: 50", "code E50",
		"Hash Sum mismatch", "504 Gateway time", "502 Proxy Error", "ERR_PNPM_FETCH_50",
		"returned error: HTTP/1.1 50", "HTTP status: 50", "HTTP status server error (5",
		"does not indicate success: 50", "502 Server Error", "503 Server Error", "504 Server Error",
		"Mirror sync in progress", "remote: Internal Server Error"),
	newInfrastructureRule(networkError,
		"ECONNRESET", "ECONNREFUSED", "ETIMEDOUT", "ESOCKETTIMEDOUT", "EAI_AGAIN", "ENOTFOUND", "ENETUNREACH",
		"EHOSTUNREACH", "socket hang up", "onnection refused", "onnection reset", "onnection timed out",
		"onnect timed out", "Read timed out", "Operation timed out", "i/o timeout", "TLS handshake timeout",
		"Client.Timeout exceeded", "Could not resolve host", "Couldn't resolve host",
		"Temporary failure in name resolution", "Temporary failure resolving", "Name or service not known",
		"no such host", "UnknownHostException", "etwork is unreachable", "o route to host", "Failed to connect to ",
		"spurious network error (", "early EOF", "emote end hung up unexpectedly", "Remote end closed connection",
		"unexpected disconnect while", "Remote host terminated the handshake", "stream error: stream ID",
		"Max retries exceeded with url", "Connection broken: ", "after connection broken by",
		"Empty reply from server", "Timeout was reached", "SSL connect error",
		"network failure seems to have happened", "SSL_ERROR_SYSCALL", "use of closed network connection",
		"client connection lost", "server misbehaving", "failed to lookup address information",
		"HttpClient.Timeout of", "ERR_SOCKET_TIMEOUT", "UND_ERR_CONNECT_TIMEOUT",
		"trouble with your network connection", "HTTP 000 CONNECTION FAILED", "Net::OpenTimeout",
		"Premature end of Content-Length", "transfer closed with ", "was not closed cleanly", "GnuTLS recv error",
		"TLS connection was non-properly terminated", "kex_exchange_identification: ",
		"onnection closed by remote host", "self-signed certificate in certificate chain",
		"self signed certificate in certificate chain"),
}

func newInfrastructureRule(errorType string, keywords ...string) rule {
	return rule{
		format: "infrastructure", kind: Other, keywords: keywords, errorType: errorType, match: errorLine,
		read: readInfrastructureError,
	}
}

var loadInfrastructureIndex = sync.OnceValue(func() *ruleIndex { return newRuleIndex(infrastructureRules) })

func readInfrastructureError(p *parser, f *Finding) bool {
	f.Warning = p.getLevel(f.Start) == "warning" || isRetryableMessage(p.lines[f.Start])
	return isErrorReport(p.lines[f.Start])
}
