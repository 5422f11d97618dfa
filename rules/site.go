package rules

import (
	"cmp"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// site is where constraints are checked: a cluster, or one pool together with its cluster.
type site struct {
	*rulekit.Pass
	// pool is the resource itself, an inline pool, or the default pool. It is empty for a cluster alone.
	pool block
	// isDefault marks the pool that GKE makes from a cluster's own fields, even if it is then removed.
	isDefault bool
}

// forEachPool visits every pool that a resource has GKE make. Autopilot makes its own.
func forEachPool(p *rulekit.Pass, visit func(site)) {
	if p.Address.Kind() == gke.PoolKind {
		visit(site{Pass: p, pool: block{object: p.Stated}})
		return
	}
	if !jsontree.IsZero(jsontree.Get(p.Stated, autopilotPath)) {
		return
	}
	if jsontree.IsZero(p.Stated["nodePools"]) {
		visit(site{Pass: p, isDefault: true})
	}
	for i, inline := range jsontree.List(p.Stated, "nodePools") {
		visit(site{Pass: p, pool: block{jsontree.Child(inline, ""), itemPath("nodePools", i)}})
	}
}

// objects returns what is written of the cluster, the pool and its nodes, by scope.
func (s site) objects() [3]jsontree.Object {
	cluster, nodes := s.Stated, jsontree.Child(s.pool.object, "config")
	switch {
	case s.isDefault:
		nodes = jsontree.Child(cluster, "nodeConfig")
	case s.Address.Kind() == gke.PoolKind && s.Cluster() != nil:
		cluster = s.Cluster().Stated
	case s.Address.Kind() == gke.PoolKind && s.Group.After != nil:
		cluster = s.Group.After.Object
	}
	return [...]jsontree.Object{clusterScope: cluster, poolScope: s.pool.object, nodeScope: nodes}
}

// owns reports whether the resource has a field for a subject.
func (s site) owns(subject subject) bool {
	switch {
	case !subject.ofPool:
		return s.Address.Kind() == gke.ClusterKind
	case s.isDefault:
		return strings.HasPrefix(subject.path, "config.") || subject.path == "initialNodeCount"
	}
	return true
}

// pathOf is the API path in the resource of a subject that it owns.
func (s site) pathOf(subject subject) string {
	if !subject.ofPool {
		return subject.path
	}
	if rest, inConfig := strings.CutPrefix(subject.path, "config."); inConfig && s.isDefault {
		return "nodeConfig." + rest
	}
	return s.pool.at(subject.path)
}

func (s site) stated(subject subject) any {
	switch {
	case !subject.ofPool:
		return jsontree.Get(s.Stated, subject.path)
	case !s.isDefault:
		return s.pool.get(subject.path)
	case subject.path == "initialNodeCount":
		return s.Stated[subject.path]
	}
	rest, inConfig := strings.CutPrefix(subject.path, "config.")
	if !inConfig {
		return nil
	}
	return jsontree.Get(s.Stated["nodeConfig"], rest)
}

// has reports whether a feature is there, be it written or a default of the controller's.
func (s site) has(feature *condition) bool {
	if !feature.ofPool && !s.owns(feature.subject) {
		return feature.holds(s.OfCluster(feature.path).Value)
	}
	value := s.stated(feature.subject)
	if value == nil {
		return feature.holds(false) && s.owns(feature.subject) && s.writesFalse(feature.subject)
	}
	return !jsontree.IsUnknown(value) && feature.holds(value)
}

// leavesOut reports whether the resource has a field for a subject, and does not write it.
func (s site) leavesOut(subject subject) bool {
	return s.owns(subject) && !s.Written(s.pathOf(subject))
}

// writesFalse finds a switch that a request leaves out, while it keeps the object around it.
func (s site) writesFalse(switched subject) bool {
	parent, _ := jsontree.Split(switched.path)
	return s.stated(subject{path: parent, ofPool: switched.ofPool}) != nil && s.Written(s.pathOf(switched))
}

// read returns what a subject will be after the change.
func (s site) read(subject subject) rulekit.Fact {
	var fact rulekit.Fact
	if subject.ofPool {
		fact = s.readPool(subject)
	} else {
		fact = s.readCluster(subject)
	}
	// A switch that is written as false is missing from the request, and so may have been given its default.
	defaulted := fact.True() && s.owns(subject) && s.stated(subject) == nil
	if defaulted && s.writesFalse(subject) {
		return rulekit.Fact{Value: false}
	}
	return fact
}

func (s site) readPool(subject subject) rulekit.Fact {
	stated := s.stated(subject)
	switch {
	case s.Address.Kind() == gke.PoolKind && !s.IsNew():
		return s.Own(subject.path)
	case stated != nil:
		return rulekit.Fact{Value: stated}
	case !s.IsNew():
		return rulekit.Fact{Value: jsontree.Unknown("the pool as it runs")}
	}
	return rulekit.Fact{Value: gke.Describe(gke.PoolKind, subject.path).Default}
}

func (s site) readCluster(subject subject) rulekit.Fact {
	if subject.legacy != "" {
		if legacy := s.OfCluster(subject.legacy); !jsontree.IsZero(legacy.Value) {
			return legacy
		}
	}
	return s.OfCluster(subject.path)
}

func (s site) edits(c condition) bool {
	return s.owns(c.subject) && isEdited(s.Pass, s.pathOf(c.subject))
}

// nameOf is a subject as the user's own tool calls it.
func (s site) nameOf(subject subject) string {
	switch {
	case subject.path == masterPath:
		return "the control plane's version"
	case s.owns(subject):
		return cmp.Or(s.Name(s.pathOf(subject)), subject.path)
	case subject.ofPool:
		return "the default pool's " + subject.path
	case s.Cluster() != nil:
		return "the cluster's " + cmp.Or(s.Sibling(s.Cluster()).Name(subject.path), subject.path)
	}
	return "the cluster's " + subject.path
}
