package rules_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/rules"
)

// manifest builds one object. Each field is a line of its spec, and replaces the default of that name.
func manifest(kind, name string, defaults, fields []string) string {
	lines := slices.Clone(fields)
	for _, line := range defaults {
		key, _, _ := strings.Cut(line, ":")
		if !slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(field, key+":") }) {
			lines = append(lines, line)
		}
	}
	return fmt.Sprintf("---\napiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: %s\nmetadata:\n  name: %s\n"+
		"  annotations: {cnrm.cloud.google.com/project-id: acme}\nspec:\n  %s\n", kind, name, strings.Join(lines, "\n  "))
}

func cluster(fields ...string) string {
	return manifest("ContainerCluster", "main", []string{"location: europe-west1", "initialNodeCount: 1"}, fields)
}

func autopilot(fields ...string) string {
	return manifest("ContainerCluster", "main", []string{"location: europe-west1", "enableAutopilot: true"}, fields)
}

func namedPool(name string, fields ...string) string {
	return manifest("ContainerNodePool", name, []string{"location: europe-west1", "clusterRef: {name: main}", "initialNodeCount: 1"}, fields)
}

func pool(fields ...string) string { return namedPool("apps", fields...) }

func nodes(config string) string { return cluster() + pool("nodeConfig: {"+config+"}") }

func ranges(policy string) string { return cluster("ipAllocationPolicy: {" + policy + "}") }

func window(hours int, recurrence string, exclusions ...string) string {
	return cluster(fmt.Sprintf("maintenancePolicy: {recurringWindow: {startTime: '2027-01-02T00:00:00Z', endTime: '2027-01-02T%02d:00:00Z', "+
		"recurrence: '%s'}, maintenanceExclusion: [%s]}", hours, recurrence, strings.Join(exclusions, ", ")))
}

func exclusion(from, to, scope string) string {
	return fmt.Sprintf("{exclusionName: from-%s, startTime: '2027-%[1]sT00:00:00Z', endTime: '2027-%sT00:00:00Z', exclusionOptions: {scope: %s}}", from, to, scope)
}

// verdict is a change, and its new errors and warnings, less those about disruption and zones, as "severity rule field".
type verdict struct{ base, head, live, want string }

var passedOver = []string{"disruptive-update", "hardware-not-in-zone"}

func expectVerdicts(t *testing.T, verdicts []verdict) {
	t.Helper()
	for _, v := range verdicts {
		var got, messages []string
		for _, finding := range findingsFor(t, rulekit.Example{Base: v.base, Head: v.head, Live: v.live}) {
			if finding.Severity != plan.Info && !finding.Preexisting && !slices.Contains(passedOver, finding.Rule.String()) {
				got = append(got, fmt.Sprint(finding.Severity, " ", finding.Rule.String(), " ", strings.TrimPrefix(finding.Field, "spec.")))
				messages = append(messages, finding.Message)
			}
		}
		if strings.Join(got, "; ") != v.want {
			t.Errorf("%s\n got %q %q\nwant %q", v.head, got, messages, v.want)
		}
	}
}

func TestValues(t *testing.T) {
	expectVerdicts(t, []verdict{
		{head: cluster("releaseChannel: {channel: regular}"), want: "error enum-value releaseChannel.channel"},
		{head: cluster("releaseChannel: {channel: GLACIAL}"), want: "warning enum-value releaseChannel.channel"},
		{head: cluster("loggingConfig: {enableComponents: [system-components]}"), want: "error enum-value loggingConfig.enableComponents[0]"},
		{head: nodes("taint: [{key: a, value: b, effect: NoExecute}]"), want: "error enum-value nodeConfig.taint[0].effect"},
		{head: cluster("networkingMode: vpc_native"), want: "error enum-value networkingMode"},
		{head: nodes("imageType: cos_containerd")},
		{head: nodes("diskType: pd-sdd"), want: "warning enum-value nodeConfig.diskType"},
		{head: nodes("kubeletConfig: {cpuManagerPolicy: none, cpuCfsQuota: true, podPidsLimit: 100}"), want: "error value-out-of-range nodeConfig.kubeletConfig.podPidsLimit"},
		{head: cluster("defaultMaxPodsPerNode: 600"), want: "error value-out-of-range defaultMaxPodsPerNode"},
		{head: cluster("resourceID: " + strings.Repeat("a", 40))},
		{head: cluster("resourceID: " + strings.Repeat("a", 41)), want: "error invalid-name resourceID"},
		{head: cluster() + namedPool(strings.Repeat("a", 41)), want: "error invalid-name metadata.name"},
		{head: cluster() + pool("nodeLocations: [europe-west10-a]"), want: "error zone-outside-region nodeLocations[0]"},
		{head: nodes("labels: {node-restriction.kubernetes.io/tier: a, example.com/b: ''}")},
		{head: nodes("labels: {team: a b}"), want: "error invalid-node-label nodeConfig.labels.team"},
		{head: nodes("tags: [" + strings.Repeat("a", 64) + "]"), want: "error invalid-network-tag nodeConfig.tags[0]"},
		{head: cluster("nodeConfig: {diskSizeGb: 5}"), want: "error value-out-of-range nodeConfig.diskSizeGb"},
	})
}

