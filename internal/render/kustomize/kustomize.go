// Package kustomize builds kustomizations in process, and finds the overlays that no other includes.
package kustomize

import (
	"bytes"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

type renderer struct{ *unit.Comparison }

// New returns the format.
func New(c *unit.Comparison) unit.Renderer { return renderer{c} }

func (f renderer) Units(r *unit.Revision) []*unit.Unit {
	overlays := overlaysOf(r)
	included := f.included(r)
	var units []*unit.Unit
	for _, o := range overlays {
		top := o.top()
		isDeployed := !included[top.dir] || r.IsApplied(top.dir)
		isLeaf := isDeployed && top.Kind != types.ComponentKind
		if !isLeaf && !o.cyclic {
			continue
		}
		u := o.unit()
		u.Name, u.Rank, u.Anchor, u.FoundBy = r.Label(top.dir), unit.Package, top.name, "no other kustomization includes it"
		if top.root == nil { // it does not parse, so it may list any of the files around it
			u.Hint(top.mayList)
		}
		units = append(units, u)
	}
	noteUndeployed(r, overlays)
	return units
}

// mayList returns what a kustomization that does not parse may hold.
func (k *kustomization) mayList() krm.Mentions {
	found := k.revision.MentionsBelow(k.dir)
	for _, dir := range k.revision.FoldersNamedIn(k.name, k.dir) {
		found |= k.revision.MentionsBelow(dir)
		if In(k.revision.Tree, dir) != "" {
			found |= k.revision.Holds(&unit.Unit{Inputs: overlayAt(k.revision, dir).inputs})
		}
	}
	return found
}

type overlaysKey struct{}

// overlaysOf returns the kustomizations over a revision's files. One that lies above the paths matters
// only if it lists something in them.
func overlaysOf(r *unit.Revision) []*overlay {
	return unit.Memo(r, overlaysKey{}, func() []*overlay {
		dirs := r.FoldersWith(konfig.RecognizedKustomizationFileNames()...)
		overlays := make([]*overlay, len(dirs))
		parallel.Each(dirs, func(i int, dir string) {
			if In(r.Tree, dir) != "" {
				overlays[i] = overlayAt(r, dir)
			}
		})
		return slices.DeleteFunc(overlays, func(o *overlay) bool {
			return o == nil || o.broken == nil && !slices.ContainsFunc(o.inputs, r.Comparison.IsAsked)
		})
	})
}

// included returns the folders that another kustomization includes. One that is no longer listed has left what is
// deployed, and does not become a unit, so at head the base revision has a say too.
func (f renderer) included(r *unit.Revision) map[string]bool {
	included := map[string]bool{}
	for _, revision := range f.Revisions() {
		if r.IsBase && !revision.IsBase {
			continue
		}
		for _, o := range overlaysOf(revision) {
			// The parts of a parent that has itself been removed may now be deployed one by one.
			isGone := In(r.Tree, o.top().dir) == ""
			for _, part := range o.below() {
				included[part.dir] = included[part.dir] || !isGone || !source.Within(part.dir, o.top().dir)
			}
		}
	}
	return included
}

// In returns the name of a folder's kustomization file, or "".
func In(files *source.Tree, dir string) string {
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		name := path.Join(dir, base)
		if files.IsFile(name) && !isFluxObject(files, name) {
			return name
		}
	}
	return ""
}

// IsKustomizationFile reports whether kustomize would take a file for a kustomization, by its name.
func IsKustomizationFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

// isFluxObject tells Flux's own kind Kustomization, which people save under the same file name, from kustomize's.
func isFluxObject(files *source.Tree, name string) bool {
	data, _ := files.Read(name)
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(line, []byte("apiVersion: kustomize.toolkit.fluxcd.io/")) {
			return true
		}
	}
	return false
}
