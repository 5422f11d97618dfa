// Package kpt finds kpt packages, and runs their common mutators on the manifests in them.
package kpt

import (
	"maps"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/unit"
)

type renderer struct{}

// New returns the format.
func New(*unit.Comparison) unit.Renderer { return renderer{} }

// Units returns one unit for each root package, with its subpackages.
func (renderer) Units(r *unit.Revision) []*unit.Unit {
	byRoot := map[string][]string{}
	isInPackage := func(name string) bool { return pipelineOf(r, name) != nil }
	for _, name := range parallel.Filter(r.Remaining(), isInPackage) {
		p := pipelineOf(r, name)
		for p.parent != nil {
			p = p.parent
		}
		byRoot[p.dir] = append(byRoot[p.dir], name)
	}
	var units []*unit.Unit
	for _, dir := range slices.Sorted(maps.Keys(byRoot)) {
		u := Package(r, byRoot[dir])
		u.Name, u.Dir, u.Rank, u.FoundBy = r.Label(dir), dir, unit.Package, "it is a root kpt package"
		units = append(units, u)
	}
	return units
}

// Package is Manifests for the files as kpt reads them, which is less what .krmignore names.
func Package(r *unit.Revision, files []string) *unit.Unit {
	var kept, ignoreFiles []string
	for _, name := range files {
		rules := ignoreRulesOver(r, path.Dir(name))
		if rules.file != "" && !slices.Contains(ignoreFiles, rules.file) {
			ignoreFiles = append(ignoreFiles, rules.file)
		}
		if rules.ignores(name, false) && !r.IsNamed(name) && !r.IsApplied(name) && !r.IsApplied(path.Dir(name)) {
			r.PassOver(name, ".krmignore names it")
		} else {
			kept = append(kept, name)
		}
	}
	u := Manifests(r, kept)
	u.Inputs = append(u.Inputs, ignoreFiles...)
	return u
}
