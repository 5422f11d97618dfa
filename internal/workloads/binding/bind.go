package binding

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/workloads"
)

// Binding says where a source's objects, or one of them, run.
type Binding struct {
	// Clusters is empty for what is unbound, or is bound to a cluster that the files do not declare.
	Clusters []*Cluster
	// Evidence says why, or why not.
	Evidence string
	// IsElsewhere means that the evidence names some cluster, and none that is declared.
	IsElsewhere bool
	// IsGuess means that nothing names a cluster, and the files declare only one.
	IsGuess bool
	// isStated means that it rests on more than a folder's name.
	isStated bool
}

// binder binds the sources of one revision.
type binder struct {
	*Clusters
	directions
}

// bind takes the first evidence that applies.
func (b *binder) bind(s *Source) Binding {
	if s.Configured != "" {
		return b.stated("the config names the cluster", s, s.Configured)
	}
	names := b.namesOf(s)
	named := b.stated(s.Destination.Evidence, s, names...)
	isFullIdentity := len(names) == 1 && addressIn(names[0]).Location != ""
	if len(named.Clusters) > 0 || isFullIdentity {
		return named
	}
	if routes := b.routesTo(s); len(routes) > 0 {
		return b.routed(routes, s)
	}
	for _, folder := range foldersOf(s) {
		if cluster := b.named(folder, ""); cluster != nil {
			return Binding{Clusters: []*Cluster{cluster}, Evidence: "a folder or an environment has the cluster's name"}
		}
	}
	switch {
	case s.Destination.Evidence != "":
		return named
	case s.IsManagement:
		return Binding{Evidence: "it is applied where Config Connector runs, and nothing names that cluster", IsElsewhere: true}
	case b.only != nil:
		return Binding{Clusters: []*Cluster{b.only}, Evidence: "nothing names a cluster, and the files declare only one", IsGuess: true}
	}
	return Binding{Evidence: "nothing names a cluster"}
}

// stated binds to the first of some names that one declared cluster has.
func (b *binder) stated(evidence string, s *Source, names ...string) Binding {
	for _, name := range names {
		if cluster := b.named(name, s.Destination.Unit); cluster != nil {
			return Binding{Clusters: []*Cluster{cluster}, Evidence: evidence, isStated: true}
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return len(b.matching(addressIn(name), "")) > 1 }) {
		return Binding{Evidence: evidence + ", but the files declare several clusters of that name", isStated: true}
	}
	return Binding{Evidence: evidence + ", but the files declare no such cluster", IsElsewhere: true, isStated: true}
}

// routed binds to the cluster of every route, since a pipeline may take one folder to several.
func (b *binder) routed(routes []route, s *Source) Binding {
	binding := b.stated(routes[0].evidence, s, routes[0].cluster)
	for _, r := range routes[1:] {
		for _, cluster := range b.stated(r.evidence, s, r.cluster).Clusters {
			if !slices.Contains(binding.Clusters, cluster) {
				binding = Binding{Clusters: append(binding.Clusters, cluster), Evidence: r.evidence, isStated: true}
			}
		}
	}
	return binding
}

// bindObject narrows a source's binding by an object's own selector of clusters.
func (b *binder) bindObject(o *krm.Object, source Binding) Binding {
	names := selectedNames(o)
	if len(names) == 0 {
		return source
	}
	binding := Binding{Evidence: "its cluster-name-selector names the cluster", isStated: true}
	for _, name := range names {
		cluster := b.named(name, "")
		isApplied := !source.isStated || len(source.Clusters) == 0 || slices.Contains(source.Clusters, cluster)
		if cluster != nil && isApplied {
			binding.Clusters = append(binding.Clusters, cluster)
		}
	}
	if len(binding.Clusters) == 0 {
		binding.Evidence, binding.IsElsewhere = "its cluster-name-selector names no declared cluster that it is applied to", true
	}
	return binding
}

func selectedNames(o *krm.Object) []string {
	return strings.FieldsFunc(o.Annotation(workloads.ClusterSelector), func(r rune) bool { return r == ',' || r == ' ' })
}

// foldersOf returns the names of the folders that a source lies in or is reached through, the nearest first. Where Config
// Connector's objects are applied, a folder is named after the cluster that they declare, and not the one that they go to.
func foldersOf(s *Source) []string {
	if s.IsManagement {
		return nil
	}
	var names []string
	for _, dir := range slices.Concat([]string{s.Dir}, s.Destination.Folders) {
		steps := strings.Split(dir, "/")
		slices.Reverse(steps)
		names = append(names, steps...)
	}
	return names
}

// Candidates returns every name that the clusters of some of the head's sources may have.
func (s *Sources) Candidates(sources []*Source) []string {
	if len(sources) == 0 {
		return nil
	}
	d := directionsIn(s.Head)
	var names []string
	for _, source := range sources {
		texts := slices.Concat([]string{source.Configured}, d.namesOf(source), foldersOf(source))
		for _, r := range d.routesTo(source) {
			texts = append(texts, r.cluster)
		}
		for _, o := range source.Read().Objects {
			texts = append(texts, selectedNames(o)...)
		}
		for _, text := range texts {
			names = append(names, addressIn(text).Cluster)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "." })
}
