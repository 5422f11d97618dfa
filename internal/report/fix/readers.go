package fix

import (
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// otherReader names something besides the clusters and pools that the next state's edits would change, or returns "".
func (f *fixer) otherReader(next *state) string {
	before, after := f.others(f.now, next.files), f.others(next, next.files)
	either := maps.Clone(before)
	maps.Copy(either, after)
	for _, key := range slices.SortedFunc(maps.Keys(either), func(a, b resourceKey) int { return slices.Compare(a[:], b[:]) }) {
		if !jsontree.Equal(before[key], after[key]) {
			return key[1]
		}
	}
	return ""
}

// others returns what a state deploys besides clusters and pools, by unit and name. What cannot be rendered, and
// Terraform, are stood for by all that they read.
func (f *fixer) others(s *state, edited map[string][]byte) map[resourceKey]any {
	files := f.pair.Edited(s.files).Head
	texts := map[string]string{}
	for name := range edited {
		data, _ := files.Read(name) // it has been read before
		texts[name] = string(source.Text(data))
	}
	others := map[resourceKey]any{}
	note := func(u *unit.Unit, name string, value any) {
		key := resourceKey{u.Key + " " + u.Name, name}
		others[key] = append(jsontree.List(others[key], ""), value)
	}
	for _, u := range s.deployed() {
		result := u.Result()
		for _, o := range result.Objects {
			if !o.IsGKE() && !carries(o, texts) {
				note(u, o.ID(), o.Value)
			}
		}
		isUnseen := !result.HoldsGKE() && (result.Broken != nil || len(result.Skipped) > 0)
		if !isUnseen && result.Module == nil {
			continue
		}
		name := strings.TrimSpace("the unit " + u.Name + " " + u.Qualifier)
		note(u, name, jsontree.Format(u.Declaration))
		for _, input := range slices.Concat(u.Inputs, result.Inputs) {
			if !edit.IsHCL(input) { // who reads an edit to that is found out when it is proposed
				note(u, name, texts[input])
			}
		}
	}
	return others
}

// carries reports whether an object only hands values on, to units that are compared themselves: a sync, or a
// ConfigMap that is written in an edited file or holds one whole.
func carries(o *krm.Object, edited map[string]string) bool {
	role := o.Interest().Role
	if role.Any(krm.Syncs) {
		return true
	}
	if !role.Any(krm.Data) {
		return false
	}
	for name, text := range edited {
		holdsFile := slices.Contains(slices.Collect(maps.Values(gitops.StringMap(o.Value, "data"))), text)
		if name == o.File() || holdsFile {
			return true
		}
	}
	return false
}
