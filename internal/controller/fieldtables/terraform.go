package fieldtables

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

// Edition is one of Terraform's two Google providers, at a release that package releases knows.
type Edition struct {
	Provider string
	Release  releases.Release
}

// Row returns what every release says of a field, which is named as users write it.
func (e Edition) Row(kind gke.Kind, source string) releases.Row {
	resource := releases.Cluster
	if kind == gke.PoolKind {
		resource = releases.Pool
	}
	return releases.Field{Provider: e.Provider, Resource: resource, Path: source}.Row()
}

// Profiles returns the edition's compiled profiles. Each starts from the fields and steps of all the
// releases, and is then cut to fit this one.
func (e Edition) Profiles() (cluster, pool *fieldengine.Profile) {
	pool = e.poolOfAllReleases()
	e.fit(pool)
	cluster = e.clusterOfAllReleases(pool)
	e.fit(cluster)
	return cluster, pool
}

func (e Edition) isBeta() bool { return e.Provider == releases.Beta }

func (e Edition) apiVersion() string {
	if e.isBeta() {
		return "v1beta1"
	}
	return "v1"
}

func (e Edition) poolRoot() *field {
	root := terraformPoolRoot()
	if e.isBeta() {
		addBetaPoolRows(root)
	}
	return root
}

func (e Edition) poolOfAllReleases() *fieldengine.Profile {
	pool := &fieldengine.Profile{
		Kind: gke.PoolKind, APIVersion: e.apiVersion(), Root: e.poolRoot(), Steps: terraformPoolSteps(),
		Finish: finishNamedPool, AmendCreate: amendNewPool, Observe: observeBootDisk, Validate: validateTerraformPool,
		Customize: customizePool, KeepsSize: ignoresNodeCount,
	}
	add(pool.Root, "", resourceFields()...)
	add(pool.Root, "", text("cluster", required|immutable|unread).At(local))
	return pool
}

func (e Edition) clusterOfAllReleases(pool *fieldengine.Profile) *fieldengine.Profile {
	nested := nestedPools{pool}
	cluster := &fieldengine.Profile{
		Kind: gke.ClusterKind, APIVersion: e.apiVersion(), Root: block("", 0, clusterFields()...), Pools: pool,
		Steps: terraformClusterSteps(nested), AfterCreate: terraformAfterCreate(),
		Finish: nested.finishCluster, AmendCreate: amendNewCluster, Observe: observeTerraformCluster, Validate: nested.validateCluster,
		Customize: customizeCluster,
	}
	patchCluster(cluster.Root)
	add(cluster.Root, "",
		e.poolRoot().Find("nodeConfig").At("nodeConfig"),
		blocks(InlinePools, computed|immutable|unsent, e.poolRoot().Fields...).At("nodePools"))
	if e.isBeta() {
		addBetaCluster(cluster)
	}
	return cluster
}

// resourceFields place a resource, or tell Terraform how to treat it.
func resourceFields() []*field {
	return append(outputs("id", "operation", "timeouts"),
		text("deletionPolicy", unread).At(local).Or("DELETE"),
		text("location", computed|immutable|unread).At(local),
		text("project", computed|immutable|unread).At(local))
}

var irregularNames = map[string]string{
	"additionalIpRangesConfigs": "additional_ip_ranges_config",
	"gpuDirectStrategy":         "gpudirect_strategy",
	"hugepageSize1g":            "hugepage_size_1g",
	"hugepageSize2m":            "hugepage_size_2m",
	"osVersion":                 "osversion",
}

func attributeName(f *field) string {
	if name, irregular := irregularNames[f.Name]; irregular {
		return name
	}
	var name strings.Builder
	for _, letter := range f.Name {
		if unicode.IsUpper(letter) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(letter))
	}
	return name.String()
}

// add puts rows into the block at a path, in place of any that have their names.
func add(root *field, path string, rows ...*field) {
	if path != "" {
		root = root.Find(path)
	}
	for _, row := range rows {
		if i := slices.IndexFunc(root.Fields, func(f *field) bool { return f.Name == row.Name }); i >= 0 {
			root.Fields[i] = row
		} else {
			root.Fields = append(root.Fields, row)
		}
	}
}

func remove(root *field, paths ...string) {
	for _, path := range paths {
		root.Remove(path)
	}
}

func gain(root *field, traits trait, paths ...string) {
	for _, path := range paths {
		root.Find(path).Traits |= traits
	}
}

// rows makes plain rows of one type.
func rows(row func(string, trait) *field, traits trait, names ...string) []*field {
	made := make([]*field, len(names))
	for i, name := range names {
		made[i] = row(name, traits)
	}
	return made
}

// outputs are attributes that no request carries.
func outputs(names ...string) []*field {
	made := rows(text, output, names...)
	for _, row := range made {
		row.At(local)
	}
	return made
}

// KeepOwnLabels returns a declaration with the resource labels that GKE has put on its nodes. Releases
// before 5.45.1 and 6.18.1 plan to remove them, in vain; that is no change's doing, and is not shown.
func KeepOwnLabels(state, config jsontree.Object) jsontree.Object {
	config = jsontree.Clone(config)
	keep := func(state, config any) {
		nodes := jsontree.Child(config, "nodeConfig")
		for key, value := range jsontree.Child(state, "nodeConfig.resourceLabels") {
			if strings.HasPrefix(key, "goog-gke") && nodes != nil && !jsontree.IsUnknown(nodes["resourceLabels"]) {
				labels := jsontree.Ensure(nodes, "resourceLabels")
				labels[key] = firstOf(labels[key], value)
			}
		}
	}
	keep(state, config)
	held, declared := jsontree.List(state, InlinePools), jsontree.List(config, InlinePools)
	for i := range min(len(held), len(declared)) {
		keep(held[i], declared[i])
	}
	return config
}
