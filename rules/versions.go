package rules

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	schedulePage = gkeDocs + "release-schedule"
	onMinor34    = cluster + "  minMasterVersion: '1.34'\n"
)

var versionRules = []rulekit.Rule{
	{
		Name: "invalid-version", Severity: plan.Error,
		Summary:     "A version is not in a form that GKE reads.",
		Explanation: "The forms are 1.X, 1.X.Y, 1.X.Y-gke.N, latest, and - for the default.",
		Remedy:      "Write a minor version such as \"1.35\", in quotes.",
		Evidence:    []string{apiDefinition},
		Failing:     rulekit.Example{Head: cluster + "  minMasterVersion: v1.35\n"},
		Passing:     rulekit.Example{Head: cluster + "  minMasterVersion: latest\n"},
		Check: onVersions(func(p *rulekit.Pass, path, text string) {
			_, valid := readVersion(text)
			if !valid && text != "latest" && text != "-" {
				report := p.Report(path, "%s is %q, which is not a GKE version", p.Name(path), text)
				if _, valid := readVersion(text[1:]); valid && text[0] == 'v' {
					report.Remedy("Leave out the v.").Fix(plan.Fix{Value: text[1:]})
				}
			}
		}),
	},
	{
		Name: "retired-version", Severity: plan.Warning,
		Summary: "The version is one that GKE no longer offers.",
		Explanation: "A manifest that once worked fails with 400 when its cluster or pool is created again. " +
			"The rule knows the schedule of " + gke.ScheduleDate + ", and says nothing of what has ended since.",
		Remedy:   "Leave the version to the release channel, or raise it.",
		Evidence: []string{schedulePage, connectorIssues + "563"},
		Failing:  rulekit.Example{Head: cluster + "  minMasterVersion: '1.24'\n"},
		Passing:  rulekit.Example{Head: cluster + "  minMasterVersion: '1.35'\n"},
		Check:    onVersions(checkRetired),
	},
	{
		Name: "pinned-patch-version", Severity: plan.Warning, Kind: gke.ClusterKind,
		Summary:     "A new cluster asks for one exact patch version.",
		Explanation: "GKE offers each patch for a limited time, after which the create fails with 400. Only live state can tell whether it still does.",
		Remedy:      "Give the minor version alone, or leave the version to the release channel.",
		Evidence:    []string{apiDefinition, connectorIssues + "563"},
		Failing:     rulekit.Example{Head: cluster + "  minMasterVersion: 1.34.4-gke.1130000\n"},
		Passing:     rulekit.Example{Head: onMinor34},
		Check: func(p *rulekit.Pass) {
			text := jsontree.String(p.Stated, minMasterPath)
			version, valid := readVersion(text)
			pinsPatch := valid && version.Patch >= 0
			if pinsPatch && p.IsNew() && serverConfig(p) == nil {
				p.Report(minMasterPath, "%s pins the patch version %s, which GKE may no longer offer", p.Name(minMasterPath), text)
			}
		},
	},
	{
		Name: "control-plane-version-step", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "The control plane cannot move to that version from the one it runs.",
		Explanation: "It rises one minor version at a time, and stays within two of its oldest pool. " +
			"Alpha clusters cannot be upgraded. Without live state this is a warning, since GKE may have upgraded the cluster already.",
		Remedy:   "Raise the version by one minor in each change, and upgrade the pools in between.",
		Evidence: []string{upgradingPage},
		Failing:  rulekit.Example{Base: onMinor34, Head: cluster + "  minMasterVersion: '1.36'\n"},
		Passing:  rulekit.Example{Base: onMinor34, Head: cluster + "  minMasterVersion: '1.35'\n"},
		Check:    checkVersionStep,
	},
	{
		Name: "pool-version-skew", Severity: plan.Error,
		Summary: "A pool's version is too far from its control plane's.",
		Explanation: "Nodes are never newer than the control plane, and at most two minor versions older. " +
			"With auto-upgrade on, GKE has refused a pool that was two behind, which is a warning.",
		Remedy:      "Upgrade the control plane first, and keep the pool within one minor version of it.",
		Evidence:    []string{upgradingPage, providerIssues + "21116"},
		StandsAlone: true, Explains: []string{"version-fights-auto-upgrade"},
		Failing: rulekit.Example{Head: onMinor34 + next + pool + "  version: 1.35.2-gke.1485000\n"},
		Passing: rulekit.Example{Head: onMinor34 + next + pool + "  version: 1.33.8-gke.1026000\n"},
		Check:   onPools(checkSkew),
	},
	{
		Name: "version-too-old-for-feature", Severity: plan.Warning,
		Summary:     "A feature needs a later version than the cluster's.",
		Explanation: "Only a version that the files or live state give is compared.",
		Remedy:      "Raise the control plane's version first.",
		Evidence:    []string{gkeDocs + "how-to/kube-state-metrics", gkeDocs + "how-to/confidential-gke-nodes"},
		Failing:     rulekit.Example{Head: autopilot + "  minMasterVersion: '1.34'\n  confidentialNodes: {enabled: true, confidentialInstanceType: TDX}\n"},
		Passing:     rulekit.Example{Head: autopilot + "  minMasterVersion: '1.36'\n  confidentialNodes: {enabled: true, confidentialInstanceType: TDX}\n"},
		Check:       featureVersions.check, Constraints: featureVersions.list,
	},
	{
		Name: "extended-channel-conflict", Severity: plan.Error,
		Summary:     "A cluster in the Extended channel uses a feature that the channel excludes.",
		Explanation: "The channel excludes alpha clusters, Kubernetes beta APIs, Windows pools and the Config Connector add-on.",
		Remedy:      "Choose another channel, or remove the feature.",
		Evidence:    []string{channelsPage},
		Explains:    []string{"conflicting-features"},
		Failing:     rulekit.Example{Head: cluster + "  releaseChannel: {channel: EXTENDED}\n" + next + pool + "  nodeConfig: {imageType: WINDOWS_LTSC_CONTAINERD}\n"},
		Passing:     rulekit.Example{Head: cluster + "  releaseChannel: {channel: STABLE}\n" + next + pool + "  nodeConfig: {imageType: WINDOWS_LTSC_CONTAINERD}\n"},
		Check:       extendedConflicts.check, Constraints: extendedConflicts.list,
	},
	{
		Name: "update-names-no-pool", Severity: plan.Error, Kind: gke.ClusterKind,
		Summary: "A cluster updates its nodes without naming a pool, and has more than one.",
		Explanation: "A cluster's own node settings are compared with whichever pool comes first. The update that follows names no pool, " +
			"and GKE answers \"Node_pool_id must be specified\".",
		Remedy:   "Set the field on the pools only. On the cluster, remove it or make it equal to the first pool's.",
		Evidence: []string{connectorIssues + "653", connectorIssues + "358", providerIssues + "1339"},
		Explains: []string{"update-loop"},
		Failing: rulekit.Example{Base: cluster + "  nodeConfig: {imageType: COS_CONTAINERD}\n" + next + pool,
			Head: cluster + "  nodeConfig: {imageType: UBUNTU_CONTAINERD}\n" + next + pool},
		Passing: rulekit.Example{Base: cluster + "  nodeConfig: {imageType: COS_CONTAINERD}\n", Head: cluster + "  nodeConfig: {imageType: UBUNTU_CONTAINERD}\n"},
		Check:   checkUnnamedPool,
	},
}

