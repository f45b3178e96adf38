package main

import "testing"

func TestShowsEdit(t *testing.T) {
	const patch = `diff --git a/price.py b/price.py
--- a/price.py
+++ b/price.py
@@ -10,4 +10,3 @@
 net = 1
-tax = 2
+tax = 3
-total = net + tax
 print(total)
`
	r, err := parseRange("base", "head", patch)
	if err != nil {
		t.Fatal(err)
	}
	tests := []struct {
		name     string
		edit     edit
		expected bool
	}{
		{"added line", edit{Path: "price.py", Line: 11, Old: "4", New: "3"}, true},
		{"deleted line", edit{Path: "price.py", Line: 12, Delete: 1}, true},
		{"restored line", edit{Path: "price.py", Line: 10, Old: "2", New: "1"}, false},
		{"restored file", edit{Path: "tax.py", Line: 11, Old: "2", New: "1"}, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if actual := r.showsEdit(test.edit); actual != test.expected {
				t.Errorf("showsEdit(%+v) = %t, expected %t", test.edit, actual, test.expected)
			}
		})
	}
}
