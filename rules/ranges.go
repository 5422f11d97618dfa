package rules

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	controlPlaneBlockPath = "privateClusterConfig.masterIpv4CidrBlock"
	podBlockPath          = "ipAllocationPolicy.clusterIpv4CidrBlock"
	serviceBlockPath      = "ipAllocationPolicy.servicesIpv4CidrBlock"
	podRangeNamePath      = "ipAllocationPolicy.clusterSecondaryRangeName"
	serviceRangeNamePath  = "ipAllocationPolicy.servicesSecondaryRangeName"
	poolBlockPath         = "networkConfig.podIpv4CidrBlock"
	poolRangeNamePath     = "networkConfig.podRange"

	// subnetExample is a subnetwork, and a cluster on it that still lacks its ranges.
	subnetExample  = subnetWithPods + "10.4.0.0/20" + onThatSubnet
	onThatSubnet   = "}]\n" + next + cluster + "  subnetworkRef: {name: gke}\n"
	subnetWithPods = `apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeSubnetwork
metadata:
  name: gke
  annotations: {cnrm.cloud.google.com/project-id: acme}
spec:
  region: europe-west1
  networkRef: {external: default}
  ipCidrRange: 10.0.0.0/24
  secondaryIpRange: [{rangeName: pods, ipCidrRange: `
)

var rangeRules = []rulekit.Rule{
	{
		Name: "invalid-cidr", Severity: plan.Error,
		Summary: "An address range is not in CIDR notation.",
		Explanation: "A range is an address and a prefix length. Pod and Service ranges may give the length alone, as /20. " +
			"An address that is not the first of its range gives a warning.",
		Remedy:   "Write the first address and the prefix length, such as 10.8.0.0/14.",
		Evidence: []string{apiDefinition},
		Explains: []string{"terraform-invalid"},
		Failing:  rulekit.Example{Head: cluster + "  masterAuthorizedNetworksConfig: {cidrBlocks: [{cidrBlock: 203.0.113.7}]}\n"},
		Passing:  rulekit.Example{Head: cluster + "  masterAuthorizedNetworksConfig: {cidrBlocks: [{cidrBlock: 203.0.113.7/32}]}\n"},
		Check:    checkNotation,
	},
	{
		Name: "range-size", Severity: plan.Error,
		Summary: "An address range is too large or too small.",
		Explanation: "The control plane takes exactly a /28, nodes a /9 to /29, and Services a /16 to /28 (/27 if GKE makes the range). " +
			"A pool's own Pod range is a /24 or larger. None can be changed later.",
		Remedy:   "Choose a prefix length within the bounds.",
		Evidence: []string{aliasIPsPage, isolationPage, podRangePage},
		Explains: []string{"terraform-invalid"},
		Failing:  rulekit.Example{Head: cluster + "  privateClusterConfig: {enablePrivateNodes: true, masterIpv4CidrBlock: 172.16.0.0/24}\n"},
		Passing:  rulekit.Example{Head: cluster + "  privateClusterConfig: {enablePrivateNodes: true, masterIpv4CidrBlock: 172.16.0.0/28}\n"},
		Check: func(p *rulekit.Pass) {
			for _, r := range statedRanges(p) {
				if r.bits >= 0 && (r.bits < r.widest || r.bits > r.narrowest) {
					p.Report(r.path, "%s is a /%d, and must be %s", r.role, r.bits, r.sizes()).AtMost(r.severity)
				}
			}
		},
	},
	{
		Name: "range-overlap", Severity: plan.Error,
		Summary: "Two address ranges of a cluster overlap.",
		Explanation: "Nodes, Pods, Services and the control plane each need addresses of their own. " +
			"Different clusters may share a named Pod or Service range, which is not reported.",
		Remedy:   "Give each a range that is clear of the others.",
		Evidence: []string{aliasIPsPage, isolationPage},
		Failing:  rulekit.Example{Head: cluster + "  ipAllocationPolicy: {clusterIpv4CidrBlock: 10.8.0.0/14, servicesIpv4CidrBlock: 10.10.0.0/20}\n"},
		Passing:  rulekit.Example{Head: cluster + "  ipAllocationPolicy: {clusterIpv4CidrBlock: 10.8.0.0/14, servicesIpv4CidrBlock: 10.12.0.0/20}\n"},
		Check:    checkOverlaps,
	},
	{
		Name: "missing-secondary-range", Severity: plan.Error,
		Summary: "The subnetwork has no secondary range of that name.",
		Explanation: "A range must exist before a cluster or a pool names it, and cannot be removed or renamed while one uses it. " +
			"If the subnetwork lists no ranges at all, this is a warning.",
		Remedy:   "Add the range to the subnetwork, or correct the name.",
		Evidence: []string{apiDefinition, aliasIPsPage},
		Failing:  rulekit.Example{Head: subnetExample + "  ipAllocationPolicy: {clusterSecondaryRangeName: pod}\n"},
		Passing:  rulekit.Example{Head: subnetExample + "  ipAllocationPolicy: {clusterSecondaryRangeName: pods}\n"},
		Check:    checkRangesExist,
	},
}

