// Package lazy keeps the compiling of patterns out of the program's start, since most commands need few of them.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles pattern at its first call, and panics if that is not valid.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
