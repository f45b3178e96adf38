package analyzer_test

import (
	"fmt"
	"log"
	"strings"

	"example.com/culprit/analyzer"
)

func ExampleAnalyze() {
	build := strings.NewReader(`go: downloading golang.org/x/text v0.21.0
# example.com/shop/cart
cart/cart.go:14:9: undefined: sumPrices
make: *** [Makefile:3: build] Error 1
`)
	failures, err := analyzer.Analyze(build, analyzer.Options{})
	if err != nil {
		log.Fatal(err)
	}
	cause := failures[0]
	fmt.Printf("%s error on line %d of the log\n", cause.Kind, cause.HeadlineLine)
	fmt.Println(cause.Frames[0].File, cause.Frames[0].Line)
	// Output:
	// compile error on line 3 of the log
	// cart/cart.go 14
}

func ExampleExtract() {
	issue := `It stopped working today:

Traceback (most recent call last):
  File "shop/config.py", line 3, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'
`
	for _, failure := range analyzer.Extract(issue) {
		fmt.Println(failure.Headline)
	}
	// Output: ModuleNotFoundError: No module named 'yaml'
}

func ExampleFingerprint() {
	monday := analyzer.Fingerprint("dial tcp 10.0.3.7:41234: i/o timeout after 30s")
	tuesday := analyzer.Fingerprint("dial tcp 10.0.9.2:50112: i/o timeout after 31s")
	fmt.Println(monday == tuesday)
	// Output: true
}
