package flux

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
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
}

func followRelease(s *gitops.Scope, o *krm.Object) *gitops.Sync {
	r := &release{scope: s, object: o, chart: o, field: "spec.chart.spec"}
	ref := jsontree.Child(o.Value, "spec.chartRef")
	if ref == nil && jsontree.Get(o.Value, r.field+".sourceRef") == nil { // a patch
		return nil
	}
	if ref == nil {
		r.from = findSource(s, o, r.field+".sourceRef")
	} else if r.from = findSource(s, o, "spec.chartRef"); r.from.object != nil && r.from.object.Kind == "HelmChart" {
		r.chart, r.field = r.from.object, "spec"
		r.from = findSource(s, r.chart, "spec.sourceRef")
	}
	values, unseen := r.values()
	u := r.install(helm.Release{Name: releaseName(o), Namespace: targetNamespace(o), Values: values, File: o.File(), Position: o.Position})
	for i := range jsontree.List(o.Value, "spec.postRenderers") {
		if patches := kustomize.PatchesOf(o, fmt.Sprintf("spec.postRenderers[%d].kustomize.patches", i)); len(patches) > 0 {
			u = kustomize.PostRender(s.Revision, u, kustomize.Edits{Patches: patches, Position: o.Locate("spec.postRenderers")})
		}
	}
	helm.Installed(u, targetNamespace(o))
	addCommonMetadata(u, o)
	u.Then(func(result *unit.Rendered) { withUnseenValues(result, unseen) })
	u.Applier = gitops.HeldBack(u.Applier, cmp.Or(suspension(o), suspension(r.from.object)))
	u.WhenGone = helm.Applier{}
	if suspended := suspension(o); suspended != nil {
		u.WhenGone = unit.KeepsAll(unit.Cause{Position: suspended.Position, Says: suspended.Says + " when it is deleted"})
	}
	followed := &gitops.Sync{Unit: u}
	followed.Since = func(_ *gitops.Sync, old *krm.Object) {
		r.gateOnVersion(followed)
		r.reinstall(followed, old)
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

func (r *release) install(given helm.Release) *unit.Unit {
	s, name := r.scope, r.setting("chart")
	switch r.setting("sourceRef.kind") {
	case "":
		repository, name := path.Split(cmp.Or(r.from.URL, r.from.Name))
		return helm.Remote(s.Revision, helm.Reference{Repository: strings.TrimSuffix(repository, "/"), Name: name, Version: r.from.Ref}, given)
	case "HelmRepository":
		return helm.Remote(s.Revision, helm.Reference{Repository: r.from.URL, Name: name, Version: r.setting("version")}, given)
	}
	dir := s.Folder(r.from.Repository, name)
	if !s.IsHere(r.from.Repository, dir) {
		return helm.Fetched(s.Revision, s.Remote(r.from.Repository, dir), dir, given)
	}
	r.dir = dir
	var files []*helm.Values
	for _, file := range jsontree.Strings(r.chart.Value, r.field+".valuesFiles") {
		if s.IsFile(s.Name(file)) || r.setting("ignoreMissingValuesFiles") != "true" {
			files = append(files, helm.File(s.Revision, s.Name(file)))
		}
	}
	given.WithoutDefaults, given.Values = len(files) > 0, slices.Concat(files, given.Values)
	return s.From(r.from.Repository, dir, func(here *unit.Revision) *unit.Unit { return helm.Local(here, dir, given) })
}

// values returns the layers in Flux's order, and the sources that cannot be read.
func (r *release) values() (layers []*helm.Values, unseen []plan.Gap) {
	o := r.object
	var targeted []*helm.Values
	for i, ref := range jsontree.List(o.Value, "spec.valuesFrom") {
		kind, name, target := jsontree.String(ref, "kind"), jsontree.String(ref, "name"), jsontree.String(ref, "targetPath")
		field, at := "data."+cmp.Or(jsontree.String(ref, "valuesKey"), "values.yaml"), o.Locate(fmt.Sprintf("spec.valuesFrom[%d]", i))
		found := r.scope.Find(kind, o.Namespace, name)
		isReadable := found != nil && kind == "ConfigMap"
		switch {
		case isReadable && target == "":
			layers = append(layers, helm.In(found, field))
		case isReadable:
			value, _ := found.At(field)
			text := gitops.Text(value)
			unquoted := strings.Trim(text, `"'`)
			targeted = append(targeted, helm.Set(target, unquoted, unquoted != text, found.Locate(field)))
		default:
			unseen = append(unseen, r.scope.Unseen(kind, name, found, at))
			if target != "" && kind == "Secret" {
				targeted = append(targeted, helm.Set(target, jsontree.SensitivePlaceholder(name, nil), true, at))
			} else if target != "" {
				targeted = append(targeted, helm.Set(target, "${"+name+"}", true, at))
			}
		}
	}
	return slices.Concat(layers, []*helm.Values{helm.In(o, "spec.values")}, targeted), unseen
}

// withUnseenValues qualifies a rendering that lacked some values. If it failed, that may be why.
func withUnseenValues(result *unit.Rendered, unseen []plan.Gap) {
	result.Assumed = append(result.Assumed, unseen...)
	if result.Broken != nil && len(unseen) > 0 {
		lacking := unseen[0]
		lacking.Reason, lacking.Hides = lacking.Reason+", and without them "+result.Broken.Reason, true
		lacking.SuggestsGKE = true
		result.Broken, result.Skipped = nil, append(result.Skipped, lacking)
	}
}

// gateOnVersion holds back an edit to a chart in Git that keeps its version.
func (r *release) gateOnVersion(followed *gitops.Sync) {
	c := r.scope.Comparison
	if r.dir == "" || r.setting("reconcileStrategy") == "Revision" || !c.Before.IsDir(r.dir) {
		return
	}
	version, inputs := helm.Version(c.After, r.dir)
	oldVersion, oldInputs := helm.Version(c.Before, r.dir)
	// Flux gives a chart with valuesFiles a new version whenever its HelmChart changes, and not when they do.
	isEdited := len(c.Touched(slices.Concat(inputs, oldInputs, followed.Inputs))) > 0
	if isEdited && version == oldVersion {
		followed.Applier = gitops.HeldBack(followed.Applier, &unit.Cause{
			Position: c.After.Position(path.Join(r.dir, helm.ChartFile), 1, 0),
			Says:     "Flux takes up an edit to the chart only once the version in Chart.yaml changes",
			Remedy:   "Raise the chart's version, or set reconcileStrategy: Revision in the HelmRelease.",
		})
	}
}

// reinstall marks a release that Flux uninstalls and installs again, because it has become another.
func (r *release) reinstall(followed *gitops.Sync, old *krm.Object) {
	identity := func(o *krm.Object) map[string]string {
		return map[string]string{
			"spec.releaseName": releaseName(o), "spec.targetNamespace": targetNamespace(o),
			"spec.storageNamespace": cmp.Or(jsontree.String(o.Value, "spec.storageNamespace"), o.Namespace),
			"spec.chart.spec.chart": chartName(r.scope, o),
		}
	}
	was, is := identity(old), identity(r.object)
	for _, field := range slices.Backward(slices.Sorted(maps.Keys(is))) {
		if was[field] == is[field] || was[field] == "" || is[field] == "" {
			continue
		}
		followed.Applier = reinstalled{followed.Applier, &unit.Cause{
			Position: r.object.Locate(field), Says: "a new " + path.Ext(field)[1:] + " makes Flux uninstall the release and install it again",
			Remedy: "Undo it, or first give the clusters and pools helm.sh/resource-policy: keep.",
		}}
		// Helm marks each object with its release, so even one that is otherwise the same is edited.
		followed.Amend(func(result *unit.Rendered) {
			result.Map(func(o *krm.Object) *krm.Object {
				annotations := jsontree.Object{"meta.helm.sh/release-name": releaseName(r.object)}
				maps.Copy(annotations, jsontree.Child(o.Value, "metadata.annotations"))
				return o.With("metadata.annotations", annotations)
			})
		})
		return
	}
}

// chartName returns the name in a release's Chart.yaml, which a move of its folder does not change.
func chartName(s *gitops.Scope, o *krm.Object) string {
	given := jsontree.String(o.Value, "spec.chart.spec.chart")
	for _, r := range s.Comparison.Revisions() {
		if root, _ := r.Document(path.Join(s.Name(given), helm.ChartFile)); root != nil {
			return yamldoc.String(root, "name")
		}
	}
	return given
}

type reinstalled struct {
	unit.Applier
	why *unit.Cause
}

func (r reinstalled) Applies(o *krm.Object) unit.Application {
	application := r.Applier.Applies(o)
	if !marks.HelmKeep.On(o) {
		application.Replaced = r.why
	}
	return application
}
