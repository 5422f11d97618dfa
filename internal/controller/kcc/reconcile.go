package kcc

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// compare reads a resource and finds what a reconcile wants to change. applied is the config of the
// last successful reconcile, or nil.
func (a *admitted) compare(cluster *gke.Cluster, applied jsontree.Object, mode config.ApplyMode) *fieldengine.Diff {
	state := a.read(cluster, applied)
	if state == nil && !holdsEmpty(a.config) {
		return a.crd.Compare(nil, a.config) // there is nothing to lay it over, and nothing to drop
	}
	wanted := overlay(a.crd.Root, state, a.config, a.ignored(state, mode))
	if state != nil && a.leavesNodeConfigAlone() {
		wanted = maps.Clone(wanted)
		delete(wanted, "nodeConfig")
	}
	return a.crd.Compare(state, wanted)
}

// leavesNodeConfigAlone reports whether a cluster without its default pool asks for its nodeConfig to be ignored.
func (a *admitted) leavesNodeConfigAlone() bool {
	asks := a.config["removeDefaultNodePool"] == true && annotation(a.Object, allowNodeConfig) == "true"
	return asks && a.scope.release.has(honoursAllowNodeConfig)
}

func (a *admitted) read(cluster *gke.Cluster, applied jsontree.Object) jsontree.Object {
	if cluster.Get(a.address) == nil || a.pathAsCluster() {
		return nil
	}
	state := a.crd.Read(cluster, a.address, a.remembered(applied))
	a.hideForeignTaints(state, applied)
	a.keepLease(state)
	return simulate.AssumeApplied(a.crd.Root, state, applied)
}

// remembered returns the values that stand in for those that GKE does not return: the manifest's own
// if they are immutable or a directive, and else those that were last applied.
func (a *admitted) remembered(applied jsontree.Object) jsontree.Object {
	if jsontree.Equal(applied, a.config) {
		return a.config
	}
	remembered := maps.Clone(a.config)
	for _, f := range a.crd.Root.Fields {
		fromManifest := applied == nil || f.Is(fieldengine.Unread) || f.Name == "networkConfig"
		if f.Name == "minMasterVersion" || !fromManifest {
			remembered[f.Name] = applied[f.Name]
		}
	}
	return remembered
}

// pathAsCluster reports whether clusterRef.external is a path. It is pasted into the pool's ID, so
// the pool is never found.
func (m *manifest) pathAsCluster() bool {
	_, isPath := gke.ParseAddress(jsontree.String(m.clusterRef(), "external"))
	return isPath
}

// hideForeignTaints keeps only the taints whose keys were last applied, so GKE's own cause no update.
func (a *admitted) hideForeignTaints(state, applied jsontree.Object) {
	taints := jsontree.List(state, "nodeConfig.taint")
	if taints == nil || !a.scope.release.has(hidesForeignTaints) {
		return
	}
	known := jsontree.List(applied, "nodeConfig.taint")
	if !a.scope.release.has(remembersOwnTaints) {
		known = jsontree.List(a.config, "nodeConfig.taint")
	}
	taints = slices.DeleteFunc(slices.Clone(taints), func(taint any) bool {
		return !slices.ContainsFunc(known, func(own any) bool { return jsontree.Equal(jsontree.Get(own, "key"), jsontree.Get(taint, "key")) })
	})
	if len(taints) == 0 {
		jsontree.Delete(state, "nodeConfig.taint")
	} else {
		jsontree.Set(state, "nodeConfig.taint", taints)
	}
}

// keepLease takes a lease that GKE holds for the controller's own.
func (a *admitted) keepLease(state jsontree.Object) {
	own, held := jsontree.Child(a.config, "resourceLabels"), jsontree.Child(state, "resourceLabels")
	for _, key := range leaseLabels {
		if own[key] != nil && held[key] != nil {
			held = maps.Clone(held)
			held[key], state["resourceLabels"] = own[key], held
		}
	}
}

// An omission is a field that the controller leaves to GKE once the resource exists, unless
// kubectl's last-applied annotation, which only client-side apply writes, names it.
type omission struct {
	kind, path string
	// while is the setting that hands the field to GKE, in words.
	while string
	holds func(config, state jsontree.Object) bool
	// since is the release that brought it, if that is recent.
	since release
}

