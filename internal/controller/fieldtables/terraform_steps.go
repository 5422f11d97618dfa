package fieldtables

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	customImage      = "nodeConfig.nodeImageConfig"
	machineType      = "nodeConfig.machineType"
	poolDefaults     = "nodePoolDefaults.nodeConfigDefaults."
	googleAllowlists = "gke://*"
)

// inherit finds the fork's step that a field sets off, for one that Terraform's provider takes unchanged.
func inherit(steps []step) func(on string) step {
	return func(on string) step {
		return steps[slices.IndexFunc(steps, func(s step) bool { return slices.Contains(s.On, on) })]
	}
}

func on(path string, build builder) step { return step{On: []string{path}, Build: build} }

func orEmptyObject(s step) step { return orEmpty(s, jsontree.Object{}) }

func terraformClusterSteps(nested nestedPools) []step {
	fork := inherit(clusterSteps())
	return []step{
		fork("controlPlaneEndpointsConfig"),
		fork("privateClusterConfig.enablePrivateNodes"),
		by(same("ipAllocationPolicy.stackType"), unlessRemoved),
		fork("addonsConfig"),
		by(fork("clusterAutoscaling"), onlyChangedProvisioning),
		sets("dnsConfig", "networkConfig.dnsConfig"),
		fork("allowNetAdmin"),
		orEmpty(sets("autopilotPrivilegedAdmission", admission), jsontree.Object{"allowlistPaths": jsontree.ListOf(googleAllowlists)}),
		fork("binaryAuthorization"),
		fork("enableShieldedNodes"),
		fork("releaseChannel"),
		same("gkeAutoUpgradeConfig"),
		fork("enableIntranodeVisibility"),
		fork("privateIpv6GoogleAccess"),
		fork("enableL4IlbSubsetting"),
		fork("disableL4LbFirewallReconciliation"),
		fork("inTransitEncryptionConfig"),
		switches("enableMultiNetworking", "networkConfig.enableMultiNetworking"),
		fork("enableFqdnNetworkPolicy"),
		fork("enableCiliumClusterwideNetworkPolicy"),
		fork("costManagementConfig"),
		fork("authenticatorGroupsConfig"),
		fork("defaultSnatStatus"),
		fork("nodeLocations"),
		fork("enableLegacyAbac"),
		by(sets("desiredEmulatedVersion", "currentEmulatedVersion"), unlessLeftOut),
		fork("loggingService"),
		fork("networkPolicy"),
		fork(podRanges),
		fork(ipRanges),
		orEmptyObject(same("ipAllocationPolicy.autoIpamConfig")),
		orEmptyObject(same("ipAllocationPolicy.networkTierConfig")),
		on(InlinePools, nested.updateInline),
		by(fork("minMasterVersion"), upwardsWithSoak),
		fork("nodeVersion"),
		fork("maintenancePolicy"),
		on("nodeConfig", nested.updateDefault),
		fork("notificationConfig"),
		fork("verticalPodAutoscaling"),
		fork("serviceExternalIpsConfig"),
		fork("meshCertificates"),
		fork("databaseEncryption"),
		same("podAutoscaling"),
		same("secretManagerConfig"),
		orEmptyObject(same("secretSyncConfig")),
		fork("workloadIdentityConfig"),
		fork("identityServiceConfig"),
		fork("loggingConfig"),
		fork("monitoringConfig"),
		fork("resourceLabels"),
		on("removeDefaultNodePool", deleteIfTurnedOn),
		fork("resourceUsageExportConfig"),
		by(sets("networkPerformanceConfig", "networkConfig.networkPerformanceConfig"), unlessRemoved),
		fork("gatewayApiConfig"),
		orEmptyObject(same("fleet")),
		fork("enableK8sBetaApis"),
		by(sets(poolDefaults+"insecureKubeletReadonlyPortEnabled", poolDefaults+"nodeKubeletConfig"), unlessRemoved),
		fork(poolDefaults + "loggingVariant"),
		fork(poolDefaults + "gcfsConfig"),
		fork("securityPostureConfig"),
		by(same(poolDefaults+"containerdConfig"), unlessRemoved),
		same("nodePoolAutoConfig.nodeKubeletConfig"),
		fork("nodePoolAutoConfig.networkTags.tags"),
		fork("nodePoolAutoConfig.resourceManagerTags"),
		same(provisionedLinux),
		sets("enterpriseConfig.desiredTier", "enterpriseConfig"),
		same("anonymousAuthenticationConfig"),
		same("nodeCreationConfig"),
		same("rbacBindingConfig"),
		sets("autopilotClusterPolicyConfig", "autopilot.clusterPolicyConfig"),
		same("userManagedKeysConfig"),
	}
}

