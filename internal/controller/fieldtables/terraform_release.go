package fieldtables

import (
	"slices"
	"strconv"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

// fit turns the profile of all releases into the edition's own, and compiles it.
func (e Edition) fit(profile *fieldengine.Profile) {
	history := clusterHistory
	if profile.Kind == gke.PoolKind {
		history = poolHistory
	}
	for _, era := range history() {
		if releases.In(era.span).Has(e.Release) {
			era.apply(profile)
		}
	}
	e.fitBlock(profile.Kind, profile.Root, "")
	profile.Compile(attributeName)
}

// IsTerraforms reports whether a name is one that every resource has, whatever its provider says.
func IsTerraforms(source string) bool {
	return source == "id" || jsontree.Within(source, "timeouts")
}

// fitBlock drops the fields that the release lacks, and gives the others its traits.
func (e Edition) fitBlock(kind gke.Kind, block *field, source string) {
	block.Fields = slices.DeleteFunc(block.Fields, func(f *field) bool {
		source := jsontree.Join(source, attributeName(f))
		if IsTerraforms(source) {
			return false
		}
		row := e.Row(kind, source)
		if !row.Holds(releases.Exists, e.Release) {
			return true
		}
		if row.Holds(releases.Output, e.Release) {
			f.Traits |= output
			return false
		}
		e.fitField(f, row)
		e.fitBlock(kind, f, source)
		return false
	})
}

var traitOfFact = map[releases.Fact]trait{
	releases.Required: required, releases.Computed: computed, releases.Replaces: immutable, releases.Set: unordered,
	releases.Argument: fieldengine.Listed,
}

func (e Edition) fitField(f *field, row releases.Row) {
	for fact, trait := range traitOfFact {
		f.Traits &^= trait
		if row.Holds(fact, e.Release) {
			f.Traits |= trait
		}
	}
	if f.Is(fieldengine.Listed) {
		f.Traits |= fieldengine.Clearable
	}
	if row.Holds(releases.Computed, releases.Newest()) && !f.Is(computed|required) {
		f.Traits |= fieldengine.Filled
	}
	f.Default = nil
	for _, text := range row.Values(releases.Default, e.Release) {
		f.Default = typed(f.Type, text)
	}
	if row.Holds(releases.Overlooks, releases.Newest()) && !row.Holds(releases.Overlooks, e.Release) {
		f.Same = nil
	}
}

func typed(kind fieldengine.Type, text string) any {
	switch kind {
	case fieldengine.Bool:
		return text == "true"
	case fieldengine.Int, fieldengine.Number:
		number, _ := strconv.ParseFloat(text, 64) // the generator wrote it from a number
		return number
	}
	return text
}