// readVersion also reads the versions of alpha clusters, which end in +preview.
func readVersion(text string) (gke.Version, bool) {
	if text == "" {
		return gke.Version{}, false
	}
	return gke.ParseVersion(strings.TrimSuffix(text, "+preview"))
}

// onVersions runs a check on each version that a resource states.
func onVersions(checkVersion func(p *rulekit.Pass, path, text string)) func(*rulekit.Pass) {
	pools := onPools(func(p *rulekit.Pass, pool block) {
		if text := pool.text("version"); text != "" {
			checkVersion(p, pool.at("version"), text)
		}
	})
	return func(p *rulekit.Pass) {
		if text := jsontree.String(p.Stated, minMasterPath); text != "" {
			checkVersion(p, minMasterPath, text)
		}
		pools(p)
	}
}

func checkVersionStep(p *rulekit.Pass) {
	if p.IsNew() {
		return
	}
	prior := p.Prior(masterPath)
	from, fromKnown := readVersion(prior.Text())
	for _, update := range clusterUpdates(p) {
		to, known := readVersion(jsontree.String(update, "desiredMasterVersion"))
		if !known {
			continue
		}
		alpha := p.Own("enableKubernetesAlpha")
		switch {
		case alpha.True():
			p.Report(minMasterPath, "an alpha cluster cannot be upgraded").Given(alpha).Remedy("Create a new cluster at the new version.")
		case fromKnown && to.Minor > from.Minor+1:
			p.Report(minMasterPath, "the control plane cannot go from 1.%d to 1.%d in one step", from.Minor, to.Minor).Given(prior)
		case p.Group.Before != nil:
			for _, pool := range p.Group.Before.Pools {
				if nodes, known := readVersion(jsontree.String(pool.Object, "version")); known && to.Minor > nodes.Minor+2 {
					p.Report(minMasterPath, "the control plane cannot go to 1.%d while the pool %s is at 1.%d", to.Minor, pool.Name, nodes.Minor).
						Given(rulekit.Fact{Assumed: prior.Assumed})
				}
			}
		}
	}
}

