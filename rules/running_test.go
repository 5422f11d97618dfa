package rules_test

import (
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
)

func block(name string, lines ...string) string {
	return name + " {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func onMachine(machineType string, more ...string) string {
	return block("node_config", append(more, `machine_type = "`+machineType+`"`)...)
}

// terraformWith is a cluster that loses its default pool, and one pool of it.
func terraformWith(clusterBody, poolBody string) string {
	return strings.Replace(terraformPool(poolBody), "initial_node_count = 1", "initial_node_count = 1\nremove_default_node_pool = true\n"+clusterBody, 1)
}

func TestACheckAtCreationHidesNothing(t *testing.T) {
	const both = "initial_node_count = 2\n"
	expectVerdicts(t, []verdict{
		{head: terraformPool(both), want: "error reconcile-fails node_count"},
		{base: terraformPool(both), head: terraformCluster("initial_node_count = 1"), want: "error deletion "},
		{base: terraformPool(both), head: terraformPool(both + block("node_config", `tags = ["web"]`))},
		{base: strings.Replace(terraformPool(both), "\nnode_count = 1", "", 1), head: terraformPool(both), want: "warning fails-if-recreated node_count"},
		{base: cluster() + pool("nodeCount: 2"), head: cluster(), want: "error deletion "},
		{base: cluster() + pool("nodeCount: 2"), head: cluster() + pool("nodeCount: 3")},
	})
}

func TestPoolsInheritFromTheirCluster(t *testing.T) {
	port := func(value string) string {
		return block("node_pool_defaults", block("node_config_defaults", `insecure_kubelet_readonly_port_enabled = "`+value+`"`))
	}
	const portField = "node_pool_defaults.node_config_defaults.insecure_kubelet_readonly_port_enabled"
	closed := block("node_config", block("kubelet_config", `insecure_kubelet_readonly_port_enabled = "FALSE"`))
	private := block("private_cluster_config", "enable_private_nodes = true")
	expectVerdicts(t, []verdict{
		{base: terraformWith(port("TRUE"), ""), head: terraformWith(port("FALSE"), ""), want: "warning existing-pools-unchanged " + portField},
		{base: terraformWith(port("TRUE"), ""), head: terraformWith(port("FALSE"), closed)},
		{base: terraformWith("", ""), head: terraformWith(private, ""), want: "warning existing-pools-unchanged private_cluster_config.enable_private_nodes"},
		{base: terraformWith("", ""), head: terraformWith(block("dns_config", `cluster_dns = "CLOUD_DNS"`), ""),
			want: "warning existing-pools-unchanged dns_config.cluster_dns"},
		{head: terraformWith(private, "")},
		{head: terraformWith(private, block("network_config", `pod_range = "more"`)), want: "warning unwritten-value-sent network_config.enable_private_nodes"},
		{head: terraformWith(private, block("network_config", "enable_private_nodes = false"))},
		{head: terraformWith("", block("network_config", `pod_range = "more"`))},
		{head: cluster() + pool("management: {autoRepair: true}"), want: "warning unwritten-value-sent management.autoUpgrade"},
		{head: terraformWith("", block("management", "auto_repair = true"))},
	})
}

func TestDerivedValuesAreReadBack(t *testing.T) {
	const inOneZone = `node_locations = ["europe-west1-b"]` + "\n"
	listed := block("ephemeral_storage_local_ssd_config", "local_ssd_count = 2")
	dualStack := `datapath_provider = "ADVANCED_DATAPATH"` + "\n" + block("ip_allocation_policy", `stack_type = "IPV4_IPV6"`)
	expectVerdicts(t, []verdict{
		{head: terraformPool(inOneZone + onMachine("c3-standard-8-lssd")), want: "warning update-loop node_config.ephemeral_storage_local_ssd_config"},
		{head: terraformPool(inOneZone + onMachine("c3-standard-8-lssd", listed))},
		{base: terraformPool(onMachine("c3-standard-8-lssd")), head: terraformPool(onMachine("c3-standard-8-lssd", listed))},
		{head: terraformWith(dualStack+"enable_l4_ilb_subsetting = false", ""), want: "error update-loop enable_l4_ilb_subsetting"},
		{head: terraformWith(dualStack+"enable_l4_ilb_subsetting = true", "")},
	})
}