// Older tools still refuse these.
func TestRulesThatGKEHasDropped(t *testing.T) {
	expectVerdicts(t, []verdict{
		{head: cluster("releaseChannel: {channel: REGULAR}") + pool("management: {autoUpgrade: false, autoRepair: false}"),
			want: "warning conflicting-features management.autoUpgrade"},
		{head: window(4, "FREQ=WEEKLY;BYDAY=SA")},
		{head: window(4, "FREQ=DAILY", exclusion("03-01", "04-30", "NO_UPGRADES"))},
		{head: cluster() + pool("maxPodsPerNode: 512", "upgradeSettings: {maxSurge: 50, maxUnavailable: 50}")},
		{head: autopilot("enableShieldedNodes: true", "addonsConfig: {dnsCacheConfig: {enabled: true}}")},
	})
}

func TestMachines(t *testing.T) {
	expectVerdicts(t, []verdict{
		{head: nodes("machineType: q9-standard-4, diskType: pd-ssd, localSsdCount: 3"), want: "warning unknown-machine-type nodeConfig.machineType"},
		{head: nodes("machineType: g2-standard-8, diskType: pd-standard"), want: "warning boot-disk-type nodeConfig.diskType"},
		{head: nodes("machineType: c3-standard-8, diskType: pd-standard"), want: "error boot-disk-type nodeConfig.diskType"},
		{head: nodes("machineType: c3-standard-8, ephemeralStorageLocalSsdConfig: {localSsdCount: 2}"),
			want: "error local-ssd nodeConfig.ephemeralStorageLocalSsdConfig.localSsdCount"},
		{head: nodes("machineType: c3-standard-8-lssd, ephemeralStorageLocalSsdConfig: {localSsdCount: 2}")},
		{head: nodes("machineType: e2-standard-4, localSsdCount: 1"), want: "error local-ssd nodeConfig.localSsdCount"},
		{head: nodes("localSsdCount: 1"), want: "error local-ssd nodeConfig.localSsdCount"},
		{head: nodes("machineType: e2-standard-4, minCpuPlatform: Intel Skylake"), want: "error cpu-platform nodeConfig.minCpuPlatform"},
		{head: nodes("machineType: n2d-standard-4, minCpuPlatform: Intel Ice Lake"), want: "error cpu-platform nodeConfig.minCpuPlatform"},
		{head: nodes("machineType: n2d-standard-4, minCpuPlatform: AMD Genoa"), want: "warning cpu-platform nodeConfig.minCpuPlatform"},
		{head: nodes("machineType: n4-standard-4, gvnic: {enabled: false}"), want: "warning conflicting-node-options nodeConfig.gvnic.enabled"},
		{head: cluster("confidentialNodes: {enabled: true}", "nodeConfig: {machineType: n2d-standard-2}") + pool("nodeConfig: {machineType: e2-standard-4}"),
			want: "error confidential-nodes nodeConfig.machineType"},
	})
}

