package describe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// n2Node is the round price of an n2-standard-4 with 100 GB of disk, for a month.
const n2Node = 730*(4*0.03+16*0.005) + 10

const autoscaledN2 = "initialNodeCount: 1, autoscaling: {minNodeCount: 1, maxNodeCount: 5}, nodeConfig: {machineType: n2-standard-4}"

func TestAPoolIsPricedFromFloorToCeiling(t *testing.T) {
	for fields, want := range map[string]plan.Range{
		autoscaledN2: {Min: 3 * n2Node, Max: 15 * n2Node},
		autoscaledN2 + ", nodeLocations: [europe-west1-b, europe-west1-c]":                                    {Min: 2 * n2Node, Max: 10 * n2Node},
		"autoscaling: {totalMinNodeCount: 0, totalMaxNodeCount: 4}, nodeConfig: {machineType: n2-standard-4}": {Max: 4 * n2Node},
		"autoscaling: {minNodeCount: 1}, nodeConfig: {machineType: n2-standard-4}":                            {Min: 3 * n2Node, Max: 3 * n2Node},
		"nodeCount: 1, nodeConfig: {machineType: n2-standard-4, spot: true, localSsdCount: 2}":                {Min: 242.64, Max: 242.64},
	} {
		p := change{base: cluster, head: cluster + pool("apps", fields)}.withRoundPrices(t, "").plan(t)
		if got, _ := p.CostDifference(); got != want || len(p.Footprint.After.Unpriced) > 0 {
			t.Errorf("%s: got %v without %q, want %v", fields, got, p.Footprint.After.Unpriced, want)
		}
	}
}

func TestADiscountIsTakenOffAndStated(t *testing.T) {
	p := change{head: cluster + pool("apps", autoscaledN2)}.withRoundPrices(t, ", discountPercent: 50").plan(t)
	want := plan.Prices{Date: "2026-07-30", File: "cost/prices.json", DiscountPercent: 50}
	if got, _ := p.CostDifference(); got.Min != (73+3*n2Node)/2 || *p.Prices != want {
		t.Errorf("got %v at %+v", got, p.Prices)
	}
}

