package githubtest

import (
	"net/http"
	"slices"
	"testing"
)

func writeBadGateway(w http.ResponseWriter, _ *http.Request) bool {
	WriteError(w, http.StatusBadGateway, "Bad Gateway")
	return true
}

func TestHookHandlesMatchingRequestsWhileActive(t *testing.T) {
	s := New(t)
	var got []int
	recordStatus := func(path string) {
		status, _ := sendRequest(t, s, http.MethodGet, repositoryPath+path, "")
		got = append(got, status)
	}
	s.AddHook(Hook{Method: http.MethodGet, PathSuffix: "/issues", MaxCalls: 1, Handle: writeBadGateway})
	recordStatus("/pulls")
	recordStatus("/issues")
	recordStatus("/issues")
	remove := s.AddHook(Hook{Handle: writeBadGateway})
	recordStatus("/pulls")
	remove()
	recordStatus("/pulls")
	if expected := []int{200, 502, 200, 502, 200}; !slices.Equal(got, expected) {
		t.Errorf("got statuses %v, expected %v", got, expected)
	}
}

func TestFaultThatNeverFiredFailsTest(t *testing.T) {
	t.Run("hook", func(t *testing.T) {
		assertServerFailsTest(t, `PathSuffix="/isues" never fired`, func(s *Server) {
			s.AddHook(Hook{PathSuffix: "/isues", Handle: writeBadGateway})
			sendRequest(t, s, http.MethodGet, repositoryPath+"/issues", "")
		})
	})
	t.Run("injector without requests", func(t *testing.T) {
		assertServerFailsTest(t, "received no request", func(s *Server) { s.FaultInjector = &FaultInjector{FaultRate: 1} })
	})
	t.Run("injector without faults", func(t *testing.T) {
		assertServerFailsTest(t, "fault rate 1e-09 never fired", func(s *Server) {
			s.FaultInjector = &FaultInjector{FaultRate: 1e-9}
			sendRequest(t, s, http.MethodGet, repositoryPath, "")
		})
	})
}
