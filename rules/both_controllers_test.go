package rules_test

import "testing"

func terraformCluster(body string) string {
	return "resource \"google_container_cluster\" \"main\" {\nproject = \"acme\"\nname = \"main\"\nlocation = \"europe-west1\"\n" + body + "\n}\n"
}

func terraformPool(body string) string {
	return terraformCluster("initial_node_count = 1") + "resource \"google_container_node_pool\" \"apps\" {\nproject = \"acme\"\nname = \"apps\"\n" +
		"cluster = google_container_cluster.main.name\nlocation = \"europe-west1\"\nnode_count = 1\n" + body + "\n}\n"
}

func TestRulesAboutGKEServeTerraform(t *testing.T) {
	const count = "initial_node_count = 1\n"
	inline := func(body string) string { return "node_pool {\nname = \"web\"\nnode_count = 1\n" + body + "\n}" }
	const badDisk = "node_config {\nmachine_type = \"n4-standard-4\"\ndisk_type = \"pd-ssd\"\n}"
	expectVerdicts(t, []verdict{
		{head: terraformPool("")},
		{head: terraformPool(badDisk), want: "error boot-disk-type node_config.disk_type"},
		{head: terraformCluster(inline(""))},
		{head: terraformCluster(inline(badDisk)), want: "error boot-disk-type node_pool[0].node_config.disk_type"},
		{head: terraformCluster(count + inline("")), want: "error default-pool-size initial_node_count"},
		{head: terraformPool("node_config {\nworkload_metadata_config {\nmode = \"GKE_METADATA\"\n}\n}"),
			want: "error needs-workload-identity node_config.workload_metadata_config.mode"},
		{head: terraformPool("node_config {\nmachine_type = var.type\ndisk_type = \"pd-ssd\"\nlocal_ssd_count = 3\n}") + "variable \"type\" {}\n"},
		{head: terraformCluster(count + "private_cluster_config {\nenable_private_nodes = true\nmaster_ipv4_cidr_block = \"172.16.0.0/24\"\n}"),
			want: "error range-size private_cluster_config.master_ipv4_cidr_block"},
		{head: terraformCluster("enable_autopilot = true")},
		// Google's own module sends this by default, and GKE overrules it.
		{head: terraformCluster("enable_autopilot = true\naddons_config {\ngcp_filestore_csi_driver_config {\nenabled = false\n}\n}")},
	})
}
