package terraform

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// seed puts a resource into the model as Terraform's state describes it.
func seed(w simulate.World, i *instance, attributes any) {
	at := i.From.OfCluster()
	if w[at] == nil {
		w[at] = &gke.Cluster{Address: at, Live: true}
	}
	cluster := w[at]
	if i.IsPool() {
		addPool(i.profile, cluster, i.From.Pool, i.state)
		return
	}
	state := maps.Clone(i.state)
	delete(state, fieldtables.InlinePools)
	object := i.profile.Encode(state, at)
	for f := range i.profile.Root.All {
		if value := jsontree.Get(state, f.Path); value != nil && f.Is(fieldengine.Unsent) && f.API != fieldengine.Local {
			jsontree.Set(object, f.APIPath, value)
		}
	}
	for path, value := range map[string]any{
		"currentMasterVersion": jsontree.Get(attributes, "master_version"), "labelFingerprint": jsontree.Get(attributes, "label_fingerprint"),
		"networkConfig.network": object["network"], "networkConfig.subnetwork": object["subnetwork"],
		"maintenancePolicy.resourceVersion": nil,
	} {
		jsontree.Set(object, path, firstTextOrUnknown(value, jsontree.Unknown("not in the state")))
	}
	if jsontree.Bool(state, "masterAuth.clientCertificateConfig.issueClientCertificate") {
		jsontree.Set(object, "masterAuth.clientCertificate", jsontree.Secret("issued"))
	}
	cluster.Object = object
	for _, pool := range jsontree.List(i.state, fieldtables.InlinePools) {
		if name := jsontree.String(pool, "name"); name != "" {
			addPool(i.profile.Pools, cluster, name, jsontree.Child(pool, ""))
		}
	}
}

func addPool(profile *fieldengine.Profile, cluster *gke.Cluster, name string, state jsontree.Object) {
	pool := &gke.Pool{Name: name, Object: profile.Encode(state, cluster.Address), PerZone: state["nodeCount"]}
	if pool.PerZone == nil {
		pool.PerZone = jsontree.Unknown("not in the state")
	}
	if n := slices.Index(cluster.Pools, cluster.Pool(name)); n >= 0 {
		cluster.Pools[n] = pool
	} else {
		cluster.Pools = append(cluster.Pools, pool)
	}
}