// addressRange is one range that a resource uses.
type addressRange struct {
	// path is where the resource gives the range, or its name.
	path, role string
	// prefix is not valid for a range that GKE places. bits is -1 if the text is no range at all.
	prefix netip.Prefix
	bits   int
	// widest and narrowest bound bits, on pain of a finding of this severity.
	widest, narrowest int
	severity          plan.Severity
}

func (r addressRange) sizes() string {
	switch r.widest {
	case r.narrowest:
		return "a /" + strconv.Itoa(r.widest)
	case 0:
		return "a /" + strconv.Itoa(r.narrowest) + " or larger"
	}
	return "from /" + strconv.Itoa(r.widest) + " to /" + strconv.Itoa(r.narrowest)
}

// parseRange reads 10.0.0.0/20 or /20.
func parseRange(text string) (prefix netip.Prefix, bits int) {
	if text == "" {
		return netip.Prefix{}, -1
	}
	if text[0] == '/' {
		prefix, _ = netip.ParsePrefix("0.0.0.0" + text)
		return netip.Prefix{}, prefix.Bits()
	}
	prefix, _ = netip.ParsePrefix(text)
	return prefix, prefix.Bits()
}

func secondaryRange(subnet jsontree.Object, name string) string {
	for _, secondary := range jsontree.List(subnet, "secondaryIpRanges") {
		if name != "" && jsontree.String(secondary, "rangeName") == name {
			return jsontree.String(secondary, "ipCidrRange")
		}
	}
	return ""
}

// statedRanges lists a cluster's ranges or a pool's own, with those that it names in its subnetwork.
func statedRanges(p *rulekit.Pass) (ranges []addressRange) {
	add := func(path, role, text string, widest, narrowest int, severity plan.Severity) {
		if text != "" {
			prefix, bits := parseRange(text)
			ranges = append(ranges, addressRange{path, role, prefix, bits, widest, narrowest, severity})
		}
	}
	stated := block{object: p.Stated}
	if p.Address.Kind() == gke.PoolKind {
		name := stated.text(poolRangeNamePath)
		if stated.get("networkConfig.createPodRange") == true {
			add(poolBlockPath, "the pool's Pod range", stated.text(poolBlockPath), 0, 24, plan.Error)
		} else if name != "" && p.Cluster() != nil && name != p.OfCluster(podRangeNamePath).Text() {
			add(poolRangeNamePath, "the pool's Pod range", secondaryRange(p.Cluster().Subnet, name), 0, 24, plan.Error)
		}
		return ranges
	}
	add("subnetwork", "the node range", jsontree.String(p.Subnet, "ipCidrRange"), 9, 29, plan.Error)
	named := secondaryRange(p.Subnet, stated.text(podRangeNamePath))
	switch {
	case named != "":
		add(podRangeNamePath, "the Pod range", named, 0, 28, plan.Error)
	case stated.text(podBlockPath) != "":
		add(podBlockPath, "the Pod range", stated.text(podBlockPath), widestPodRange, 21, plan.Warning)
	default:
		add("clusterIpv4Cidr", "the Pod range", stated.text("clusterIpv4Cidr"), widestPodRange, 21, podSizeSeverity(stated.text("clusterIpv4Cidr")))
	}
	if name := stated.text(serviceRangeNamePath); name == "" {
		add(serviceBlockPath, "the Service range", stated.text(serviceBlockPath), 16, 27, plan.Error)
	} else if name != stated.text(podRangeNamePath) {
		add(serviceRangeNamePath, "the Service range", secondaryRange(p.Subnet, name), 16, 28, plan.Error)
	}
	add(controlPlaneBlockPath, "the control plane's range", stated.text(controlPlaneBlockPath), 28, 28, plan.Error)
	return ranges
}

