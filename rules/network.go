package rules

import (
	"net/netip"
	"slices"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	policyAddonOn = "  addonsConfig: {networkPolicyConfig: {disabled: false}}\n"
	enforcementOn = "  networkPolicy: {enabled: true, provider: CALICO}\n"
)

var networkRules = []rulekit.Rule{
	{
		Name: "needs-vpc-native", Severity: plan.Error,
		Summary: "A routes-based cluster uses a feature of VPC-native clusters.",
		Explanation: "Private nodes, secondary ranges, a limit of Pods per node, dual stack and turning off default SNAT all need alias IPs. " +
			"The networking mode is fixed at creation.",
		Remedy:   "Make the cluster VPC-native, or remove the field.",
		Evidence: []string{apiDefinition, aliasIPsPage, isolationPage, podRangePage},
		Failing:  rulekit.Example{Head: cluster + "  networkingMode: ROUTES\n  defaultMaxPodsPerNode: 32\n"},
		Passing:  rulekit.Example{Head: cluster + "  networkingMode: VPC_NATIVE\n  ipAllocationPolicy: {clusterIpv4CidrBlock: /16}\n  defaultMaxPodsPerNode: 32\n"},
		Check:    routesConflicts.check, Constraints: routesConflicts.list,
	},
	{
		Name: "conflicting-pod-ranges", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary:     "The Pod range is given in two fields.",
		Explanation: "GKE takes the cluster's own field or the block in its IP allocation policy, not both.",
		Remedy:      "Keep the block in the IP allocation policy.",
		Evidence:    []string{apiDefinition},
		Failing:     rulekit.Example{Head: cluster + "  clusterIpv4Cidr: 10.8.0.0/14\n  ipAllocationPolicy: {clusterIpv4CidrBlock: 10.8.0.0/14}\n"},
		Passing:     rulekit.Example{Head: cluster + "  ipAllocationPolicy: {clusterIpv4CidrBlock: 10.8.0.0/14}\n"},
		Check: func(p *rulekit.Pass) {
			if p.IsNew() && jsontree.String(p.Stated, "clusterIpv4Cidr") != "" && jsontree.String(p.Stated, podBlockPath) != "" {
				p.Report("clusterIpv4Cidr", "%s cannot be combined with %s", p.Name("clusterIpv4Cidr"), p.Name(podBlockPath))
			}
		},
	},
	{
		Name: "too-many-authorized-networks", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary:     "The control plane has more authorized networks than GKE allows.",
		Explanation: "A public cluster takes 50 blocks, and a private one 100.",
		Remedy:      "Merge neighbouring blocks, or reach the control plane through its DNS endpoint.",
		Evidence:    []string{apiDefinition, isolationPage},
		Failing:     rulekit.Example{Head: cluster + manyNetworks},
		Passing:     rulekit.Example{Head: cluster + "  privateClusterConfig: {enablePrivateNodes: true}\n" + manyNetworks},
		Check: func(p *rulekit.Pass) {
			const path, public, private = authorizedPath + ".cidrBlocks", 50, 100
			if count := len(jsontree.List(p.Stated, path)); count > private {
				p.Report(path, "there are %d authorized networks, and GKE allows %d", count, private)
			} else if count > public && !privateNodes(p).True() {
				p.Report(path, "there are %d authorized networks, and GKE allows %d on a public cluster", count, public).Given(privateNodes(p))
			}
		},
	},
	{
		Name: "private-endpoint-access", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary:     "A control plane with only a private endpoint lacks authorized networks, or lists a public one.",
		Explanation: "GKE refuses a new cluster without authorized networks, and a public range among them. For a cluster that exists it is a warning.",
		Remedy:      "Turn on authorized networks, and list private ranges only.",
		Evidence: []string{
			"https://github.com/GoogleCloudPlatform/magic-modules/pull/8338", "https://github.com/GoogleCloudPlatform/cluster-toolkit/pull/3364",
		},
		Failing: rulekit.Example{Head: cluster + "  privateClusterConfig: {enablePrivateNodes: true, enablePrivateEndpoint: true}\n"},
		Passing: rulekit.Example{Head: cluster + "  privateClusterConfig: {enablePrivateNodes: true, enablePrivateEndpoint: true}\n" +
			"  masterAuthorizedNetworksConfig: {cidrBlocks: [{cidrBlock: 10.0.0.0/8}]}\n"},
		Check: checkPrivateEndpoint,
	},
	{
		Name: "network-policy-with-dataplane-v2", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary:     "Network policy enforcement is set on a Dataplane V2 cluster.",
		Explanation: "Dataplane V2, which Autopilot always uses, enforces network policy itself. A request to turn enforcement on or off fails.",
		Remedy:      "Remove the network policy block. NetworkPolicy objects are enforced without it.",
		Evidence:    []string{gkeDocs + "how-to/dataplane-v2"},
		Failing:     rulekit.Example{Head: cluster + "  datapathProvider: ADVANCED_DATAPATH\n" + enforcementOn},
		Passing:     rulekit.Example{Head: cluster + "  datapathProvider: ADVANCED_DATAPATH\n"},
		Check: func(p *rulekit.Pass) {
			datapath := p.Own(datapathPath)
			setsEnforcement := jsontree.Bool(p.Stated, enforcementPath) || enforcementCall(p) >= 0
			if datapath.Value == dataplaneV2 && setsEnforcement {
				if jsontree.Bool(p.Stated, autopilotPath) {
					datapath = p.Own(autopilotPath)
				}
				p.Report(enforcementPath, "%s cannot be set on a cluster with Dataplane V2", p.Name(enforcementPath)).Given(datapath)
			}
		},
	},
	{
		Name: "network-policy-order", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "Network policy is turned on or off in an order that GKE refuses.",
		Explanation: "The add-on must be on before enforcement is. To turn both off, enforcement goes first and the nodes are recreated; " +
			"only then may the add-on go. The controller sends add-ons first, so one change cannot do that.",
		Remedy:   "Turn enforcement off first, wait until the nodes are recreated, and disable the add-on in a later change.",
		Evidence: []string{providerIssues + "860", moduleIssues + "765", moduleIssues + "2498"},
		Failing: rulekit.Example{Base: cluster + policyAddonOn + enforcementOn,
			Head: cluster + "  addonsConfig: {networkPolicyConfig: {disabled: true}}\n  networkPolicy: {enabled: false, provider: CALICO}\n"},
		Passing: rulekit.Example{Base: cluster, Head: cluster + policyAddonOn + enforcementOn},
		Check:   checkPolicyOrder,
	},
	{
		Name: "network-policy-not-enforced", Severity: plan.Warning, Kind: gke.ClusterKind,
		Summary:     "The network policy add-on is on, and enforcement is not.",
		Explanation: "The add-on only prepares the control plane. NetworkPolicy objects have no effect until the nodes enforce them.",
		Remedy:      "Turn on enforcement with the provider CALICO, or disable the add-on.",
		Evidence:    []string{providerDocs, providerIssues + "3673"},
		Failing:     rulekit.Example{Head: cluster + policyAddonOn},
		Passing:     rulekit.Example{Head: cluster + policyAddonOn + enforcementOn},
		Check: func(p *rulekit.Pass) {
			// Enforcement that is written as off is the first step of turning both off.
			if !writes(p, policyAddonPath, false) {
				return
			}
			enforced := p.Own(enforcementPath).True() || p.Own(datapathPath).Value == dataplaneV2
			turningOff := !p.IsNew() && p.Written(enforcementPath)
			if !enforced && !turningOff {
				p.Report(policyAddonPath, "the network policy add-on is on, but nothing is enforced until %s is true", p.Name(enforcementPath)).
					Given(p.Own(enforcementPath), p.Own(datapathPath))
			}
		},
	},
}

