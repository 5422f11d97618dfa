package configsync

import (
	"bytes"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

type hierarchies struct{}

// NewHierarchies returns the format of hierarchical repositories that no RootSync in the repository names.
func NewHierarchies(*unit.Comparison) unit.Renderer { return hierarchies{} }

func (hierarchies) Units(r *unit.Revision) []*unit.Unit {
	var units []*unit.Unit
	for _, name := range r.Manifests() {
		if path.Base(path.Dir(name)) != "system" {
			continue
		}
		// By its words, so that a fault in this file does not move every object out of its namespace.
		text := r.File(name).Text()
		if !bytes.Contains(text, []byte("configmanagement.gke.io/v")) || !krm.KindKey("Repo")(text) {
			continue
		}
		dir := path.Dir(path.Dir(name))
		u := hierarchy(r, dir)
		u.Name, u.Dir, u.Rank, u.Anchor = r.Label(dir), dir, unit.Package, name
		u.FoundBy, u.AppliedBy, u.Applier = "its system folder holds a Repo", "Config Sync", &applier{applied: u}
		u.Then(selectClusters).ThenSince(compareClusters)
		units = append(units, u)
	}
	return units
}

const hierarchyFormat = "hierarchy"

// hierarchy is the unit of a hierarchical repository, in which a folder gives its objects their namespace.
func hierarchy(r *unit.Revision, dir string) *unit.Unit {
	var files []source.File
	for _, folder := range []string{"system", "clusterregistry", "cluster", "namespaces"} {
		files = append(files, r.Files(path.Join(dir, folder), r.Config.Excludes)...)
	}
	u := kpt.Manifests(r, r.ManifestsAmong(files))
	u.Format = hierarchyFormat
	return u.Then(func(result *unit.Rendered) {
		placeInNamespaces(result, path.Join(dir, "namespaces"))
		for _, file := range result.Unreadable {
			if krm.KindKey("Namespace")(file.Text()) { // it decides where the objects above it go
				result.Broken = r.CannotRead(file.Name, r.ParseFault(file.Name))
			}
		}
	})
}

// placeInNamespaces gives an object to the Namespace of its folder, or to all those below it.
func placeInNamespaces(result *unit.Rendered, root string) {
	written := result.Objects
	s := selectionIn(written)
	result.Objects = nil
	for _, o := range written {
		dir := path.Dir(o.File())
		if !source.Within(dir, root) || !o.IsNamespaced() || o.Namespace != "" {
			result.Objects = append(result.Objects, o)
			continue
		}
		heirs := slices.DeleteFunc(slices.Clone(s.namespaces), func(namespace *krm.Object) bool { return !source.Within(namespace.File(), dir) })
		for _, namespace := range selected(s.ofNamespaces(o), heirs) {
			result.Objects = append(result.Objects, o.InNamespace(namespace))
		}
		if len(heirs) == 0 {
			result.Objects = append(result.Objects, o.InNamespace(path.Base(dir)))
		}
	}
}
