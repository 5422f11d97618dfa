package releases

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// The two providers, which are released together.
const (
	Google = "google"
	Beta   = "google-beta"
)

// The two resources, as the table names them.
const (
	Cluster = "cluster"
	Pool    = "pool"
)

// Field names a row. Path is the argument as users write it, without indexes.
type Field struct{ Provider, Resource, Path string }

// Like returns the field whose row serves for this one where the table gives it none.
func (f Field) Like() (other Field, exists bool) {
	inline, isInline := strings.CutPrefix(f.Path, "node_pool.")
	switch {
	case f.Resource == Cluster && isInline:
		return Field{f.Provider, Pool, inline}, true
	case f.Resource == Cluster && strings.HasPrefix(f.Path, "node_config."):
		return Field{f.Provider, Pool, f.Path}, true
	case f.Provider == Beta:
		return Field{Google, f.Resource, f.Path}, true
	}
	return Field{}, false
}

// Row returns what is known of the field.
func (f Field) Row() Row {
	if row, listed := loaded().rows[f]; listed {
		return row()
	}
	if other, exists := f.Like(); exists {
		return other.Row()
	}
	return nil
}

// Fields lists, in no order, the fields that have a row of their own.
func Fields(yield func(Field) bool) {
	for field := range loaded().rows {
		if !yield(field) {
			return
		}
	}
}

//go:embed table.txt
var tableText string

type table struct {
	known []Release
	rows  map[Field]func() Row
}

var loaded = sync.OnceValue(func() table {
	parsed := table{rows: map[Field]func() Row{}}
	var section Field
	for line := range strings.Lines(tableText) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case name == "" || name[0] == '#':
		case name[0] == '[':
			section.Provider, section.Resource, _ = strings.Cut(strings.Trim(name, "[]"), " ")
		case section.Provider == "":
			for word := range strings.FieldsSeq(text) {
				parsed.known = append(parsed.known, mustParse(strings.TrimSuffix(word, Unrun)))
			}
		default:
			parsed.rows[Field{section.Provider, section.Resource, name}] = sync.OnceValue(func() Row { return parseRow(text) })
		}
	}
	return parsed
})

// Known lists the releases that the table describes, oldest first. The caller must not change it.
func Known() []Release { return loaded().known }

// Newest is the last of the known releases.
func Newest() Release { return Known()[len(Known())-1] }

// Nearest returns the known release that stands in for any other: the last one that is not later, or else the first.
func Nearest(release Release) Release {
	index, isKnown := slices.BinarySearch(Known(), release)
	if isKnown {
		return release
	}
	return Known()[max(index-1, 0)]
}