func TestWhatCannotBePricedIsListed(t *testing.T) {
	named := header + "  name: main\nkind: ContainerCluster\n"
	for head, want := range map[string]string{
		named + "spec: {location: europe-west1, enableAutopilot: true}\n":                                    "Autopilot's Pods",
		named + "spec: {location: europe-west1, initialNodeCount: 1, clusterAutoscaling: {enabled: true}}\n": "auto-provisioned nodes",
		named + "spec: {location: mars-north1, initialNodeCount: 1}\n":                                       "nodes in mars-north1",
		cluster + pool("a", "nodeCount: 1, nodeConfig: {machineType: x9-standard-4}"):                        "x9-standard-4 in europe-west1",
		cluster + pool("a", "nodeCount: 1, nodeConfig: {imageType: WINDOWS_LTSC_CONTAINERD}"):                "Windows licences",
		hclPool("var.count", "n2-standard-4") + `variable "count" {}`:                                        "a pool whose size is not known",
	} {
		if got := (change{head: head}).plan(t).Footprint.After.Unpriced; !cmp.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func hclPool(count, machineType string) string {
	return fmt.Sprintf(`resource "google_container_node_pool" "apps" {
  project    = "acme"
  location   = "europe-west1"
  cluster    = "main"
  name       = "apps"
  node_count = %s
  node_config {
    machine_type = %q
  }
}
`, count, machineType)
}

func TestAnUnpricedTypeIsNoSaving(t *testing.T) {
	p := change{base: hclPool("2", "n2-standard-4"), head: hclPool("2", "x9-standard-4")}.plan(t)
	if difference, priced := p.CostDifference(); priced || !p.Footprint.After.MachinesUnpriced {
		t.Errorf("got %v from %+v", difference, p.Footprint)
	}
}

func TestEachChangeHasItsPart(t *testing.T) {
	p := change{base: hclPool("2", "n2-standard-4"), head: hclPool("3", "n2-standard-8")}.withRoundPrices(t, "").plan(t)
	got := map[string]float64{}
	for _, edit := range p.Resources[0].Changes {
		got[edit.Field] = edit.USDPerMonth.Max
	}
	want := map[string]float64{"node_config.machine_type": 6 * (n2Node - 10), "node_count": 3 * (2*n2Node - 10)}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const (
	gpuPoolYAML = "initialNodeCount: 1, autoscaling: {minNodeCount: 1, maxNodeCount: 4}, nodeConfig: {machineType: n1-standard-8, " +
		"diskType: pd-ssd, diskSizeGb: 50, guestAccelerator: [{type: nvidia-tesla-t4, count: 2}]}"
	gpuPoolHCL = `initial_node_count = 1
  name = "gpu"
  autoscaling {
    min_node_count = 1
    max_node_count = 4
  }
  node_config {
    machine_type = "n1-standard-8"
    disk_type    = "pd-ssd"
    disk_size_gb = 50
    guest_accelerator {
      type  = "nvidia-tesla-t4"
      count = 2
    }
  }
`
	clusterHCL = "resource \"google_container_cluster\" \"main\" {\nproject = \"acme\"\nname = \"main\"\nlocation = \"europe-west1\"\ndeletion_protection = false\n"
)

func TestOneClusterHasOneFootprintHoweverItIsWritten(t *testing.T) {
	want := change{head: cluster + pool("gpu", gpuPoolYAML)}.plan(t).Footprint.After
	if want.GPUs != (plan.Range{Min: 6, Max: 24}) || want.VCPUs.Max != 96 || len(want.Unpriced) > 0 {
		t.Fatalf("got %+v", want)
	}
	for name, text := range map[string]string{
		"YAML":        cluster + pool("gpu", gpuPoolYAML),
		"inline pool": clusterHCL + "node_pool {\n" + gpuPoolHCL + "}\n}\n",
		"pool resource": clusterHCL + "initial_node_count = 1\nremove_default_node_pool = true\n}\n" +
			"resource \"google_container_node_pool\" \"gpu\" {\ncluster = google_container_cluster.main.id\n" + gpuPoolHCL + "}\n",
	} {
		created, deleted := change{head: text}.plan(t), change{base: text}.plan(t)
		if diff := cmp.Diff(want, created.Footprint.After) + cmp.Diff(want, deleted.Footprint.Before); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		var sum plan.Footprints
		for _, r := range created.Resources {
			sum = sum.Plus(*r.Footprint)
		}
		if diff := cmp.Diff(*created.Footprint, sum); diff != "" {
			t.Errorf("%s: the parts do not add up (-total +sum):\n%s", name, diff)
		}
	}
}

func TestAPoolThatGoesWithItsClusterIsCountedOnce(t *testing.T) {
	apps := pool("apps", autoscaledN2)
	for _, head := range []string{"", apps} {
		p := change{base: cluster + apps, head: head}.withRoundPrices(t, "").plan(t)
		if got, _ := p.CostDifference(); got.Max != -73-15*n2Node {
			t.Errorf("got %v, with the head %q", got, head)
		}
		if got := strings.Join(messages(p, "deletion"), "\n"); !strings.Contains(got, "deletes the cluster and up to 15 nodes, in 1 pool") {
			t.Errorf("got %s", got)
		}
	}
}

func TestACreationIsDescribed(t *testing.T) {
	private := strings.Replace(cluster, "initialNodeCount: 1", "initialNodeCount: 1, minMasterVersion: '1.34', privateClusterConfig: {enablePrivateNodes: true}, "+
		"masterAuthorizedNetworksConfig: {cidrBlocks: [{cidrBlock: 198.51.100.0/24}]}", 1)
	var got []string
	for _, r := range (change{head: private + pool("gpu", gpuPoolYAML)}).plan(t).Resources {
		got = append(got, strings.Join(r.Creates, ", "))
	}
	want := []string{
		"Standard, regional in europe-west1, version 1.34, REGULAR channel, public endpoint for 1 authorized network, private nodes",
		"n1-standard-8, 2 T4 each (6–24 GPUs), 50 GB pd-ssd, in europe-west1, version 1.34, private nodes",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestBadSettingsNameTheirLine(t *testing.T) {
	for config, want := range map[string]string{
		"prices: {file: none.json}\n":                                                      ".gkeplan.yaml:3: cannot read the prices none.json",
		"prices: {file: gke.yaml}\n":                                                       "gke.yaml:1: not a price file",
		"prices: {discountPercent: 15%}\n":                                                 ".gkeplan.yaml:3: prices.discountPercent must be a number",
		"quotas: [{region: europe-west1-b, family: n2, limit: 1}]\n":                       "must be a region",
		"quotas: [{region: europe-west1, family: n22, limit: 1}]\n":                        ".gkeplan.yaml:3: the family \"n22\"",
		"quotas: [{region: europe-west1, family: n2}]\n":                                   "needs a limit",
		"policies: [{name: a, require: 'totalFootprint.gpus.max < footprint.gpus.max'}]\n": "cannot also read one resource",
	} {
		if _, err := (change{head: cluster, config: config}).tryPlan(t); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPoliciesReadTheFootprint(t *testing.T) {
	const policies = `policies:
- {name: each, require: footprint.usdPerMonth.max - oldFootprint.usdPerMonth.max <= 3000, message: one rises too far}
- {name: all, require: totalFootprint.usdPerMonth.max - oldTotalFootprint.usdPerMonth.max <= 4000, message: all rise too far}
- {name: size, require: footprint.vcpus.max < 60, message: too large}
`
	base := cluster + pool("old", autoscaledN2)
	for head, want := range map[string]string{
		base + pool("a", "nodeCount: 1, nodeConfig: {machineType: n2-standard-4}"): "",
		base + pool("a", "nodeCount: 1"):                                           "each all", // its machines have no price
		base + pool("a", autoscaledN2) + pool("b", autoscaledN2):                   "all size size",
		cluster + pool("old", strings.Replace(autoscaledN2, "t: 5", "t: 12", 1)):   "each",
	} {
		p := change{base: base, head: head, config: policies}.withRoundPrices(t, "").plan(t)
		var got []string
		for _, rule := range []string{"each", "all", "size"} {
			for range messages(p, rule) {
				got = append(got, rule)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q, for\n%s", got, want, head)
		}
	}
}
