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
	offeredVersions = `apiVersion: gkeplan.dev/v1
kind: LiveSnapshot
takenAt: "2026-12-01T00:00:00Z"
clusters:
  projects/acme/locations/europe-west1/clusters/main: {notFound: true}
serverConfigs:
  projects/acme/locations/europe-west1:
    channels: [{channel: STABLE, validVersions: [1.34.4-gke.1130000]}]
`
	onStable     = cluster + "  releaseChannel: {channel: STABLE}\n"
	liveOnMinor5 = liveCluster + "currentMasterVersion: 1.35.2-gke.1485000\nnodePools:\n- name: apps\n  initialNodeCount: 1\n"
)

// liveRules find nothing without live state.
var liveRules = []rulekit.Rule{
	{
		Name: "version-not-offered", Severity: plan.Error,
		Summary: "GKE does not offer the version in that location and channel.",
		Explanation: "A call that asks for it fails with 400. A patch of another channel is accepted if the cluster's own offers the minor version. " +
			"Where no call asks for the version, this is a notice: the manifest would fail if the resource were created again.",
		Remedy:   "Choose a version that gcloud container get-server-config lists, or leave the version to the release channel.",
		Evidence: []string{channelsPage, connectorIssues + "563"},
		Failing:  rulekit.Example{Head: onStable + "  minMasterVersion: '1.35'\n", Live: offeredVersions},
		Passing:  rulekit.Example{Head: onStable + "  minMasterVersion: '1.34'\n", Live: offeredVersions},
		Check:    onVersions(checkOffered),
	},
	{
		Name: "pool-falls-behind", Severity: plan.Warning, Kind: gke.ClusterKind, StandsAlone: true,
		Summary:     "A running pool is two or more minor versions behind its control plane.",
		Explanation: "Nodes may be at most two minor versions older, so the control plane cannot be upgraded again until the pool is.",
		Remedy:      "Upgrade the pool, or turn on its auto-upgrade.",
		Evidence:    []string{upgradingPage},
		Failing:     rulekit.Example{Head: cluster + next + pool, Live: liveOnMinor5 + "  version: 1.33.8-gke.1026000\n"},
		Passing:     rulekit.Example{Head: cluster + next + pool, Live: liveOnMinor5 + "  version: 1.34.4-gke.1130000\n"},
		Check:       checkRealSkew,
	},
	{
		Name: "operation-in-progress", Severity: plan.Warning, AboutController: true, StandsAlone: true,
		Summary: "GKE is busy with the cluster or the pool.",
		Explanation: "As a rule one operation runs at a time, GKE's own upgrades and repairs included, and a call that clashes is refused. " +
			"What was read may also be halfway through that operation. Without calls to send, this is a notice.",
		Remedy:   "Plan again once the operation has finished.",
		Evidence: []string{providerIssues + "10366"},
		Failing:  rulekit.Example{Head: cluster, Live: liveCluster + "status: RECONCILING\n"},
		Passing:  rulekit.Example{Head: cluster, Live: liveCluster + "status: RUNNING\n"},
		Check:    checkBusy,
	},
	{
		Name: "unmanaged-pool", Severity: plan.Info, Kind: gke.ClusterKind, StandsAlone: true,
		Summary:     "The cluster runs a pool that nothing in the input declares.",
		Explanation: "Nothing corrects its drift or creates it again. Pools that GKE manages itself, and the cluster's own default pool, do not count.",
		Remedy:      "Declare the pool to adopt it, or delete it.",
		Evidence:    []string{"https://cloud.google.com/config-connector/docs/how-to/managing-deleting-resources"},
		Failing:     rulekit.Example{Head: cluster, Live: liveOnMinor5},
		Passing:     rulekit.Example{Head: cluster + next + pool, Live: liveOnMinor5},
		Check:       checkUnmanagedPools,
	},
}

// serverConfig returns the versions that GKE offers in the resource's location, or nil.
func serverConfig(p *rulekit.Pass) jsontree.Object {
	if p.Group.Live == nil {
		return nil
	}
	return p.Group.Live.ServerConfigs[p.Address.Parent()]
}

// offeredIn lists the versions that a location offers anywhere, and those of one channel.
func offeredIn(offer jsontree.Object, channel string) (anywhere, inChannel []string) {
	anywhere = slices.Concat(jsontree.Strings(offer, "validMasterVersions"), jsontree.Strings(offer, "validNodeVersions"))
	for _, listed := range jsontree.List(offer, "channels") {
		anywhere = append(anywhere, jsontree.Strings(listed, "validVersions")...)
		if jsontree.String(listed, "channel") == channel {
			inChannel = jsontree.Strings(listed, "validVersions")
		}
	}
	return anywhere, inChannel
}

