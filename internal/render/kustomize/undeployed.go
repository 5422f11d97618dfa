package kustomize

import (
	"fmt"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// noteUndeployed speaks for the manifests in kustomize's folders, in case no unit reads them.
func noteUndeployed(r *unit.Revision, overlays []*overlay) {
	if len(overlays) == 0 {
		return
	}
	byDir, listed := map[string]*overlay{}, map[string]bool{}
	for _, o := range overlays {
		byDir[o.top().dir] = o
		for _, name := range o.top().inputs {
			target, _ := r.Resolve(name)
			listed[name], listed[target] = true, true
		}
	}
	for _, name := range r.Manifests() {
		beside := nearestOverlay(r, byDir, name)
		if beside == nil && !listed[name] {
			continue
		}
		const reason = "no kustomization that is deployed lists it"
		if !r.Comparison.Mentions(name).Any(krm.GKE) {
			r.PassOver(name, reason)
			continue
		}
		r.Note(name, plan.Gap{Reason: reason, Remedy: "List it in a kustomization, declare its folder under units in .gkeplan.yaml, or exclude it there."})
		if !listed[name] && beside.broken == nil {
			r.WarnIfUnread(name, func() []plan.Finding { return unlisted(r, name, beside.top().dir) })
		}
	}
}

// nearestOverlay returns the kustomization above a file, unless a unit of another kind starts below it.
func nearestOverlay(r *unit.Revision, byDir map[string]*overlay, name string) *overlay {
	for dir := name; dir != "." && !r.IsStream(name); {
		dir = path.Dir(dir)
		if byDir[dir] != nil {
			return byDir[dir]
		}
		startsUnit := r.IsFile(path.Join(dir, kpt.Kptfile)) || r.IsFile(path.Join(dir, helm.ChartFile)) || r.Config.Declares(dir)
		if startsUnit {
			break
		}
	}
	return nil
}

func unlisted(r *unit.Revision, name, beside string) []plan.Finding {
	objects, _ := r.File(name).Objects()
	first := slices.IndexFunc(objects, (*krm.Object).IsGKE)
	if first < 0 {
		return nil
	}
	return []plan.Finding{{
		Rule: ruleid.UnlistedManifest, Severity: plan.Warning, Unit: r.Label(beside), Position: objects[first].Position,
		Message: fmt.Sprintf("No kustomization lists %s, so it is not deployed.", r.Label(name)),
	}}
}
