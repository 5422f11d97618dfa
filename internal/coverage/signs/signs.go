// Package signs is the one table of what makes something that gkeplan cannot read look like GKE. A sign is a
// guess, so it can only add a gap: no row cancels another.
package signs

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// Sort is what a sign is looked for in.
type Sort int

// The sorts.
const (
	// File is a file of the repository.
	File Sort = iota
	// Source is a remote chart, base or repository. Its text is the values and patches that it is given.
	Source
	// Module is a remote Terraform module. Its name is its address and label, and its text the names of its arguments.
	Module
)

type pattern = func() *regexp.Regexp

// Sign is one row. All the tests that it has must hold.
type Sign struct {
	In Sort
	// Name and Text are expressions. Marker is a quick test that comes before Text and Object.
	Name, Text pattern
	Marker     krm.Marker
	// Object matches "apiVersion kind" of an object in parsed YAML, at any depth. In a template, its lines are matched.
	Object pattern
	// IsWrapped means that the object must lie inside a document of a kind that gkeplan does not follow.
	IsWrapped bool

	// The rest is for files.

	// Says completes "it ...", and Remedy says what would close the gap.
	Says, Remedy string
	// EvenIfRead means that a unit which reads the file does not plan what the sign found.
	EvenIfRead bool
	// Project holds the names of the files that mark the root of its project.
	Project []string
	// Related matches the files that it can import, or be imported by.
	Related pattern
	// Values matches the files that can give it values from anywhere in the repository.
	Values pattern

	// Matches and Misses are examples, which run as tests.
	Matches, Misses []Example
}

// Example is a name and a text.
type Example struct{ Name, Text string }

// Subject is what is tested. Its text and documents are asked for only if a row needs them.
type Subject struct {
	Name string
	Text func() []byte
	// Documents is for files.
	Documents func() (documents []any, parses bool)
}

// Find returns the first row that a subject matches, or nil.
func Find(in Sort, subject Subject) *Sign {
	for _, sign := range Table {
		if sign.In == in && sign.Test(subject) {
			return sign
		}
	}
	return nil
}

// InSource reports whether a remote chart, base or repository has a sign in its name, or in what it is given.
func InSource(name string, given []byte) bool {
	return Find(Source, Subject{Name: name, Text: func() []byte { return given }}) != nil
}

// InModule reports whether a remote module has a sign in its address, its label, or the names of its arguments.
func InModule(address, label string, arguments []string) bool {
	address, _, _ = strings.Cut(address, "?")
	text := func() []byte { return []byte(strings.Join(arguments, "\n")) }
	return Find(Module, Subject{Name: address + " " + label, Text: text}) != nil
}

// Test reports whether a subject has the sign.
func (s *Sign) Test(subject Subject) bool {
	switch {
	case s.Name != nil && !s.Name().MatchString(subject.Name):
		return false
	case s.Marker != nil && !s.Marker(subject.Text()):
		return false
	case s.Text != nil && !s.Text().Match(subject.Text()):
		return false
	case s.Object == nil:
		return true
	}
	documents, parses := subject.Documents()
	if !parses {
		return !s.IsWrapped && s.isSpeltIn(string(subject.Text()))
	}
	return slices.ContainsFunc(documents, func(document any) bool {
		isUnfollowed := typeOf(document) != "" && !followedWrapper().MatchString(typeOf(document))
		return (isUnfollowed || !s.IsWrapped) && s.holdsObject(document)
	})
}

// typeOf returns "apiVersion kind", or "" for a value that is no object.
func typeOf(value any) string {
	apiVersion, kind := jsontree.String(value, "apiVersion"), jsontree.String(value, "kind")
	if apiVersion == "" || kind == "" {
		return ""
	}
	return apiVersion + " " + kind
}

func (s *Sign) holdsObject(value any) bool {
	switch value := value.(type) {
	case jsontree.Object:
		isObject := value["spec"] != nil && s.Object().MatchString(typeOf(value))
		return isObject || slices.ContainsFunc(slices.Collect(maps.Values(value)), s.holdsObject)
	case []any:
		return slices.ContainsFunc(value, s.holdsObject)
	case string: // a template of an object
		return strings.Contains(value, "spec") && s.isSpeltIn(value)
	}
	return false
}

// IsTemplate reports whether a file is a template or a configuration program, by its name.
func IsTemplate(name string) bool {
	return templateFile().MatchString(name) || programFile().MatchString(name)
}

// MayBeImported reports whether some row counts a file as related to those that it marks.
func MayBeImported(name string) bool {
	return slices.ContainsFunc(Table, func(s *Sign) bool { return s.Related != nil && s.Related().MatchString(name) })
}

// ProjectFiles returns the names that mark the root of any row's project.
var ProjectFiles = sync.OnceValue(func() (names []string) {
	for _, sign := range Table {
		names = append(names, sign.Project...)
	}
	return names
})

var typeKey = lazyregexp.New(`\b(apiVersion|kind)["']?\s*:\s*["']?([\w./-]+)`)

// isSpeltIn looks for the object in a text that does not parse. It pairs every apiVersion there with every kind.
func (s *Sign) isSpeltIn(text string) bool {
	values := map[string]map[string]bool{"apiVersion": {"": true}, "kind": {"": true}}
	for _, found := range typeKey().FindAllStringSubmatch(text, -1) {
		values[found[1]][found[2]] = true
	}
	for apiVersion := range values["apiVersion"] {
		for kind := range values["kind"] {
			if s.Object().MatchString(apiVersion + " " + kind) {
				return true
			}
		}
	}
	return false
}
