package githubtest

import (
	"net/http"
	"strings"
	"testing"
)

func TestMultiSelectPropertyIsOptional(t *testing.T) {
	for _, expected := range []bool{false, true} {
		s := New(t)
		s.HasMultiSelectProperty = expected
		_, body := sendRequest(t, s, http.MethodGet, repositoryPath, "")
		if got := strings.Contains(body, `"custom_properties":{"teams":[`); got != expected {
			t.Errorf("repository has a multi-select property: got %v, expected %v", got, expected)
		}
	}
}