const widestPodRange = 9

// podSizeSeverity follows the evidence: GKE has been quoted refusing a clusterIpv4Cidr that is too wide.
func podSizeSeverity(text string) plan.Severity {
	if _, bits := parseRange(text); bits < widestPodRange {
		return plan.Error
	}
	return plan.Warning
}

func checkNotation(p *rulekit.Pass) {
	read := func(path, text string, sizeAlone bool) {
		if text == "" {
			return
		}
		prefix, bits := parseRange(text)
		switch {
		case bits < 0 || !prefix.IsValid() && !sizeAlone:
			p.Report(path, "%s is %q, which is not in CIDR notation", p.Name(path), text)
		case prefix.Masked() != prefix:
			p.Report(path, "%s is %s, but that range starts at %s", p.Name(path), text, prefix.Masked().Addr()).AtMost(plan.Warning)
		}
	}
	if p.Address.Kind() == gke.PoolKind {
		read(poolBlockPath, jsontree.String(p.Stated, poolBlockPath), true)
		return
	}
	for _, path := range [...]string{"clusterIpv4Cidr", podBlockPath, serviceBlockPath} {
		read(path, jsontree.String(p.Stated, path), true)
	}
	read(controlPlaneBlockPath, jsontree.String(p.Stated, controlPlaneBlockPath), false)
	for i, network := range jsontree.List(p.Stated, authorizedPath+".cidrBlocks") {
		read(itemPath(authorizedPath+".cidrBlocks", i)+".cidrBlock", jsontree.String(network, "cidrBlock"), false)
	}
}

func checkOverlaps(p *rulekit.Pass) {
	if name := jsontree.String(p.Stated, serviceRangeNamePath); name != "" && name == jsontree.String(p.Stated, podRangeNamePath) {
		p.Report(serviceRangeNamePath, "Pods and Services both use the secondary range %q", name)
	}
	own := statedRanges(p)
	var earlier []addressRange
	if len(own) > 0 && p.Address.Kind() == gke.PoolKind {
		earlier = rangesAround(p)
	}
	for _, r := range own {
		if i := slices.IndexFunc(earlier, func(other addressRange) bool { return other.prefix.Overlaps(r.prefix) }); i >= 0 {
			p.Report(r.path, "%s, %s, overlaps %s, %s", r.role, r.prefix, earlier[i].role, earlier[i].prefix)
		}
		if r.path == controlPlaneBlockPath {
			checkControlPlaneRange(p, r, earlier)
		}
		earlier = append(earlier, r)
	}
}

// checkControlPlaneRange holds the control plane to the ranges that only it must keep clear of.
func checkControlPlaneRange(p *rulekit.Pass, control addressRange, used []addressRange) {
	if slices.ContainsFunc(used, func(r addressRange) bool { return r.prefix.Overlaps(control.prefix) }) {
		return
	}
	for _, secondary := range jsontree.List(p.Subnet, "secondaryIpRanges") {
		if prefix, _ := parseRange(jsontree.String(secondary, "ipCidrRange")); prefix.Overlaps(control.prefix) {
			p.Report(control.path, "%s, %s, overlaps the subnetwork's secondary range %s", control.role, control.prefix, prefix)
		}
	}
	bridge := netip.PrefixFrom(netip.AddrFrom4([4]byte{172, 17, 0, 0}), 16)
	for _, r := range used {
		if bridge.Overlaps(control.prefix) && bridge.Overlaps(r.prefix) {
			p.Report(r.path, "%s, %s, cannot be in %s while the control plane is", r.role, r.prefix, bridge)
		}
	}
}

// rangesAround lists the ranges of a pool's cluster, and those that earlier pools create.
func rangesAround(p *rulekit.Pass) (ranges []addressRange) {
	if p.Cluster() != nil {
		ranges = statedRanges(p.Sibling(p.Cluster()))
	}
	for _, other := range p.Group.Resources {
		if other.Address.Pool == "" || other.Address.Pool >= p.Address.Pool || !jsontree.Bool(other.Stated, "networkConfig.createPodRange") {
			continue
		}
		for _, r := range statedRanges(p.Sibling(other)) {
			r.role = strings.Replace(r.role, "the pool", other.Address.Pool, 1)
			ranges = append(ranges, r)
		}
	}
	return ranges
}
