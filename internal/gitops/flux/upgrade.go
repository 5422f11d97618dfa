package flux

import (
	"cmp"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// succeed says how Flux gets from the release at the base to this one.
func (r *release) succeed(followed *gitops.Sync, old *release) {
	if !r.scope.Comparison.Differs(old.unit, followed.Unit) {
		return
	}
	if r.chartName() == old.chartName() {
		r.gateOnVersion(followed)
	}
	if why := r.newTarget(old); why != nil {
		reinstall(followed, why)
	} else if jsontree.Bool(r.object.Value, "spec.upgrade.preserveValues") {
		r.preserveValues(followed, old)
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

// newTarget returns why Flux takes the release for another than the old one, or nil.
func (r *release) newTarget(old *release) *unit.Cause {
	storage := func(o *krm.Object) string {
		return cmp.Or(jsontree.String(o.Value, "spec.storageNamespace"), o.Namespace)
	}
	differ := func(was, is string) bool { return was != is && was != "" && is != "" }
	o := r.object
	var what string
	var at plan.Position
	switch {
	case differ(targetNamespace(old.object), targetNamespace(o)):
		what, at = "targetNamespace", o.Locate("spec.targetNamespace")
	case differ(storage(old.object), storage(o)):
		what, at = "storageNamespace", o.Locate("spec.storageNamespace")
	case differ(releaseName(old.object), releaseName(o)):
		what, at = "releaseName", o.Locate("spec.releaseName")
	case differ(old.chartName(), r.chartName()) && jsontree.String(o.Value, "spec.upgrade.chartNameChangeStrategy") != "InPlaceUpdate":
		what, at = "chart", r.chart.Locate(r.field+".chart")
		if r.dir != "" && r.dir == old.dir {
			what, at = "name in Chart.yaml", r.scope.Position(path.Join(r.dir, helm.ChartFile), 1, 0)
		}
	default:
		return nil
	}
	return &unit.Cause{
		Position: at, Says: "a new " + what + " makes Flux uninstall the release and install it again",
		Remedy: "Undo it, or first give the clusters and pools helm.sh/resource-policy: keep.",
	}
}

// chartName returns the name in the release's Chart.yaml, or "". Where that is not at hand, the chart is
// taken to be published under it.
func (r *release) chartName() string {
	if r.dir != "" {
		root, _ := r.scope.Document(path.Join(r.dir, helm.ChartFile))
		return yamldoc.String(root, "name")
	}
	if published := cmp.Or(r.setting("chart"), r.from.URL); published != "" {
		return path.Base(published)
	}
	return ""
}

func reinstall(followed *gitops.Sync, why *unit.Cause) {
	followed.Applier = reinstalled{followed.Applier, why}
	followed.Amend(func(result *unit.Rendered) { result.Map(marks.Reapplied) })
	followed.Paired = nil // it is no upgrade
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

// preserveValues is Helm's --reuse-values, by which the last release's values and its chart's defaults stay.
func (r *release) preserveValues(followed *gitops.Sync, old *release) {
	r.history.Reused = old.values.layers
	if old.dir != "" {
		r.history.ReusedDefaults = old.given.DefaultsIn(old.scope.Revision, old.dir)
		return
	}
	version := func(of *release) []string {
		return []string{of.from.URL, of.from.Ref, of.setting("chart"), of.setting("version")}
	}
	if !slices.Equal(version(old), version(r)) || !slices.Equal(old.given.Defaults, r.given.Defaults) {
		gitops.Assume(followed.Unit, plan.Gap{
			Position: r.object.Locate("spec.upgrade.preserveValues"), Remedy: "Take out preserveValues, and state the values.",
			Reason: "with preserveValues the new chart gets the old one's defaults, and it is planned with its own",
		})
	}
}