func TestAPoolIsJudgedAsItWillBe(t *testing.T) {
	limits := func(fields string) string { return cluster() + pool("autoscaling: {"+fields+"}") }
	unsized := func(body string) string { return strings.Replace(terraformPool(body), "\nnode_count = 1", "", 1) }
	expectVerdicts(t, []verdict{
		{base: terraformPool(onMachine("n2-standard-4")), head: terraformPool(onMachine("n4-standard-4")), want: "warning boot-disk-type node_config.disk_type"},
		{base: terraformPool(onMachine("n2-standard-4")), head: terraformPool(onMachine("n4-standard-4", `disk_type = "hyperdisk-balanced"`))},
		{base: terraformPool(onMachine("n2-standard-4", "local_ssd_count = 1")), head: terraformPool(onMachine("n2-standard-32")),
			want: "warning local-ssd node_config.local_ssd_count; warning removed-field-kept node_config.local_ssd_count"},
		{base: limits("minNodeCount: 1, maxNodeCount: 3"), head: limits("minNodeCount: 0, maxNodeCount: 0, totalMinNodeCount: 3, totalMaxNodeCount: 9")},
		// The autoscaler has given it nodes, which it keeps.
		{base: unsized(block("autoscaling", "min_node_count = 0", "max_node_count = 3")), head: unsized("")},
	})
}

func TestGKEsOwnTransitions(t *testing.T) {
	dns := func(lines ...string) string {
		return terraformCluster("initial_node_count = 1\n" + block("dns_config", append(lines, `cluster_dns = "CLOUD_DNS"`)...))
	}
	const ownScope, vpcScope = `cluster_dns_scope = "CLUSTER_SCOPE"`, `cluster_dns_scope = "VPC_SCOPE"`
	expectVerdicts(t, []verdict{
		{base: dns(vpcScope), head: dns(ownScope), want: "error refused-transition dns_config.cluster_dns_scope"},
		{base: dns(ownScope), head: dns(ownScope, `additive_vpc_scope_dns_domain = "a.internal"`)},
		{base: dns(ownScope, `additive_vpc_scope_dns_domain = "a.internal"`), head: dns(ownScope, `additive_vpc_scope_dns_domain = "b.internal"`),
			want: "warning refused-transition dns_config.additive_vpc_scope_dns_domain"},
		{base: dns(), head: terraformCluster("initial_node_count = 1"), want: "error empty-update dns_config.cluster_dns"},
	})
}

func TestDatedTablesSayTheirDateAndNoMore(t *testing.T) {
	const l4 = "nodeConfig: {machineType: g2-standard-8}"
	in := func(location string) string {
		return strings.ReplaceAll(cluster()+pool(l4), "europe-west1", location)
	}
	for head, want := range map[string]string{
		in("us-west4"):                      "us-west4-b, where the pool has nodes, by Google's list of October 2026",
		in("us-central1"):                   "us-central1-f, which GKE may choose",
		in("us-west4-a"):                    "",
		in("us-west9"):                      "",
		pool(l4):                            "", // its cluster may have any zones
		cluster("minMasterVersion: '1.33'"): "ended on 2026-08-12, so only the Extended channel offers it, by GKE's schedule of October 2026",
		cluster("minMasterVersion: '1.33'", "releaseChannel: {channel: EXTENDED}"): "",
		cluster("minMasterVersion: '1.49'"):                                        "",
	} {
		findings := findingsFor(t, rulekit.Example{Head: head})
		dated := append(only("hardware-not-in-zone", findings), only("retired-version", findings)...)
		if (want == "") != (len(dated) == 0) || want != "" && !strings.Contains(dated[0].Message, want) {
			t.Errorf("%s\n got %+v\nwant %q", head, dated, want)
		}
	}
}

