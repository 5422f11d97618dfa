package run_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	clusterID = "ContainerCluster/acme/main"
	poolID    = "ContainerNodePool/acme/apps"
	header    = "---\napiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: %s\nmetadata: {name: %s, namespace: acme, annotations: {%s}}\nspec: {%s}\n"
)

func clusterWith(annotations, spec string) string {
	return fmt.Sprintf(header, "ContainerCluster", "main", annotations, "initialNodeCount: 1, "+spec)
}

func poolWith(annotations, spec string) string {
	return fmt.Sprintf(header, "ContainerNodePool", "apps", annotations, "clusterRef: {name: main}, "+spec)
}

func cluster(spec string) string { return clusterWith("", "location: europe-west1, "+spec) }
func pool(spec string) string    { return cluster("") + poolWith("", "location: europe-west1, "+spec) }

func planEdit(t *testing.T, base, head string, options run.Options) *plan.Plan {
	t.Helper()
	return planFiles(t, files{"all.yaml": base}, files{"all.yaml": head}, options)
}

// newFindings lists "severity rule" for what the change brings.
func newFindings(result *plan.Plan) (findings []string) {
	for _, f := range result.Findings {
		if !f.Preexisting {
			findings = append(findings, string(f.Severity)+" "+f.Rule.String())
		}
	}
	return findings
}

