package rules

import (
	"net/netip"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	usesPodsRange = "  ipAllocationPolicy: {clusterSecondaryRangeName: pods}\n"
	makesPodRange = "  networkRef: {external: core}\n  ipAllocationPolicy: {clusterIpv4CidrBlock: "
	customNetwork = `apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeNetwork
metadata:
  name: core
  annotations: {cnrm.cloud.google.com/project-id: acme}
spec:
  autoCreateSubnetworks: false
`
	otherCluster = `apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: other
  annotations: {cnrm.cloud.google.com/project-id: acme}
spec:
  location: europe-west4
  initialNodeCount: 1
`
)

var rangeUseRules = []rulekit.Rule{
	{
		Name: "range-in-use", Severity: plan.Error,
		Summary:     "The change gives other addresses to a secondary range that a running cluster uses.",
		Explanation: "Compute Engine cannot edit a secondary range. It has to remove the range and add it again, which it refuses while nodes use it.",
		Remedy:      "Keep the range as it is. For more Pod addresses, add a second range and name it as an additional one.",
		Evidence:    []string{providerIssues + "7474"},
		Failing:     rulekit.Example{Base: subnetWithPods + "10.4.0.0/20" + onThatSubnet + usesPodsRange, Head: subnetWithPods + "10.8.0.0/16" + onThatSubnet + usesPodsRange},
		Passing:     rulekit.Example{Base: subnetExample + usesPodsRange, Head: subnetExample + usesPodsRange},
		Check:       checkRangesKept,
	},
	{
		Name: "missing-subnetwork", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary:     "A new cluster names no subnetwork, and its network makes none by itself.",
		Explanation: "GKE can choose a subnetwork only in an auto mode network. It answers \"Subnetwork must be provided for manual-subnet Network\".",
		Remedy:      "Name a subnetwork of that network in the cluster's region.",
		Evidence:    []string{aliasIPsPage},
		Failing:     rulekit.Example{Head: customNetwork + next + cluster + "  networkRef: {name: core}\n"},
		Passing:     rulekit.Example{Head: customNetwork + next + cluster + "  networkRef: {name: core}\n  subnetworkRef: {external: gke}\n"},
		Check: func(p *rulekit.Pass) {
			if p.CustomNetwork && p.IsNew() && p.Stated["subnetwork"] == nil {
				p.Report("network", "%s is a custom mode network, and %s is not set", p.Name("network"), p.Name("subnetwork"))
			}
		},
	},
	{
		Name: "range-taken", Severity: plan.Warning, Kind: gke.ClusterKind,
		Summary: "A new cluster asks GKE to make a range that another cluster on its network has.",
		Explanation: "A block that is given by its addresses becomes a range of that cluster's own, and a network holds no two that overlap. " +
			"GKE takes the request, and the operation then fails. It is a warning, since the two may never run at the same time.",
		Remedy:   "Give each cluster its own block, or share a secondary range of the subnetwork by name.",
		Evidence: []string{aliasIPsPage, isolationPage, providerTests},
		Failing:  rulekit.Example{Head: cluster + makesPodRange + "10.64.0.0/16}\n" + next + otherCluster + makesPodRange + "10.64.0.0/16}\n"},
		Passing:  rulekit.Example{Head: cluster + makesPodRange + "10.64.0.0/16}\n" + next + otherCluster + makesPodRange + "10.65.0.0/16}\n"},
		Check:    checkRangesFree,
	},
}

// namedRange is a secondary range that a resource uses, and where it says so.
type namedRange struct{ path, name string }

// namedRanges lists the ranges that a resource wants from its cluster's subnetwork.
func namedRanges(p *rulekit.Pass) (ranges []namedRange) {
	add := func(path string, name any) {
		if text := jsontree.String(name, ""); text != "" {
			ranges = append(ranges, namedRange{path, text})
		}
	}
	if p.Address.Kind() == gke.PoolKind {
		network := jsontree.Child(p.Stated, "networkConfig")
		if jsontree.IsZero(network["createPodRange"]) && network["subnetwork"] == nil {
			add(poolRangeNamePath, network["podRange"])
		}
		return ranges
	}
	add(podRangeNamePath, jsontree.Get(p.Stated, podRangeNamePath))
	add(serviceRangeNamePath, jsontree.Get(p.Stated, serviceRangeNamePath))
	const additional = "ipAllocationPolicy.additionalPodRangesConfig.podRangeNames"
	for _, name := range jsontree.List(p.After, additional) {
		add(additional, name)
	}
	return ranges
}