func terraformAfterCreate() []step {
	return []step{
		on("removeDefaultNodePool", deleteIfTurnedOn),
		{On: []string{"addonsConfig", ipRanges}, Paths: []string{ipRanges}, Build: driverOffAndSubnets},
		by(same(podRanges), addAndRemovePodRanges),
		same(provisionedLinux),
	}
}

func terraformPoolSteps() []step {
	fork := inherit(poolSteps())
	return []step{
		by(same("autoscaling"), withoutZeroMaximums),
		fork("nodeConfig.loggingVariant"),
		by(named("taintConfig", "taintConfig"), unlessRemoved),
		by(named("containerdConfig", "containerdConfig"), unlessRemoved),
		by(named("confidentialNodes", "confidentialNodes"), unlessRemoved),
		{On: []string{machineType, "nodeConfig.bootDisk", "nodeConfig.diskSizeGb", "nodeConfig.diskType", "nodeConfig.storagePools"},
			Paths: []string{"config.machineType", "config.bootDisk", "config.diskSizeGb", "config.diskType", "config.storagePools"},
			Echo:  "name", Build: machineAndDisk},
		fork("nodeConfig.taint"),
		fork("nodeConfig.tags"),
		orEmptyObject(named("resourceManagerTags", "resourceManagerTags")),
		fork("nodeConfig.resourceLabels"),
		fork("nodeConfig.labels"),
		by(fork("nodeConfig.imageType"), unlessImageChanges),
		orEmptyObject(withID("workloadMetadataConfig")),
		orEmptyObject(withID("gcfsConfig")),
		orEmptyObject(withID("gvnic")),
		by(orEmptyObject(withID("kubeletConfig")), withoutQuotaOff),
		orEmptyObject(withID("linuxNodeConfig")),
		fork("nodeConfig.windowsNodeConfig"),
		on(customImage, imageWithItsType),
		fork("nodeConfig.fastSocket"),
		fork("nodeCount"),
		fork("management"),
		fork("version"),
		fork("nodeLocations"),
		fork("upgradeSettings"),
		{On: []string{"networkConfig.enablePrivateNodes", "networkConfig.networkPerformanceConfig"}, Paths: []string{"networkConfig"}, Echo: "nodePoolId"},
		orEmptyObject(same("nodeDrainConfig")),
	}
}

func deleteIfTurnedOn(j *job, s step) ([]write, *failure) {
	turnedOn := j.After["removeDefaultNodePool"]
	if jsontree.IsZero(turnedOn) {
		return nil, nil
	}
	writes, _ := deleteDefaultPool(j, s)
	if turnedOn != true {
		writes[0].Condition = "only if remove_default_node_pool is true"
	}
	return writes, nil
}

// driverOffAndSubnets sends two things that a create request cannot carry in one update.
func driverOffAndSubnets(j *job, s step) ([]write, *failure) {
	fields := jsontree.Object{}
	if jsontree.Get(j.Sent, diskDriver) == false {
		fields["desiredAddonsConfig"] = jsontree.Object{"gcePersistentDiskCsiDriverConfig": jsontree.Object{}}
	}
	if j.Changed(ipRanges) {
		subnets, _ := additionalSubnets(j, s)
		maps.Copy(fields, subnets[0].Fields())
	}
	if len(fields) == 0 {
		return nil, nil
	}
	return []write{{Request: gke.NewRequest(gke.UpdateCluster, j.Address, fields)}}, nil
}