// manyNetworks has 51 blocks.
const (
	tenNetworks  = "*n, *n, *n, *n, *n, *n, *n, *n, *n, *n"
	manyNetworks = "  masterAuthorizedNetworksConfig:\n    cidrBlocks: [&n {cidrBlock: 203.0.113.0/24},\n      " +
		tenNetworks + ", " + tenNetworks + ",\n      " + tenNetworks + ", " + tenNetworks + ",\n      " + tenNetworks + "]\n"
)

func privateNodes(p *rulekit.Pass) rulekit.Fact {
	if legacy := p.OfCluster("privateClusterConfig.enablePrivateNodes"); legacy.True() || legacy.Unknown() {
		return legacy
	}
	return p.OfCluster(privateNodesPath)
}

// reservedNetworks are not routed on the internet, beside the private ranges of RFC 1918.
var reservedNetworks = []string{
	"100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
}

func checkPrivateEndpoint(p *rulekit.Pass) {
	const publicEndpoint, blocks = ipEndpointsPath + ".enablePublicEndpoint", authorizedPath + ".cidrBlocks"
	if jsontree.Get(p.Stated, publicEndpoint) != false || jsontree.Get(p.Stated, ipEndpointsPath+".enabled") == false {
		return
	}
	enabled := p.Own(authorizedPath + ".enabled")
	if !enabled.True() {
		enabled.Assumed = !p.IsNew()
		p.Report(publicEndpoint, "the public endpoint is off, which needs %s", p.Name(authorizedPath)).Given(enabled).
			Remedy("Add authorized networks. An empty list admits only the cluster's own subnetwork.")
	}
	for i, network := range jsontree.List(p.Stated, blocks) {
		prefix, _ := parseRange(jsontree.String(network, "cidrBlock"))
		reserved := slices.ContainsFunc(reservedNetworks, func(text string) bool { return netip.MustParsePrefix(text).Contains(prefix.Addr()) })
		if prefix.IsValid() && !prefix.Addr().IsPrivate() && !reserved {
			p.Report(itemPath(blocks, i)+".cidrBlock", "%s is a public network, and the control plane has only a private endpoint", prefix).
				Given(rulekit.Fact{Assumed: !p.IsNew()}).Remedy("List private ranges only, or turn the public endpoint on.")
		}
	}
}

