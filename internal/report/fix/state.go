package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// resourceKey is a unit and an ID.
type resourceKey [2]string

type findingKey struct{ unit, resource, rule, field, message string }

func keyOf(f plan.Finding) findingKey {
	return findingKey{f.Unit, f.Resource, f.Rule.String(), f.Field, f.Message}
}

// state is the plan with some edits made.
type state struct {
	files     map[string][]byte
	plan      *plan.Plan
	objects   map[resourceKey]*krm.Object
	resources map[resourceKey]*plan.Resource
	// blocks and roots hold Terraform's resources and, by name, its units.
	blocks map[resourceKey]*tfconfig.Resource
	roots  map[string]*unit.Pair
	// all holds the plan's findings, and the denials that other faults hide.
	all      []plan.Finding
	findings map[findingKey]bool
	// deployed holds the units of every kind, and is rendered on demand.
	deployed func() []*unit.Unit
}

func (f *fixer) plan(files map[string][]byte) (*state, error) {
	if err := f.ctx.Err(); err != nil {
		return nil, err
	}
	change, err := run.Declared(f.pair.Edited(files), f.config, f.options)
	if err != nil {
		return nil, err
	}
	result, err := run.Change(change, f.config, nil, f.options)
	if err != nil {
		return nil, err
	}
	s := &state{
		files: files, plan: result, objects: map[resourceKey]*krm.Object{}, resources: map[resourceKey]*plan.Resource{},
		blocks: map[resourceKey]*tfconfig.Resource{}, roots: map[string]*unit.Pair{}, findings: map[findingKey]bool{},
	}
	s.deployed = sync.OnceValue(func() []*unit.Unit { return run.Everything(f.pair.Edited(files), f.config, f.options) })
	for _, deployed := range change.Units {
		for _, o := range deployed.Head {
			s.objects[resourceKey{deployed.Name, o.ID()}] = o
		}
		if deployed.HeadModule != nil {
			s.roots[deployed.Name] = deployed
			for _, resource := range deployed.HeadModule.Resources {
				s.blocks[resourceKey{deployed.Name, resource.Address}] = resource
			}
		}
	}
	for _, r := range result.Resources {
		s.resources[resourceKey{r.Unit, r.ID}] = r
	}
	// Admission stops at a schema fault, and a config may turn rules off, so denials are sought without either.
	probe, err := run.Change(s.withoutFaults(change), &config.Config{}, nil, f.options)
	if err != nil {
		return nil, err
	}
	s.all = slices.Concat(result.Findings, slices.DeleteFunc(probe.Findings, func(f plan.Finding) bool { return f.Rule != ruleid.ImmutableField }))
	for _, finding := range s.all {
		s.findings[keyOf(finding)] = true
	}
	return s, nil
}

// withoutFaults returns the units that hold a rejected edit, with each faulty field as the base has it.
func (s *state) withoutFaults(change *unit.Change) *unit.Change {
	faulty := map[resourceKey][]string{}
	for _, f := range s.plan.Findings {
		key := resourceKey{f.Unit, f.Resource}
		if f.Rule != ruleid.ImmutableField && f.Severity == plan.Error {
			field, _, _ := strings.Cut(f.Field, "[")
			faulty[key] = append(faulty[key], field)
		}
	}
	probe := &unit.Change{Base: change.Base}
	for _, deployed := range change.Units {
		base := map[string]*krm.Object{}
		for _, o := range deployed.Base {
			base[o.ID()] = o
		}
		copied, wanted := *deployed, false
		copied.Head = slices.Clone(deployed.Head)
		for i, o := range deployed.Head {
			key := resourceKey{deployed.Name, o.ID()}
			old, r := base[o.ID()], s.resources[key]
			isEdited := old != nil && !old.Same(o)
			if isEdited && r != nil && r.Outcome == plan.Rejected {
				mended := *o
				mended.Value = reverted(o.Value, old.Value, "", faulty[key])
				copied.Head[i], wanted = &mended, true
			}
		}
		if wanted {
			probe.Units = append(probe.Units, &copied)
		}
	}
	return probe
}

func reverted(object, old jsontree.Object, at string, fields []string) jsontree.Object {
	result := maps.Clone(object)
	for _, key := range slices.Concat(jsontree.Keys(object), jsontree.Keys(old)) {
		field := jsontree.Join(at, key)
		child, isObject := object[key].(jsontree.Object)
		faulty := slices.Contains(fields, field)
		switch {
		case faulty && old[key] == nil:
			delete(result, key)
		case faulty:
			result[key] = old[key]
		case isObject:
			result[key] = reverted(child, jsontree.Child(old[key], ""), field, fields)
		}
	}
	return result
}

// harms says, for each resource that is worse off in the next state, how.
func (s *state) harms(next *state) map[resourceKey]string {
	harms := map[resourceKey]string{}
	meant := s.fixableFields()
	for key, o := range s.objects {
		after := next.objects[key]
		if after == nil {
			harms[key] = "the edit would rename the object, or leave its file unreadable"
			continue
		}
		field := strayEdit(o.Value, after.Value, "", meant[key])
		if field != "" {
			harms[key] = "the edit would also change " + field + ", which shares the setter, value or anchor"
		}
	}
	s.noteTerraformHarms(next, harms)
	for key, r := range next.resources {
		was := plan.OK
		if s.resources[key] != nil {
			was = s.resources[key].Outcome
		}
		// A denied object may well show another fault once it is admitted.
		becameRejected := r.Outcome == plan.Rejected && was != plan.Rejected
		becameStuck := r.Outcome == plan.Stuck && was == plan.OK
		if becameRejected || becameStuck {
			harms[key] = fmt.Sprintf("with the edit it would be %s", r.Outcome)
		}
	}
	for _, f := range next.all {
		if s.findings[keyOf(f)] {
			continue
		}
		key := resourceKey{f.Unit, f.Resource}
		switch {
		case f.Rule == ruleid.ImmutableField:
			harms[key] = "admission would deny the edit: " + f.Message
		case f.Resource == "" && f.Severity == plan.Error:
			harms[key] = f.Message
		}
	}
	return harms
}

// fixableFields returns the fields of each resource that some fix is meant to change, up to their first list.
func (s *state) fixableFields() map[resourceKey]map[string]bool {
	all := map[resourceKey]map[string]bool{}
	for _, f := range s.plan.Findings {
		if f.Fix == nil {
			continue
		}
		field, _, _ := strings.Cut(f.Field, "[")
		key := resourceKey{f.Unit, f.Resource}
		if all[key] == nil {
			all[key] = map[string]bool{}
		}
		fields := all[key]
		fields[field] = true
		if f.Fix.Rename != "" {
			parent, _ := jsontree.Split(field)
			fields[jsontree.Join(parent, f.Fix.Rename)] = true
		}
	}
	return all
}

// strayEdit returns a field that differs though no fix is meant for it, or "".
func strayEdit(before, after any, at string, meant map[string]bool) string {
	if meant[at] || jsontree.Equal(before, after) {
		return ""
	}
	old, wasObject := before.(jsontree.Object)
	now, isObject := after.(jsontree.Object)
	if !wasObject || !isObject {
		return at
	}
	for _, key := range slices.Concat(jsontree.Keys(old), jsontree.Keys(now)) {
		field := strayEdit(old[key], now[key], jsontree.Join(at, key), meant)
		if field != "" {
			return field
		}
	}
	return ""
}