func checkSkew(p *rulekit.Pass, pool block) {
	nodes, known := readVersion(pool.text("version"))
	if !known {
		return
	}
	// Without live state the control plane is known only to be at least what its manifest asks for,
	// unless it is being created.
	master := p.OfCluster(masterPath)
	exact := rulekit.Fact{Assumed: !master.Sure() && (p.Cluster() == nil || p.Cluster().Before != nil)}
	control, known := readVersion(master.Text())
	path := pool.at("version")
	if !known {
		return
	}
	sendsNothing := !p.IsNew() && len(p.Calls) == 0
	switch {
	case nodes.Compare(control) > 0:
		p.Report(path, "%s is %s, which is newer than the control plane's %s", p.Name(path), pool.text("version"), shortVersion(master.Text())).Given(exact)
	case sendsNothing:
		return
	case control.Minor-nodes.Minor > 2:
		p.Report(path, "%s is %s, more than two minor versions behind the control plane's 1.%d", p.Name(path), pool.text("version"), control.Minor)
	case control.Minor-nodes.Minor == 2 && (pool.get("management") == nil || pool.get("management.autoUpgrade") == true):
		p.Report(path, "%s is %s, two minor versions behind the control plane, and GKE has allowed only one with auto-upgrade",
			p.Name(path), pool.text("version")).AtMost(plan.Warning)
	}
}

// shortVersion drops the parts that the model leaves open.
func shortVersion(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "-gke.x"), ".x")
}

func checkUnnamedPool(p *rulekit.Pass) {
	before := p.Group.Before
	if p.IsNew() {
		before = p.Group.After
	}
	if before == nil || len(before.Pools) < 2 {
		return
	}
	for call, update := range clusterUpdates(p) {
		for _, field := range [...][2]string{
			{"desiredImageType", "nodeConfig.imageType"}, {"desiredNodeVersion", "currentNodeVersion"},
			{"desiredWorkloadMetadataConfig", "nodeConfig.workloadMetadataConfig"},
		} {
			if update[field[0]] != nil && update["desiredNodePoolId"] == nil {
				p.Report(field[1], "%s is sent without the name of a pool, which GKE refuses on a cluster with more than one", p.Name(field[1])).
					Given(rulekit.Fact{Assumed: call.Condition != ""})
			}
		}
	}
}
