package kcc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// FieldFacts describes one field of a manifest, in words.
type FieldFacts = simulate.FieldFacts

// Fields describes every field of both kinds, parents first.
func Fields() []FieldFacts {
	cluster, pool := clusterCRD(), poolCRD()
	return slices.Concat(cluster.Facts(cluster.amendFacts), pool.Facts(pool.amendFacts))
}

// Fields implements simulate.Controller.
func (Controller) Fields() []FieldFacts { return Fields() }

func (c *crd) amendFacts(facts *FieldFacts, f *fieldengine.Field) {
	if f.Path == "masterAuth.password" {
		facts.Type = "value or Secret key"
	}
	if requires(f) {
		facts.Type += ", required"
	}
	facts.Edit = cmp.Or(c.describeEdit(f), facts.Edit)
	for _, omitted := range omissions {
		if omitted.kind == c.Name && omitted.path == f.Path {
			facts.Notes = slices.Insert(facts.Notes, 0, "ignored "+omitted.while+" under server-side apply")
		}
	}
}

// describeEdit says what becomes of an edit that never reaches GKE, or returns "".
func (c *crd) describeEdit(f *fieldengine.Field) string {
	switch {
	case f.Is(fieldengine.Output):
		return ""
	case f.Is(fieldengine.Immutable) && c.isInList(f):
		return "immutable: admitted, then stuck"
	case f.Is(fieldengine.Immutable) && f.Fields != nil:
		return "adding or removing it is denied"
	case f.Is(fieldengine.Immutable):
		return "immutable: denied at admission"
	case f.Is(fieldengine.OneWay):
		return "one way: undoing it is admitted, then stuck"
	case f.Path == legacyWorkloadPool:
		return "stuck: use workloadPool"
	}
	return ""
}

func (c *crd) isInList(f *fieldengine.Field) bool {
	parent := c.Parent(f)
	return parent.Path != "" && (parent.Type == fieldengine.Blocks || c.isInList(parent))
}

// toolAnnotation matches the annotations of gkeplan, Config Connector and the tools that apply objects.
var toolAnnotation = lazyregexp.New(`^([\w.-]+\.)?(gkeplan\.dev|cnrm\.cloud\.google\.com|config\.kubernetes\.io|k8s\.io|gke\.io|fluxcd\.io|argoproj\.io|helm\.sh)/`)

// Reads reports whether planning looks into the scalar at a manifest's field, such as spec.nodeConfig.tags[0].
// Any other could be anything, such as a password under a misspelled key.
func Reads(kind, field string) bool {
	if key, isAnnotation := strings.CutPrefix(field, "metadata.annotations."); isAnnotation {
		return toolAnnotation().MatchString(key)
	}
	if !jsontree.Within(field, "spec") {
		return field == "apiVersion" || field == "kind" || jsontree.Within(field, "metadata")
	}
	c := clusterCRD()
	if kind == poolKind {
		c = poolCRD()
	}
	f := c.Root
	for _, key := range strings.Split(jsontree.WithoutIndexes(field), ".")[1:] {
		if f.Type == fieldengine.StringMap {
			return true
		}
		if _, isReferenceKey := referenceKeys[key]; isReferenceKey && c.References[f] != "" {
			return true
		}
		if f = c.keys[f][key]; f == nil {
			return false
		}
	}
	return f.Fields == nil
}
