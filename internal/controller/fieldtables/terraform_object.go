package fieldtables

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The quirks of whole objects in Terraform's provider.

const (
	diskDriver       = "addonsConfig.gcePersistentDiskCsiDriverConfig.enabled"
	admission        = "autopilot.privilegedAdmissionConfig"
	provisionedLinux = "nodePoolAutoConfig.linuxNodeConfig"
)

// nestedPools hands the pools that a cluster declares to the pool's own rows and steps.
type nestedPools struct{ pool *fieldengine.Profile }

func (n nestedPools) finishCluster(cluster, config jsontree.Object, address gke.Address) {
	if jsontree.IsZero(config["networkingMode"]) {
		config = maps.Clone(config)
		config["networkingMode"] = "VPC_NATIVE"
		if cidr := config["clusterIpv4Cidr"]; !jsontree.IsZero(cidr) && config["ipAllocationPolicy"] == nil {
			config["networkingMode"] = "ROUTES"
		}
	}
	if jsontree.Get(config, "controlPlaneEndpointsConfig.dnsEndpointConfig") == nil {
		jsontree.Set(cluster, "controlPlaneEndpointsConfig.dnsEndpointConfig",
			jsontree.Object{"allowExternalTraffic": false, "enableK8sCertsViaDns": false, "enableK8sTokensViaDns": false})
	}
	finishCluster(cluster, config, address)
	if jsontree.IsZero(config[InlinePools]) {
		return
	}
	if config["nodeConfig"] == nil {
		delete(cluster, "nodeConfig")
	}
	pools := jsontree.Clone(config[InlinePools])
	for i, item := range jsontree.List(pools, "") {
		if pool, known := item.(jsontree.Object); known {
			// A new pool is given the cluster's zones, not the block's.
			pool["nodeLocations"] = cluster["locations"]
			jsontree.List(pools, "")[i] = n.pool.Encode(pool, address)
		}
	}
	cluster["nodePools"] = pools
}

// finishNamedPool leaves a name that is not given to be generated.
func finishNamedPool(pool, config jsontree.Object, address gke.Address) {
	finishPool(pool, config, address)
	pool["name"] = firstOf(pool["name"], jsontree.Unknown("generated"))
}

func amendNewCluster(cluster jsontree.Object) {
	// A second request turns the driver off.
	if jsontree.Get(cluster, diskDriver) == false {
		jsontree.Set(cluster, diskDriver, true)
	}
	if slices.Equal(jsontree.Strings(cluster, admission+".allowlistPaths"), []string{googleAllowlists}) {
		jsontree.Delete(cluster, admission)
	}
	jsontree.Delete(cluster, provisionedLinux+".cgroupMode")
	enforceCPULimits(jsontree.Child(cluster, "nodeConfig"))
	for _, pool := range jsontree.List(cluster, "nodePools") {
		amendNewPool(jsontree.Child(pool, ""))
	}
}

func amendNewPool(pool jsontree.Object) { enforceCPULimits(jsontree.Child(pool, "config")) }

// enforceCPULimits spells out the kubelet's default, which a kubelet config would otherwise turn off.
func enforceCPULimits(nodes jsontree.Object) {
	if kubelet := jsontree.Child(nodes, "kubeletConfig"); kubelet != nil {
		kubelet["cpuCfsQuota"] = firstOf(kubelet["cpuCfsQuota"], true)
	}
}

func observeTerraformCluster(state, cluster jsontree.Object, address gke.Address) {
	observeCluster(state, cluster, address)
	observeBootDisk(state, cluster, address)
	if state["skipNodePoolRefresh"] == true {
		delete(state, InlinePools)
	}
}

// observeBootDisk shows the boot disk under both of its spellings, as GKE does.
func observeBootDisk(state, _ jsontree.Object, _ gke.Address) {
	if nodes := jsontree.Child(state, "nodeConfig"); nodes != nil && !jsontree.IsUnknown(nodes["bootDisk"]) {
		disk := jsontree.Ensure(nodes, "bootDisk")
		disk["diskType"], disk["sizeGb"] = firstOf(disk["diskType"], nodes["diskType"]), firstOf(disk["sizeGb"], nodes["diskSizeGb"])
	}
}

