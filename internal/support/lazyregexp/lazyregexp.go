// Package lazyregexp compiles a pattern on first use, so that a run pays only for those that it needs.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that gives the compiled pattern.
func New(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
