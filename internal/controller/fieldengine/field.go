// Package fieldengine is the machinery that Config Connector and Terraform share. A Profile lists
// one controller's fields and update steps; from it the package reads GKE's objects into the
// controller's terms, compares them with a declaration, and builds the requests that follow.
//
// A declaration ("config") and a state are trees keyed by Field.Name, in which a block is an
// object and an absent value is the zero value.
package fieldengine

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Type is the shape of a field's value.
type Type int

// The types.
const (
	String Type = iota
	Bool
	Int
	Number
	Strings
	StringMap
	Block
	Blocks
)

func (t Type) String() string {
	return [...]string{"string", "boolean", "integer", "number", "list of strings", "map of strings", "object", "list of objects"}[t]
}

// Trait is a set of plain facts about a field.
type Trait uint

// The traits.
const (
	// Required fields must be given in their block.
	Required Trait = 1 << iota
	// Computed fields keep GKE's value when they are left out.
	Computed
	// Immutable fields cannot be updated. For a block or a list of blocks, that covers only adding
	// and removing; its fields speak for themselves.
	Immutable
	// OneWay switches can be turned on, but not off, and OneWay lists can only grow.
	OneWay
	// Unordered lists are sets.
	Unordered
	// Output fields are GKE's to set: a declared value is dropped.
	Output
	// Unread fields do not come back from GKE, so the controller remembers them.
	Unread
	// Unsent fields are left out of a create request.
	Unsent
	// SendZero fields are sent even when false or 0.
	SendZero
	// SendIfSet fields are sent when false or 0 only if that was declared or read.
	SendIfSet
	// SendParent fields create the API objects above them even when they are empty.
	SendParent
	// Negated switches are the opposite of their API field.
	Negated
	// Single lists stand for one API object.
	Single
	// AlwaysRead blocks are in the state even when GKE omits their object.
	AlwaysRead
	// Switched blocks send enabled: true, and are read only while GKE says so.
	Switched
	// Clearable lists and maps are emptied by an empty declaration, although they are Computed.
	Clearable
	// Listed blocks may be written as one argument, which can be an empty list.
	Listed
	// Filled fields are not Computed, although GKE has since begun to fill them in.
	Filled
	// Sensitive values never reach any output.
	Sensitive
)

// The values of Field.API that are not paths.
const (
	// Inline is for a block that has no API object of its own.
	Inline = "."
	// Local is for a field that has no place in the API object.
	Local = "-"
)

// Field is one row of a controller's table.
type Field struct {
	Name   string
	Type   Type
	Traits Trait
	Fields []*Field
	// API is the path below the parent's API object, or from the root if it starts with "/".
	// It defaults to Name. ReadAPI replaces it for reading.
	API, ReadAPI string
	// KeyedBy names the field that is the key where the API holds a list of blocks as a map.
	KeyedBy string
	// Default is the controller's value for a field that is left out.
	Default any
	// Absent is sent for a field that has no value, and Unset is read where GKE has none.
	Absent, Unset any
	// Needs are API keys of a block, of which GKE must return one for the block to be read.
	Needs []string
	// Same reports whether a difference is to be ignored. It is given the whole declaration too.
	Same func(old, next any, config jsontree.Object) bool
	// ImmutableIf makes a field Immutable in some declarations.
	ImmutableIf func(config jsontree.Object) bool
	// Canonical rewrites a declared value before it is compared.
	Canonical func(any) any
	// Send rewrites a value that is in the API's shape; Read, one that is in the controller's.
	// Both own their argument.
	Send, Read func(any) any

	// Set by Compile: the key as users write it, the path of names, the path of keys, and the
	// whole API path. No path has list indexes.
	Key, Path, Source, APIPath string

	int64, betaOnly bool
}

// New starts a row.
func New(name string, kind Type, traits Trait, fields ...*Field) *Field {
	return &Field{Name: name, Type: kind, Traits: traits, Fields: fields, API: name}
}

// Is reports whether the field has any of the traits.
func (f *Field) Is(traits Trait) bool { return f.Traits&traits != 0 }

// At sets API.
func (f *Field) At(path string) *Field { f.API = path; return f }

// ReadAt sets ReadAPI.
func (f *Field) ReadAt(path string) *Field { f.ReadAPI = path; return f }

// Keyed sets KeyedBy.
func (f *Field) Keyed(name string) *Field { f.KeyedBy = name; return f }

// Or sets Default.
func (f *Field) Or(value any) *Field { f.Default = value; return f }

// ElseSend sets Absent.
func (f *Field) ElseSend(value any) *Field { f.Absent = value; return f }

// ElseRead sets Unset.
func (f *Field) ElseRead(value any) *Field { f.Unset = value; return f }

// Needing sets Needs.
func (f *Field) Needing(keys ...string) *Field { f.Needs = keys; return f }

// SameIf sets Same.
func (f *Field) SameIf(same func(old, next any, config jsontree.Object) bool) *Field {
	f.Same = same
	return f
}

// Spelled sets Canonical.
func (f *Field) Spelled(canonical func(any) any) *Field { f.Canonical = canonical; return f }

// Sending sets Send.
func (f *Field) Sending(send func(any) any) *Field { f.Send = send; return f }

// Reading sets Read.
func (f *Field) Reading(read func(any) any) *Field { f.Read = read; return f }

// Find returns the field at a dotted path of names below f, or nil.
func (f *Field) Find(path string) *Field {
	for name := range strings.SplitSeq(path, ".") {
		index := slices.IndexFunc(f.Fields, func(child *Field) bool { return child.Name == name })
		if index < 0 {
			return nil
		}
		f = f.Fields[index]
	}
	return f
}

// FindSource returns the field at a dotted path of keys below f, or nil. The profile must be compiled.
func (f *Field) FindSource(path string) *Field {
	for key := range strings.SplitSeq(path, ".") {
		index := slices.IndexFunc(f.Fields, func(child *Field) bool { return child.Key == key })
		if index < 0 {
			return nil
		}
		f = f.Fields[index]
	}
	return f
}

// Remove drops the field at a dotted path of names below f.
func (f *Field) Remove(path string) {
	parent, name := jsontree.Split(path)
	if parent != "" {
		f = f.Find(parent)
	}
	f.Fields = slices.DeleteFunc(f.Fields, func(child *Field) bool { return child.Name == name })
}

// All visits every field below f, parents first.
func (f *Field) All(yield func(*Field) bool) {
	f.visit(yield)
}

func (f *Field) visit(yield func(*Field) bool) bool {
	for _, child := range f.Fields {
		if !yield(child) || !child.visit(yield) {
			return false
		}
	}
	return true
}

func (f *Field) zero() any {
	switch f.Type {
	case Bool:
		return false
	case Int, Number:
		return 0.0
	case String:
		return ""
	}
	return nil
}