func TestRanges(t *testing.T) {
	const zonal = "location: europe-west1-b"
	// With the default pool's node and its surge, 6 of the 8 blocks are left.
	small := cluster(zonal, "defaultMaxPodsPerNode: 110", "ipAllocationPolicy: {clusterIpv4CidrBlock: 10.8.0.0/21}")
	upTo := func(name string, most int, fields ...string) string {
		return namedPool(name, append(fields, zonal, fmt.Sprintf("autoscaling: {minNodeCount: 1, maxNodeCount: %d}", most))...)
	}
	expectVerdicts(t, []verdict{
		{head: ranges("servicesIpv4CidrBlock: /28"), want: "error range-size ipAllocationPolicy.servicesIpv4CidrBlock"},
		{head: ranges("clusterIpv4CidrBlock: /24, servicesIpv4CidrBlock: /27"),
			want: "warning range-size ipAllocationPolicy.clusterIpv4CidrBlock; warning pod-range-capacity initialNodeCount"},
		{head: ranges("clusterIpv4CidrBlock: 10.8.0.0/33"), want: "error invalid-cidr ipAllocationPolicy.clusterIpv4CidrBlock"},
		{head: ranges("clusterSecondaryRangeName: a, servicesSecondaryRangeName: a"), want: "error range-overlap ipAllocationPolicy.servicesSecondaryRangeName; " +
			"warning missing-secondary-range ipAllocationPolicy.clusterSecondaryRangeName"},
		{head: cluster("privateClusterConfig: {enablePrivateNodes: true, masterIpv4CidrBlock: 172.17.0.0/28}", "ipAllocationPolicy: {servicesIpv4CidrBlock: 172.17.16.0/20}"),
			want: "error range-overlap ipAllocationPolicy.servicesIpv4CidrBlock"},
		{head: cluster("privateClusterConfig: {enablePrivateNodes: true, masterIpv4CidrBlock: 172.17.0.0/28}")},
		{head: small + upTo("apps", 5)},
		{head: small + upTo("apps", 6), want: "warning pod-range-capacity autoscaling.maxNodeCount"},
		{head: small + upTo("apps", 11, "maxPodsPerNode: 64")},
		{head: small + upTo("apps", 4, "upgradeSettings: {strategy: BLUE_GREEN}"), want: "warning pod-range-capacity autoscaling.maxNodeCount"},
		{head: small + pool(zonal, "initialNodeCount: 8"), want: "error pod-range-capacity initialNodeCount"},
		{head: small + upTo("apps", 20, "networkConfig: {createPodRange: true, podRange: own, podIpv4CidrBlock: 10.16.0.0/16}")},
		{head: small + upTo("apps", 5, "networkConfig: {createPodRange: true, podRange: own, podIpv4CidrBlock: 10.8.0.0/16}"),
			want: "error range-overlap networkConfig.podIpv4CidrBlock"},
		{base: small + upTo("apps", 9), head: small + upTo("apps", 9, "nodeLocations: [europe-west1-b]")},
	})
}

func TestFullRangeIsBlamedOnThePoolThatGrows(t *testing.T) {
	const zonal = "location: europe-west1-b"
	base := cluster(zonal, "ipAllocationPolicy: {clusterIpv4CidrBlock: 10.8.0.0/21}") + pool(zonal, "initialNodeCount: 5")
	got := only("pod-range-capacity", findingsFor(t, rulekit.Example{Base: base, Head: base + namedPool("batch", zonal)}))
	if len(got) != 1 || !strings.HasSuffix(got[0].Resource, "/batch") {
		t.Errorf("got %+v", got)
	}
}

func TestClusterSize(t *testing.T) {
	head := cluster()
	for i := range 22 {
		head += namedPool(fmt.Sprint("p", i), "autoscaling: {minNodeCount: 1, maxNodeCount: 1000}")
	}
	expectVerdicts(t, []verdict{{head: head, want: "warning too-many-nodes "}})
}