func TestImpact(t *testing.T) {
	const zones = "nodeLocations: [europe-west1-b, europe-west1-c], "
	for name, test := range map[string]struct {
		base, head, id string
		want           plan.Impact
	}{
		"labels change in place": {pool("nodeCount: 1, nodeConfig: {labels: {a: b}}"), pool("nodeCount: 1, nodeConfig: {labels: {a: c}}"), poolID,
			plan.Impact{Kind: plan.NoDisruption, Summary: "no disruption"}},
		"an image recreates the pool": {
			pool(zones + "nodeCount: 3, upgradeSettings: {maxSurge: 2, maxUnavailable: 1}, nodeConfig: {imageType: COS_CONTAINERD}"),
			pool(zones + "nodeCount: 3, upgradeSettings: {maxSurge: 2, maxUnavailable: 1}, nodeConfig: {imageType: UBUNTU_CONTAINERD}"), poolID,
			plan.Impact{Kind: plan.NodesRecreated, Summary: "recreates 6 nodes, 3 at a time", When: plan.Now, Nodes: 6, AtOnce: 3}},
		"shrinking removes nodes in every zone": {pool("nodeCount: 3"), pool("nodeCount: 1"), poolID,
			plan.Impact{Kind: plan.NodesRemoved, Summary: "removes 6 nodes", Nodes: 6, Assumed: true}},
		"growing removes none": {pool("nodeCount: 1"), pool("nodeCount: 3"), poolID, plan.Impact{Kind: plan.NoDisruption, Summary: "no disruption"}},
		"a zone is dropped": {pool(zones + "nodeCount: 2"), pool("nodeLocations: [europe-west1-b], nodeCount: 2"), poolID,
			plan.Impact{Kind: plan.NodesRemoved, Summary: "removes 2 nodes in europe-west1-c", Nodes: 2}},
		"a zonal upgrade is an outage": {clusterWith("", "location: europe-west1-b, minMasterVersion: '1.34'"),
			clusterWith("", "location: europe-west1-b, minMasterVersion: '1.35'"), clusterID,
			plan.Impact{Kind: plan.ControlPlaneRestart, RestartsControlPlane: true, Outage: true,
				Summary: "restarts the control plane (a zonal cluster's API is down for some minutes)"}},
		"the DNS cache waits for the window": {cluster(zones), cluster(zones + "addonsConfig: {dnsCacheConfig: {enabled: true}}"), clusterID,
			plan.Impact{Kind: plan.NodesRecreated, Summary: "recreates 2 nodes in the maintenance window", When: plan.InWindow, Nodes: 2}},
		"another add-on does no harm": {cluster(""), cluster("addonsConfig: {gkeBackupAgentConfig: {enabled: true}}"), clusterID,
			plan.Impact{Kind: plan.NoDisruption, Summary: "no disruption"}},
		"a pool is deleted": {pool(zones + "autoscaling: {minNodeCount: 0, maxNodeCount: 4}"), cluster(""), poolID,
			plan.Impact{Kind: plan.Deletion, Summary: "deletes the pool and up to 8 nodes", Nodes: 8}},
	} {
		t.Run(name, func(t *testing.T) {
			calls := resourceOf(planEdit(t, test.base, test.head, run.Options{}), test.id).Calls
			if len(calls) != 1 {
				t.Fatalf("calls: %+v", calls)
			}
			if diff := cmp.Diff(test.want, calls[0].Impact, cmpopts.IgnoreFields(plan.Impact{}, "Grade", "Reason", "Source", "Elastic")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFindingsOfAnEdit(t *testing.T) {
	const (
		abandon  = "cnrm.cloud.google.com/deletion-policy: abandon"
		sized    = "location: europe-west1, nodeCount: 1"
		looping  = "datapathProvider: ADVANCED_DATAPATH, monitoringConfig: {advancedDatapathObservabilityConfig: [{enableMetrics: true, relayMode: DISABLED}]}"
		network  = "---\napiVersion: compute.cnrm.cloud.google.com/v1beta1\nkind: ComputeNetwork\nmetadata: {name: shared, namespace: acme}\n"
		afterIts = "config.kubernetes.io/depends-on: container.cnrm.cloud.google.com/namespaces/acme/ContainerCluster/main"
	)
	upgraded := func(annotations, version string) string {
		return cluster("minMasterVersion: "+version) + poolWith(annotations, sized+", management: {autoRepair: true}, version: "+version)
	}
	for name, test := range map[string]struct {
		base, head string
		options    run.Options
		want       []string
	}{
		"a deletion fails":           {base: pool("nodeCount: 1"), head: cluster(""), want: []string{"error deletion"}},
		"an allowed deletion passes": {base: pool("nodeCount: 1"), head: cluster(""), options: run.Options{AllowDelete: []string{poolID}}, want: []string{"info deletion"}},
		"allowing one allows no other": {base: pool("nodeCount: 1"), options: run.Options{AllowDelete: []string{poolID}},
			want: []string{"error deletion", "info deletion"}},
		"abandon in the base protects": {base: cluster("") + poolWith(abandon, sized), head: cluster("")},
		"an old loop fails nothing":    {base: cluster(looping), head: cluster(looping + ", enableLegacyAbac: false")},
		"no drift correction, no loop": {head: clusterWith(`cnrm.cloud.google.com/reconcile-interval-in-seconds: "0"`, "location: europe-west1, "+looping)},
		"a reference out of sight":     {head: cluster("networkRef: {name: shared}"), want: []string{"info missing-reference"}},
		"a reference that is removed": {base: network + cluster("networkRef: {name: shared}"), head: cluster("networkRef: {name: shared}"),
			want: []string{"warning missing-reference"}},
		"a near miss":                    {head: network + cluster("networkRef: {name: shraed}"), want: []string{"warning missing-reference"}},
		"a removed default is no matter": {base: cluster("enableShieldedNodes: true"), head: cluster("")},
		"an upgrade can race": {base: upgraded("", "1.34.4-gke.100"), head: upgraded("", "1.35.1-gke.100"),
			want: []string{"warning disruptive-update", "warning upgrade-race"}},
		"depends-on orders it": {base: upgraded(afterIts, "1.34.4-gke.100"), head: upgraded(afterIts, "1.35.1-gke.100"),
			want: []string{"warning disruptive-update"}},
		"a partial pool version loops": {base: pool("nodeCount: 1, management: {autoRepair: true}"),
			head: pool("nodeCount: 1, management: {autoRepair: true}, version: '1.34'"), want: []string{"warning disruptive-update", "warning update-loop"}},
		"a time with an offset loops": {head: cluster("maintenancePolicy: {recurringWindow: " +
			"{startTime: '2026-01-05T02:00:00+01:00', endTime: '2026-01-05T09:00:00Z', recurrence: FREQ=DAILY}}"), want: []string{"error update-loop"}},
		"an old release lacks a field": {head: pool("nodeCount: 1, queuedProvisioning: {enabled: false}"),
			options: run.Options{Settings: config.Settings{KCCVersion: "1.153"}}, want: []string{"error unknown-field"}},
		"an old release keeps a taint": {
			base:    pool("nodeCount: 1, nodeConfig: {taint: [{key: a, value: b, effect: NO_SCHEDULE}]}"),
			head:    pool("nodeCount: 1, nodeConfig: {taint: []}"),
			options: run.Options{Settings: config.Settings{KCCVersion: "1.150"}}, want: []string{"warning edit-does-nothing"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := planEdit(t, test.base, test.head, test.options)
			got := slices.DeleteFunc(newFindings(result), func(finding string) bool { return strings.HasSuffix(finding, "pinned-patch-version") })
			if slices.Sort(got); !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v: %+v", got, test.want, result.Findings)
			}
		})
	}
}

func TestANewFloorOnARunningPoolIsNoEmptyStart(t *testing.T) {
	withFloor := func(nodes string) string { return pool("autoscaling: {minNodeCount: " + nodes + ", maxNodeCount: 5}") }
	findings := planEdit(t, withFloor("0"), withFloor("2"), run.Options{}).Findings
	i := slices.IndexFunc(findings, func(f plan.Finding) bool { return f.Rule.String() == "pool-starts-empty" })
	if i < 0 || findings[i].Severity != plan.Warning || !strings.Contains(findings[i].Message, "a higher minimum") {
		t.Errorf("got %+v", findings)
	}
}

func TestAnAutoscaledPoolThatAlreadyRunsMayHaveNodes(t *testing.T) {
	const elastic = "location: europe-west1, autoscaling: {minNodeCount: 1, maxNodeCount: 5}"
	bare := clusterWith(`cnrm.cloud.google.com/remove-default-node-pool: "true"`, "location: europe-west1")
	running := bare + strings.Replace(poolWith("", elastic), "name: apps", "name: batch", 1)
	for base, want := range map[string]string{bare: "error pool-starts-empty", running: "warning pool-starts-empty"} {
		if got := newFindings(planEdit(t, base, base+poolWith("", elastic), run.Options{})); !slices.Equal(got, []string{want}) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestANamespaceMustBeOneThatCanExist(t *testing.T) {
	for namespace, denied := range map[string]bool{"team-1": false, "${namespace}": false, "Team": true, "team.a": true, "team_a": true} {
		got := newFindings(planEdit(t, "", strings.Replace(cluster(""), "namespace: acme", "namespace: '"+namespace+"'", 1), run.Options{}))
		if slices.Contains(got, "error invalid-metadata") != denied {
			t.Errorf("%s: %v", namespace, got)
		}
	}
}

func TestChangesPointAtTheirLineAndCall(t *testing.T) {
	const base = "apiVersion: container.cnrm.cloud.google.com/v1beta1\nkind: ContainerNodePool\nmetadata: {name: apps, namespace: acme}\n" +
		"spec:\n  location: europe-west1-b\n  clusterRef: {external: main}\n  nodeCount: 1\n  management: {autoRepair: false}\n"
	head := strings.NewReplacer("nodeCount: 1", "nodeCount: 2", "false", "true").Replace(base)
	got := resourceOf(planEdit(t, base, head, run.Options{}), poolID)
	want := []plan.Change{
		{Field: "spec.management.autoRepair", Position: plan.Position{File: "all.yaml", Line: 8, Column: 16}, Before: false, After: true, Call: 2},
		{Field: "spec.nodeCount", Position: plan.Position{File: "all.yaml", Line: 7, Column: 3}, Before: 1.0, After: 2.0, Call: 1},
	}
	if diff := cmp.Diff(want, got.Changes, cmpopts.IgnoreFields(plan.Change{}, "USDPerMonth")); diff != "" {
		t.Error(diff)
	}
}

func TestWhatIsAssumedIsSaid(t *testing.T) {
	call := resourceOf(planEdit(t, cluster(""), cluster("securityPostureConfig: {vulnerabilityMode: VULNERABILITY_DISABLED}"), run.Options{}), clusterID).Calls[0]
	if !slices.Equal(call.Assumed, []string{"update.desiredSecurityPostureConfig.mode"}) || call.Condition == "" {
		t.Errorf("assumed %v, on the condition %q", call.Assumed, call.Condition)
	}
	call = resourceOf(planEdit(t, "", cluster("networkRef: {name: shared}"), run.Options{}), clusterID).Calls[0]
	if !jsontree.IsUnknown(jsontree.Get(call.Body, "cluster.network")) {
		t.Errorf("the network is %v", jsontree.Get(call.Body, "cluster.network"))
	}
}

// A pool can reach both counts by edits, although it could not have been created with them.
func TestABaseThatOnlyEditsCouldReachStillExists(t *testing.T) {
	result := planEdit(t, pool("initialNodeCount: 1, nodeCount: 2"), pool("initialNodeCount: 1, nodeCount: 3"), run.Options{})
	if calls := resourceOf(result, poolID).Calls; len(calls) != 1 || calls[0].RPC != "SetNodePoolSize" || result.Fails(plan.Warning) {
		t.Errorf("calls %+v, findings %+v", calls, result.Findings)
	}
}

func TestOldTroubleIsFoldedAway(t *testing.T) {
	for _, trouble := range []string{
		cluster("releaseChanel: {}"),
		clusterWith("cnrm.cloud.google.com/state-into-spec: Absent", "location: europe-west1"),
		cluster("datapathProvider: ADVANCED_DATAPATH, monitoringConfig: {advancedDatapathObservabilityConfig: [{enableMetrics: true, relayMode: DISABLED}]}"),
	} {
		result := planEdit(t, trouble, "# a comment\n"+trouble, run.Options{})
		wantText(t, result, "GKE plan: no changes · 1 preexisting finding", "!"+clusterID)
		if !result.IsQuiet() || result.HasChanges() || len(result.Resources) != 1 {
			t.Errorf("%s: %+v", trouble, result.Resources)
		}
	}
}

func TestCredentialsStayOutOfThePlan(t *testing.T) {
	with := func(secret string) string {
		return cluster("masterAuth: {username: admin, password: {value: "+secret+"}, clientKey: "+secret+"}") + poolWith("",
			"location: europe-west1, nodeCount: 1, nodeConfig: {containerdConfig: {registryHosts: [{server: a, hosts: "+
				"[{host: b, header: [{key: Authorization, value: [Bearer "+secret+"]}]}]}]}}")
	}
	metadata := func(secret string) string {
		return pool("nodeCount: 1, nodeConfig: {metadata: {api-token: " + secret + "}}")
	}
	const old, next = "hidden-1", "hidden-2"
	for _, edit := range [][2]string{{"", with(old)}, {with(old), with(next)}, {with(old), pool("nodeCount: 1")}, {"", metadata(old)}, {metadata(old), metadata(next)}} {
		output := asJSON(t, planEdit(t, edit[0], edit[1], run.Options{}))
		if strings.Contains(output, "hidden-") || !strings.Contains(output, jsontree.SecretText) {
			t.Error(output)
		}
	}
}
