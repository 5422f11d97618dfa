package rules

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The opt-in sets. Their rules read what GKE will hold, defaults included.
const (
	securitySet    = "security"
	reliabilitySet = "reliability"

	withSecurity    = "ruleSets: [security]\n"
	withReliability = "ruleSets: [reliability]\n"

	googlePolicies = "https://github.com/google/gke-policy-automation/tree/93c3754/gke-policies-v2/policy"
	checkovChecks  = "https://github.com/bridgecrewio/checkov/tree/03d5fdad8d/checkov/terraform/checks/resource/gcp"
	trivyChecks    = "https://github.com/aquasecurity/trivy-checks/tree/80e53822/checks/cloud/google/gke"
)

// expectation says whether a known value is good.
type expectation func(value any) bool

func beTrue(value any) bool  { return value == true }
func beSet(value any) bool   { return !jsontree.IsZero(value) }
func beUnset(value any) bool { return jsontree.IsZero(value) }

func beOtherThan(bad ...any) expectation {
	return func(value any) bool { return !slices.Contains(bad, value) }
}

// expectOfCluster reports a cluster whose value at an API path is not good.
func expectOfCluster(path string, good expectation, message string) func(*rulekit.Pass) {
	return func(p *rulekit.Pass) {
		if fact := p.Own(path); !good(fact.Value) {
			p.Report(path, "%s", message)
		}
	}
}

// unlessAutopilot leaves out the clusters for which Google makes the choice.
func unlessAutopilot(checkStandard func(*rulekit.Pass)) func(*rulekit.Pass) {
	return func(p *rulekit.Pass) {
		if mode := p.OfCluster(autopilotPath); !mode.True() {
			checkStandard(p)
		}
	}
}

// heldPool is a pool as GKE will hold it.
type heldPool struct {
	object jsontree.Object
	// label names it in a message, and path is where its resource declares it.
	label, path string
}

// report records a finding at a path of the pool.
func (r heldPool) report(p *rulekit.Pass, path, message string) {
	at := jsontree.Join(r.path, path)
	if r.path == "nodeConfig" {
		// Of the default pool, a cluster can declare only the node config.
		at = r.path
		if rest, inConfig := strings.CutPrefix(path, "config."); inConfig {
			at = jsontree.Join(r.path, rest)
		}
	}
	p.Report(at, "%s %s", r.label, message).Given(rulekit.Fact{Value: jsontree.Get(r.object, path)})
}

// onHeldPools runs a check on each pool that a resource brings and keeps: itself, or a cluster's
// inline pools or default pool.
func onHeldPools(checkPool func(*rulekit.Pass, heldPool)) func(*rulekit.Pass) {
	return unlessAutopilot(func(p *rulekit.Pass) {
		if p.Address.Kind() == gke.PoolKind {
			if p.After != nil {
				checkPool(p, heldPool{p.After, "the pool", ""})
			}
			return
		}
		inline := jsontree.List(p.Stated, "nodePools")
		for i, stated := range inline {
			if pool := p.Group.After.Pool(jsontree.String(stated, "name")); pool != nil {
				checkPool(p, heldPool{pool.Object, "the pool " + pool.Name, itemPath("nodePools", i)})
			}
		}
		pool := p.Group.After.Pool(gke.DefaultPool)
		if pool != nil && len(inline) == 0 && declarerOf(p, pool) == p.Resource {
			checkPool(p, heldPool{pool.Object, "the default pool", "nodeConfig"})
		}
	})
}

// expectOfPools reports each pool whose value at an API path is not good. The message follows the pool's name.
func expectOfPools(path string, good expectation, message string) func(*rulekit.Pass) {
	return onHeldPools(func(p *rulekit.Pass, pool heldPool) {
		if !good(jsontree.Get(pool.object, path)) {
			pool.report(p, path, message)
		}
	})
}

// expectOfAllPools also checks the defaults of the pools that node auto-provisioning makes.
func expectOfAllPools(path string, good expectation, message string) func(*rulekit.Pass) {
	pools := expectOfPools(path, good, message)
	provisioned := provisioningPath + "." + strings.TrimPrefix(path, "config.")
	return func(p *rulekit.Pass) {
		pools(p)
		if !p.Own("autoscaling.enableNodeAutoprovisioning").True() {
			return
		}
		// Autopilot leaves only the service account to the user.
		value := p.Own(provisioned).Value
		decidedByAutopilot := p.Own(autopilotPath).True() && path != serviceAccountPath
		goodByDefault := value == nil && good(gke.Describe(gke.PoolKind, path).Default) && p.IsNew()
		if decidedByAutopilot || goodByDefault {
			return
		}
		if !good(value) {
			p.Report(provisioned, "each auto-provisioned pool %s", message)
		}
	}
}
