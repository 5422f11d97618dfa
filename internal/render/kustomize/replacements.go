package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// replaced is the origin of the values that replacements copied into a built object.
type replaced struct {
	target       *krm.Object
	replacements []types.Replacement
	// sources are the built objects, traced but for replacements.
	sources []*krm.Object
}

// traceReplacements makes each copied value point at where it was copied from.
func (o *overlay) traceReplacements(objects []*krm.Object) {
	var replacements []types.Replacement
	for _, k := range o.distinct() {
		replacements = append(replacements, k.allReplacements()...)
	}
	if len(replacements) == 0 {
		return
	}
	sources := slices.Clone(objects)
	for i, object := range objects {
		objects[i] = object.Derive(object.Value, &replaced{object, replacements, sources})
	}
}

// allReplacements also reads those that stand in files. The build has shown that they parse.
func (k *kustomization) allReplacements() []types.Replacement {
	var all []types.Replacement
	for _, field := range k.Replacements {
		if field.Path == "" {
			all = append(all, field.Replacement)
			continue
		}
		text, listed := k.revision.File(path.Join(k.dir, field.Path)).Text(), make([]types.Replacement, 1)
		if yaml.Unmarshal(text, &listed[0]) == nil || yaml.Unmarshal(text, &listed) == nil {
			all = append(all, listed...)
		}
	}
	return all
}

// Locate returns where the source of the last replacement stands that gives a field its value, or a part of it.
func (r *replaced) Locate(field string, line int) (plan.Position, bool) {
	final, _ := r.target.At(field)
	writesField := func(target *types.TargetSelector) bool {
		return target != nil && target.Select != nil && selects(target.Select.ResId, r.target) && slices.Contains(target.FieldPaths, field)
	}
	for _, replacement := range slices.Backward(r.replacements) {
		if replacement.Source == nil || !slices.ContainsFunc(replacement.Targets, writesField) {
			continue
		}
		copied := cmp.Or(replacement.Source.FieldPath, types.DefaultReplacementFieldPath)
		for _, source := range r.sources {
			given, found := source.At(copied)
			givesValue := found && strings.Contains(fmt.Sprint(final), fmt.Sprint(given))
			if givesValue && selects(replacement.Source.ResId, source) {
				return source.LocateLine(copied, line), true
			}
		}
	}
	return plan.Position{}, false
}

// selects allows for the prefixes and suffixes that a name gains in a build.
func selects(id resid.ResId, o *krm.Object) bool {
	return cmp.Or(id.Kind, o.Kind) == o.Kind && strings.Contains(o.Name, id.Name)
}
