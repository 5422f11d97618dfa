package fieldtables

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// V7 returns the compiled profiles of the provider that Terraform runs, as of release 7.33, with the
// attributes that it gained up to 7.45. They are the fork's, with what has changed since.
func V7() (cluster, pool *fieldengine.Profile) { return terraformProfiles(edition{apiVersion: "v1"}) }

// edition is what sets one provider apart from its sibling.
type edition struct {
	apiVersion string
	// patchCluster and patchPool add its own rows, to a cluster and to every pool. They may be nil.
	patchCluster, patchPool func(root *field)
	// steps are its own updates of a cluster, by the field whose step they follow.
	steps map[string][]step
}

func (e edition) poolRoot() *field {
	root := terraformPoolRoot()
	if e.patchPool != nil {
		e.patchPool(root)
	}
	return root
}

func terraformProfiles(e edition) (cluster, pool *fieldengine.Profile) {
	pool = Pool()
	pool.APIVersion, pool.Root, pool.Steps = e.apiVersion, e.poolRoot(), terraformPoolSteps()
	pool.Finish, pool.AmendCreate, pool.Observe, pool.Validate = finishNamedPool, amendNewPool, observeBootDisk, validateTerraformPool
	pool.Customize, pool.KeepsSize = customizePool, ignoresNodeCount
	add(pool.Root, "", resourceFields()...)
	add(pool.Root, "", text("cluster", required|immutable|unread).At(local))
	pool.Compile(attributeName)

	nested := nestedPools{pool}
	cluster = Cluster()
	cluster.APIVersion, cluster.Steps, cluster.AfterCreate = e.apiVersion, nil, terraformAfterCreate()
	for _, shared := range terraformClusterSteps(nested) {
		cluster.Steps = append(append(cluster.Steps, shared), e.steps[shared.On[0]]...)
	}
	cluster.Finish, cluster.AmendCreate, cluster.Customize = nested.finishCluster, amendNewCluster, customizeCluster
	cluster.Observe, cluster.Validate = observeTerraformCluster, nested.validateCluster
	patchCluster(cluster.Root)
	add(cluster.Root, "",
		e.poolRoot().Find("nodeConfig").At("nodeConfig"),
		blocks(InlinePools, computed|immutable|unsent, e.poolRoot().Fields...).At("nodePools"))
	if e.patchCluster != nil {
		e.patchCluster(cluster.Root)
	}
	return cluster.Compile(attributeName), pool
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

func lose(root *field, traits trait, paths ...string) {
	for _, path := range paths {
		root.Find(path).Traits &^= traits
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

// KeepOwnLabels returns a declaration with the resource labels that GKE has put on its nodes, which
// the provider never plans to remove.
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