func always(_, _ jsontree.Object) bool { return true }

var omissions = []omission{
	{clusterKind, "nodeVersion", "beside releaseChannel", func(config, _ jsontree.Object) bool { return config["releaseChannel"] != nil }, 0},
	{clusterKind, "nodeConfig", "while the cluster has no pool", func(config, state jsontree.Object) bool {
		return config["removeDefaultNodePool"] == true && state["nodeConfig"] == nil
	}, 0},
	{poolKind, "version", "beside autoUpgrade", func(config, _ jsontree.Object) bool { return jsontree.Bool(config, "management.autoUpgrade") }, 0},
	{poolKind, "nodeCount", "beside autoscaling", func(config, _ jsontree.Object) bool { return config["autoscaling"] != nil }, 0},
	{poolKind, "initialNodeCount", "after creation", always, 0},
	{poolKind, "nodeConfig.kubeletConfig", "where the pool has no such block yet", always, 154},
	{poolKind, "nodeConfig.linuxNodeConfig", "where the pool has no such block yet", always, 154},
	{poolKind, "nodeConfig.windowsNodeConfig", "where the pool has no such block yet", always, 154},
}

func (a *admitted) ignored(state jsontree.Object, mode config.ApplyMode) []omission {
	if state == nil || mode == config.ClientSide {
		return nil
	}
	var ignored []omission
	for _, o := range omissions {
		applies := o.kind == a.Kind && a.scope.release.has(o.since)
		if applies && jsontree.Get(a.config, o.path) != nil && o.holds(a.config, state) {
			ignored = append(ignored, o)
		}
	}
	return ignored
}

// overlay lays a manifest over the state, so that what it leaves out keeps GKE's value. A block
// with nothing in it is dropped from both, and an empty list or map clears the field.
func overlay(block *fieldengine.Field, state, declared jsontree.Object, ignored []omission) jsontree.Object {
	wanted := jsontree.Draft{Object: state}
	if state == nil {
		wanted.Object = declared
	}
	for _, f := range block.Fields {
		value := declared[f.Name]
		if value == nil && f.Type != fieldengine.Block {
			continue
		}
		held := state[f.Name]
		if held == nil && value == nil {
			continue
		}
		if isIgnored(f, held, ignored) {
			value = nil
		}
		wanted.Put(f.Name, overlayField(f, held, value, ignored))
	}
	return wanted.Object
}

// holdsEmpty reports whether a value is an empty object or list, or is an object with one inside.
func holdsEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case jsontree.Object:
		for _, child := range value {
			if holdsEmpty(child) {
				return true
			}
		}
		return len(value) == 0
	}
	return false
}

// isIgnored reports whether the manifest's value is skipped. Below an ignored block, it still
// reaches the blocks that GKE already has.
func isIgnored(f *fieldengine.Field, held any, ignored []omission) bool {
	isNewBlock := f.Fields != nil && held == nil
	for _, o := range ignored {
		isIgnoredValue := o.path == f.Path && f.Type != fieldengine.Block
		if isIgnoredValue || isNewBlock && jsontree.Within(f.Path, o.path) {
			return true
		}
	}
	return false
}

func overlayField(f *fieldengine.Field, held, declared any, ignored []omission) any {
	isCollection := f.Type >= fieldengine.Strings
	switch {
	case jsontree.IsUnknown(declared):
		return declared
	case f.Type == fieldengine.Block && (declared != nil || !jsontree.IsUnknown(held)):
		return overlayBlock(f, jsontree.Child(held, ""), jsontree.Child(declared, ""), ignored)
	case declared == nil:
		return held
	case isCollection && jsontree.IsZero(declared):
		return nil
	}
	return declared
}

func overlayBlock(f *fieldengine.Field, held, declared jsontree.Object, ignored []omission) any {
	block := overlay(f, held, declared, ignored)
	if len(block) > 0 {
		return block
	}
	if len(declared) > 0 {
		return jsontree.Object{}
	}
	return nil
}
