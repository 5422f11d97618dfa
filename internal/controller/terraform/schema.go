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
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// schemas are the two resource types of one provider.
type schemas struct{ cluster, pool *simulate.Schema }

var (
	googleSchemas = sync.OnceValue(func() schemas { return newSchemas(fieldtables.V7()) })
	betaSchemas   = sync.OnceValue(func() schemas { return newSchemas(fieldtables.V7Beta()) })
)

func newSchemas(cluster, pool *fieldengine.Profile) schemas {
	return schemas{
		cluster: &simulate.Schema{Profile: cluster, Name: tfconfig.ClusterType, Spell: spellBriefly},
		pool:    &simulate.Schema{Profile: pool, Name: tfconfig.PoolType, Spell: spellBriefly},
	}
}

func schemaFor(resourceType string, beta bool) *simulate.Schema {
	provider := googleSchemas
	if beta {
		provider = betaSchemas
	}
	if resourceType == tfconfig.PoolType {
		return provider().pool
	}
	return provider().cluster
}

func poolProfile() *fieldengine.Profile { return googleSchemas().pool.Profile }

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
	beta := betaSchemas()
	return slices.Concat(beta.cluster.Facts(amendFacts(googleSchemas().cluster)), beta.pool.Facts(amendFacts(googleSchemas().pool)))
}

// amendFacts adds what Terraform makes of an edit. google is the schema of the provider that is not the beta one.
func amendFacts(google *simulate.Schema) func(*simulate.FieldFacts, *fieldengine.Field) {
	return func(facts *simulate.FieldFacts, f *fieldengine.Field) {
		if f.Is(fieldengine.Required) {
			facts.Type += ", required"
		}
		facts.Edit = cmp.Or(describeEdit(f, facts.Call != ""), facts.Edit)
		if f.Is(fieldengine.Immutable) && f.Fields == nil {
			facts.Call, facts.Impact = replacementOf(google.Kind)
		}
		if f.Is(fieldengine.Computed) && !f.Is(fieldengine.Output) {
			facts.Notes = append(facts.Notes, "GKE keeps its value when it is left out")
		}
		if google.Root.Find(f.Path) == nil {
			facts.Notes = append(facts.Notes, "only in google-beta")
		}
	}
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
		return "only Terraform's state holds it"
	}
	return ""
}
