package terraform

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

// How an instance comes by its state.

// succeed gives an instance the state that its declaration at the base left.
func (i *instance) succeed(old *declaration, world simulate.World) {
	i.From, i.Old, i.OldSubnet = old.address, old.wanted, subnetOf(old.text)
	i.oldText, i.state = old.text, refresh(world, i.profile, i.From, old.wanted)
	if !i.IsPool() {
		i.inheritLabels()
		i.inheritNodeConfig(world.Cluster(i.From))
	}
}

// inheritLabels keeps the labels of a cluster that the provider leaves as they are.
func (i *instance) inheritLabels() {
	const field = "resourceLabels"
	labels, held := maps.Clone(jsontree.Child(i.wanted, field)), jsontree.Child(i.state, field)
	if !releases.AddsProviderLabels.Has(i.release.Release) {
		i.doubtAttribution(held)
		return
	}
	if labels == nil {
		return
	}
	i.wanted[field] = labels
	// Only a new cluster is given the label.
	if jsontree.Child(i.declared, field)[attributionLabel] == nil {
		delete(labels, attributionLabel)
		if held[attributionLabel] != nil {
			labels[attributionLabel] = "true"
		}
	}
	// The provider leaves the labels alone that it did not set.
	for key, value := range held {
		if labels[key] == nil && jsontree.Child(i.Old, field)[key] == nil {
			labels[key] = value
		}
	}
}

// doubtAttribution covers a change that first pins an old release. The base was planned with the newest,
// which labels a cluster, but was more likely applied with the one that is now pinned.
func (i *instance) doubtAttribution(held jsontree.Object) {
	isGuessed := i.IsModelled() && !i.oldText.Release.Locked && slices.Contains(i.oldText.Release.Allowed, i.release.Release)
	wasDeclared := jsontree.Child(i.oldText.Attributes, "resource_labels")[attributionLabel] != nil
	if isGuessed && !wasDeclared && held[attributionLabel] != nil {
		held = maps.Clone(held)
		delete(held, attributionLabel)
		i.state["resourceLabels"] = held
	}
}

// inheritNodeConfig takes a cluster's node_config to be as applied. It reads back as the first
// pool's, and which that is cannot always be told.
func (i *instance) inheritNodeConfig(cluster *gke.Cluster) {
	firstPoolIsKnown := len(cluster.Pools) == 1 || cluster.Pool(gke.DefaultPool) != nil || i.Old[fieldtables.InlinePools] != nil
	if firstPoolIsKnown {
		return
	}
	i.state["nodeConfig"] = i.profile.Compare(nil, i.Old).After["nodeConfig"]
	if i.state["nodeConfig"] == nil {
		i.state["nodeConfig"] = jsontree.Unknown("the first pool's")
	}
}

// adopt takes an imported resource to be as it is declared, unless the world has it already.
func (i *instance) adopt(world simulate.World) {
	i.Adopted, i.From = true, i.To
	at := i.To.OfCluster()
	if world.Get(i.To) == nil {
		if i.IsPool() && world[at] == nil {
			return // its cluster is still to be created
		}
		writes, _ := i.profile.Writes(i.profile.Compare(nil, i.wanted), i.To, world[at])
		world[at], _, _ = i.profile.Run(world[at], writes)
		nameGeneratedPools(world[at])
		i.Gap(i.file(""), "it is imported, and only Terraform's plan can tell how GKE differs from the source",
			"Give Terraform's plan with --terraform-plan.")
	}
	i.state = refresh(world, i.profile, i.From, i.wanted)
}

// adoptUnasked takes over a new resource that GKE already has. Whether Terraform's state has it too
// cannot be seen, so the apply is not said to fail.
func (i *instance) adoptUnasked(world simulate.World) {
	i.adopt(world)
	finding := i.Report(ruleid.ReconcileFails, "name", "GKE already has this %s, so the apply fails unless it is imported or already in Terraform's state", i.Noun())
	finding.Severity, finding.Remedy = plan.Warning, "Add an import block, or give it another name."
}
