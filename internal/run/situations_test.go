package run_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/input"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// What Config Connector makes of syncs, neighbours and faulty bases.

// fixedApplier gives the same answers for every object.
type fixedApplier struct {
	application unit.Application
	removal     unit.Removal
}

func (a fixedApplier) Applies(*krm.Object) unit.Application { return a.application }
func (a fixedApplier) Removes(*krm.Object) unit.Removal     { return a.removal }

// pairOf makes a unit of two texts.
func pairOf(t rapid.TB, name, base, head string, applier fixedApplier) *unit.Pair {
	objects := func(text string) (all []*krm.Object) {
		change, err := input.Files(nil, asBytes(files{name + ".yaml": text}), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, pair := range change.Units {
			all = append(all, pair.Head...)
		}
		return all
	}
	return &unit.Pair{Name: name, Base: objects(base), Head: objects(head), Touched: base != head, BaseApplier: applier, Applier: applier}
}

func planPairs(t rapid.TB, short bool, pairs ...*unit.Pair) *plan.Plan {
	result, err := run.Change(&unit.Change{Base: "base", Short: short, Units: pairs}, &config.Config{}, nil, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// outline has a line for each resource that changes, with its calls, and for each new finding and gap.
// A call that has a condition ends in a question mark.
func outline(result *plan.Plan) []string {
	var lines []string
	for _, r := range result.Touched() {
		line := fmt.Sprintf("%s %s %s", r.Action, path.Base(r.ID), r.Outcome)
		for _, call := range r.Calls {
			line += " " + call.RPC
			if call.Condition != "" {
				line += "?"
			}
		}
		lines = append(lines, line)
	}
	var rules []string
	for _, f := range result.Findings {
		if !f.Preexisting {
			rules = append(rules, f.Rule.String())
		}
	}
	slices.Sort(rules)
	return slices.Concat(lines, slices.Compact(rules), slices.Repeat([]string{"gap"}, len(result.Incomplete)))
}

const (
	namespaceHeader = "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: acme, annotations: {%s}}\n"
	subnetHeader    = "---\napiVersion: compute.cnrm.cloud.google.com/v1beta1\nkind: ComputeSubnetwork\nmetadata: {name: %s, namespace: acme}\nspec: {region: europe-west1, %s}\n"
	connectorHeader = "---\napiVersion: core.cnrm.cloud.google.com/v1beta1\nkind: ConfigConnector\nmetadata: {name: configconnector.core.cnrm.cloud.google.com}\nspec: {mode: %s}\n"
	pausedContext   = "---\napiVersion: core.cnrm.cloud.google.com/v1beta1\nkind: ConfigConnectorContext\n" +
		"metadata: {name: configconnectorcontext.core.cnrm.cloud.google.com, namespace: acme}\nspec: {actuationMode: Paused}\n"
	abandoned = "cnrm.cloud.google.com/deletion-policy: abandon"
)

func namespace(annotations string) string { return fmt.Sprintf(namespaceHeader, annotations) }
func inProject(name string) string        { return namespace("cnrm.cloud.google.com/project-id: " + name) }
func subnet(name, spec string) string     { return fmt.Sprintf(subnetHeader, name, spec) }
func machines(kind string) string {
	return pool("nodeCount: 1, nodeConfig: {machineType: " + kind + "}")
}

type situation struct {
	base, head string
	applier    fixedApplier
	want       string
}

func checkSituations(t *testing.T, situations map[string]situation) {
	for name, test := range situations {
		t.Run(name, func(t *testing.T) {
			for _, short := range []bool{false, true} {
				result := planPairs(t, short, pairOf(t, "all", test.base, test.head, test.applier))
				got := strings.Join(outline(result), "; ")
				if got != test.want {
					t.Errorf("short %t:\n got %s\nwant %s\n%+v", short, got, test.want, result.Findings)
				}
			}
		})
	}
}

func TestWhatTheSyncDoes(t *testing.T) {
	cause := &unit.Cause{Says: "a setting says so"}
	applies := func(application unit.Application) fixedApplier { return fixedApplier{application: application} }
	removes := func(removal unit.Removal) fixedApplier { return fixedApplier{removal: removal} }
	forced, replaced := applies(unit.Application{Forced: cause}), applies(unit.Application{Replaced: cause})
	one, two := pool("nodeCount: 1"), pool("nodeCount: 2")
	autoscaled := func(count string) string {
		return pool("autoscaling: {minNodeCount: 1, maxNodeCount: 5}, nodeCount: " + count)
	}
	protected := func(kind string) string {
		return cluster("") + poolWith(abandoned, "location: europe-west1, nodeCount: 1, nodeConfig: {machineType: "+kind+"}")
	}
	checkSituations(t, map[string]situation{
		"force leaves an ordinary edit": {one, two, forced, "update apps ok SetNodePoolSize"},
		"force replaces a denied edit": {machines("e2-standard-4"), machines("e2-standard-8"), forced,
			"replace apps ok DeleteNodePool CreateNodePool; deletion; forced-sync"},
		"force takes a cluster's pools along": {one, strings.Replace(one, "initialNodeCount: 1,", "initialNodeCount: 1, resourceID: next,", 1), forced,
			"replace main ok DeleteCluster CreateCluster; replace apps ok CreateNodePool; deletion; forced-sync"},
		"force deletes what it cannot create": {one, cluster("") + poolWith("", "nodeCount: 1"), forced,
			"replace apps rejected DeleteNodePool; deletion; forced-sync; missing-field"},
		"force stops at a misspelt field":    {one, pool("nodeCont: 1"), forced, "update apps rejected; unknown-field"},
		"abandon outlasts force":             {protected("e2-standard-4"), protected("e2-standard-8"), forced, "update apps stuck; immutable-in-gke"},
		"replace needs no denial":            {one, two, replaced, "replace apps ok DeleteNodePool CreateNodePool; deletion; forced-sync"},
		"replace needs an edit":              {one, one, replaced, ""},
		"a skipped edit":                     {one, two, applies(unit.Application{Skipped: cause}), "none apps ok; kept-by-sync"},
		"what skips edits still creates":     {cluster(""), one, applies(unit.Application{Skipped: cause}), "create apps ok CreateNodePool"},
		"an unmanaged object is not created": {cluster(""), one, applies(unit.Application{Unmanaged: cause}), "kept-by-sync"},
		"a delayed edit":                     {one, two, applies(unit.Application{Delayed: cause}), "update apps ok SetNodePoolSize?; calls-delayed"},
		"a kept object":                      {one, cluster(""), removes(unit.Removal{Kept: cause}), "abandon apps ok; kept-by-sync"},
		"a delayed deletion":                 {one, cluster(""), removes(unit.Removal{Delayed: cause}), "delete apps ok DeleteNodePool?; calls-delayed; deletion"},
		"the sync's mode counts": {autoscaled("1"), autoscaled("2"), applies(unit.Application{Mode: config.ClientSide}),
			"update apps ok SetNodePoolSize"},
	})
}

func TestNeighboursCount(t *testing.T) {
	one, two := pool("nodeCount: 1"), pool("nodeCount: 2")
	onSubnet := cluster("subnetworkRef: {name: nodes}")
	labelled := func(text, value string) string {
		return strings.ReplaceAll(text, "namespace: acme,", "namespace: acme, labels: {team: "+value+"},")
	}
	once := clusterWith(`cnrm.cloud.google.com/reconcile-interval-in-seconds: "0"`, "location: europe-west1")
	lonePool := poolWith("", "location: europe-west1, nodeCount: 1")
	checkSituations(t, map[string]situation{
		"a Namespace is removed": {base: namespace("") + one, head: one,
			want: "delete main ok DeleteCluster?; delete apps ok DeleteNodePool?; deletion; missing-reference"},
		"a Namespace is kept":               {namespace("") + one, one, fixedApplier{removal: unit.Removal{Kept: &unit.Cause{}}}, ""},
		"a Namespace comes into sight":      {base: subnet("nodes", "") + onSubnet, head: inProject("acme-prod") + subnet("nodes", "") + onSubnet},
		"a Namespace names another project": {base: inProject("a-prod") + subnet("nodes", "") + onSubnet, head: inProject("b-prod") + subnet("nodes", "") + onSubnet, want: "edit-does-nothing"},
		"a subnetwork is renamed":           {base: subnet("nodes", "") + onSubnet, head: subnet("nodes", "resourceID: other") + onSubnet, want: "none main stuck; immutable-in-gke"},
		"a subnetwork is removed":           {base: subnet("nodes", "") + onSubnet, head: onSubnet, want: "none main waiting; missing-reference"},
		"a paused namespace":                {base: pausedContext + one, head: pausedContext + two, want: "update apps ok SetNodePoolSize?; calls-delayed"},
		"a pause ends":                      {base: pausedContext + one, head: one, want: "calls-delayed"},
		"a paused deletion":                 {base: pausedContext + one, head: pausedContext + cluster(""), want: "delete apps ok DeleteNodePool?; calls-delayed; deletion"},
		"cluster mode reads no context": {base: fmt.Sprintf(connectorHeader, "cluster") + pausedContext + one, head: fmt.Sprintf(connectorHeader, "cluster") + pausedContext + two,
			want: "update apps ok SetNodePoolSize"},
		"labels are no new generation": {base: labelled(once, "a"), head: labelled(once, "b"), want: "none main ok; edit-does-nothing"},
		"a pool's labels stay behind":  {base: cluster("") + labelled(lonePool, "a"), head: cluster("") + labelled(lonePool, "b"), want: "none apps ok; edit-does-nothing"},
	})
}

func TestASyncThatResumesIsReported(t *testing.T) {
	pair := pairOf(t, "all", cluster(""), cluster(""), fixedApplier{})
	pair.BaseApplier = fixedApplier{application: unit.Application{Unmanaged: &unit.Cause{}}}
	got := newFindings(planPairs(t, true, pair))
	if !slices.Equal(got, []string{"warning calls-delayed"}) {
		t.Error(got)
	}
}

func TestAReferenceOutOfSightIsShownAsWritten(t *testing.T) {
	result := planEdit(t, cluster("networkRef: {name: old}"), cluster("networkRef: {name: next, namespace: net}"), run.Options{})
	change := resourceOf(result, clusterID).Changes[0]
	got := jsontree.Format([]any{change.Before, change.After})
	if got != `[{"name":"old","namespace":"acme"},{"name":"next","namespace":"net"}]` {
		t.Error(got)
	}
}

func TestAFaultyBaseHidesNothing(t *testing.T) {
	stray := func(text string) string { return strings.Replace(text, "nodeCount: 1", "nodeCount: 1, stray: true", 1) }
	faultyCluster := func(text string) string {
		return strings.Replace(text, "initialNodeCount: 1", "initialNodeCount: 1, stray: true", 1)
	}
	one, small, large := pool("nodeCount: 1"), machines("e2-standard-4"), machines("e2-standard-8")
	checkSituations(t, map[string]situation{
		"it is left alone":           {base: stray(one), head: stray(one)},
		"it is deleted":              {base: stray(one), head: cluster(""), want: "delete apps ok DeleteNodePool?; deletion"},
		"it is edited":               {base: stray(small), head: stray(large), want: "update apps rejected; immutable-field"},
		"it is fixed":                {base: stray(small), head: small, want: "create apps ok CreateNodePool?"},
		"it is fixed and edited":     {base: stray(small), head: large, want: "create apps ok CreateNodePool?; immutable-field"},
		"its pool is deleted":        {base: faultyCluster(one), head: faultyCluster(cluster("")), want: "delete apps ok DeleteNodePool; deletion"},
		"its pool is edited":         {base: faultyCluster(one), head: faultyCluster(pool("nodeCount: 2")), want: "update apps ok SetNodePoolSize"},
		"only edits could lead here": {base: pool("initialNodeCount: 1, nodeCount: 2"), head: cluster(""), want: "delete apps ok DeleteNodePool; deletion"},
		"it was never reconciled":    {base: clusterWith("cnrm.cloud.google.com/state-into-spec: Absent", "location: europe-west1"), want: "delete main ok"},
		"it has no apiVersion":       {head: strings.Replace(cluster(""), "apiVersion", "apiversion", 1), want: "create main rejected; unknown-field; unknown-kind"},
	})
}

func TestAnUnknownChangesWithItsFingerprint(t *testing.T) {
	named := func(name string) string {
		return strings.Replace(pool("nodeCount: 1"), "name: apps", "name: '"+name+"'", 1)
	}
	at := func(location string) string { return clusterWith("", "location: '"+location+"'") }
	of := func(project string) string {
		return clusterWith("cnrm.cloud.google.com/project-id: '"+project+"'", "location: europe-west1")
	}
	checkSituations(t, map[string]situation{
		"the same":           {base: machines("'${a}'"), head: machines("'${a}'") + "# edited\n"},
		"another":            {base: machines("'${a}'"), head: machines("'${b}'"), want: "none apps ok; gap"},
		"known, then not":    {base: machines("e2-standard-4"), head: machines("'${b}'"), want: "none apps ok; gap"},
		"unknown, then not":  {base: machines("'${a}'"), head: machines("e2-standard-4"), want: "none apps ok; gap"},
		"a name":             {base: named("${a}"), head: named("${b}"), want: "gap"},
		"a location":         {base: at("${a}"), head: at("${b}"), want: "none main ok; gap"},
		"a location, filled": {base: at("${a}"), head: at("europe-west1"), want: "none main ok; gap"},
		"a project":          {base: of("${a}"), head: of("${b}"), want: "gap"},
	})
}

func TestIdentityInGKEDecidesAcrossUnits(t *testing.T) {
	const project = "cnrm.cloud.google.com/project-id: acme"
	plain, kept := clusterWith(project, "location: europe-west1"), clusterWith(project+", "+abandoned, "location: europe-west1")
	renamed := strings.Replace(clusterWith(project, "location: europe-west1, resourceID: main"), "name: main", "name: next", 1)
	elsewhere := clusterWith(project, "location: europe-west4")
	for name, test := range map[string]struct{ leaves, arrives, want string }{
		"the object moves":            {plain, plain, "moved-between-units"},
		"a protected object moves":    {kept, kept, ""},
		"another object takes over":   {kept, renamed, "abandon main ok; none next ok"},
		"only the name is the same":   {plain, elsewhere, "delete main ok DeleteCluster; create main ok CreateCluster; deletion"},
		"its Namespace moves with it": {namespace("") + kept, namespace("") + kept, ""},
	} {
		t.Run(name, func(t *testing.T) {
			result := planPairs(t, true, pairOf(t, "a", test.leaves, "", fixedApplier{}), pairOf(t, "b", "", test.arrives, fixedApplier{}))
			got := strings.Join(outline(result), "; ")
			if got != test.want {
				t.Errorf("\n got %s\nwant %s", got, test.want)
			}
		})
	}
}

// fleetDraw is a small fleet in two units, drawn so that references, rivals and faults are common.
type fleetDraw [2][]string

func drawObject(t *rapid.T, slot int) string {
	one := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "choice") }
	name := fmt.Sprint("c", slot%3)
	switch slot / 3 {
	case 0:
		spec := one("", "enableLegacyAbac: true", "stray: 1", "resourceID: c0") + "\n"
		text := cluster("subnetworkRef: {name: " + one("s0", "s1", "s9") + "}, " + spec)
		return one("", strings.Replace(text, "name: main", "name: "+name, 1))
	case 1:
		text := poolWith("", "location: europe-west1, nodeCount: "+one("1", "2"))
		return one("", strings.NewReplacer("name: main", "name: "+name, "name: apps", "name: p"+name).Replace(text))
	case 2:
		return one("", subnet(fmt.Sprint("s", slot%3), one("ipCidrRange: 10.0.0.0/20", "ipCidrRange: 10.0.0.0/30", "resourceID: other")))
	}
	if slot == 9 {
		return one("", inProject("a-prod"), inProject("b-prod"))
	}
	return one("", pausedContext)
}

func TestTheShortWayFindsWhatTheCompleteWayDoes(t *testing.T) {
	const slots = 11
	skipped := 0
	rapid.Check(t, func(t *rapid.T) {
		var base, head fleetDraw
		for n := range base {
			for slot := range slots {
				base[n] = append(base[n], drawObject(t, slot))
			}
			head[n] = slices.Clone(base[n])
		}
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			slot := rapid.IntRange(0, slots-1).Draw(t, "slot")
			head[rapid.IntRange(0, 1).Draw(t, "unit")][slot] = drawObject(t, slot)
		}
		var pairs []*unit.Pair
		for n := range base {
			pairs = append(pairs, pairOf(t, fmt.Sprint("unit", n), strings.Join(base[n], ""), strings.Join(head[n], ""), fixedApplier{}))
		}
		complete, short := planPairs(t, false, pairs...), planPairs(t, true, pairs...)
		if diff := cmp.Diff(news(complete), news(short)); diff != "" {
			t.Fatalf("(-complete +short):\n%s", diff)
		}
		skipped += short.Unexamined.Resources
	})
	if skipped == 0 {
		t.Error("the short way left nothing out")
	}
}

// news lists what a change itself causes.
func news(result *plan.Plan) []string {
	var lines []string
	for _, r := range result.Resources {
		for _, call := range r.Calls {
			if call.Cause == plan.ByChange {
				lines = append(lines, r.Unit+" "+r.ID+" "+call.Path+" "+jsontree.Format(call.Body)+call.Condition)
			}
		}
	}
	for _, f := range result.Findings {
		if !f.Preexisting {
			lines = append(lines, f.Unit+" "+f.Resource+" "+f.Message)
		}
	}
	for _, gap := range result.Incomplete {
		lines = append(lines, gap.Reason)
	}
	return lines
}
