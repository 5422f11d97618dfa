package helm

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/Masterminds/semver/v3"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// subchartsOf returns a chart's subcharts, with those that the cache gives.
func (in *installation) subchartsOf(c *chart) []*chart {
	subcharts := slices.Concat(c.subcharts, c.unpacked())
	for _, dependency := range c.missing() {
		isTried := in.fetched[dependency] != nil || in.absent[dependency] != nil
		if !isTried {
			in.fetch(c, dependency)
		}
		if in.fetched[dependency] != nil {
			subcharts = append(subcharts, in.fetched[dependency])
		}
	}
	return subcharts
}

func (in *installation) fetch(c *chart, dependency *helmchart.Dependency) {
	remote := c.remote(dependency)
	tree, err := remote.Open(c.revision.Comparison.Remote)
	if err != nil {
		in.absent[dependency] = err
		return
	}
	in.fetched[dependency] = chartAt(c.revision.Foreign(tree, remote.Position), ".")
}

func (c *chart) remote(dependency *helmchart.Dependency) unit.Remote {
	name := path.Join(c.dir, ChartFile)
	before, _, _ := bytes.Cut(c.revision.File(name).Text(), []byte("name: "+dependency.Name+"\n"))
	at := c.revision.Position(name, min(bytes.Count(before, []byte("\n"))+1, bytes.Count(c.revision.File(name).Text(), []byte("\n"))), 0)
	return Reference{dependency.Repository, dependency.Name, c.versionOf(dependency)}.remote(Release{File: name, Position: at})
}

var lockFiles = []string{"Chart.lock", "requirements.lock"}

// versionOf returns the version that helm dependency build takes: the locked one, if the constraint still allows it.
func (c *chart) versionOf(dependency *helmchart.Dependency) string {
	allowed, err := semver.NewConstraint(cmp.Or(dependency.Version, "*"))
	if err != nil {
		return dependency.Version
	}
	for _, file := range lockFiles {
		var lock helmchart.Lock
		_ = yaml.Unmarshal(c.revision.File(path.Join(c.dir, file)).Text(), &lock) // helm dependency update needs none
		for _, locked := range lock.Dependencies {
			if locked == nil || locked.Name != dependency.Name {
				continue
			}
			if version, err := semver.NewVersion(locked.Version); err == nil && allowed.Check(version) {
				return locked.Version
			}
		}
	}
	return dependency.Version
}

// standInForLacking gives a loaded chart an empty subchart for each that is missing, so that Helm itself
// decides whether its condition holds.
func (t *trial) standInForLacking(c *chart, loaded *helmchart.Chart) {
	const version = "0.0.0"
	for _, dependency := range c.missing() {
		if t.absent[dependency] == nil {
			continue
		}
		label := fmt.Sprint("lacking ", len(t.lacking))
		t.lacking[label] = lack{c, dependency}
		loaded.AddDependency(&helmchart.Chart{Metadata: &helmchart.Metadata{Name: dependency.Name, Version: version, Description: label}})
		for _, declared := range loaded.Metadata.Dependencies {
			if declared.Name == dependency.Name {
				declared.Version = version
			}
		}
	}
}

// noteLacking makes an obstacle of each missing subchart that is turned on.
func (t *trial) noteLacking(loaded *helmchart.Chart, values jsontree.Object) {
	for _, subchart := range loaded.Dependencies() {
		own, _ := values[subchart.Name()].(jsontree.Object)
		missing, isLacking := t.lacking[subchart.Metadata.Description]
		if !isLacking {
			t.noteLacking(subchart, own)
			continue
		}
		// The chart's other subcharts may be GKE's, and share the globals.
		own = maps.Clone(own)
		delete(own, "global")
		obstacle := missing.parent.remote(missing.dependency).Missing(t.absent[missing.dependency])
		obstacle.SuggestsGKE = obstacle.SuggestsGKE || signs.InSource("", []byte(jsontree.Format(own)))
		t.skipped = append(t.skipped, obstacle)
	}
}
