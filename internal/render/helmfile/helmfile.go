// Package helmfile finds the releases that helmfiles declare. It never reads the shell's variables, and
// runs no program.
package helmfile

import (
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// maxDepth bounds how deep helmfiles may include each other.
const maxDepth = 10

type renderer struct{}

// New returns the format.
func New(*unit.Comparison) unit.Renderer { return renderer{} }

var fileName = lazyregexp.New(`(^|/)(helmfile|helmfile\.d/[^/]+)\.ya?ml(\.gotmpl)?$`)

func (renderer) Units(r *unit.Revision) []*unit.Unit {
	byFile, included := map[string][]*unit.Unit{}, map[string]bool{}
	for _, found := range r.Listing {
		if !strings.Contains(found.Name, "helmfile") || !fileName().MatchString(found.Name) {
			continue
		}
		for _, environment := range environmentsOf(r, found.Name) {
			s := readState(r, found.Name, environment, nil, 0)
			byFile[found.Name] = append(byFile[found.Name], s.units(found.Name)...)
			for _, name := range s.allInputs() {
				included[name] = included[name] || name != found.Name
			}
		}
	}
	var units []*unit.Unit
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		if !included[name] {
			units = append(units, byFile[name]...)
		}
	}
	return units
}

const defaultEnvironment = "default"

// environmentsOf returns those in which a helmfile is deployed: the ones it names, or else the default.
func environmentsOf(r *unit.Revision, name string) []string {
	environments := jsontree.Object{}
	for _, some := range readState(r, name, defaultEnvironment, nil, 0).environments {
		maps.Copy(environments, some)
	}
	if len(environments) == 0 {
		return []string{defaultEnvironment}
	}
	named := slices.Sorted(maps.Keys(environments))
	// Beside others, a default that holds nothing is there only so that helmfile runs without -e.
	if len(named) > 1 && len(jsontree.List(environments[defaultEnvironment], "values")) == 0 {
		named = slices.DeleteFunc(named, func(environment string) bool { return environment == defaultEnvironment })
	}
	return named
}
