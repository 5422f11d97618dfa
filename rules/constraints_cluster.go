package rules

// What GKE asks of a cluster's features.

var (
	autopilotMode  = subject{path: autopilotPath}
	channel        = subject{path: channelPath}
	datapath       = subject{path: datapathPath}
	stackType      = subject{path: "ipAllocationPolicy.stackType"}
	identityPool   = subject{path: workloadPoolPath, legacy: "workloadIdentityConfig.identityNamespace"}
	nodesPrivate   = subject{path: privateNodesPath, legacy: "privateClusterConfig.enablePrivateNodes"}
	prometheus     = subject{path: prometheusPath}
	multiNetwork   = subject{path: "networkConfig.enableMultiNetworking"}
	clusterDNS     = subject{path: "networkConfig.dnsConfig.clusterDns"}
	dnsScope       = subject{path: "networkConfig.dnsConfig.clusterDnsScope"}
	alphaCluster   = subject{path: "enableKubernetesAlpha"}
	connectorAddon = subject{path: "addonsConfig.configConnectorConfig.enabled"}
	balancingOff   = subject{path: "addonsConfig.httpLoadBalancing.disabled"}
	intranode      = subject{path: "networkConfig.enableIntraNodeVisibility"}
	gateway        = subject{path: "networkConfig.gatewayApiConfig.channel"}
	fqdnPolicy     = subject{path: "networkConfig.enableFqdnNetworkPolicy"}
	inTransit      = subject{path: "networkConfig.inTransitEncryptionConfig"}
)

const (
	prometheusPath      = "monitoringConfig.managedPrometheusConfig.enabled"
	interNodeEncryption = "IN_TRANSIT_ENCRYPTION_INTER_NODE_TRANSPARENT"
)

var prerequisites = newTable(func() []constraint {
	onDataplaneV2, identity := datapath.is(dataplaneV2), identityPool.set()
	cloudRun := ofCluster("addonsConfig.cloudRunConfig.disabled").off()
	standard := autopilotMode.off()
	additiveDomain := ofCluster("networkConfig.dnsConfig.additiveVpcScopeDnsDomain").set()
	topic, kmsKey := ofCluster("notificationConfig.pubsub.topic"), ofCluster("databaseEncryption.keyName")
	rows := []constraint{
		stackType.is("IPV4_IPV6").needs(onDataplaneV2, ruledOut(aliasIPsPage)),
		fqdnPolicy.on().needs(onDataplaneV2, advised(toolkitCluster)),
		multiNetwork.on().needs(onDataplaneV2, advised(multiNetworkPage)),
		inTransit.is(interNodeEncryption).needs(onDataplaneV2, advised(interNodePage)),
		ofCluster("networkConfig.enableCiliumClusterwideNetworkPolicy").on().needs(onDataplaneV2, advised(providerTests)),
		ofCluster("monitoringConfig.advancedDatapathObservabilityConfig.enableMetrics").on().needs(onDataplaneV2, advised(providerTests)),
		ofCluster("monitoringConfig.advancedDatapathObservabilityConfig.enableRelay").on().needs(onDataplaneV2, advised(providerTests)),
		ofCluster("networkConfig.defaultSnatStatus.disabled").on().needs(nodesPrivate.on(), advised(gcloudSource)),
		connectorAddon.on().needs(identity, quoted(gcloudSource, "Workload identity must be enabled for ConfigConnector addon")),
		ofCluster("addonsConfig.gcsFuseCsiDriverConfig.enabled").on().needs(identity, advised(providerTests)),
		ofCluster("meshCertificates.enableCertificates").on().needs(identity, advised(apiDefinition)),
		ofCluster("workloadAltsConfig.enableAlts").on().needs(identity, advised(apiDefinition)),
		ofCluster("secretManagerConfig.enabled").on().needs(identity, advised(providerTests)),
		gateway.is("CHANNEL_STANDARD").needs(balancingOff.off(), advised(gatewayPage)),
		cloudRun.needs(balancingOff.off(), advised(gcloudSource)),
		ofCluster("monitoringConfig.managedPrometheusConfig.autoMonitoringConfig.scope").is("ALL").needs(prometheus.on(), advised(gcloudSource)),
		dnsScope.is("CLUSTER_SCOPE", "VPC_SCOPE").needs(clusterDNS.is("CLOUD_DNS"), advised(gcloudSource)).when(standard),
		ofCluster("networkConfig.dnsConfig.clusterDnsDomain").set().needs(clusterDNS.is("CLOUD_DNS"), advised(gcloudSource)).when(standard),
		additiveDomain.needs(clusterDNS.is("CLOUD_DNS"), advised(toolkitCluster)).when(standard),
		ofCluster("notificationConfig.pubsub.enabled").on().needs(topic.set(), advised(gcloudSource)),
		ofCluster("databaseEncryption.state").is("ENCRYPTED", "ALL_OBJECTS_ENCRYPTION_ENABLED").needs(kmsKey.set(), advised(apiDefinition)),
		ofCluster("autopilot.workloadPolicyConfig.allowNetAdmin").on().needs(autopilotMode.on(), advised(providerDocs)),
	}
	for _, addon := range []condition{connectorAddon.on(), cloudRun} {
		for _, service := range []string{"loggingService", "monitoringService"} {
			rows = append(rows, addon.excludes(ofCluster(service).is("none"), advised(gcloudSource)))
		}
	}
	return rows
})

