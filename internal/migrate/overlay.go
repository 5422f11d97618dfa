package migrate

import (
	"errors"
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// The edits to a kustomize overlay whose base others share, or whose base is in another repository.

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// kustomizationOf returns the name of the one at the top of an object's unit, or "".
func kustomizationOf(v *version, d *declaration) string {
	for _, base := range kustomizationNames {
		if name := path.Join(d.in.Dir, base); d.object != nil && v.pair.Head.IsFile(name) {
			return name
		}
	}
	return ""
}

// nameBelow returns an object's name as the patches and resources of its unit's kustomization see it.
func (m *migrator) nameBelow(v *version, d *declaration) string {
	file, err := m.draft(v.files).yaml(kustomizationOf(v, d))
	if err != nil || len(file.Roots) == 0 {
		return d.object.Name
	}
	name := strings.TrimPrefix(d.object.Name, yamldoc.String(file.Roots[0], "namePrefix"))
	return strings.TrimSuffix(name, yamldoc.String(file.Roots[0], "nameSuffix"))
}

func (m *migrator) addPatch(v *version, files source.Overlay, d *declaration, patch any) (source.Overlay, error) {
	return m.appendItem(files, kustomizationOf(v, d), "patches", jsontree.Object{
		"target": jsontree.Object{"kind": d.object.Kind, "name": m.nameBelow(v, d)},
		"patch":  edit.MarshalYAML(patch),
	})
}

func (m *migrator) setInOverlay(v *version, d *declaration, s setting) (source.Overlay, error) {
	if kustomizationOf(v, d) == "" {
		return nil, errors.New("its unit is no kustomization")
	}
	patch := jsontree.Object{"apiVersion": d.object.APIVersion, "kind": d.object.Kind, "metadata": jsontree.Object{"name": m.nameBelow(v, d)}}
	last := len(s.keys) - 1
	jsontree.Ensure(patch, strings.Join(s.keys[:last], "."))[s.keys[last]] = s.value
	return m.addPatch(v, v.files, d, patch)
}

// renameInOverlay adds a last patch that renames the pool, so that it still follows its base.
func (m *migrator) renameInOverlay(wanted *version, files source.Overlay, s *swap) (source.Overlay, error) {
	replace := func(field, name string) any {
		return jsontree.Object{"op": "replace", "path": field, "value": s.renameWithinLimit(name)}
	}
	operations := []any{replace("/metadata/name", m.nameBelow(wanted, s.wanted))}
	if s.wanted.at(resourceID) != nil && !s.hasNewName() {
		operations = append(operations, replace("/spec/resourceID", s.wanted.name()))
	}
	files, err := m.addPatch(wanted, files, s.wanted, operations)
	return files, s.failed(err)
}

// addInOverlay declares the new pool whole, in a file that serves until the old pool is removed.
func (m *migrator) addInOverlay(wanted *version, files source.Overlay, s *swap, fresh *declaration) (source.Overlay, []string, error) {
	if jsontree.HasUnknown(fresh.value()) || len(secret.Within("spec", fresh.at("spec"))) > 0 {
		return nil, nil, errors.New("the pool has a value that is secret or not known, so its manifest cannot be written out")
	}
	kustomization, below := kustomizationOf(wanted, s.wanted), m.nameBelow(wanted, fresh)
	base := path.Base(below) + ".yaml"
	name := path.Join(path.Dir(kustomization), base)
	edits := m.draft(files)
	if edits.pair.Head.IsFile(name) {
		return nil, nil, edits.in(name, errors.New("the file exists already"))
	}
	note := "# Stands here while both pools run. The step that removes the old pool puts a patch in its place.\n"
	manifest := note + edit.MarshalYAML(fresh.object.With("metadata.name", below).Value)
	files, err := m.appendItem(taking(files, source.Overlay{name: []byte(manifest)}, []string{name}), kustomization, "resources", base)
	return files, []string{name, kustomization}, err
}
