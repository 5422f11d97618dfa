package rules

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/orgpolicy"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	constraintsPage = "https://docs.cloud.google.com/resource-manager/docs/organization-policy/org-policy-constraints"
	shieldedOnly    = `apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
kind: ResourceManagerPolicy
metadata: {name: shielded}
spec:
  projectRef: {external: acme}
  constraint: constraints/compute.requireShieldedVm
  booleanPolicy: {enforced: true}
` + next
)

var orgPolicyRules = []rulekit.Rule{
	{
		Name: "forbidden-by-policy", Severity: plan.Warning, StandsAlone: true,
		Summary: "An organization policy in the same files forbids the nodes.",
		Explanation: "Compute Engine refuses each new machine, so a new pool fails, and one that runs cannot grow, be repaired or be upgraded. " +
			"A new cluster's default pool counts, even if it is then removed. Policies that have a condition are not read.",
		Remedy:   "Give the nodes what the policy asks for, or exempt the project.",
		Evidence: []string{constraintsPage, providerIssues + "4976", moduleIssues + "2344"},
		Failing:  rulekit.Example{Head: shieldedOnly + pool},
		Passing:  rulekit.Example{Head: shieldedOnly + pool + "  nodeConfig: {shieldedInstanceConfig: {enableSecureBoot: true}}\n"},
		Check:    checkOrgPolicies,
	},
}

// demand is what one constraint asks of nodes.
type demand struct {
	constraint string
	binds      func(orgpolicy.Policy) bool
	// The nodes must meet needs, or else orOfCluster if there is one.
	needs       condition
	orOfCluster *condition
}

func isEnforced(policy orgpolicy.Policy) bool { return policy.Enforced }

func deniesGKE(policy orgpolicy.Policy) bool {
	return policy.DeniesAll || slices.Contains(policy.Denied, "container.googleapis.com") || slices.Contains(policy.Denied, "compute.googleapis.com")
}

// deniesNodes holds for a list of the machines that are allowed too, since it cannot name those that GKE will make.
func deniesNodes(policy orgpolicy.Policy) bool {
	namesOnlyMachines := !slices.ContainsFunc(policy.Allowed, func(value string) bool { return !strings.Contains(value, "/instances/") })
	return policy.DeniesAll || len(policy.Allowed) > 0 && namesOnlyMachines
}

func demands() []demand {
	private := ofPool("networkConfig.enablePrivateNodes").on()
	confidential := ofCluster("confidentialNodes.enabled").on()
	return []demand{
		{"compute.requireShieldedVm", isEnforced, ofNodes("shieldedInstanceConfig.enableSecureBoot").on(), nil},
		{"compute.vmExternalIpAccess", deniesNodes, private, new(nodesPrivate.on())},
		{"gcp.restrictNonCmekServices", deniesGKE, ofNodes("bootDiskKmsKey").set(), nil},
		{"compute.restrictNonConfidentialComputing", deniesGKE, ofNodes("confidentialNodes.enabled").on(), &confidential},
		{"compute.disableNestedVirtualization", isEnforced, ofNodes("advancedMachineFeatures.enableNestedVirtualization").off(), nil},
	}
}

func checkOrgPolicies(p *rulekit.Pass) {
	for _, policy := range p.Group.Policies {
		checkAllowedLocation(p, policy)
		for _, d := range demands() {
			if d.constraint == policy.Constraint && d.binds(policy) {
				forEachPool(p, func(s site) { s.checkDemand(d, policy) })
			}
		}
	}
}

func (s site) checkDemand(d demand, policy orgpolicy.Policy) {
	own := s.readAsItRuns(d.needs.subject)
	if own.Unknown() || d.needs.holds(own.Value) {
		return
	}
	field := ""
	if s.owns(d.needs.subject) {
		field = s.Name(s.pathOf(d.needs.subject))
	}
	if d.orOfCluster != nil && own.Value == nil {
		inherited := s.readCluster(d.orOfCluster.subject)
		if inherited.Unknown() || d.orOfCluster.holds(inherited.Value) {
			return
		}
	}
	name, nodes := s.nameOf(d.needs.subject), "these nodes"
	if field == "" && d.orOfCluster != nil {
		field = s.Name(d.orOfCluster.path)
		name = field
	}
	if s.isDefault {
		nodes = "the nodes of the default pool, which is created even if it is then removed"
	}
	s.ReportField(field, "%s needs %s to be %s, so it forbids %s", describePolicy(policy), name, d.needs.words, nodes)
}

// readAsItRuns is read for a pool inside a cluster's declaration too. It is unknown for a default pool that is gone.
func (s site) readAsItRuns(subject subject) rulekit.Fact {
	if s.IsNew() || s.Address.Kind() == gke.PoolKind {
		return s.read(subject)
	}
	name := s.pool.text("name")
	if s.isDefault {
		name = gke.DefaultPool
	}
	if pool := s.Group.After.Pool(name); pool != nil && declarerOf(s.Pass, pool) == s.Resource {
		return rulekit.Fact{Value: jsontree.Get(pool.Object, subject.path)}
	}
	return rulekit.Fact{Value: jsontree.Unknown("no such pool")}
}

func describePolicy(policy orgpolicy.Policy) string {
	words := "the constraint " + policy.Constraint + " in " + policy.ID
	if policy.Project == "" {
		words += ", if the project is below that policy,"
	}
	return words
}

func checkAllowedLocation(p *rulekit.Pass, policy orgpolicy.Policy) {
	location := p.Address.Location
	isAboutLocations := policy.Constraint == "gcp.resourceLocations" && len(policy.Allowed) > 0
	if !isAboutLocations || p.Address.Kind() != gke.ClusterKind || !p.IsNew() || !gke.Known(location) {
		return
	}
	if !slices.ContainsFunc(policy.Allowed, func(value string) bool { return mayCover(value, location) }) {
		p.ReportField(p.Name("location"), "%s allows only %s, so it forbids a cluster in %s", describePolicy(policy), alternatives(policy.Allowed), location)
	}
}

// continents are the value groups whose regions all start with their name.
var continents = []string{"us", "europe", "asia", "australia", "southamerica", "africa"}

// mayCover is true for any group of locations whose members its name does not give, such as in:eu-locations.
func mayCover(value, location string) bool {
	group, isGroup := strings.CutPrefix(strings.TrimSuffix(value, "-locations"), "in:")
	isRegion := strings.ContainsAny(group, "0123456789")
	if isGroup && !isRegion && !slices.Contains(continents, group) {
		return true
	}
	// The group of Asia also has regions of the Middle East.
	isInAsia := group == "asia" && strings.HasPrefix(location, "me-")
	return isInAsia || strings.HasPrefix(location+"-", group+"-") || strings.HasPrefix(group, location+"-")
}