var featureConflicts = newTable(func() []constraint {
	alpha := quoted(moduleIssues+"790", "Auto_upgrade and auto_repair are not supported for clusters with enable_kubernetes_alpha")
	const managedOff = "Turn off auto-upgrade and auto-repair on every pool. The default pool has both on, so a new alpha cluster needs a pool inside it."
	encrypted := inTransit.is(interNodeEncryption)
	return []constraint{
		alphaCluster.on().excludes(ofPool("management.autoUpgrade").on(), alpha).fix(managedOff),
		alphaCluster.on().excludes(ofPool("management.autoRepair").on(), alpha).when(ofPool("management.autoUpgrade").off()).fix(managedOff),
		ofPool("management.autoUpgrade").off().excludes(channel.is("RAPID", "REGULAR", "STABLE"), disputed(
			"https://github.com/nkoson/gke-tutorial/issues/8", "Auto_upgrade cannot be false when release_channel REGULAR is set")).
			when(alphaCluster.off()).because("its pages allow it, but users report the refusal").
			fix("Leave auto-upgrade on, and hold node upgrades back with a maintenance exclusion."),
		ofCluster("privateClusterConfig.masterIpv4CidrBlock").set().excludes(ofCluster(ipEndpointsPath+".privateEndpointSubnetwork").set(),
			ruledOut(moduleIssues+"2119")).atCreation().fix("Give the control plane either a range of its own or a subnetwork."),
		encrypted.excludes(fqdnPolicy.on(), advised(interNodePage)),
		encrypted.excludes(intranode.on(), advised(interNodePage)).when(autopilotMode.off()),
		multiNetwork.on().excludes(stackType.is("IPV4_IPV6"), advised(multiNetworkPage)),
		ofCluster("networkConfig.dnsConfig.additiveVpcScopeDnsDomain").set().excludes(dnsScope.is("VPC_SCOPE"), advised(toolkitCluster)),
		gateway.is("CHANNEL_STANDARD").excludes(ofCluster("ipAllocationPolicy.useRoutes").on(), advised(gatewayPage)),
		connectorAddon.on().excludes(onSeries(armSeries), advised(armPage)),
	}
})

var identityNeeds = newTable(func() []constraint {
	const remedy = "Give the cluster the workload pool PROJECT.svc.id.goog."
	return []constraint{
		ofNodes("workloadMetadataConfig.mode").is("GKE_METADATA").needs(identityPool.set(), ruledOut(identityPage)).when(autopilotMode.off()).fix(remedy),
		ofNodes("workloadMetadataConfig.nodeMetadata").is("GKE_METADATA_SERVER").needs(identityPool.set(), ruledOut(identityPage)).
			when(autopilotMode.off()).fix(remedy),
	}
})

