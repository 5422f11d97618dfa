package terraform

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// schemas are the two resource types of one edition of the provider.
type schemas struct{ cluster, pool *simulate.Schema }

// builtSchemas holds those of each edition that the run has needed.
var builtSchemas sync.Map

func schemasOf(edition fieldtables.Edition) schemas {
	build, _ := builtSchemas.LoadOrStore(edition, sync.OnceValue(func() schemas {
		cluster, pool := edition.Profiles()
		return schemas{
			cluster: &simulate.Schema{Profile: cluster, Name: tfconfig.ClusterType, Spell: spellBriefly},
			pool:    &simulate.Schema{Profile: pool, Name: tfconfig.PoolType, Spell: spellBriefly},
		}
	}))
	return build.(func() schemas)()
}

func editionOf(release *tfconfig.Release) fieldtables.Edition {
	return fieldtables.Edition{Provider: release.Provider, Release: releases.Nearest(release.Release)}
}

func schemaFor(resourceType string, release *tfconfig.Release) *simulate.Schema {
	if resourceType == tfconfig.PoolType {
		return schemasOf(editionOf(release)).pool
	}
	return schemasOf(editionOf(release)).cluster
}

// spellBriefly is spell with names in place of a list of node_pool blocks, which is too long to show.
func spellBriefly(f *fieldengine.Field, value any) any {
	pools := jsontree.List(value, "")
	if f.Name != fieldtables.InlinePools || len(pools) == 0 {
		return spell(f, value)
	}
	names := make([]any, len(pools))
	for n, pool := range pools {
		names[n] = firstTextOrUnknown(jsontree.Get(pool, "name"), jsontree.Unknown(""))
	}
	return names
}

// Fields implements simulate.Controller.
func (Controller) Fields() []simulate.FieldFacts {
	beta := schemasOf(fieldtables.Edition{Provider: releases.Beta, Release: releases.Newest()})
	return slices.Concat(beta.cluster.Facts(amendFacts(gke.ClusterKind)), beta.pool.Facts(amendFacts(gke.PoolKind)))
}

// amendFacts adds what Terraform makes of an edit, and how earlier releases differ.
func amendFacts(kind gke.Kind) func(*simulate.FieldFacts, *fieldengine.Field) {
	return func(facts *simulate.FieldFacts, f *fieldengine.Field) {
		if f.Is(fieldengine.Required) {
			facts.Type += ", required"
		}
		facts.Edit = cmp.Or(describeEdit(f, facts.Call != ""), facts.Edit)
		if f.Is(fieldengine.Immutable) && f.Fields == nil {
			facts.Call, facts.Impact = replacementOf(kind)
		}
		if f.Is(fieldengine.Computed) && !f.Is(fieldengine.Output) {
			facts.Notes = append(facts.Notes, "GKE keeps its value when it is left out")
		}
		if !fieldtables.IsTerraforms(f.Source) {
			facts.Notes = append(facts.Notes, historyOf(kind, f)...)
		}
	}
}

func historyOf(kind gke.Kind, f *fieldengine.Field) (notes []string) {
	row := fieldtables.Edition{Provider: releases.Google}.Row(kind, f.Source)
	if !row.Holds(releases.Exists, releases.Newest()) {
		notes = append(notes, "only in google-beta")
		row = fieldtables.Edition{Provider: releases.Beta}.Row(kind, f.Source)
	}
	if !row.Holds(releases.Exists, releases.Known()[0]) {
		notes = append(notes, "in provider "+row.When(releases.Exists, releases.Known()))
	}
	if replacing := row.When(releases.Replaces, releases.Known()); replacing != "" && !f.Is(fieldengine.Immutable) {
		notes = append(notes, "forces replacement in "+replacing)
	}
	return notes
}

func replacementOf(kind gke.Kind) (calls, impact string) {
	if kind == gke.PoolKind {
		return "DeleteNodePool, then CreateNodePool", "deletes the pool and its nodes"
	}
	return "DeleteCluster, then CreateCluster", "deletes the cluster and its nodes"
}

func describeEdit(f *fieldengine.Field, sent bool) string {
	switch {
	case f.Is(fieldengine.Output):
		return "read only: GKE sets it"
	case f.Is(fieldengine.Immutable) && f.Fields != nil:
		return "adding or removing it forces replacement"
	case f.Is(fieldengine.Immutable):
		return "immutable: forces replacement"
	case f.Is(fieldengine.OneWay):
		return "one way: undoing it forces replacement"
	case f.Is(fieldengine.Unread) && !sent:
		return "it is only in Terraform's state"
	}
	return ""
}