func checkOffered(p *rulekit.Pass, path, text string) {
	wanted, valid := readVersion(text)
	if !valid || serverConfig(p) == nil {
		return
	}
	channel := p.OfCluster(channelPath)
	channelName := strings.ToUpper(channel.Text())
	anywhere, inChannel := offeredIn(serverConfig(p), channelName)
	ofMaster := path == minMasterPath
	// A pool can always take its control plane's version.
	followsMaster := !ofMaster && offers([]string{p.OfCluster(masterPath).Text()}, wanted)
	if len(anywhere) == 0 || followsMaster {
		return
	}
	minor := gke.Version{Major: wanted.Major, Minor: wanted.Minor, Patch: -1, Build: -1}
	var report *rulekit.Report
	switch {
	case ofMaster && len(inChannel) > 0 && !offers(inChannel, minor):
		report = p.Report(path, "%s is %s, and the %s channel offers only %s in %s",
			p.Name(path), text, channelName, alternatives(minorsOf(inChannel)), p.Address.Location).Given(channel)
	case !offers(anywhere, wanted):
		report = p.Report(path, "%s is %s, which GKE does not offer in %s", p.Name(path), text, p.Address.Location)
	default:
		return
	}
	isSent := slices.ContainsFunc(p.Changes, func(change plan.Change) bool { return change.Call > 0 && change.Field == p.Name(path) })
	if !p.IsNew() && !isSent {
		report.AtMost(plan.Info)
	}
}

func offers(versions []string, wanted gke.Version) bool {
	return slices.ContainsFunc(versions, func(text string) bool {
		version, valid := readVersion(text)
		return valid && version.Compare(wanted) == 0
	})
}

func minorsOf(versions []string) (minors []string) {
	for _, text := range versions {
		version, valid := readVersion(text)
		if valid {
			minors = append(minors, strconv.Itoa(version.Major)+"."+strconv.Itoa(version.Minor))
		}
	}
	slices.Sort(minors)
	return slices.Compact(minors)
}

// runningPools returns the pools after the change, if they were read from GKE.
func runningPools(p *rulekit.Pass) []*gke.Pool {
	wasRead := p.Group.Live != nil && p.Group.After != nil && p.Group.After.Live
	if !wasRead || p.Before == nil {
		return nil
	}
	return p.Group.After.Pools
}

func checkRealSkew(p *rulekit.Pass) {
	for _, pool := range runningPools(p) {
		control, controlKnown := readVersion(jsontree.String(p.Before, masterPath))
		nodes, known := readVersion(jsontree.String(pool.Object, "version"))
		if known && controlKnown && control.Minor-nodes.Minor >= 2 {
			p.ReportField("", "the pool %s runs 1.%d, %d minor versions behind the control plane, which cannot rise further until it is upgraded",
				pool.Name, nodes.Minor, control.Minor-nodes.Minor)
		}
	}
}

func checkBusy(p *rulekit.Pass) {
	if p.Group.Live == nil || p.Before == nil {
		return
	}
	var busy string
	status := jsontree.String(p.Before, "status")
	if status == "PROVISIONING" || status == "RECONCILING" || status == "STOPPING" {
		busy = "its status is " + status
	}
	for _, operation := range p.Group.Live.Operations[p.Address.OfCluster()] {
		// The cluster's operations hold up its pools' calls, and the other way round.
		target, _ := gke.ParseAddress(jsontree.String(operation, "targetLink"))
		involvesCluster := target.Pool == "" || p.Address.Pool == ""
		if target.Pool == p.Address.Pool || len(p.Calls) > 0 && involvesCluster {
			busy = cmp.Or(jsontree.String(operation, "operationType"), "an operation") + " on " + cmp.Or(target.Pool, "the cluster") +
				" has not finished (" + jsontree.String(operation, "name") + ")"
		}
	}
	if busy != "" && len(p.Calls) > 0 {
		p.ReportField("", "%s, so GKE may refuse calls until then", busy)
	} else if busy != "" {
		p.ReportField("", "%s, so what was read may be about to change", busy).AtMost(plan.Info)
	}
}

func checkUnmanagedPools(p *rulekit.Pass) {
	if jsontree.Bool(p.After, autopilotPath) {
		return
	}
	for _, pool := range runningPools(p) {
		if !isDeclaredPool(p, pool.Name) && !jsontree.Bool(pool.Object, "autoscaling.autoprovisioned") {
			p.ReportField("", "GKE runs the pool %s, which nothing here declares", pool.Name)
		}
	}
}

// isDeclaredPool reports whether a pool comes with the cluster's own declaration, or has one of its own.
func isDeclaredPool(p *rulekit.Pass, name string) bool {
	inline := jsontree.List(p.Stated, "nodePools")
	if name == gke.DefaultPool && len(inline) == 0 {
		return true
	}
	address := p.Address.OfPool(name)
	isInline := slices.ContainsFunc(inline, func(block any) bool { return jsontree.Get(block, "name") == name })
	inGroup := slices.ContainsFunc(p.Group.Resources, func(r *rulekit.Resource) bool { return r.Address == address })
	inAnyUnit := p.Group.Declares != nil && p.Group.Declares(address)
	return isInline || inGroup || inAnyUnit
}
