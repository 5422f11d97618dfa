package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

const heading = `# What each release of Terraform's Google provider says of clusters and node pools.
# Written by "make releases". Do not edit.
#
# A row is "ARGUMENT: FACT; FACT". A fact holds wherever the argument exists, unless it says since which
# release, or until which: that is the first release in which it no longer holds.
#
#   required   it must be given                  computed   left out, it keeps GKE's value
#   output     it cannot be given                replaces   an edit, or adding a block, forces a replacement
#   set        its order means nothing           argument   its blocks can be written as a list, with =
#   default    its value when left out           overlooks  the provider ignores some differences in it
#   takes      the only values that it takes     any-case   in capitals or not
#   conflicts  what cannot be set beside it
#
# A cluster's node_config and node_pool blocks have rows only where they differ from a pool's, and
# google-beta only where it differs from google.
#
# Not run, and read from the source alone: each release marked *, each change marked *, all of google-beta,
# overlooks, takes, any-case and conflicts, whether a block is computed, whether a set of blocks replaces,
# and what is inside such a set or an argument.
`

var factOrder = []releases.Fact{releases.Exists, releases.Output, releases.Required, releases.Computed, releases.Replaces, releases.Set,
	releases.Argument, releases.Default, releases.Overlooks, releases.Takes, releases.AnyCase, releases.Conflicts}

func writeTable(google, beta history, seen map[releases.Release]statements) string {
	var text strings.Builder
	text.WriteString(heading)
	writeReleases(&text, google.releases, seen)
	providers := map[string]history{releases.Google: google, releases.Beta: beta}
	rowOf := func(f releases.Field, seen map[releases.Release]statements) string {
		return rowWriter{providers[f.Provider], f, seen}.text()
	}
	for _, f := range allFields(google, beta) {
		if f.Path == "" {
			fmt.Fprintf(&text, "\n[%s %s]\n", f.Provider, f.Resource)
			continue
		}
		inherited := releases.Never
		if other, exists := f.Like(); exists {
			inherited = rowOf(other, nil)
		}
		switch {
		case rowOf(f, nil) == inherited:
		case f.Provider == releases.Google:
			fmt.Fprintf(&text, "%s: %s\n", f.Path, rowOf(f, seen))
		default:
			fmt.Fprintf(&text, "%s: %s\n", f.Path, rowOf(f, nil))
		}
	}
	return text.String()
}

func writeReleases(text *strings.Builder, known []releases.Release, seen map[releases.Release]statements) {
	const perLine = 16
	for line := range slices.Chunk(known, perLine) {
		text.WriteString("\nreleases:")
		for _, release := range line {
			text.WriteString(" " + release.Short())
			if seen[release] == nil {
				text.WriteString(releases.Unrun)
			}
		}
	}
	text.WriteString("\n")
}

// allFields lists, in the table's order, each field that may need a row. One with no path starts a section.
func allFields(histories ...history) []releases.Field {
	paths := map[string]bool{"": true}
	for _, h := range histories {
		for s := range h.values {
			paths[s.Path], paths["node_pool."+s.Path] = true, true
		}
	}
	var fields []releases.Field
	for _, provider := range []string{releases.Google, releases.Beta} {
		for _, resource := range []string{releases.Pool, releases.Cluster} {
			for _, path := range slices.Sorted(maps.Keys(paths)) {
				fields = append(fields, releases.Field{Provider: provider, Resource: resource, Path: path})
			}
		}
	}
	return fields
}

// rowWriter words one field's history. seen is nil where changes are not to be marked as unrun.
type rowWriter struct {
	history
	field releases.Field
	seen  map[releases.Release]statements
}

func (w rowWriter) value(fact releases.Fact, index int) string {
	return w.at(subject{w.field.Resource, w.field.Path, fact}, index)
}

func (w rowWriter) text() string {
	var all, existing []int
	for index := range w.releases {
		all = append(all, index)
		if w.value(releases.Exists, index) == yes {
			existing = append(existing, index)
		}
	}
	if existing == nil {
		return releases.Never
	}
	clauses := w.clauses(releases.Exists, all)
	for _, fact := range factOrder[1:] {
		clauses = append(clauses, w.clauses(fact, existing)...)
	}
	return strings.Join(clauses, "; ")
}

// clauses states a fact once for each span, with the values that share that span.
func (w rowWriter) clauses(fact releases.Fact, among []int) []string {
	valuesAt := func(index int) []string {
		if w.value(fact, index) == no {
			return nil
		}
		return strings.Split(w.value(fact, index), "|")
	}
	var values, spans []string
	bySpan := map[string][]string{}
	for _, index := range slices.Backward(among) {
		for _, value := range valuesAt(index) {
			if slices.Contains(values, value) {
				continue
			}
			values = append(values, value)
			span := w.span(among, func(index int) bool { return slices.Contains(valuesAt(index), value) })
			if bySpan[span] == nil {
				spans = append(spans, span)
			}
			bySpan[span] = append(bySpan[span], value)
		}
	}
	clauses := make([]string, len(spans))
	for n, span := range spans {
		clauses[n] = strings.TrimSuffix(string(fact)+"="+strings.Join(bySpan[span], "|"), "="+yes) + span
	}
	return clauses
}

// span words the releases, among some, in which something holds. It is empty if that is all of them.
func (w rowWriter) span(among []int, holds func(index int) bool) string {
	var text string
	for n := 1; n < len(among); n++ {
		index := among[n]
		switch {
		case holds(index) == holds(among[n-1]):
		case !holds(index):
			text += " until " + w.bound(index)
		case text == "":
			text += " since " + w.bound(index)
		default:
			text += ", since " + w.bound(index)
		}
	}
	return text
}

// bound names the release in which something changes. The change was run if that release and the one before were.
func (w rowWriter) bound(index int) string {
	release := w.releases[index]
	wasRun := w.seen[release] != nil && w.seen[w.releases[index-1]] != nil
	if w.seen == nil || wasRun {
		return release.Short()
	}
	return release.Short() + releases.Unrun
}
