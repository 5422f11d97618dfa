// Package helm renders charts with Helm's own engine, and finds the releases of those that no sync names.
package helm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
)

type declared struct{}

// NewDeclared returns the format of the releases that the config's units state.
func NewDeclared(*unit.Comparison) unit.Renderer { return declared{} }

func (declared) Units(r *unit.Revision) []*unit.Unit {
	var units []*unit.Unit
	for i, entry := range r.Config.Units {
		if entry.Release == "" && len(entry.Values) == 0 {
			continue
		}
		at := r.Config.Locate(fmt.Sprintf("units[%d]", i))
		for _, dir := range r.FoldersWith(ChartFile) {
			if r.Config.Covers(entry, dir) && isDeployedAt(r, entry) {
				units = append(units, declaredUnit(r, dir, entry, at))
			}
		}
	}
	return units
}

// isDeployedAt is false for a release whose values come or go with the change. One whose values are at
// neither revision is a fault, which rendering reports.
func isDeployedAt(r *unit.Revision, entry config.Unit) bool {
	other := r.Other()
	return other == nil || !slices.ContainsFunc(entry.Values, func(file string) bool {
		name := path.Join(r.Config.Dir, file)
		return !r.IsFile(name) && other.IsFile(name)
	})
}

func declaredUnit(r *unit.Revision, dir string, entry config.Unit, at plan.Position) *unit.Unit {
	namespace := cmp.Or(entry.Namespace, r.Config.SettingsFor(dir).Namespace)
	release := Release{Name: cmp.Or(entry.Release, DefaultName), Namespace: namespace, File: r.Config.Name, Position: at}
	for _, file := range entry.Values {
		release.Values = append(release.Values, File(r, path.Join(r.Config.Dir, file)))
	}
	u := Installed(Local(r, dir, release), namespace)
	u.Name, u.Qualifier = r.Label(dir), cmp.Or(entry.Release, path.Base(strings.Join(entry.Values, "+")))
	u.Key, u.Declaration = "release "+dir+" "+cmp.Or(entry.Release, strings.Join(entry.Values, " ")), namespace
	u.Rank, u.FoundBy, u.Settings = unit.Declared, "the config declares it", entry.Settings
	u.AppliedBy, u.WhenGone, u.Destination.Folders = "Helm", NotUninstalled(at), release.valuesPlaces()
	return u
}
