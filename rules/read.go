package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// API paths that rules of several topics read.
const (
	autopilotPath    = "autopilot.enabled"
	channelPath      = "releaseChannel.channel"
	datapathPath     = "networkConfig.datapathProvider"
	masterPath       = "currentMasterVersion"
	minMasterPath    = "initialClusterVersion"
	workloadPoolPath = "workloadIdentityConfig.workloadPool"
	enforcementPath  = "networkPolicy.enabled"
	policyAddonPath  = "addonsConfig.networkPolicyConfig.disabled"
	ipEndpointsPath  = "controlPlaneEndpointsConfig.ipEndpointsConfig"
	authorizedPath   = ipEndpointsPath + ".authorizedNetworksConfig"
	privateNodesPath = "networkConfig.defaultEnablePrivateNodes"
	logsPath         = "loggingConfig.componentConfig.enableComponents"
	metricsPath      = "monitoringConfig.componentConfig.enableComponents"
	provisioningPath = "autoscaling.autoprovisioningNodePoolDefaults"

	dataplaneV2 = "ADVANCED_DATAPATH"
)

// block is a part of a resource's Stated object.
type block struct {
	object jsontree.Object
	path   string
}

func (b block) at(path string) string   { return jsontree.Join(b.path, path) }
func (b block) get(path string) any     { return jsontree.Get(b.object, path) }
func (b block) text(path string) string { return jsontree.String(b.object, path) }
func (b block) number(path string) int  { return jsontree.Int(b.object, path) }

// onPools runs a check on each pool that a resource states: itself, or a cluster's inline pools.
func onPools(checkPool func(*rulekit.Pass, block)) func(*rulekit.Pass) {
	return func(p *rulekit.Pass) {
		if p.Address.Kind() == gke.PoolKind {
			checkPool(p, block{object: p.Stated})
			return
		}
		for i, inline := range jsontree.List(p.Stated, "nodePools") {
			checkPool(p, block{jsontree.Child(inline, ""), itemPath("nodePools", i)})
		}
	}
}

// onNodes runs a check on each node config that a resource states, the default pool's included.
func onNodes(checkNodes func(*rulekit.Pass, block)) func(*rulekit.Pass) {
	return func(p *rulekit.Pass) {
		key := "nodeConfig"
		if p.Address.Kind() == gke.PoolKind {
			key = "config"
		}
		if config, _ := p.Stated[key].(jsontree.Object); len(config) > 0 {
			checkNodes(p, block{config, key})
		}
		if p.Address.Kind() == gke.ClusterKind {
			for i, inline := range jsontree.List(p.Stated, "nodePools") {
				checkNodes(p, block{jsontree.Child(inline, "config"), itemPath("nodePools", i) + ".config"})
			}
		}
	}
}

// machineOf returns the nodes' machine type, and fails if it or its series is not known.
func machineOf(p *rulekit.Pass, nodes block) (machine.Type, rulekit.Fact, bool) {
	name := rulekit.Fact{Value: nodes.get("machineType")}
	if name.Value == nil && p.Address.Kind() == gke.PoolKind && !p.IsNew() {
		name = p.Own("config.machineType")
	} else if name.Value == nil {
		name = rulekit.Fact{Value: gke.Describe(gke.PoolKind, "config.machineType").Default, Assumed: !p.IsNew()}
	}
	machineType, known := machine.Parse(name.Text())
	return machineType, name, known
}

// isEdited reports whether the change edits the field of an API path, or one below it.
func isEdited(p *rulekit.Pass, apiPath string) bool {
	return len(p.Changes) > 0 && slices.ContainsFunc(p.Changes, func(change plan.Change) bool { return jsontree.Within(change.Field, p.Name(apiPath)) })
}

// writes reports whether the declaration itself gives a value. Stated also holds the controller's defaults.
func writes(p *rulekit.Pass, apiPath string, value any) bool {
	stated := jsontree.Get(p.Stated, apiPath)
	if stated == nil && value == false {
		// A request leaves out most fields that are false, and keeps the object around them.
		parent, _ := jsontree.Split(apiPath)
		return jsontree.Child(p.Stated, parent) != nil && p.Written(apiPath)
	}
	return stated == value && p.Written(apiPath)
}

// clusterUpdates yields each UpdateCluster call of the first two reconciles, and its update.
func clusterUpdates(p *rulekit.Pass) iter.Seq2[plan.Call, jsontree.Object] {
	return func(yield func(plan.Call, jsontree.Object) bool) {
		for _, calls := range [...][]plan.Call{p.Calls, p.Then} {
			for _, call := range calls {
				if call.RPC == string(gke.UpdateCluster) && !yield(call, jsontree.Child(call.Body, "update")) {
					return
				}
			}
		}
	}
}

func isWindows(nodes block) bool { return isWindowsImage(nodes.text("imageType")) }

func isWindowsImage(image string) bool { return strings.HasPrefix(strings.ToUpper(image), "WINDOWS") }

func itemPath(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }

// alternatives writes "a, b or c".
func alternatives[T any](values []T) string {
	var text strings.Builder
	for i, value := range values {
		if i > 0 && i == len(values)-1 {
			text.WriteString(" or ")
		} else if i > 0 {
			text.WriteString(", ")
		}
		fmt.Fprint(&text, value)
	}
	return text.String()
}
