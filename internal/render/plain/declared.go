package plain

import (
	"maps"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/unit"
)

type declared struct{}

// NewDeclared returns the format of the folders that the config's units name.
func NewDeclared(*unit.Comparison) unit.Renderer { return declared{} }

// Units gives each file that is left to the nearest such folder above it.
func (declared) Units(r *unit.Revision) []*unit.Unit {
	if len(r.Config.Units) == 0 {
		return nil
	}
	byDir := map[string][]string{}
	for _, name := range r.Remaining() {
		if dir := declaredOver(r, path.Dir(name)); dir != "" && !r.IsStream(name) {
			byDir[dir] = append(byDir[dir], name)
		}
	}
	var units []*unit.Unit
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		u := kpt.Package(r, byDir[dir])
		u.Name, u.Dir, u.Rank, u.FoundBy = r.Label(dir), dir, unit.Package, "the config declares it"
		units = append(units, u)
	}
	return units
}

type declaredKey string

func declaredOver(r *unit.Revision, dir string) string {
	return unit.Memo(r, declaredKey(dir), func() string {
		switch {
		case r.Config.Declares(dir):
			return dir
		case dir == ".":
			return ""
		}
		return declaredOver(r, path.Dir(dir))
	})
}
