// Package lazy puts off work that would otherwise slow every start of the program.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles expr on its first call, and panics if it is invalid.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
