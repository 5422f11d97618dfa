package kpt

import (
	"path"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// setters returns those of a step of apply-setters. They are read as text, which keeps a version such as 1.30 whole.
func (s *step) setters() map[string]krm.Setter {
	p := s.pipeline
	holder, data := path.Join(p.dir, Kptfile), yamldoc.Get(s.node, "configMap")
	if s.configFile != "" {
		holder, data = s.configFile, yamldoc.Get(s.written, "data")
	}
	setters := map[string]krm.Setter{}
	for key, value := range yamldoc.Pairs(data) {
		setter := krm.Setter{Name: key.Value, Value: value.Value, Position: p.revision.Position(holder, key.Line, key.Column)}
		if p.parentsFirst && s.configFile == "" {
			setter = p.parent.overriding(setter, value.LineComment)
		}
		setters[key.Value] = setter
	}
	if s.configFile != "" {
		s.takeEarlierEdits(setters)
	}
	return setters
}

// takeEarlierEdits gives the setters what earlier steps have written into their file.
func (s *step) takeEarlierEdits(setters map[string]krm.Setter) {
	items, now := itemsIn(s.pipeline.revision, s.configFile), s.config()
	if len(items) == 0 {
		return
	}
	written := jsontree.Child(items[0].Value, "data")
	for name, value := range jsontree.Child(now.value, "data") {
		position := now.locate("data." + name)
		switch setter := setters[name]; {
		case !jsontree.Equal(value, written[name]):
			setters[name] = krm.Setter{Name: name, Value: textOf(value), Position: position}
		case position.File != setter.Position.File:
			setter.Position = position
			setters[name] = setter
		}
	}
}

// overriding returns a setter in a subpackage's Kptfile as the packages above it leave it, where they run first.
func (p *pipeline) overriding(setter krm.Setter, comment string) krm.Setter {
	if comment == "" {
		return setter
	}
	for _, above := range p.chain() {
		for _, s := range above.steps {
			if s.function == applySetters {
				setter = setter.Under(comment, s.setters(), p.revision.Comparison.Budget())
			}
		}
	}
	return setter
}

func (s *step) applySetters() mutation { return s.applying(s.setters()) }

func (s *step) applying(setters map[string]krm.Setter) mutation {
	return func(o *krm.Object) (*krm.Object, *plan.Gap) {
		set, fault := o.WithSetters(setters, s.pipeline.revision.Comparison.Budget())
		if fault != nil {
			return o, &plan.Gap{Position: fault.Position, Reason: fault.Reason}
		}
		if set == o || !set.IsDerived() {
			return set, nil
		}
		// The setters go over what earlier steps wrote.
		origin := given{}
		for _, field := range set.SetFields() {
			if setting, _ := set.Setting(field); setters[setting.Setters[0].Name] == setting.Setters[0] {
				origin[field] = func() plan.Position { return setting.Setters[0].Position }
			}
		}
		return set.Derive(set.Value, origin), nil
	}
}
