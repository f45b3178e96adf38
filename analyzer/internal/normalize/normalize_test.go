package normalize

import "testing"

func TestMessageRemovesVolatileValues(t *testing.T) {
	for _, pair := range [][2]string{
		{"2026-01-02T03:04:05Z lease expired", "2026-11-12T13:14:15.5+01:00 lease expired"},
		{"Mon Jan 5 03:04:05 lease expired", "Tue Feb 17 13:14:15 lease expired"},
		{"[1767323045123] lease expired", "[1767409445999] lease expired"},
		{"assert 879.355017454 < 0.1", "assert 12.72575136 < 0.1"},
		{"see _logs/2026-01-02T07_35_01_881Z-debug.log", "see _logs/2026-02-03T21_26_01_520Z-debug.log"},
		{"gave up after 1m30.5s", "gave up after 912 ms"},
		{"took 1 minute 3 seconds", "took 40 seconds"},
		{"open /tmp/TestLoad81234/001/a.json: no such file", "open /tmp/TestLoad9/002/a.json: no such file"},
		{"cannot read '/tmp/tmpk2_x9abc'", "cannot read '/tmp/tmpzzqwerty'"},
		{"/home/runner/work/shop/shop/src/a.py is bad", `D:\a\shop\shop\src\a.py is bad`},
		{"in /var/jenkins/workspace/shop_PR-12", "in /var/jenkins/workspace/shop_main@2"},
		{"<Cart object at 0x7f3a1c2b4d90>", "<Cart object at 0x7f00aa11bb20>"},
		{"expected Cart@1b6d3586", "expected Cart@4554617c"},
		{"request 3f2504e0-4f89-41d3-9a0c-0305e82c3301", "request abcdefab-f86e-11da-bd1a-00112444be1e"},
		{"dial tcp 10.1.0.4:41233: refused", "dial tcp 10.1.7.19:39001: refused"},
		{"connect to localhost:41233", "connect to localhost:39001"},
		{"Pool(host='db', port=5432)", "Pool(host='db', port=49152)"},
		{"cart.go:12:3: undefined: total", "cart.go:40:17: undefined: total"},
		{"cart.ts(12,3): error TS2304", "cart.ts(1,30): error TS2304"},
		{"Cart.java:[4,3] cannot find symbol", "Cart.java:[14,9] cannot find symbol"},
		{"make: *** [Makefile:3: build] Error 1", "make: *** [Makefile:31: build] Error 1"},
		{"bad indent on line 12", "bad indent on line 340"},
		{">  9 | total()", "> 10 | total()"},
		{"12:3  error  no-undef", "7:21  error  no-undef"},
		{"@@ -3,7 +3,6 @@ def total", "@@ -13,7 +13,6 @@ def total"},
		{"1) cart adds", "12) cart adds"},
		{"#9 1.250 unpacking", "#12 0.532 unpacking"},
		{"[gw0] [  5%] [3/40] ok", "[gw1] [100%] [17/41] ok"},
		{"==== 1 failed, 3 passed ====", "======= 1 failed, 715 passed ======="},
	} {
		first, second := Line(pair[0], Message), Line(pair[1], Message)
		if first != second {
			t.Errorf("got %q and %q, expected equal texts", first, second)
		}
	}
}

func TestEveryLevelDistinguishesErrors(t *testing.T) {
	for _, pair := range [][2]string{
		{"assert 5 == 4", "assert 6 == 4"},
		{"assert -1 == 4", "assert 1 == 4"},
		{"exit code 1", "exit code 137"},
		{"2 failed", "3 failed"},
		{"acme/api:v2.15.0-rc2-f4e5d6c not found", "acme/api:v2.15.0-rc2-a1b2c3d not found"},
		{"acme/api:f4e5d6c not found", "acme/api:a1b2c3d not found"},
		{"acme/api:20260101 not found", "acme/api:20260102 not found"},
		{"acme/api:2026-01-01 not found", "acme/api:2026-01-02 not found"},
		{"acme/api:nightly-2026-01-01 not found", "acme/api:nightly-2026-01-02 not found"},
		{"acme/shop.api:1234 not found", "acme/shop.api:1235 not found"},
		{"postgres:15 not found", "postgres:16 not found"},
		{"actions/cache@8f4b7f8 not found", "actions/cache@1b6d358 not found"},
		{"Shop.Core 1.2.3.4 not found", "Shop.Core 1.2.3.5 not found"},
		{"requires openssl 1.1.1m", "requires openssl 1.1.1s"},
		{"/tmp/out/shop-1.2.rpm is corrupt", "/tmp/out/shop-1.3.rpm is corrupt"},
		{"/tmp/build/cart/a.py is bad", "/tmp/build/tax/a.py is bad"},
		{"/home/runner/work/shop/shop/cart/a.py", "/home/runner/work/shop/shop/tax/a.py"},
		{"GET https://example.com/a?page=1", "GET https://example.com/a?page=2"},
	} {
		for _, level := range []Level{TestName, Message, Output} {
			if normalized := Line(pair[0], level); normalized == Line(pair[1], level) {
				t.Errorf("level %d: got %q for both %q and %q, expected different texts", level, normalized,
					pair[0], pair[1])
			}
		}
	}
}

func TestLevelsRemoveMoreValuesInOrder(t *testing.T) {
	const line = "cart.py:12 waited 5s for 20 kB"
	for level, expected := range map[Level]string{
		TestName: "cart.py:# waited 5s for 20 kB",
		Message:  "cart.py:# waited # for 20 kB",
		Output:   "cart.py:# waited # for #",
	} {
		if got := Line(line, level); got != expected {
			t.Errorf("level %d: got %q, expected %q", level, got, expected)
		}
	}
}

func TestRelativePath(t *testing.T) {
	const expected = "src/workspace/a/b.go"
	for _, root := range []string{
		"/home/runner/work/shop/shop/", `D:\a\shop\shop\`, "/__w/shop/shop/", "file:///Users/runner/work/shop/shop/",
		"/srv/runner/_work/shop/shop/", "/github/workspace/", "/home/travis/build/octo/shop/", "/builds/octo/shop/",
		"/var/lib/jenkins/workspace/shop_PR-1/", "./",
	} {
		if got := RelativePath(root + expected); got != expected {
			t.Errorf("root %s: got %q, expected %q", root, got, expected)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("Mon, 12 Jan 2026 1:02:03 /tmp/a1/b.go:3:4 0x1f 1m3s [1/2] file:///a/b/c/ d")
	f.Fuzz(func(t *testing.T, line string) {
		const prefix = "# "
		expected := prefix + Line(line, Output)
		if got := string(Append([]byte(prefix), line, Output)); got != expected {
			t.Errorf("got %q, expected %q", got, expected)
		}
	})
}