// enforcementCall returns the index of the call that turns enforcement on or off, or -1.
func enforcementCall(p *rulekit.Pass) int {
	return slices.IndexFunc(p.Calls, func(call plan.Call) bool { return call.RPC == string(gke.SetNetworkPolicy) })
}

func checkPolicyOrder(p *rulekit.Pass) {
	const turnOn = "Enable the network policy add-on too. It is sent first."
	if p.IsNew() {
		if jsontree.Bool(p.Stated, enforcementPath) && writes(p, policyAddonPath, true) {
			p.Report(enforcementPath, "%s needs the add-on, which %s turns off", p.Name(enforcementPath), p.Name(policyAddonPath)).
				AtMost(plan.Warning).Remedy(turnOn)
		}
		return
	}
	// The model enforces network policy only where the base said so, which makes the prior value sure.
	enforced, addonOff := p.Prior(enforcementPath).True(), p.Prior(policyAddonPath).True()
	for _, call := range p.Calls {
		if addon := jsontree.Child(call.Body, "update.desiredAddonsConfig.networkPolicyConfig"); addon != nil {
			if addon["disabled"] == true && enforced && !addonOff {
				p.Report(policyAddonPath, "the network policy add-on is turned off while the nodes still enforce network policy")
				return
			}
			addonOff = addon["disabled"] == true
		}
		turnsOn := call.RPC == string(gke.SetNetworkPolicy) && jsontree.Bool(call.Body, enforcementPath)
		if turnsOn && addonOff && !enforced {
			p.Report(enforcementPath, "network policy is turned on while %s is true", p.Name(policyAddonPath)).Given(p.Own(policyAddonPath)).Remedy(turnOn)
		}
	}
}