func TestOrganizationPolicies(t *testing.T) {
	newer := func(name, parent, constraint string, rule ...string) string {
		return block(`resource "google_org_policy_policy" "`+name+`"`, `name = "`+parent+"/policies/"+constraint+`"`, `parent = "`+parent+`"`,
			block("spec", block("rules", rule...)))
	}
	noAddresses := newer("all", "organizations/1", "compute.vmExternalIpAccess", `deny_all = "TRUE"`)
	exempt := newer("own", "projects/acme", "compute.vmExternalIpAccess", `allow_all = "TRUE"`)
	onlyIn := func(group string) string {
		return newer("own", "projects/acme", "gcp.resourceLocations", block("values", `allowed_values = ["in:`+group+`-locations"]`))
	}
	public, private := terraformWith("", ""), terraformWith(block("private_cluster_config", "enable_private_nodes = true"), "")
	expectVerdicts(t, []verdict{
		{head: noAddresses + public,
			want: "warning forbidden-by-policy private_cluster_config.enable_private_nodes; warning forbidden-by-policy network_config.enable_private_nodes"},
		{base: public, head: public + noAddresses, want: "warning forbidden-by-policy network_config.enable_private_nodes"},
		{head: noAddresses + private},
		{head: noAddresses + exempt + public},
		{head: newer("other", "projects/other", "compute.requireShieldedVm", `enforce = "TRUE"`) + public},
		{head: newer("tagged", "projects/acme", "compute.requireShieldedVm", `enforce = "TRUE"`, block("condition", `expression = "x"`)) + public},
		{head: onlyIn("us") + public, want: "warning forbidden-by-policy location"},
		{head: onlyIn("europe") + public},
		{head: onlyIn("eu") + public},
	})
}

func TestARemovedProjectIsADeletion(t *testing.T) {
	project := func(id, annotations string) string {
		return "---\napiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1\nkind: Project\nmetadata: {name: home, namespace: projects, annotations: {" +
			annotations + "}}\nspec: {resourceID: " + id + "}\n"
	}
	inPackages := func(projects string) string {
		return "-- projects/kustomization.yaml --\nresources: [all.yaml]\n-- projects/all.yaml --\n" + projects +
			"-- gke/kustomization.yaml --\nresources: [all.yaml]\n-- gke/all.yaml --\n" + cluster()
	}
	declared := func(lines ...string) string {
		return block(`resource "google_project" "home"`, append(lines, `project_id = "acme"`)...) + terraformPool("")
	}
	expectVerdicts(t, []verdict{
		{base: project("acme", "") + cluster(), head: cluster(), want: "error deletion "},
		{base: inPackages(project("acme", "")), head: inPackages(strings.Replace(project("other", ""), "home", "away", 1)), want: "error deletion "},
		{base: project("other", "") + cluster(), head: cluster()},
		{base: project("acme", "cnrm.cloud.google.com/deletion-policy: abandon") + cluster(), head: cluster()},
		{base: declared(), head: terraformPool(""), want: "error deletion "},
		{base: declared(`deletion_policy = "ABANDON"`), head: terraformPool("")},
		{base: declared(), head: terraformPool("") + block("removed", "from = google_project.home", block("lifecycle", "destroy = false"))},
	})
}

func TestWhatTheControllerAddsIsJudgedToo(t *testing.T) {
	expectVerdicts(t, []verdict{
		{head: terraformCluster("enable_autopilot = true\n" + block("node_pool_defaults", "node_config_defaults {}")),
			want: "warning autopilot-conflict node_pool_defaults.node_config_defaults.insecure_kubelet_readonly_port_enabled"},
	})
}
