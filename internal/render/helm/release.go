package helm

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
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
	// Defaults are files beside the chart that take the place of its values.yaml. SkipsMissing passes over those
	// that do not exist.
	Defaults     []string
	SkipsMissing bool
	// KubeVersion and APIVersions are what the templates are told of the cluster.
	KubeVersion string
	APIVersions []string
	// OnlyTemplated means that a tool applies what helm template prints, so that there is never an upgrade.
	OnlyTemplated bool
	// History may be nil.
	History *History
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

// valuesPlaces returns the folder of each values file, and the environment that the file is named after.
func (release Release) valuesPlaces() []string {
	var places []string
	for _, file := range slices.Backward(release.inputs()) {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		environment := strings.Trim(strings.TrimSuffix(strings.TrimPrefix(stem, "values"), "values"), "-._")
		places = append(places, path.Join(path.Dir(file), environment))
	}
	return places
}

// defaultFiles returns those of Defaults that count.
func (release Release) defaultFiles(r *unit.Revision) []*Values {
	var files []*Values
	for _, name := range release.Defaults {
		if r.IsFile(name) || !release.SkipsMissing {
			files = append(files, File(r, name))
		}
	}
	return files
}

// DefaultsIn returns the defaults that the release has with the chart in a folder.
func (release Release) DefaultsIn(r *unit.Revision, dir string) []*Values {
	if len(release.defaultFiles(r)) == 0 {
		release.Defaults, release.SkipsMissing = []string{path.Join(dir, valuesFile)}, true
	}
	return append([]*Values{}, release.defaultFiles(r)...)
}

// followHistory returns the release with a history that the unit's pairing fills in.
func (release Release) followHistory(u *unit.Unit) Release {
	release.History = cmp.Or(release.History, &History{})
	if !release.OnlyTemplated {
		release.History.upgradedWhenPaired(u)
	}
	return release
}

func (release Release) suggestsGKE() bool {
	return slices.ContainsFunc(release.Values, func(values *Values) bool { return signs.InSource("", values.text()) })
}

// Local returns the unit of a release of the chart in a folder. It does not fill in the namespace, as
// helm template does not.
func Local(r *unit.Revision, dir string, release Release) *unit.Unit {
	c := chartAt(r, dir)
	u := &unit.Unit{Format: "helm", Dir: dir, Inputs: slices.Concat(c.inputs, release.inputs(), release.Defaults), Elsewhere: c.anyMissing()}
	release = release.followHistory(u)
	u.Hint(func() krm.Mentions {
		found := unit.Memo(r, mentionsKey(dir), c.mentions)
		for _, values := range slices.Concat(release.defaultFiles(r), release.Values) {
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
	release = release.followHistory(u)
	return u
}