func validateTerraformPool(j *job) *failure {
	rollout := jsontree.Child(j.After, blueGreen)
	if j.Before == nil && rollout["standardRolloutPolicy"] != nil && rollout["autoscaledRolloutPolicy"] != nil {
		return &failure{Field: blueGreen + ".autoscaledRolloutPolicy", Message: "cannot be set beside standard_rollout_policy",
			Remedy: "Keep one of the two rollout policies."}
	}
	fault := validatePool(j)
	if fault != nil && fault.Field == "nodeCount" {
		fault.Message = "cannot be set beside initial_node_count"
		fault.Remedy = "Keep node_count for a fixed pool, or initial_node_count for an autoscaled one."
	}
	return fault
}

func (n nestedPools) validateCluster(j *job) *failure {
	// A VPC-native cluster no longer needs an IP allocation policy.
	config := maps.Clone(j.After)
	delete(config, "networkingMode")
	fault := validateCluster(&job{Diff: &fieldengine.Diff{Before: j.Before, After: config}, Address: j.Address})
	if fault != nil || j.Before != nil {
		return fault
	}
	for _, item := range jsontree.List(config, InlinePools) {
		if fault := validateTerraformPool(&job{Diff: n.pool.Compare(nil, jsontree.Child(item, ""))}); fault != nil {
			return within(InlinePools, fault)
		}
	}
	return nil
}

func within(path string, fault *failure) *failure {
	if fault != nil {
		fault.Field = jsontree.Join(path, fault.Field)
	}
	return fault
}

// updateInline updates each node_pool block. The step for machines and disks watches the cluster's
// own node_config instead of the block's, so it is never taken.
func (n nestedPools) updateInline(j *job, _ step) ([]write, *failure) {
	inline := *n.pool
	inline.Steps = slices.DeleteFunc(slices.Clone(inline.Steps), func(s step) bool { return slices.Contains(s.On, machineType) })
	held, wanted := jsontree.List(j.Before, InlinePools), jsontree.List(j.After, InlinePools)
	var all []write
	for i := range min(len(held), len(wanted)) {
		state, config := jsontree.Child(held[i], ""), jsontree.Child(wanted[i], "")
		if state == nil || config == nil {
			continue
		}
		name, known := state["name"].(string)
		if !known {
			name = "{pool}"
		}
		writes, fault := delegate(j, &inline, name, state, config, fmt.Sprintf("node_pool[%d].", i))
		all = append(all, writes...)
		if fault != nil {
			return all, within(InlinePools, fault)
		}
	}
	return all, nil
}

// updateDefault sends a cluster's node_config to the pool named default-pool, whether or not it exists.
func (n nestedPools) updateDefault(j *job, _ step) ([]write, *failure) {
	nodesOf := func(cluster jsontree.Object) jsontree.Object {
		return jsontree.Object{"nodeConfig": cluster["nodeConfig"], "deletionPolicy": "DELETE"}
	}
	return delegate(j, n.pool, gke.DefaultPool, nodesOf(j.Before), nodesOf(j.After), "")
}

// delegate plans one pool's update within its cluster's, and names the changes as the cluster does.
func delegate(j *job, pool *fieldengine.Profile, name string, state, config jsontree.Object, prefix string) ([]write, *failure) {
	// A computed block that was kept from the state must not be given defaults as if it were declared.
	config = jsontree.Clone(config)
	for f := range pool.Root.All {
		if f.Type == fieldengine.Block && f.Is(computed) && jsontree.Equal(jsontree.Get(state, f.Path), jsontree.Get(config, f.Path)) {
			jsontree.Delete(config, f.Path)
		}
	}
	writes, fault := pool.Writes(pool.Compare(state, config), j.Address.OfPool(name), j.Cluster)
	for _, write := range writes {
		for i := range write.Changes {
			write.Changes[i].Source = prefix + write.Changes[i].Source
		}
	}
	return writes, fault
}
