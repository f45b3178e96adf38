package trust

import "testing"

func TestTokenIsSentOnlyToItsOwnHost(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // Without the gh command.
	for _, name := range []string{"GITHUB_ACTIONS", "GITHUB_API_URL", "GITHUB_TOKEN", "INPUT_TOKEN", "GH_HOST"} {
		t.Setenv(name, "")
	}
	t.Setenv("GH_TOKEN", "public-token")
	for server, expected := range map[string]string{
		"https://github.com":             "public-token",
		"https://github.com.example.com": "",
		"https://git.example.com":        "",
	} {
		if token := FindGitHubCredentials(server).Token; token != expected {
			t.Errorf("token for %s is %q, expected %q", server, token, expected)
		}
	}
}