// checkRangesHaveSubnet finds named ranges on the default network's own subnetwork, which starts with none.
func checkRangesHaveSubnet(p *rulekit.Pass) {
	onDefaultNetwork := strings.HasSuffix(jsontree.String(p.Stated, "network"), "/networks/default")
	if !onDefaultNetwork || p.Stated["subnetwork"] != nil || !p.IsNew() {
		return
	}
	if ranges := namedRanges(p); len(ranges) > 0 {
		p.Report(ranges[0].path, "%s names the range %q, but %s is not set, and the default one has no such range unless someone added it",
			p.Name(ranges[0].path), ranges[0].name, p.Name("subnetwork")).AtMost(plan.Warning).Remedy("Name the network and the subnetwork that hold the range.")
	}
}

func checkRangesExist(p *rulekit.Pass) {
	checkRangesHaveSubnet(p)
	if p.Cluster() == nil || p.Cluster().Subnet == nil {
		return
	}
	subnet, old := p.Cluster().Subnet, p.Cluster().OldSubnet
	listed := subnet["secondaryIpRanges"]
	if jsontree.HasUnknown(listed) {
		return
	}
	for _, r := range namedRanges(p) {
		if secondaryRange(subnet, r.name) != "" {
			continue
		}
		// A subnetwork that lists no ranges leaves alone those that it has.
		unlisted := rulekit.Fact{Assumed: jsontree.IsZero(listed)}
		if secondaryRange(old, r.name) != "" && !p.IsNew() {
			p.Report(r.path, "the change takes the secondary range %q from the subnetwork, and %s still uses it", r.name, p.Name(r.path)).
				Given(unlisted).Remedy("Keep the range under its name. Compute Engine does not remove one that is in use.")
		} else if p.IsNew() || isEdited(p, r.path) {
			// The pool may be on another of the cluster's subnetworks.
			unlisted.Assumed = unlisted.Assumed || p.Address.Kind() == gke.PoolKind
			p.Report(r.path, "the subnetwork has no secondary range named %q", r.name).Given(unlisted)
		}
	}
}

func checkRangesKept(p *rulekit.Pass) {
	if p.IsNew() || p.Cluster() == nil || p.Cluster().OldSubnet == nil {
		return
	}
	for _, r := range namedRanges(p) {
		was, now := secondaryRange(p.Cluster().OldSubnet, r.name), secondaryRange(p.Cluster().Subnet, r.name)
		changes := was != "" && now != "" && was != now
		if changes && !isEdited(p, r.path) {
			p.Report(r.path, "%s uses the secondary range %q, which the change moves from %s to %s", p.Name(r.path), r.name, was, now)
		}
	}
}

// ownBlocks are the paths at which a cluster gives addresses that must be unique in its network.
var ownBlocks = [...]string{podBlockPath, "clusterIpv4Cidr", serviceBlockPath, controlPlaneBlockPath}

// sharedServiceRange is outside every network, and the default of all clusters.
const sharedServiceRange = "34.118.224.0/20"

func checkRangesFree(p *rulekit.Pass) {
	network := jsontree.String(p.Stated, "network")
	placed := network != "" && !strings.Contains(network, "{") && p.Address.Complete()
	if !placed || !p.IsNew() || p.Group.Neighbours == nil {
		return
	}
	for _, path := range ownBlocks {
		if path == controlPlaneBlockPath && !p.Group.Compared {
			continue // Most clusters have one, and comparing them all would slow the lint of a fleet.
		}
		text := jsontree.String(p.Stated, path)
		own, _ := parseRange(text)
		if !own.IsValid() || text == sharedServiceRange {
			continue
		}
		if rival, theirs := holderOf(p, network, own); rival != nil {
			p.Report(path, "%s is %s, which overlaps %s of the cluster %s on the same network", p.Name(path), own, theirs, rival.Address.Cluster)
			return
		}
	}
}

// holderOf finds another cluster on a network with a block that overlaps one.
func holderOf(p *rulekit.Pass, network string, own netip.Prefix) (*rulekit.Neighbour, netip.Prefix) {
	neighbours := p.Group.Neighbours(network)
	for i := range neighbours {
		other := &neighbours[i]
		if other.Address == p.Address {
			continue
		}
		for _, path := range ownBlocks {
			if theirs, _ := parseRange(jsontree.String(other.Stated, path)); theirs.Overlaps(own) {
				return other, theirs
			}
		}
	}
	return nil, netip.Prefix{}
}
