package plain

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Up to fewFiles, and from manyNames on, it costs less to parse all the files than to search them.
const (
	fewFiles  = 100
	manyNames = 50
)

// keepReached drops the files that hold only clusters and pools which the changed files cannot reach. A pool
// names its cluster, so two searches for names find all that share a cluster with a changed object.
func keepReached(c *unit.Comparison, files map[*unit.Revision][]string) {
	if len(files[c.After]) <= fewFiles {
		return
	}
	reached, mayShare := map[string]bool{}, sharersOf(c.Also.Sharing)
	for _, r := range c.Revisions() {
		isReached := func(name string) bool {
			holdsMore := r.File(name).Mentions&krm.Kept&^krm.Data != krm.GKE
			return holdsMore || c.Touches(name) || !r.IsBase && mayShare(r.File(name))
		}
		for _, name := range parallel.Filter(files[r], isReached) {
			reached[name] = true
		}
	}
	names := map[string]bool{}
	for _, r := range c.Revisions() {
		addClusterNames(names, r, c.Touched(files[r]))
	}
	if len(c.Also.Clusters) >= manyNames {
		return
	}
	for _, name := range declaring(c.After, files[c.After], c.Also.Clusters) {
		reached[name] = true
	}
	for searched := 0; searched < len(names); {
		if len(names) >= manyNames {
			return
		}
		searched = len(names)
		found := mentioning(c.After, files[c.After], slices.Collect(maps.Keys(names)))
		for _, name := range found {
			reached[name] = true
		}
		addClusterNames(names, c.After, found)
	}
	for _, r := range c.Revisions() {
		files[r] = slices.DeleteFunc(files[r], func(name string) bool { return !reached[name] })
	}
}

// sharersOf returns the test of a file that may hold a pool in the project and region of one of the quotas.
func sharersOf(quotas []plan.Quota) func(*krm.File) bool {
	var markers []krm.Marker
	for _, quota := range quotas {
		marker := krm.Words(quota.Region)
		if isKnown := !strings.HasPrefix(quota.Project, "{"); isKnown {
			marker = marker.And(krm.Words(quota.Project).Or(inheritsProject))
		}
		markers = append(markers, marker)
	}
	return func(file *krm.File) bool {
		return slices.ContainsFunc(markers, func(marker krm.Marker) bool { return marker(file.Text()) })
	}
}

func inheritsProject(text []byte) bool {
	return bytes.Count(text, []byte("/project-id")) < bytes.Count(text, []byte("apiVersion"))
}

// addClusterNames adds the names by which the files' objects know their clusters.
func addClusterNames(names map[string]bool, r *unit.Revision, files []string) {
	parallel.Each(files, func(_ int, file string) { _, _ = r.File(file).Objects() })
	for _, file := range files {
		objects, _ := r.File(file).Objects()
		for _, o := range objects {
			if !o.IsGKE() {
				continue
			}
			for _, name := range o.Interest().ClusterNames(o) {
				names[name] = true
			}
		}
	}
}

// declaring returns the files that have a cluster of one of some names, or a pool of one.
func declaring(r *unit.Revision, files, clusters []string) []string {
	if len(clusters) == 0 {
		return nil
	}
	var found []string
	names := map[string]bool{}
	for _, file := range mentioning(r, files, clusters) {
		own := map[string]bool{}
		addClusterNames(own, r, []string{file})
		if slices.ContainsFunc(clusters, func(name string) bool { return own[name] }) {
			found = append(found, file)
			maps.Copy(names, own)
		}
	}
	// A pool knows its cluster by the name of its object, which GKE's may differ from.
	maps.DeleteFunc(names, func(name string, _ bool) bool { return slices.Contains(clusters, name) })
	return append(found, mentioning(r, files, slices.Collect(maps.Keys(names)))...)
}

func mentioning(r *unit.Revision, files, words []string) []string {
	hasOne := krm.Words(words...)
	return parallel.Filter(files, func(name string) bool { return hasOne(r.File(name).Text()) })
}
