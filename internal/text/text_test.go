package text

import "testing"

func TestTruncate(t *testing.T) {
	for maxBytes, expected := range []string{"", "a", "a", "aé", "aé", "aé", "aé", "aé🚀", "aé🚀"} {
		if got := Truncate("aé🚀", maxBytes); got != expected {
			t.Errorf("maxBytes %d: got %q, expected %q", maxBytes, got, expected)
		}
	}
}

func TestCollapseWhitespace(t *testing.T) {
	if got, expected := CollapseWhitespace(" a \t\r\n b\n"), "a b"; got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

func TestContainsWord(t *testing.T) {
	for _, test := range []struct {
		text, substring string
		expected        bool
	}{
		{"in test_pay.", "test_pay", true},
		{"in test_payout", "test_pay", false},
		{"my_test_pay", "test_pay", false},
		{"test_payout, then test_pay", "test_pay", true},
		{"café", "caf", false},
		{"a.b", ".", true},
		{"接続に失敗しました", "失敗", true},
	} {
		if got := ContainsWord(test.text, test.substring); got != test.expected {
			t.Errorf("ContainsWord(%q, %q): got %t, expected %t", test.text, test.substring, got, test.expected)
		}
	}
}
