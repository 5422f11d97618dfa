package provider

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/tree"
)

// The quirks of whole objects in release 7.

const (
	diskDriver       = "addonsConfig.gcePersistentDiskCsiDriverConfig.enabled"
	admission        = "autopilot.privilegedAdmissionConfig"
	provisionedLinux = "nodePoolAutoConfig.linuxNodeConfig"
)

// nestedPools hands the pools that a cluster declares to the pool's own rows and steps.
type nestedPools struct{ pool *controller.Profile }

func (n nestedPools) finishCluster(cluster, config tree.Object, address gke.Address) {
	if tree.IsZero(config["networkingMode"]) {
		config = maps.Clone(config)
		config["networkingMode"] = "VPC_NATIVE"
		if cidr := config["clusterIpv4Cidr"]; !tree.IsZero(cidr) && config["ipAllocationPolicy"] == nil {
			config["networkingMode"] = "ROUTES"
		}
	}
	if tree.Get(config, "controlPlaneEndpointsConfig.dnsEndpointConfig") == nil {
		tree.Set(cluster, "controlPlaneEndpointsConfig.dnsEndpointConfig",
			tree.Object{"allowExternalTraffic": false, "enableK8sCertsViaDns": false, "enableK8sTokensViaDns": false})
	}
	finishCluster(cluster, config, address)
	if tree.IsZero(config[InlinePools]) {
		return
	}
	if config["nodeConfig"] == nil {
		delete(cluster, "nodeConfig")
	}
	pools := tree.Clone(config[InlinePools])
	for i, item := range tree.List(pools, "") {
		if pool, known := item.(tree.Object); known {
			// A new pool is given the cluster's zones, not the block's.
			pool["nodeLocations"] = config["nodeLocations"]
			tree.List(pools, "")[i] = n.pool.Encode(pool, address)
		}
	}
	cluster["nodePools"] = pools
}

// v7FinishPool leaves a name that is not given to be generated.
func v7FinishPool(pool, config tree.Object, address gke.Address) {
	finishPool(pool, config, address)
	pool["name"] = firstOf(pool["name"], tree.Unknown("generated"))
}

func amendNewCluster(cluster tree.Object) {
	// A second request turns the driver off.
	if tree.Get(cluster, diskDriver) == false {
		tree.Set(cluster, diskDriver, true)
	}
	if slices.Equal(tree.Strings(cluster, admission+".allowlistPaths"), []string{googleAllowlists}) {
		tree.Delete(cluster, admission)
	}
	tree.Delete(cluster, provisionedLinux+".cgroupMode")
	enforceCPULimits(tree.Child(cluster, "nodeConfig"))
	for _, pool := range tree.List(cluster, "nodePools") {
		amendNewPool(tree.Child(pool, ""))
	}
}

func amendNewPool(pool tree.Object) { enforceCPULimits(tree.Child(pool, "config")) }

// enforceCPULimits spells out the kubelet's default, which a kubelet config would otherwise turn off.
func enforceCPULimits(nodes tree.Object) {
	if kubelet := tree.Child(nodes, "kubeletConfig"); kubelet != nil {
		kubelet["cpuCfsQuota"] = firstOf(kubelet["cpuCfsQuota"], true)
	}
}

func v7ObserveCluster(state, cluster tree.Object, address gke.Address) {
	observeCluster(state, cluster, address)
	v7ObservePool(state, cluster, address)
}

// v7ObservePool shows the boot disk under both of its spellings, as GKE does.
func v7ObservePool(state, _ tree.Object, _ gke.Address) {
	if nodes := tree.Child(state, "nodeConfig"); nodes != nil && !tree.IsUnknown(nodes["bootDisk"]) {
		disk := tree.Ensure(nodes, "bootDisk")
		disk["diskType"], disk["sizeGb"] = firstOf(disk["diskType"], nodes["diskType"]), firstOf(disk["sizeGb"], nodes["diskSizeGb"])
	}
}

func v7ValidatePool(j *job) *failure {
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
	if fault := validateCluster(&job{Diff: &controller.Diff{Before: j.Before, After: config}, Address: j.Address}); fault != nil || j.Before != nil {
		return fault
	}
	for _, item := range tree.List(config, InlinePools) {
		if fault := v7ValidatePool(&job{Diff: n.pool.Compare(nil, tree.Child(item, ""))}); fault != nil {
			return within(InlinePools, fault)
		}
	}
	return nil
}

func within(path string, fault *failure) *failure {
	if fault != nil {
		fault.Field = tree.Join(path, fault.Field)
	}
	return fault
}

// updateInline updates each node_pool block. The step for machines and disks watches the cluster's
// own node_config instead of the block's, so it is never taken.
func (n nestedPools) updateInline(j *job, _ step) ([]write, *failure) {
	inline := *n.pool
	inline.Steps = slices.DeleteFunc(slices.Clone(inline.Steps), func(s step) bool { return slices.Contains(s.On, machineType) })
	held, wanted := tree.List(j.Before, InlinePools), tree.List(j.After, InlinePools)
	var all []write
	for i := range min(len(held), len(wanted)) {
		state, config := tree.Child(held[i], ""), tree.Child(wanted[i], "")
		if state == nil || config == nil {
			continue
		}
		name, known := state["name"].(string)
		if !known {
			name = "{pool}"
		}
		writes, fault := delegate(j, &inline, name, state, config, fmt.Sprintf("node_pool[%d].", i))
		if all = append(all, writes...); fault != nil {
			return all, within(InlinePools, fault)
		}
	}
	return all, nil
}

// updateDefault sends a cluster's node_config to the pool named default-pool, whether or not it exists.
func (n nestedPools) updateDefault(j *job, _ step) ([]write, *failure) {
	nodesOf := func(cluster tree.Object) tree.Object {
		return tree.Object{"nodeConfig": cluster["nodeConfig"], "deletionPolicy": "DELETE"}
	}
	return delegate(j, n.pool, gke.DefaultPool, nodesOf(j.Before), nodesOf(j.After), "")
}

// delegate plans one pool's update within its cluster's, and names the changes as the cluster does.
func delegate(j *job, pool *controller.Profile, name string, state, config tree.Object, prefix string) ([]write, *failure) {
	// A computed block that was kept from the state must not be given defaults as if it were declared.
	config = tree.Clone(config)
	for f := range pool.Root.All {
		if f.Type == controller.Block && f.Is(computed) && tree.Equal(tree.Get(state, f.Path), tree.Get(config, f.Path)) {
			tree.Delete(config, f.Path)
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