var autopilotConflicts = newTable(func() (rows []constraint) {
	never := func(feature condition, e evidence) {
		rows = append(rows, feature.excludes(autopilotMode.on(), e).fix("Remove the setting, or use a Standard cluster."))
	}
	defaults := func(path string) subject { return ofCluster(provisioningPath + "." + path) }
	for _, feature := range []condition{
		channel.is("UNSPECIFIED", "EXTENDED"), alphaCluster.on(), ofCluster("shieldedNodes.enabled").off(), intranode.off(),
		datapath.is("LEGACY_DATAPATH"), ofCluster("loggingService").is("none"), ofCluster("monitoringService").is("none"),
		prometheus.off(), balancingOff.on(), ofCluster("addonsConfig.dnsCacheConfig.enabled").off(),
		ofCluster("addonsConfig.gcsFuseCsiDriverConfig.enabled").off(), ofCluster("nodePoolDefaults.nodeConfigDefaults.gcfsConfig.enabled").off(),
		clusterDNS.is("KUBE_DNS"), defaults("management.autoUpgrade").off(), defaults("management.autoRepair").off(),
		defaults("shieldedInstanceConfig.enableSecureBoot").off(), defaults("upgradeSettings.strategy").is("BLUE_GREEN"),
		defaults("imageType").is("UBUNTU_CONTAINERD"),
	} {
		never(feature, ruledOut(autopilotPage))
	}
	never(ofCluster("addonsConfig.gcePersistentDiskCsiDriverConfig.enabled").off(),
		quoted(fabricIssues+"705", "are required to be enabled for Autopilot clusters"))
	never(connectorAddon.on(), quoted(autopilotPage, `addons {"config-connector"} are not supported for Autopilot clusters`))
	never(ofCluster("resourceUsageExportConfig").set(), quoted(autopilotPage, "Resource usage export is not supported for Autopilot clusters"))
	readOnlyPort := ofCluster("nodePoolDefaults.nodeConfigDefaults.nodeKubeletConfig.insecureKubeletReadonlyPortEnabled").is(true, false)
	rows = append(rows, readOnlyPort.excludes(autopilotMode.on(), quoted(moduleIssues+"2075", "node_kubelet_config is not allowed on GKE Autopilot clusters")).
		writtenOrNot().fix("Remove the setting with the block around it, or use a Standard cluster."))
	never(dnsScope.is("VPC_SCOPE"), advised(gkeDocs+"how-to/cloud-dns"))
	never(ofCluster("autoscaling.autoscalingProfile").is("BALANCED"), advised(autoscalerPage))
	never(gateway.is("CHANNEL_EXPERIMENTAL"), advised(gatewayPage))
	never(inTransit.is(interNodeEncryption), advised(interNodePage))
	never(ofCluster("addonsConfig.slurmOperatorConfig.enabled").on(), advised(providerDocs))
	never(ofCluster("verticalPodAutoscaling.enabled").off(), advised(autopilotPage))
	for _, path := range []string{"oauthScopes", "serviceAccount", "machineType", "spot", "preemptible"} {
		rows = append(rows, ofCluster("nodeConfig."+path).set().excludes(autopilotMode.on(), advised(providerIssues+"10522")).
			because("Autopilot ignores it and reports its own value, so the difference never goes away").
			fix("Remove it. Autopilot takes scopes and a service account from the auto-provisioning defaults, and hardware from the Pods' specs."))
	}
	return rows
})

var routesConflicts = newTable(func() (rows []constraint) {
	for _, feature := range []condition{
		ofCluster(privateNodesPath).on(), ofCluster(podRangeNamePath).set(), ofCluster(serviceRangeNamePath).set(),
		ofCluster("defaultMaxPodsConstraint.maxPodsPerNode").set(), ofCluster("networkConfig.defaultSnatStatus.disabled").on(),
		stackType.is("IPV4_IPV6"), autopilotMode.on(), ofCluster("enableTpu").on(),
		ofPool("maxPodsConstraint.maxPodsPerNode").set(), ofPool(poolRangeNamePath).set(), ofPool("networkConfig.createPodRange").on(),
	} {
		rows = append(rows, feature.refused("that needs a VPC-native cluster, and this one is routes-based", ruledOut(apiDefinition)).
			when(ofCluster("ipAllocationPolicy.useRoutes").on()).fix("Make the cluster VPC-native, or remove the field."))
	}
	return rows
})

var extendedConflicts = newTable(func() (rows []constraint) {
	for _, feature := range []condition{alphaCluster.on(), ofCluster("enableK8sBetaApis.enabledApis").set(), connectorAddon.on(), onWindows()} {
		rows = append(rows, feature.excludes(channel.is("EXTENDED"), ruledOut(channelsPage)))
	}
	return rows
})

