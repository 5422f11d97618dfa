package helm

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Installed makes a unit one that Helm itself applies.
func Installed(u *unit.Unit, namespace string) *unit.Unit {
	return InstalledBy(&Applier{}, u, namespace)
}

// InstalledBy is Installed for a Helm that has been given options.
func InstalledBy(helm *Applier, u *unit.Unit, namespace string) *unit.Unit {
	u.Applier = helm
	u.WhenPaired(func(_, _ *unit.Unit) { helm.upgrades = true })
	u.ThenSince(helm.runHooks)
	return u.Then(func(result *unit.Rendered) { result.FillNamespace(namespace) })
}

// Applier is Helm, whose own patches leave no last-applied annotation.
type Applier struct {
	// NoInstallHooks and NoUpgradeHooks are --no-hooks.
	NoInstallHooks, NoUpgradeHooks bool
	// upgrades means that the release exists already.
	upgrades bool
}

const hookField = "metadata.annotations." + marks.HelmHook

func isHook(o *krm.Object) bool { return o.Annotation(marks.HelmHook) != "" }

// runs reports whether the install or the upgrade runs a hook in one of some phases.
func (a *Applier) runs(hook *krm.Object, phases ...string) bool {
	action, isDisabled := "install", a.NoInstallHooks
	if a.upgrades {
		action, isDisabled = "upgrade", a.NoUpgradeHooks
	}
	events := marks.Listed(hook, marks.HelmHook)
	return !isDisabled && slices.ContainsFunc(phases, func(phase string) bool { return slices.Contains(events, phase+"-"+action) })
}

// Applies implements unit.Applier.
func (a *Applier) Applies(o *krm.Object) unit.Application {
	application := unit.Application{Mode: config.ServerSide}
	cause := &unit.Cause{Field: hookField, Remedy: "Take the annotation " + marks.HelmHook + " off the object."}
	switch {
	case !isHook(o):
	case a.runs(o, "pre", "post"):
		application.Replaced, cause.Says = cause, "Helm deletes a hook and creates it again at each upgrade"
	case a.upgrades:
		application.Unmanaged, cause.Says = cause, "Helm does not run this hook at an upgrade"
	default:
		application.Unmanaged, cause.Says = cause, "Helm does not run this hook at an install"
	}
	return application
}

// runHooks does to the hooks what an upgrade does.
func (a *Applier) runHooks(result, before *unit.Rendered) {
	old := krm.Index(before.Objects)
	result.Map(func(o *krm.Object) *krm.Object {
		// It leaves the release's manifest, so the upgrade deletes it, and only a later hook brings it back.
		was := old[o.Identity()]
		hasLeft := isHook(o) && was != nil && !isHook(was) && !marks.HelmKeep.On(was)
		if hasLeft && !a.runs(o, "post") {
			return nil
		}
		return o
	})
	marks.RunHooks(result, before, "Helm", func(o *krm.Object) bool { return a.runs(o, "pre", "post") })
}

// Removes implements unit.Applier.
func (*Applier) Removes(o *krm.Object) unit.Removal {
	if isHook(o) {
		return unit.Removal{Kept: &unit.Cause{Field: hookField, Says: "Helm does not prune a hook"}}
	}
	return unit.Removal{Kept: marks.NeverPrunes.Find(o, marks.HelmKeep)}
}

// NotUninstalled is the applier of a release that has left the repository with nothing to uninstall it.
func NotUninstalled(at plan.Position) unit.Applier {
	return unit.KeepsAll(unit.Cause{
		Position: at, Says: "taking a release out of Git runs no helm uninstall",
		Remedy: "Run helm uninstall if the resource should go.",
	})
}
