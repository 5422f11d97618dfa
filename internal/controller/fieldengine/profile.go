package fieldengine

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Profile is how one controller handles one kind of resource.
type Profile struct {
	Kind gke.Kind
	// APIVersion is the API that the controller calls, such as v1beta1.
	APIVersion string
	// Root is the block that holds the table.
	Root *Field
	// Steps are in the order in which the controller takes them.
	Steps []Step
	// Customize changes a declaration in the light of the state, before the two are compared. It must
	// copy what it changes. It may be nil.
	Customize func(state, config jsontree.Object) jsontree.Object
	// KeepsSize reports whether a declaration tells the controller not to read a pool's size. It may be nil.
	KeepsSize func(config jsontree.Object) bool
	// Finish completes an API object with what no single row decides.
	Finish func(object, config jsontree.Object, address gke.Address)
	// Observe completes a state likewise.
	Observe func(state, object jsontree.Object, address gke.Address)
	// Validate finds what stops the controller before its first call. It may be nil.
	Validate func(*Job) *Failure
	// AmendCreate changes the API object for a create request alone. It may be nil.
	AmendCreate func(object jsontree.Object)
	// CreateWire gives the body of a create request, as Write.Wire does. It may be nil.
	CreateWire func(body, config jsontree.Object) jsontree.Object
	// Pools is the profile of the pools that a cluster may declare inside itself, or nil.
	Pools *Profile
	// AfterCreate are the steps that follow a create request, for what that cannot carry.
	AfterCreate []Step

	byAPIPath map[string]*Field
}

// Compile completes the table. key gives each field's spelling in a declaration; Root.Source, such
// as "spec", starts every field's Source.
func (p *Profile) Compile(key func(*Field) string) *Profile {
	p.byAPIPath = map[string]*Field{}
	p.compile(p.Root, key)
	return p
}

func (p *Profile) compile(parent *Field, key func(*Field) string) {
	for _, f := range parent.Fields {
		f.Path = jsontree.Join(parent.Path, f.Name)
		f.Key = key(f)
		f.Source = jsontree.Join(parent.Source, f.Key)
		base := parent.APIPath
		if parent.KeyedBy != "" {
			base += ".*"
		}
		f.APIPath = apiPath(base, f.API)
		if f.API != Local && f.API != Inline {
			described := gke.Describe(p.Kind, f.APIPath)
			f.int64, f.betaOnly = described.Int64, described.BetaOnly
			for _, path := range []string{f.APIPath, apiPath(base, f.ReadAPI)} {
				if p.byAPIPath[path] == nil && path != "" {
					p.byAPIPath[path] = f
				}
			}
		}
		p.compile(f, key)
	}
}

func apiPath(base, path string) string {
	switch {
	case path == Local, path == "":
		return ""
	case path == Inline:
		return base
	case path[0] == '/':
		return path[1:]
	}
	return jsontree.Join(base, path)
}

// FieldFor maps an API path, such as config.taints[0].effect, to the field that holds it, or to
// the one that holds its nearest parent. It returns the field's path as users write it, with the
// same indexes and map keys, or nil if no field comes near. config resolves the keys of keyed lists.
func (p *Profile) FieldFor(path string, config jsontree.Object) (*Field, string) {
	field, source := p.Root, p.Root.Source
	var general string
	for rest := path; rest != ""; {
		var key string
		key, rest, _ = strings.Cut(rest, ".")
		if field.KeyedBy != "" && !strings.HasSuffix(general, "*") {
			general += ".*"
			source += indexOf(jsontree.List(config, field.Path), field.KeyedBy, key)
			continue
		}
		name := jsontree.WithoutIndexes(key)
		general = jsontree.Join(general, name)
		next := p.byAPIPath[general]
		if next == nil {
			continue
		}
		if below, ok := strings.CutPrefix(next.Source, field.Source+"."); ok && field != p.Root {
			source += "." + below
		} else {
			source = next.Source
		}
		field, source = next, source+key[len(name):]
		if field.Is(Single) && rest != "" {
			source += "[0]"
		}
		if field.Type == StringMap {
			return field, jsontree.Join(source, rest)
		}
	}
	if field == p.Root {
		return p.firstBelow(general)
	}
	return field, source
}

// firstBelow serves an API object, such as maxPodsConstraint, that only wraps a field.
func (p *Profile) firstBelow(path string) (*Field, string) {
	for f := range p.Root.All {
		if path != "" && jsontree.Within(f.APIPath, path) {
			return f, f.Source
		}
	}
	return nil, ""
}

// StepFor returns the step that sends a change of the field, or nil.
func (p *Profile) StepFor(f *Field) *Step {
	for i, step := range p.Steps {
		if step.carries(f) {
			return &p.Steps[i]
		}
	}
	return nil
}