var removedFeatures = newTable(func() []constraint {
	ended := func(feature condition, fate string) constraint {
		return feature.refused(fate, advised(deprecationsPage))
	}
	legacy := quoted(apiDefinition, "Legacy monitoring is not supported in clusters running Kubernetes 1.15 or above")
	docker := quoted("https://github.com/rancher/gke-operator/issues/120", "node images based on Docker container runtimes is not supported")
	rows := []constraint{
		ofCluster("loggingService").is("logging.googleapis.com").refused("legacy logging was removed in 1.15", legacy).
			fix("Use logging.googleapis.com/kubernetes."),
		ofCluster("monitoringService").is("monitoring.googleapis.com").refused("legacy monitoring was removed in 1.15", legacy).
			fix("Use monitoring.googleapis.com/kubernetes."),
		ended(ofCluster("addonsConfig.kubernetesDashboard.disabled").off(), "the Kubernetes Dashboard add-on was removed in 1.15"),
		ofCluster("masterAuth.username").set().refused("basic authentication was removed in 1.19",
			quoted("https://github.com/orlandothoeny/terraform-gcp-gke-infrastructure/issues/1", "The cluster cannot be created with basic authentication enabled")).
			fix("Remove the user name and the password."),
		ended(ofCluster("podSecurityPolicyConfig.enabled").on(), "PodSecurityPolicy was removed in 1.25"),
		ended(ofCluster("addonsConfig.istioConfig.disabled").off(), "the Istio add-on was removed"),
		ofCluster("addonsConfig.cloudRunConfig.disabled").off().refused("the Cloud Run add-on can no longer be installed",
			quoted(moduleIssues+"1220", "Cloud Run for Anthos is no longer available as a GKE add-on")).
			fix("Remove the add-on, and install Knative serving through the cluster's fleet."),
		ended(ofCluster("enableTpu").on(), "two-VM TPUs ended on 2025-04-25"),
		ended(ofCluster("tpuConfig.enabled").on(), "two-VM TPUs ended on 2025-04-25"),
		ended(ofCluster("securityPostureConfig.mode").is("ENTERPRISE"), "enterprise security posture ended on 2025-03-31"),
		ended(ofCluster("compliancePostureConfig.mode").is("ENABLED"), "compliance posture ended on 2025-06-30"),
		ended(ofCluster("securityPostureConfig.vulnerabilityMode").is("VULNERABILITY_BASIC"), "basic vulnerability scanning ended on 2025-07-31"),
		ended(ofCluster("protectConfig.workloadVulnerabilityMode").is("BASIC"), "basic vulnerability scanning ended on 2025-07-31"),
		ended(ofCluster("securityPostureConfig.vulnerabilityMode").is("VULNERABILITY_ENTERPRISE"), "advanced vulnerability scanning ended on 2026-06-16"),
		ended(ofCluster("identityServiceConfig.enabled").on(), "Identity Service is removed in 1.37"),
		channel.is("UNSPECIFIED").refused("running without a release channel is closed to new customers and ends on 2027-06-14", advised(channelsPage)).
			fix("Choose a release channel."),
		ended(imageType.named("WINDOWS_SAC_CONTAINERD"), "Windows SAC images ended on 2022-08-09").fix("Use WINDOWS_LTSC_CONTAINERD."),
		imageType.named("WINDOWS_SAC", "WINDOWS_LTSC").refused("Docker node images were removed in 1.24", docker).fix("Use WINDOWS_LTSC_CONTAINERD."),
	}
	for _, image := range []string{"COS", "UBUNTU"} {
		for _, field := range []subject{imageType, ofCluster(provisioningPath + ".imageType")} {
			rows = append(rows, field.named(image).refused("Docker node images were removed in 1.24", docker).fix("Use "+image+"_CONTAINERD."))
		}
	}
	return rows
})

var featureVersions = newTable(func() []constraint {
	kind := ofCluster("confidentialNodes.confidentialInstanceType").is("SEV_SNP", "TDX")
	kubelet := func(path string) condition { return ofNodes("kubeletConfig." + path).set() }
	from := func(feature condition, version, link string) constraint {
		return feature.needs(fromVersion(version), advised(link)).fix("Raise the control plane's version first.")
	}
	return []constraint{
		from(ofCluster(metricsPath).has("JOBSET"), "1.32.1-gke.1357001", gkeDocs+"how-to/kube-state-metrics"),
		from(kind, "1.32.2-gke.1297000", confidentialPage).when(autopilotMode.off()),
		from(kind, "1.35.2-gke.1485000", confidentialPage).when(autopilotMode.on()),
		from(ofCluster("addonsConfig.sliceControllerConfig.enabled").on(), "1.35.0-gke.274500", toolkitCluster),
		from(kubelet("memoryManager.policy"), "1.32.3-gke.1785000", systemConfigPage),
		from(kubelet("topologyManager.policy"), "1.32.3-gke.1785000", systemConfigPage),
		from(kubelet("crashLoopBackOff"), "1.35", systemConfigPage),
		from(kubelet("shutdownGracePeriodSeconds"), "1.35.0-gke.1171000", systemConfigPage),
		from(ofNodes("linuxNodeConfig.transparentHugepageEnabled").set(), "1.33.2-gke.4655000", systemConfigPage),
		from(ofNodes("linuxNodeConfig.accurateTimeConfig.enablePtpKvmTimeSync").on(), "1.36.0-gke.3241000", systemConfigPage),
		from(machineType.is("tpu7x-standard-4t"), "1.34.0-gke.2201000", tpuPage),
		from(machineType.is("c4a-standard-96-metal", "c4a-highmem-96-metal"), "1.35.0-gke.2232000", armPage),
	}
})
