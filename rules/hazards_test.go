package rules_test

import (
	"strings"
	"testing"

	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
)

func TestHazards(t *testing.T) {
	limits := func(fields string) string { return cluster() + pool("autoscaling: {"+fields+"}") }
	networks := func(block string) string {
		return cluster("masterAuthorizedNetworksConfig: {cidrBlocks: [{cidrBlock: " + block + "}]}")
	}
	privately := func(block string) string {
		return networks(block) + "  privateClusterConfig: {enablePrivateNodes: true, enablePrivateEndpoint: true}\n"
	}
	inline := func(most string) string {
		return terraformCluster("node_pool {\nname = \"web\"\ninitial_node_count = 1\nautoscaling {\nmin_node_count = 1\nmax_node_count = " + most + "\n}\n}")
	}
	sibling := namedPool("batch", "nodeConfig: {labels: {team: web}}")
	for _, test := range []struct{ rule, base, head, want string }{
		{"capacity-collapses", limits("minNodeCount: 1, maxNodeCount: 10"), limits("minNodeCount: 1, maxNodeCount: 5"), ""},
		{"capacity-collapses", limits("minNodeCount: 4, maxNodeCount: 9"), limits("minNodeCount: 0, maxNodeCount: 9"),
			"warning spec.autoscaling.minNodeCount: the minimum of the pool falls from 12 nodes to 0"},
		{"capacity-collapses", limits("minNodeCount: 0, maxNodeCount: 10"), limits("totalMinNodeCount: 0, totalMaxNodeCount: 10"),
			"the maximum of the pool falls from 30 nodes to 10"},
		{"capacity-collapses", inline("20"), inline("2"),
			`warning node_pool[0].autoscaling.max_node_count: the maximum of the pool "web" falls from 60 nodes to 6`},
		{"endpoint-opened", networks("10.0.0.0/16"), networks("10.0.0.0/8"), ""},
		{"endpoint-opened", networks("10.0.0.0/16"), networks("128.0.0.0/1"), "128.0.0.0/1 opens"},
		{"endpoint-opened", cluster(), networks("0.0.0.0/0"), ""},
		{"endpoint-opened", privately("10.0.0.0/16"), privately("0.0.0.0/0"), ""},
		{"endpoint-opened", terraformCluster("initial_node_count = 1\nmaster_authorized_networks_config {\ncidr_blocks {\ncidr_block = \"10.0.0.0/16\"\n}\n}"),
			terraformCluster("initial_node_count = 1\nmaster_authorized_networks_config {\ncidr_blocks {\ncidr_block = \"0.0.0.0/0\"\n}\n}"),
			"warning master_authorized_networks_config.cidr_blocks: the authorized network 0.0.0.0/0 opens"},
		{"node-label-removed", nodes("labels: {team: web, a: b}"), nodes("labels: {a: b}"), "warning spec.nodeConfig.labels: the nodes of the pool lose the label team=web"},
		{"node-label-removed", nodes("labels: {team: web, a: b}") + sibling, nodes("labels: {a: b}") + sibling, "info spec.nodeConfig.labels"},
		// Config Connector sends nothing for a field that is removed.
		{"node-label-removed", nodes("labels: {team: web}, tags: [a]"), nodes("tags: [b]"), ""},
		{"taint-changed", nodes("taint: [{key: a, value: b, effect: NO_SCHEDULE}]"), nodes("taint: [{key: a, value: b, effect: NO_EXECUTE}]"), "evicts every Pod"},
	} {
		var got []string
		for _, finding := range only(test.rule, findingsFor(t, rulekit.Example{Base: test.base, Head: test.head})) {
			got = append(got, string(finding.Severity)+" "+finding.Field+": "+finding.Message)
		}
		all := strings.Join(got, "\n")
		if !strings.Contains(all, test.want) || len(got) != min(len(test.want), 1) {
			t.Errorf("got %q, want %q, from\n%s", got, test.want, test.head)
		}
	}
}
