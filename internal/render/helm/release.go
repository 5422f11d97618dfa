package helm

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// DefaultName is the release's name where nothing gives one, as in helm template.
const DefaultName = "release-name"

// Release is a chart's installation.
type Release struct {
	// Namespace is "" where it is not known.
	Name, Namespace string
	// Values rise in precedence.
	Values []*Values
	// WithoutDefaults leaves out the chart's own values.yaml.
	WithoutDefaults bool
	// File and Position are where the release is declared.
	File     string
	Position plan.Position
}

func (release Release) inputs() []string {
	var inputs []string
	for _, values := range release.Values {
		if values.input != "" {
			inputs = append(inputs, values.input)
		}
	}
	return inputs
}

func (release Release) suggestsGKE() bool {
	return slices.ContainsFunc(release.Values, func(values *Values) bool { return signs.InSource("", values.text()) })
}

// Local returns the unit of a release of the chart in a folder. It does not fill in the namespace, as
// helm template does not.
func Local(r *unit.Revision, dir string, release Release) *unit.Unit {
	c := chartAt(r, dir)
	u := &unit.Unit{Format: "helm", Dir: dir, Inputs: slices.Concat(c.inputs, release.inputs()), Elsewhere: c.anyMissing()}
	u.Hint(func() krm.Mentions {
		found := unit.Memo(r, mentionsKey(dir), c.mentions)
		for _, values := range release.Values {
			found |= r.Comparison.Interests.Scan(values.text())
		}
		if c.anyMissing() && release.suggestsGKE() {
			found |= krm.GKE
		}
		return found
	})
	u.Render = func() *unit.Rendered { return newInstallation(c, release).render() }
	return u
}

type mentionsKey string

// Reference names a chart in a Helm repository or a registry.
type Reference struct{ Repository, Name, Version string }

func (ref Reference) remote(release Release) unit.Remote {
	return unit.Remote{
		What: "the chart " + ref.Name, Version: ref.Repository + " " + ref.Version, File: release.File, Position: release.Position,
		Open: func(cache *fetch.Cache) (*source.Tree, error) {
			return cache.Chart(ref.Repository, ref.Name, ref.Version)
		},
		SuggestsGKE: func() bool { return signs.InSource(path.Base(ref.Name), nil) || release.suggestsGKE() },
	}
}

// Remote is Local for a chart that lies elsewhere.
func Remote(r *unit.Revision, ref Reference, release Release) *unit.Unit {
	return Fetched(r, ref.remote(release), ".", release)
}

// Fetched is Local for a chart in a folder of a remote source.
func Fetched(r *unit.Revision, remote unit.Remote, dir string, release Release) *unit.Unit {
	bySource := remote.SuggestsGKE
	remote.SuggestsGKE = sync.OnceValue(func() bool { return bySource() || release.suggestsGKE() })
	u := r.Fetched(remote, func(other *unit.Revision) *unit.Unit { return Local(other, dir, release) })
	u.Format, u.Inputs = "helm", release.inputs()
	return u
}

// Installed makes a unit one that Helm itself applies.
func Installed(u *unit.Unit, namespace string) *unit.Unit {
	u.Applier = Applier{}
	return u.Then(func(result *unit.Rendered) { result.FillNamespace(namespace) })
}

// Applier is Helm, whose own patches leave no last-applied annotation.
type Applier struct{}

const hookAnnotation = "helm.sh/hook"

// Applies implements unit.Applier.
func (Applier) Applies(o *krm.Object) unit.Application {
	application := unit.Application{Mode: config.ServerSide}
	if hook := o.Annotation(hookAnnotation); hook != "" {
		cause := &unit.Cause{Field: "metadata.annotations." + hookAnnotation, Remedy: "Take the annotation " + hookAnnotation + " off the object."}
		if strings.Contains(hook, "upgrade") {
			application.Replaced, cause.Says = cause, "Helm deletes a hook and creates it again at each upgrade"
		} else {
			application.Skipped, cause.Says = cause, "Helm does not run this hook at an upgrade"
		}
	}
	return application
}

// Removes implements unit.Applier.
func (Applier) Removes(o *krm.Object) unit.Removal {
	if o.Annotation(hookAnnotation) != "" {
		return unit.Removal{Kept: &unit.Cause{Field: "metadata.annotations." + hookAnnotation, Says: "Helm does not prune a hook"}}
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
