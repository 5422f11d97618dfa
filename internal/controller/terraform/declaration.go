package terraform

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

const attributionLabel = "goog-terraform-provisioned"

// declaration is one cluster or pool as the source of one revision gives it. It never changes.
type declaration struct {
	text    *tfconfig.Resource
	schema  *simulate.Schema
	written reading
	// wanted is the written values, with what the provider's settings add.
	wanted  jsontree.Object
	address gke.Address
	// cluster is the declaration that a pool refers to, or nil.
	cluster *declaration
}

// declareAll reads a revision's resources, clusters first, less those in the opaque parts.
func (d *deployment) declareAll(config *tfconfig.Config, opaque []plan.Gap) []*declaration {
	byType := func(a, b *tfconfig.Resource) int { return cmp.Compare(a.Type, b.Type) }
	var declarations []*declaration
	byAddress, projects := map[string]*declaration{}, projectsOfPools(config)
	for _, text := range slices.SortedStableFunc(slices.Values(config.Resources), byType) {
		if !isOpaque(opaque, text.Address) {
			byAddress[text.Address] = d.declare(text, byAddress[text.Cluster], projects[text.Address])
			declarations = append(declarations, byAddress[text.Address])
		}
	}
	return declarations
}

// projectsOfPools returns, by the address of a cluster, the project that a pool in it states.
func projectsOfPools(config *tfconfig.Config) map[string]string {
	projects := map[string]string{}
	for _, text := range config.Resources {
		projects[text.Cluster] = cmp.Or(projects[text.Cluster], jsontree.String(text.Attributes, "project"))
	}
	return projects
}

// declare places a cluster that names no project in that of its pools, if they name one.
func (d *deployment) declare(text *tfconfig.Resource, cluster *declaration, poolsProject string) *declaration {
	declared := &declaration{text: text, schema: schemaFor(text.Type, text.Release), cluster: cluster}
	declared.written = read(declared.schema.Profile, text.Attributes)
	declared.wanted = jsontree.Object{}
	maps.Copy(declared.wanted, declared.written.values)

	provider := jsontree.Child(jsontree.HideSecrets(text.Provider), "")
	where := siting{id: text.Address, kind: declared.schema.Kind, values: declared.written.values, byID: text.ByID,
		project:  firstTextOrUnknown(provider["project"], d.settings.Project, poolsProject),
		location: defaultLocation(text.Release, func(name string) any { return provider[name] })}
	if cluster != nil {
		where.cluster = &cluster.address
	}
	declared.address = d.placeholders.address(where)
	if cluster != nil && text.ByID {
		declared.wanted["cluster"] = cluster.address.String()
	}
	declared.addProviderDefaults(provider)
	return declared
}

func (d *declaration) addProviderDefaults(provider jsontree.Object) {
	hasPolicy := d.schema.Root.Find("deletionPolicy") != nil
	if hasPolicy && d.wanted["deletionPolicy"] == nil && provider["deletion_policy"] != nil {
		d.wanted["deletionPolicy"] = provider["deletion_policy"]
	}
	if d.schema.Kind == gke.ClusterKind && releases.AddsProviderLabels.Has(d.text.Release.Release) {
		d.wanted["resourceLabels"] = effectiveLabels(d.wanted["resourceLabels"], provider)
	}
}

// defaultLocation returns what the provider's settings give a resource that has no location, or nil.
func defaultLocation(release *tfconfig.Release, setting func(name string) any) any {
	var candidates []any
	for _, name := range releases.LocationSettings(release.Release) {
		candidates = append(candidates, setting(name))
	}
	return firstTextOrUnknown(candidates...)
}

// effectiveLabels adds the provider's own labels to a cluster's.
func effectiveLabels(declared any, provider jsontree.Object) any {
	if jsontree.IsUnknown(declared) {
		return declared
	}
	defaults := provider["default_labels"]
	if jsontree.IsUnknown(defaults) {
		return jsontree.Unknown(tfconfig.Fingerprint([]any{defaults, declared}))
	}
	labels := jsontree.Object{}
	asked := provider["add_terraform_attribution_label"]
	if asked == true || asked == nil {
		labels[attributionLabel] = "true"
	}
	maps.Copy(labels, jsontree.Child(defaults, ""))
	maps.Copy(labels, jsontree.Child(declared, ""))
	return labels
}

// isSame reports whether two declarations differ in nothing but where they were written.
func (d *declaration) isSame(other *declaration) bool {
	return d.text.Release.Release == other.text.Release.Release && d.isWrittenAlike(other)
}

// isWrittenAlike is isSame but for the provider's release.
func (d *declaration) isWrittenAlike(other *declaration) bool {
	isSameProvider := d.text.Release.Provider == other.text.Release.Provider
	return isSameProvider && d.address == other.address && reflect.DeepEqual(unplaced(d.text), unplaced(other.text))
}

func unplaced(text *tfconfig.Resource) tfconfig.Resource {
	copied := *text
	copied.Release = nil
	copied.Positions, copied.Origins, copied.Comments = nil, nil, slices.Clone(text.Comments)
	for n := range copied.Comments {
		copied.Comments[n].Position = plan.Position{}
	}
	return copied
}

func claimOf(id string, schema *simulate.Schema, declared jsontree.Object, address gke.Address) simulate.Claim {
	// Any other root may create a cluster that this one does not declare.
	claim := simulate.Claim{ID: id, Address: address, Cluster: address.OfCluster(), Indirect: true}
	if schema.Kind == gke.ClusterKind {
		claim.Stated = func() jsontree.Object { return statedOf(schema, declared, address) }
	}
	return claim
}
