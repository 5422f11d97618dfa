package flux

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// release is a HelmRelease with its chart's source.
type release struct {
	scope  *gitops.Scope
	object *krm.Object
	// chart is the object that describes the chart, and field where: the release itself, or a HelmChart.
	chart *krm.Object
	field string
	from  artifact
	// dir is the chart's folder if it is in this repository, and else "".
	dir string

	values  *values
	given   helm.Release
	history *helm.History
	unit    *unit.Unit
}

func followRelease(s *gitops.Scope, o *krm.Object) *gitops.Sync {
	r := &release{scope: s, object: o, chart: o, field: "spec.chart.spec"}
	ref := jsontree.Child(o.Value, "spec.chartRef")
	if ref == nil && jsontree.Get(o.Value, r.field+".sourceRef") == nil { // a patch
		return nil
	}
	s.Check(releaseTable, o)
	if ref == nil {
		r.from = findSource(s, o, r.field+".sourceRef")
	} else if r.from = findSource(s, o, "spec.chartRef"); r.from.object != nil && r.from.object.Kind == "HelmChart" {
		r.chart, r.field = r.from.object, "spec"
		r.from = findSource(s, r.chart, "spec.sourceRef")
	}
	r.values, r.history = valuesOf(s, o), &helm.History{}
	r.given = helm.Release{
		Name: releaseName(o), Namespace: targetNamespace(o), Values: r.values.layers, History: r.history,
		SkipsMissing: r.setting("ignoreMissingValuesFiles") == "true", File: o.File(), Position: o.Position,
	}
	u := r.install()
	for i := range jsontree.List(o.Value, "spec.postRenderers") {
		if patches := kustomize.PatchesOf(o, fmt.Sprintf("spec.postRenderers[%d].kustomize.patches", i)); len(patches) > 0 {
			u = kustomize.PostRender(s.Revision, u, kustomize.Edits{Patches: patches, Position: o.Locate("spec.postRenderers")})
		}
	}
	helm.InstalledBy(&helm.Applier{
		NoInstallHooks: jsontree.Bool(o.Value, "spec.install.disableHooks"), NoUpgradeHooks: jsontree.Bool(o.Value, "spec.upgrade.disableHooks"),
	}, u, targetNamespace(o))
	addCommonMetadata(u, o)
	r.unit = u.Then(r.values.qualify)
	u.Applier = gitops.HeldBack(u.Applier, cmp.Or(suspension(o), suspension(r.chart), suspension(r.from.object)))
	u.WhenGone = &helm.Applier{}
	if suspended := suspension(o); suspended != nil {
		u.WhenGone = unit.KeepsAll(unit.Cause{Position: suspended.Position, Says: suspended.Says + " when it is deleted"})
	}
	followed := &gitops.Sync{Unit: u, Own: r}
	followed.Since = func(before *gitops.Sync, _ *krm.Object) {
		if old, isRead := before.Own.(*release); isRead {
			r.succeed(followed, old)
		}
	}
	return followed
}

func targetNamespace(o *krm.Object) string {
	return cmp.Or(jsontree.String(o.Value, "spec.targetNamespace"), o.Namespace)
}

func releaseName(o *krm.Object) string {
	prefix := ""
	if target := jsontree.String(o.Value, "spec.targetNamespace"); target != "" {
		prefix = target + "-"
	}
	return cmp.Or(jsontree.String(o.Value, "spec.releaseName"), prefix+o.Name)
}

func (r *release) setting(key string) string {
	return gitops.Text(jsontree.Get(r.chart.Value, r.field+"."+key))
}

func (r *release) install() *unit.Unit {
	s, name, kind := r.scope, r.setting("chart"), r.setting("sourceRef.kind")
	for _, file := range jsontree.Strings(r.chart.Value, r.field+".valuesFiles") {
		if kind != "HelmRepository" && s.IsHere(r.from.Repository, s.Name(name)) {
			file = s.Name(file)
		}
		r.given.Defaults = append(r.given.Defaults, path.Clean(file))
	}
	switch kind {
	case "":
		repository, name := path.Split(cmp.Or(r.from.URL, r.from.Name))
		return helm.Remote(s.Revision, helm.Reference{Repository: strings.TrimSuffix(repository, "/"), Name: name, Version: r.from.Ref}, r.given)
	case "HelmRepository":
		return helm.Remote(s.Revision, helm.Reference{Repository: r.from.URL, Name: name, Version: r.setting("version")}, r.given)
	}
	dir := s.Folder(r.from.Repository, name)
	if !s.IsHere(r.from.Repository, dir) {
		return helm.Fetched(s.Revision, s.Remote(r.from.Repository, dir), dir, r.given)
	}
	r.dir = dir
	return s.From(r.from.Repository, dir, func(here *unit.Revision) *unit.Unit {
		u := helm.Local(here, dir, r.given)
		newIgnores(s, here, r.from).checkChart(u, dir)
		return u
	})
}