// onlyChangedProvisioning leaves out each part of the auto-provisioned pools' defaults that does not change.
func onlyChangedProvisioning(j *job, s step) ([]write, *failure) {
	value := j.Value(s)
	for _, part := range []string{"", "management", "upgradeSettings", "upgradeSettings.blueGreenSettings"} {
		if !j.Changed(jsontree.Join(provisionedNodes, part)) {
			jsontree.Delete(jsontree.Child(value, ""), jsontree.Join("autoprovisioningNodePoolDefaults", part))
		}
	}
	return one(j, s, value)
}

func withoutZeroMaximums(j *job, s step) ([]write, *failure) {
	value := firstOf(j.Value(s), jsontree.Object{})
	maps.DeleteFunc(jsontree.Child(value, ""), func(key string, limit any) bool {
		return limit == 0.0 && (key == "maxNodeCount" || key == "totalMaxNodeCount")
	})
	return one(j, s, value)
}

// machineAndDisk sends the disk's type and size only under the spelling that changes.
func machineAndDisk(j *job, s step) ([]write, *failure) {
	writes, _ := fieldengine.Plain(j, s)
	body := jsontree.Clone(writes[0].Body)
	if body["bootDisk"] != nil {
		for _, path := range []string{"diskSizeGb", "diskType", "bootDisk.diskType", "bootDisk.sizeGb"} {
			if !j.Changed("nodeConfig." + path) {
				jsontree.Delete(body, path)
			}
		}
	}
	// Unlike a pool, the request has the size as a 64-bit integer, which travels as a string.
	if size, known := body["diskSizeGb"].(float64); known {
		body["diskSizeGb"] = jsontree.Format(size)
	}
	writes[0].Body = body
	return writes, nil
}

// withoutQuotaOff leaves out cpu_cfs_quota = false, which only a create request spells out.
func withoutQuotaOff(j *job, s step) ([]write, *failure) {
	kubelet := j.Value(s)
	if jsontree.Get(kubelet, "cpuCfsQuota") == false {
		delete(jsontree.Child(kubelet, ""), "cpuCfsQuota")
	}
	return one(j, s, kubelet)
}

// unlessLeftOut sends a declared value that no create request carries.
func unlessLeftOut(j *job, s step) ([]write, *failure) {
	declared := jsontree.Get(j.After, s.On[0])
	if jsontree.IsZero(declared) {
		return nil, nil
	}
	return one(j, s, declared)
}

// upwardsWithSoak makes an upgrade of the control plane a two-step one, if that is asked for.
func upwardsWithSoak(j *job, s step) ([]write, *failure) {
	writes, fault := onlyUpwards(j, s)
	if soak := j.After["rollbackSafeUpgrade"]; len(writes) > 0 && !jsontree.IsZero(soak) {
		writes[0].Fields()["desiredRollbackSafeUpgrade"] = jsontree.Clone(soak)
	}
	return writes, fault
}

// unlessImageChanges leaves the image type to the step for a custom image.
func unlessImageChanges(j *job, s step) ([]write, *failure) {
	if j.Changed(customImage) {
		return nil, nil
	}
	return fieldengine.Plain(j, s)
}

func imageWithItsType(j *job, s step) ([]write, *failure) {
	var imageType any = "CUSTOM_CONTAINERD"
	if j.Changed("nodeConfig.imageType") {
		imageType = jsontree.Get(j.After, "nodeConfig.imageType")
	}
	update := j.Set(s, "config.imageType", imageType)
	for _, path := range []string{"config.nodeImageConfig.image", "config.nodeImageConfig.imageProject"} {
		maps.Copy(update.Fields(), gke.Update(j.Address, path, jsontree.Get(j.Sent, path)).Fields())
	}
	update.Changes = slices.DeleteFunc(slices.Clone(j.Changes), func(c fieldengine.Change) bool {
		return c.Field.Name != "imageType" && !jsontree.Within(c.Field.Path, customImage)
	})
	return []write{update}, nil
}
