package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	withIdentity = cluster + "  workloadIdentityConfig: {workloadPool: acme.svc.id.goog}\n" + next
	staticCPUs   = "  nodeConfig:\n    kubeletConfig:\n      cpuManagerPolicy: static\n"
)

// inheritanceRules follow from gke.Inheritance.
var inheritanceRules = []rulekit.Rule{
	{
		Name: "existing-pools-unchanged", Severity: plan.Warning, StandsAlone: true, Kind: gke.ClusterKind,
		Summary: "A cluster's new setting reaches only the pools that are created later.",
		Explanation: "A pool copies private nodes, Workload Identity, the DNS provider and the cluster's node defaults when it is created. " +
			"The update succeeds, and the nodes that run stay as they are.",
		Remedy:   "Set the value on each existing pool too, or replace the pools.",
		Evidence: []string{providerIssues + "19520", identityPage, gkeDocs + "how-to/cloud-dns"},
		Failing:  rulekit.Example{Base: cluster + next + pool, Head: withIdentity + pool},
		Passing: rulekit.Example{Base: withoutDefaultPool + next + pool + smallerNodes,
			Head: withoutDefaultPool + "  workloadIdentityConfig: {workloadPool: acme.svc.id.goog}\n" + next + pool +
				"  nodeConfig: {machineType: e2-standard-4, workloadMetadataConfig: {mode: GKE_METADATA}}\n"},
		Check: checkExistingPools,
	},
	{
		Name: "unwritten-value-sent", Severity: plan.Warning,
		Summary: "The controller sends a value that nobody wrote, in place of the cluster's or GKE's default.",
		Explanation: "Writing a block makes the controller fill in the rest of it, mostly with false. So a pool that names its Pod range gets " +
			"public nodes in a private cluster, and one that tunes its kubelet stops enforcing CPU limits.",
		Remedy:   "Write the value that you want.",
		Evidence: []string{providerIssues + "25389", "https://github.com/GoogleCloudPlatform/k8s-config-connector/pull/12873"},
		Failing:  rulekit.Example{Head: pool + staticCPUs},
		Passing:  rulekit.Example{Head: pool + staticCPUs + "      cpuCfsQuota: true\n"},
		Check:    func(p *rulekit.Pass) { forEachPool(p, site.checkOverrides) },
	},
}

func checkExistingPools(p *rulekit.Pass) {
	if p.IsNew() || len(p.Calls) == 0 || p.After == nil || jsontree.Bool(p.After, autopilotPath) {
		return
	}
	for _, row := range gke.Inheritance {
		was, now := row.Given(p.Before), row.Given(p.After)
		isChanged := !jsontree.HasUnknown(was) && !jsontree.HasUnknown(now) && !isSameValue(was, now)
		isTakenAway := now == nil && was != true
		if row.Reach != gke.NewPools || !isChanged || isTakenAway {
			continue
		}
		field, kept := p.Name(row.Cluster), poolsThatKeep(p, row, now)
		switch {
		case len(kept) > 0:
			p.ReportField(field, "%s changes, but only new pools take that: what exists stays as it is in %s", field, strings.Join(kept, ", "))
		case len(p.Group.Before.Pools) == 0 && !p.Group.Before.Live:
			p.ReportField(field, "%s changes, but only new pools take that: any existing pool stays as it is", field)
		}
	}
}

func isSameValue(a, b any) bool {
	return jsontree.Equal(a, b) || jsontree.IsZero(a) && jsontree.IsZero(b)
}

// poolsThatKeep names the pools that outlive the change with another value than their cluster gives, and do not ask for that.
func poolsThatKeep(p *rulekit.Pass, row gke.Inherited, given any) (names []string) {
	for _, pool := range p.Group.After.Pools {
		declarer := declarerOf(p, pool)
		isOwn := declarer != nil && declarer.Address.Pool != ""
		isOld := p.Group.Before.Pool(pool.Name) != nil && (!isOwn || declarer.Action != plan.Replace)
		hasIt := row.Pool != "" && isSameValue(cmp.Or(row.Held(pool.Object), row.Standard), given)
		asks := row.Pool != "" && isOwn && p.Sibling(declarer).Written(row.Pool)
		if isOld && !hasIt && !asks {
			names = append(names, "the pool "+strconv.Quote(pool.Name))
		}
	}
	return names
}

func (s site) checkOverrides() {
	if !s.IsNew() && len(s.Calls) == 0 || s.Group.After == nil {
		return
	}
	for _, row := range gke.Inheritance {
		value := ofPool(row.Pool)
		if row.Overridden == "" || !s.owns(value) {
			continue
		}
		sent, given := s.sentFor(row), row.Given(s.Group.After.Object)
		overrides := sent != nil && !jsontree.IsUnknown(sent) && !jsontree.IsUnknown(given) && !isSameValue(sent, given)
		if !overrides || !s.leavesOut(value) || s.isRuledOut(row) {
			continue
		}
		whose := "GKE's default"
		if row.Cluster != "" {
			whose = "the cluster's"
		}
		field := s.Name(s.pathOf(value))
		s.ReportField(field, "%s is not written, so %s is sent in place of %s %s: %s", field, jsontree.Format(sent), whose, jsontree.Format(given), row.Overridden).
			Remedy("Write %s with the value that you want.", field)
	}
}

// sentFor returns the value that the change gives a pool, or nil if it leaves the value alone.
func (s site) sentFor(row gke.Inherited) any {
	switch {
	case s.IsNew() && s.isDefault:
		return row.Held(jsontree.Object{"config": s.Stated["nodeConfig"]})
	case s.IsNew():
		return row.Held(s.pool.object)
	case s.Address.Kind() != gke.PoolKind:
		return nil
	}
	was, now := cmp.Or(row.Held(s.Before), row.Standard), cmp.Or(row.Held(s.After), row.Standard)
	if isSameValue(was, now) {
		return nil
	}
	return now
}

// isRuledOut reports whether the cluster could not have the default anyway.
func (s site) isRuledOut(row gke.Inherited) bool {
	return slices.Contains([]string{"management.autoUpgrade", "management.autoRepair"}, row.Pool) && s.OfCluster(alphaCluster.path).True()
}
