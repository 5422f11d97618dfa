package binding

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/workloads"
)

// Estate is the sources of both revisions, each bound to its clusters. It renders a source only when its cluster is asked
// for, and is safe for concurrent use.
type Estate struct {
	*Clusters
	base, head bound
	unbound    int
}

// bound is the sources of one revision.
type bound struct {
	binder
	sources   []*Source
	bindings  map[*Source]Binding
	byCluster map[*Cluster][]*Source
}

// Bind binds the sources to the declared clusters.
func (s *Sources) Bind(clusters *Clusters) *Estate {
	e := &Estate{Clusters: clusters}
	parallel.Do(func() { e.base = bindAll(s.Base, clusters) }, func() { e.head = bindAll(s.Head, clusters) })
	if clusters.areAll {
		e.unbound = e.head.countUnbound()
	}
	return e
}

func bindAll(r Revision, clusters *Clusters) bound {
	b := bound{sources: r.Sources, bindings: make(map[*Source]Binding, len(r.Sources)), byCluster: map[*Cluster][]*Source{}}
	if r.Revision == nil {
		return b
	}
	b.binder = binder{clusters, directionsIn(r)}
	for _, s := range r.Sources {
		b.bindings[s] = b.bind(s)
		for _, cluster := range b.clustersOf(s) {
			b.byCluster[cluster] = append(b.byCluster[cluster], s)
		}
	}
	return b
}

func (b *bound) clustersOf(s *Source) []*Cluster {
	clusters := slices.Clip(b.bindings[s].Clusters)
	if !s.Directs {
		return clusters
	}
	for _, o := range s.Read().Objects {
		for _, cluster := range b.bindObject(o, b.bindings[s]).Clusters {
			if !slices.Contains(clusters, cluster) {
				clusters = append(clusters, cluster)
			}
		}
	}
	return clusters
}

// ClustersOf returns those to which one of the head's sources applies something.
func (e *Estate) ClustersOf(s *Source) []*Cluster { return e.head.clustersOf(s) }

// Tenancy is what runs on one cluster.
type Tenancy struct {
	Base, Head []*krm.Object
	// Guessed holds the objects that are taken to run there only because it is the one cluster.
	Guessed map[*krm.Object]bool
	// Unread holds the head's sources that may apply more.
	Unread []*Source
}

// On renders what is bound to a cluster.
func (e *Estate) On(cluster *Cluster) Tenancy {
	t := Tenancy{Guessed: map[*krm.Object]bool{}}
	parallel.Each(slices.Concat(e.head.byCluster[cluster], e.base.byCluster[cluster]), func(_ int, s *Source) { s.Read() })
	// What the base may have applied unseen is not new.
	unreadAtBase := map[string]bool{}
	for _, s := range e.base.byCluster[cluster] {
		t.Base, unreadAtBase[s.Key] = append(t.Base, e.base.objectsOn(cluster, s, nil)...), s.Read().Unread != nil
	}
	for _, s := range e.head.byCluster[cluster] {
		objects := e.head.objectsOn(cluster, s, t.Guessed)
		t.Head = append(t.Head, objects...)
		if s.Read().Unread != nil {
			t.Unread = append(t.Unread, s)
		} else if unreadAtBase[s.Key] {
			t.Base = append(t.Base, objects...)
		}
	}
	return t
}

// objectsOn notes in guessed, if it is not nil, those whose binding is a guess.
func (b *bound) objectsOn(cluster *Cluster, s *Source, guessed map[*krm.Object]bool) []*krm.Object {
	var objects []*krm.Object
	for _, o := range s.Read().Objects {
		binding := b.bindObject(o, b.bindings[s])
		if !slices.Contains(binding.Clusters, cluster) {
			continue
		}
		objects = append(objects, o)
		if binding.IsGuess && guessed != nil {
			guessed[o] = true
		}
	}
	return objects
}

// Unbound counts the head's sources that may run on any cluster. It is 0 unless all the clusters were read.
func (e *Estate) Unbound() int { return e.unbound }

func (b *bound) countUnbound() int {
	count := 0
	for s, binding := range b.bindings {
		if len(binding.Clusters) == 0 && !binding.IsElsewhere && !s.Directs {
			count++
		}
	}
	return count
}

// Survey renders all the head's sources, and lists those that have workloads or were not read.
func (e *Estate) Survey() []plan.Binding {
	listed := slices.Concat(parallel.Map(e.head.sources, e.head.describe)...)
	slices.SortStableFunc(listed, func(a, b plan.Binding) int { return cmp.Compare(a.Source, b.Source) })
	return listed
}

// describe returns an entry for each binding that a source's workloads have.
func (b *bound) describe(s *Source) []plan.Binding {
	entries := map[string]plan.Binding{}
	entryFor := func(binding Binding) (string, plan.Binding) {
		entry := plan.Binding{Source: s.Name, Evidence: binding.Evidence, Guessed: binding.IsGuess, Clusters: []plan.Target{}, Workloads: []plan.Declared{}}
		key := binding.Evidence
		for _, cluster := range binding.Clusters {
			entry.Clusters, key = append(entry.Clusters, plan.Target(cluster.Address())), key+cluster.Address().String()
		}
		if earlier, found := entries[key]; found {
			return key, earlier
		}
		return key, entry
	}
	for _, o := range s.Read().Objects {
		if workloads.IsWorkload(o) {
			key, entry := entryFor(b.bindObject(o, b.bindings[s]))
			entry.Workloads = append(entry.Workloads, plan.Declared{ID: o.ID(), Position: o.Position})
			entries[key] = entry
		}
	}
	if why := s.Read().Unread; why != nil {
		key, entry := entryFor(b.bindings[s])
		entry.Unread = why.Reason
		entries[key] = entry
	}
	var listed []plan.Binding
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		listed = append(listed, entries[key])
	}
	return listed
}