func TestMaintenance(t *testing.T) {
	const recurrence, exclusions = "maintenancePolicy.recurringWindow.recurrence", "maintenancePolicy.maintenanceExclusion"
	freeze := func(from, to string) string { return exclusion(from, to, "NO_UPGRADES") }
	expectVerdicts(t, []verdict{
		{head: window(4, "FREQ=HOURLY"), want: "error maintenance-window " + recurrence},
		{head: window(4, "every day"), want: "error maintenance-window " + recurrence},
		{head: window(4, "FREQ=WEEKLY;INTERVAL=2"), want: "error maintenance-availability " + recurrence},
		{head: window(8, "FREQ=WEEKLY;INTERVAL=2")},
		{head: window(23, "FREQ=MONTHLY;BYSETPOS=1;BYDAY=SA,SU"), want: "error maintenance-availability " + recurrence},
		{head: window(4, "FREQ=WEEKLY", freeze("06-01", "06-20")), want: "error maintenance-availability " + exclusions},
		{head: window(4, "FREQ=WEEKLY", exclusion("06-01", "12-01", "NO_MINOR_UPGRADES"))},
		{head: window(4, "FREQ=DAILY", freeze("03-01", "05-20"))},
		{head: window(4, "FREQ=DAILY", freeze("03-01", "05-21")), want: "error maintenance-availability " + exclusions},
		{head: window(4, "FREQ=DAILY", freeze("03-01", "03-02"), freeze("04-01", "04-02"), freeze("05-01", "05-02"), freeze("06-01", "06-02")),
			want: "error maintenance-exclusion " + exclusions},
		{head: window(4, "FREQ=DAILY", exclusion("03-01", "02-01", "NO_UPGRADES")), want: "error maintenance-exclusion " + exclusions + "[0].endTime"},
		{head: cluster("maintenancePolicy: {dailyMaintenanceWindow: {startTime: '25:00'}}"),
			want: "error maintenance-window maintenancePolicy.dailyMaintenanceWindow.startTime"},
	})
}

func TestClusterAgainstPool(t *testing.T) {
	const server = "nodeConfig: {workloadMetadataConfig: {mode: GKE_METADATA}}"
	live := func(fields string) string {
		return `{"clusters": [{"name": "main", "location": "europe-west1", "initialNodeCount": 1, ` + fields + `
			"selfLink": "https://container.googleapis.com/v1/projects/acme/locations/europe-west1/clusters/main",
			"resourceLabels": {"managed-by-cnrm": "true"}, "shieldedNodes": {"enabled": true}, "currentMasterVersion": "1.34.4-gke.1130000"}]}`
	}
	const mode = " needs-workload-identity nodeConfig.workloadMetadataConfig.mode"
	expectVerdicts(t, []verdict{
		{head: cluster() + pool(server), want: "error" + mode},
		{base: cluster(), head: cluster() + pool(server), want: "warning" + mode},
		{base: cluster(), head: cluster() + pool(server), live: live(""), want: "error" + mode},
		{base: cluster(), head: cluster() + pool(server), live: live(`"workloadIdentityConfig": {"workloadPool": "acme.svc.id.goog"},`)},
		{head: pool(server, "clusterRef: {external: elsewhere}")},
		{base: autopilot(), head: autopilot() + pool(), want: "error pool-on-autopilot clusterRef"},
		{base: cluster("minMasterVersion: '1.34'"), head: cluster("minMasterVersion: '1.36'"), want: "warning control-plane-version-step minMasterVersion"},
		{base: cluster(), head: cluster("minMasterVersion: '1.36'"), live: live(""), want: "error control-plane-version-step minMasterVersion"},
		{base: cluster("minMasterVersion: '1.34'"), head: cluster("minMasterVersion: '1.34'") + pool("version: 1.35.2-gke.1485000"), want: "warning pool-version-skew version"},
		{head: cluster("minMasterVersion: '1.36'") + pool("version: 1.33.8-gke.1026000"), want: "error pool-version-skew version; warning retired-version version"},
	})
}

