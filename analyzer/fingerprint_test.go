package analyzer

import "testing"

func TestFingerprintIgnoresVolatileValues(t *testing.T) {
	for _, pair := range [][2]string{
		{"2026-01-02T03:04:05Z lease expired", "2026-11-12T13:14:15.5Z lease expired"},
		{"open /tmp/TestLoad81234/001/a.json: no such file", "open /tmp/TestLoad9/002/a.json: no such file"},
		{"cannot read '/tmp/tmpk2_x9abc'", "cannot read '/tmp/tmpzzqwerty'"},
		{`cannot read C:\Users\RUNNER~1\AppData\Local\Temp\tmpab\a.json`, "cannot read /var/folders/x1/T/tmpcd/a.json"},
		{"/home/runner/work/shop/shop/a.py is bad", `D:\a\shop\shop\a.py is bad`},
		{"nil map at 0xc000123456", "nil map at 0xc0009abcde"},
		{"expected Cart@1b6d3586", "expected Cart@4554617c"},
		{"dial tcp 127.0.0.1:41233: connection refused", "dial tcp [::1]:39001: connection refused"},
		{"listen EADDRINUSE: address already in use :::3000", "listen EADDRINUSE: address already in use :::41234"},
		{"connect to db:5432 failed", "connect to db:49152 failed"},
		{"Pool(host='db', port=5432) gave up", "Pool(host='db', port=49152) gave up"},
		{"cart.go:12:3: undefined: total", "cart.go:40:17: undefined: total"},
		{"cart.ts(12,3): error TS2304", "cart.ts(1,30): error TS2304"},
		{"bad indent on line 12", "bad indent on line 340"},
		{"gave up after 1m30.5s", "gave up after 912 ms"},
		{"request 3f2504e0-4f89-41d3-9a0c-0305e82c3301 failed", "request a8098c1a-f86e-11da-bd1a-00112444be1e failed"},
		{"no tree 3f786850e387550f", "no tree 89e6c98d92887913"},
	} {
		if Fingerprint(pair[0]) != Fingerprint(pair[1]) {
			t.Errorf("got %q and %q, expected equal texts", normalizeVolatileTokens(pair[0]),
				normalizeVolatileTokens(pair[1]))
		}
	}
}

func TestFingerprintDistinguishesErrors(t *testing.T) {
	for _, pair := range [][2]string{
		{"HTTP 403", "HTTP 503"},
		{"exit code 1", "exit code 137"},
		{"error TS2304", "error TS2305"},
		{"KeyError: 'price'", "KeyError: 'total'"},
		{"assert 1 == 2", "assert 1 != 2"},
		{"No module named 'boto3'", "No module named 'urllib3'"},
		{"open /srv/app/a.json: no such file", "open /srv/app/b.json: no such file"},
		{"open /tmp/x1/a.json: no such file", "open /tmp/x1/b.json: no such file"},
		{"requires Go 1.22", "requires Go 1.24"},
		{"GET https://example.com/a failed", "GET https://example.org/a failed"},
	} {
		if Fingerprint(pair[0]) == Fingerprint(pair[1]) {
			t.Errorf("got one fingerprint for %q and %q, expected two", pair[0], pair[1])
		}
	}
	one := Failure{Headline: "assert False", Tests: []string{"a.py::test_load"}}
	other := Failure{Headline: "assert False", Tests: []string{"a.py::test_save"}}
	if one.computeFingerprint() == other.computeFingerprint() {
		t.Error("got one fingerprint for the assertions of two tests, expected two")
	}
}
