package simulate

import (
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// Schema is one kind of resource as a controller presents it to users.
type Schema struct {
	*fieldengine.Profile
	// Name is the kind or type that users write.
	Name string
	// References holds the kind that each field points to, for those that are written as references.
	References map[*fieldengine.Field]string
	// Spell rewrites a field's value as users write it. It may be nil.
	Spell func(*fieldengine.Field, any) any
}

// Disclose returns a field's value as a plan may show it: in the user's words, and without secrets.
func (s *Schema) Disclose(f *fieldengine.Field, value any) any {
	if f.Is(fieldengine.Sensitive) && !jsontree.IsUnknown(value) {
		value = jsontree.Conceal(value)
	}
	if s.Spell != nil {
		value = s.Spell(f, value)
	}
	return secret.Hide(f.Path, value)
}

// Parent returns the block that holds a field.
func (s *Schema) Parent(f *fieldengine.Field) *fieldengine.Field {
	parent, _ := jsontree.Split(f.Path)
	if parent == "" {
		return s.Root
	}
	return s.Root.Find(parent)
}
