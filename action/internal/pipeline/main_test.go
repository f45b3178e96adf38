package pipeline_test

import (
	"flag"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	// The command line can override these defaults. The checks run for each fixture, field and syntax.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "5"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}
