package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Edits are what a sync writes into a kustomization before it builds it.
type Edits struct {
	// These replace the kustomization's own.
	Namespace, NamePrefix, NameSuffix string
	// These are added to its own.
	Patches             []Patch
	Components          []string
	Labels, Annotations map[string]string
	// Position is where the sync stands.
	Position plan.Position
}

// Patch is an entry of a sync object's patches.
type Patch struct {
	types.Patch
	// locate returns the place of a line of its text.
	locate func(line int) plan.Position
}

// PatchesOf reads a list of patches from a field of a sync object.
func PatchesOf(o *krm.Object, field string) []Patch {
	list, _ := o.At(field)
	var patches []Patch
	for i, item := range jsontree.List(list, "") {
		p := Patch{locate: func(line int) plan.Position { return o.LocateLine(fmt.Sprintf("%s[%d].patch", field, i), line) }}
		text, _ := json.Marshal(item)
		_ = json.Unmarshal(text, &p.Patch) // kustomize refuses the empty patch that this would leave
		patches = append(patches, p)
	}
	return patches
}

// NeedBuild reports whether the edits do more than set a namespace.
func (e Edits) NeedBuild() bool {
	return e.NamePrefix+e.NameSuffix != "" || len(e.Patches)+len(e.Components)+len(e.Labels)+len(e.Annotations) > 0
}

// DropMissingComponents takes out the components that are no folder, as seen from a kustomization's.
func (e *Edits) DropMissingComponents(r *unit.Revision, dir string) {
	e.Components = slices.DeleteFunc(slices.Clone(e.Components), func(entry string) bool { return !r.IsDir(path.Join(dir, entry)) })
}

// Build returns the unit of a folder's kustomization, with a sync's edits.
func Build(r *unit.Revision, dir string, edits Edits) *unit.Unit {
	if !edits.NeedBuild() && edits.Namespace == "" {
		return overlayAt(r, dir).unit()
	}
	return readKustomization(r, dir).edited(edits)
}

// BuildGenerated is Build for a folder that has no kustomization. The resources are files and folders in it.
func BuildGenerated(r *unit.Revision, dir string, resources []string, edits Edits) *unit.Unit {
	k := generated(r, dir, edits.Position)
	for _, name := range resources {
		k.Resources = append(k.Resources, source.Relative(dir, name))
	}
	k.Resources = k.localEntries(k.Resources, false)
	return k.edited(edits)
}

// PostRender returns the unit of what another renders, with edits.
func PostRender(r *unit.Revision, rendered *unit.Unit, edits Edits) *unit.Unit {
	k := generated(r, ".", edits.Position)
	k.inflate(rendered)
	u := k.edited(edits)
	u.Format, u.Dir, u.Paired = rendered.Format, rendered.Dir, rendered.Paired
	return u
}

func generated(r *unit.Revision, dir string, at plan.Position) *kustomization {
	k := &kustomization{revision: r, dir: dir, name: path.Join(dir, konfig.DefaultKustomizationFileName()), start: at}
	k.BuildMetadata = []string{types.OriginAnnotations}
	return k
}

func (k *kustomization) edited(edits Edits) *unit.Unit {
	k.Namespace = cmp.Or(edits.Namespace, k.Namespace)
	k.NamePrefix, k.NameSuffix = cmp.Or(edits.NamePrefix, k.NamePrefix), cmp.Or(edits.NameSuffix, k.NameSuffix)
	k.Components = append(k.Components, k.localEntries(edits.Components, true)...)
	for _, p := range edits.Patches {
		k.Patches = append(k.Patches, k.readPatch(p.Patch, p.locate))
	}
	if len(edits.Labels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: edits.Labels})
	}
	if k.CommonAnnotations == nil {
		k.CommonAnnotations = map[string]string{}
	}
	maps.Copy(k.CommonAnnotations, edits.Annotations)
	return newOverlay(k).unit()
}