func TestFeatures(t *testing.T) {
	expectVerdicts(t, []verdict{
		{head: autopilot("releaseChannel: {channel: EXTENDED}"), want: "error autopilot-conflict releaseChannel.channel"},
		{head: autopilot("addonsConfig: {httpLoadBalancing: {disabled: true}}"), want: "error autopilot-conflict addonsConfig.httpLoadBalancing.disabled"},
		{head: cluster("monitoringConfig: {enableComponents: [SYSTEM_COMPONENTS, POD], managedPrometheus: {enabled: false}}"),
			want: "error telemetry-components monitoringConfig.managedPrometheus.enabled"},
		{head: cluster("monitoringConfig: {enableComponents: [SYSTEM_COMPONENTS, WORKLOADS]}"), want: "error telemetry-components monitoringConfig.enableComponents[1]"},
		{head: cluster("loggingConfig: {enableComponents: [SYSTEM_COMPONENTS]}", "monitoringService: none"), want: "error conflicting-telemetry loggingConfig"},
		{head: cluster("networkPolicy: {enabled: true, provider: CALICO}")},
		{base: cluster(), head: cluster("networkPolicy: {enabled: true, provider: CALICO}"), want: "warning network-policy-order networkPolicy.enabled"},
		{head: cluster("addonsConfig: {configConnectorConfig: {enabled: true}}"), want: "error missing-prerequisite addonsConfig.configConnectorConfig.enabled"},
		{base: cluster() + pool("nodeConfig: {machineType: e2-medium}"), head: cluster("confidentialNodes: {enabled: true}") + pool("nodeConfig: {machineType: e2-medium}"),
			want: "error immutable-field confidentialNodes"},
		{head: cluster("networkingMode: ROUTES", "privateClusterConfig: {enablePrivateNodes: true}"), want: "error needs-vpc-native privateClusterConfig.enablePrivateNodes"},
		{head: cluster("networkingMode: ROUTES") + pool("maxPodsPerNode: 32"), want: "error needs-vpc-native maxPodsPerNode"},
		{head: autopilot("addonsConfig: {dnsCacheConfig: {enabled: false}}"), want: "error autopilot-conflict addonsConfig.dnsCacheConfig.enabled"},
		{head: autopilot("networkPolicy: {enabled: true}"), want: "error network-policy-with-dataplane-v2 networkPolicy.enabled"},
		{head: cluster("enableFqdnNetworkPolicy: true"), want: "warning missing-prerequisite enableFqdnNetworkPolicy"},
		{head: cluster("defaultSnatStatus: {disabled: true}"), want: "warning missing-prerequisite defaultSnatStatus.disabled"},
		{head: cluster("releaseChannel: {channel: EXTENDED}", "enableKubernetesAlpha: true"), want: "error extended-channel-conflict enableKubernetesAlpha"},
		{head: cluster("minMasterVersion: banana"), want: "error invalid-version minMasterVersion"},
		{head: nodes("imageType: COS"), want: "error removed-feature nodeConfig.imageType"},
		{head: cluster() + pool("autoscaling: {minNodeCount: 5, maxNodeCount: 3}"), want: "error autoscaling-limits autoscaling.minNodeCount"},
	})
}

// These rules fault a text value, and must be silent once it is a placeholder.
func TestUnknownValuesDrawNoFinding(t *testing.T) {
	quoted := regexp.MustCompile(`(?m)(\b(?:machineType|diskType|channel|effect|location|minMasterVersion|version|workloadPool|securityGroup|` +
		`cidrBlock|\w+CidrBlock|\w+RangeName|endTime|recurrence|minCpuPlatform|stackType|mode|loggingService)): [^,{}\n]+`)
	for _, rule := range rules.Catalogue() {
		example := rule.Failing
		example.Head = quoted.ReplaceAllString(example.Head, `$1: '$${unset}'`)
		if slices.Contains([]string{
			"enum-value", "security-group-name", "zone-outside-region", "custom-machine-type", "boot-disk-type", "local-ssd", "gpu-machine-type",
			"cpu-platform", "confidential-nodes", "invalid-cidr", "range-size", "range-overlap", "missing-secondary-range", "pod-range-capacity",
			"autopilot-conflict", "needs-workload-identity", "workload-pool-name", "missing-prerequisite", "conflicting-telemetry", "invalid-version",
			"retired-version", "pool-version-skew", "control-plane-version-step", "maintenance-window", "maintenance-exclusion",
			"maintenance-availability", "extended-channel-conflict", "subnetwork-region", "invalid-location", "open-control-plane",
		}, rule.Name) {
			if got := only(rule.Name, findingsFor(t, example)); len(got) > 0 {
				t.Errorf("%s: %+v", rule.Name, got)
			}
		}
	}
}
