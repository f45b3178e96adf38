package githubtest

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// FaultInjector injects latency and seeded random faults of each kind that GitHub's API has.
// The test fails if its fault rate is positive and it injects no fault.
type FaultInjector struct {
	Seed uint64
	// FaultRate is the probability that a request fails.
	FaultRate float64
	// Latency is the maximum delay of a request, and also of its response.
	Latency time.Duration
	// WriteLatency is the maximum additional delay of a write, during which later writes can complete.
	WriteLatency time.Duration
	// StallDuration is how long a stalled connection stays open.
	StallDuration time.Duration
	// RetryAfter is the Retry-After value of a rate-limit response.
	RetryAfter time.Duration
	// OnStallTimeout, if set, is called when a client has waited until the end of a stall.
	OnStallTimeout func(*http.Request)
	// Observe, if set, is called before and after a request is handled. It reports
	// whether the client is still connected.
	Observe func(r *http.Request, handled bool) bool

	fired atomic.Bool

	mu sync.Mutex
	// requestCounts counts requests by client and path, so that a request's
	// fault does not depend on how other requests were scheduled.
	requestCounts map[string]uint64
}

type faultKind int

// The first three faults occur before a request is handled, and the others after.
const (
	requestDropped faultKind = iota
	serverError
	rateLimited
	responseDropped
	responseStalled
	badGateway
	bodyStalled
	bodyTruncated
	bodyTruncatedByProxy
	noFault
)

func (f *FaultInjector) newRandom(r *http.Request) *rand.Rand {
	key := r.UserAgent() + describeRequest(r)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.requestCounts == nil {
		f.requestCounts = map[string]uint64{}
	}
	f.requestCounts[key]++
	return rand.New(rand.NewPCG(f.Seed, uint64(hashID(key))<<32|f.requestCounts[key]))
}

func (f *FaultInjector) serveRequest(w http.ResponseWriter, r *http.Request, next http.Handler) {
	random := f.newRandom(r)
	fault := noFault
	if random.Float64() < f.FaultRate {
		fault = faultKind(random.IntN(int(noFault)))
		f.fired.Store(true)
	}

	sleepUpTo(random, f.Latency)
	if r.Method != http.MethodGet && r.URL.Path != graphQLPath {
		sleepUpTo(random, f.WriteLatency)
	}
	f.notifyObserver(r, false)
	response := httptest.NewRecorder()
	switch fault {
	case requestDropped:
		abortConnection()
	case serverError:
		WriteError(response, chooseStatus(random, 500, 502, 503, 504), "Server Error")
	case rateLimited:
		f.writeRateLimitError(response, chooseStatus(random, http.StatusForbidden, http.StatusTooManyRequests))
	default:
		next.ServeHTTP(response, r)
		f.notifyObserver(r, true)
	}
	sleepUpTo(random, f.Latency)

	truncatedLength := random.IntN(max(response.Body.Len()-1, 1))
	if random.IntN(2) == 0 {
		truncatedLength = 0
	}
	f.writeResponse(w, r, response, fault, truncatedLength)
}

func (f *FaultInjector) notifyObserver(r *http.Request, handled bool) {
	if f.Observe != nil && !f.Observe(r, handled) {
		abortConnection()
	}
}

func (f *FaultInjector) writeRateLimitError(w http.ResponseWriter, status int) {
	w.Header().Set("Retry-After", strconv.Itoa(int(f.RetryAfter.Seconds())))
	writeJSON(w, status, object{
		"message": "You have exceeded a secondary rate limit.",
		"documentation_url": "https://docs.github.com/rest/overview/rate-limits-for-the-rest-api" +
			"#about-secondary-rate-limits",
	})
}

// writeResponse applies fault to response. A fault that truncates the body keeps truncatedLength bytes.
func (f *FaultInjector) writeResponse(
	w http.ResponseWriter, r *http.Request, response *httptest.ResponseRecorder, fault faultKind, truncatedLength int,
) {
	switch fault {
	case badGateway:
		http.Error(w, "<html>Bad gateway</html>", http.StatusBadGateway)
	case bodyTruncatedByProxy:
		// A client cannot detect this fault in a plain-text log, so logs are exempt.
		if !r.URL.Query().Has("sig") {
			response.Body.Truncate(truncatedLength)
		}
		writeRecorded(w, response)
	case bodyStalled, bodyTruncated:
		maps.Copy(w.Header(), response.Header())
		w.Header().Set("Content-Length", strconv.Itoa(response.Body.Len()))
		w.WriteHeader(response.Code)
		_, _ = w.Write(response.Body.Bytes()[:truncatedLength])
		_ = http.NewResponseController(w).Flush()
		if fault == bodyStalled && response.Body.Len() > 0 {
			f.stallConnection(r)
		}
		abortConnection()
	case responseStalled:
		f.stallConnection(r)
		abortConnection()
	case responseDropped:
		abortConnection()
	default:
		writeRecorded(w, response)
	}
}

func (f *FaultInjector) stallConnection(r *http.Request) {
	select {
	case <-r.Context().Done():
	case <-time.After(f.StallDuration):
		if f.OnStallTimeout != nil {
			f.OnStallTimeout(r)
		}
	}
}

func sleepUpTo(random *rand.Rand, maxDelay time.Duration) {
	time.Sleep(time.Duration(random.Float64() * float64(maxDelay)))
}

func chooseStatus(random *rand.Rand, statuses ...int) int {
	return statuses[random.IntN(len(statuses))]
}

func abortConnection() { panic(http.ErrAbortHandler) }
