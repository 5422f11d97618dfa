package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/check"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/machine"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree"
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
	object tree.Object
	path   string
}

func (b block) at(path string) string   { return tree.Join(b.path, path) }
func (b block) get(path string) any     { return tree.Get(b.object, path) }
func (b block) text(path string) string { return tree.String(b.object, path) }
func (b block) number(path string) int  { return tree.Int(b.object, path) }

// onPools runs a check on each pool that a resource states: itself, or a cluster's inline pools.
func onPools(checkPool func(*check.Pass, block)) func(*check.Pass) {
	return func(p *check.Pass) {
		if p.Address.Kind() == gke.PoolKind {
			checkPool(p, block{object: p.Stated})
			return
		}
		for i, inline := range tree.List(p.Stated, "nodePools") {
			checkPool(p, block{tree.Child(inline, ""), itemPath("nodePools", i)})
		}
	}
}

// onNodes runs a check on each node config that a resource states, the default pool's included.
func onNodes(checkNodes func(*check.Pass, block)) func(*check.Pass) {
	return func(p *check.Pass) {
		key := "nodeConfig"
		if p.Address.Kind() == gke.PoolKind {
			key = "config"
		}
		if config, _ := p.Stated[key].(tree.Object); len(config) > 0 {
			checkNodes(p, block{config, key})
		}
		if p.Address.Kind() == gke.ClusterKind {
			for i, inline := range tree.List(p.Stated, "nodePools") {
				checkNodes(p, block{tree.Child(inline, "config"), itemPath("nodePools", i) + ".config"})
			}
		}
	}
}

// machineOf returns the nodes' machine type, and fails if it or its series is not known.
func machineOf(p *check.Pass, nodes block) (machine.Type, check.Fact, bool) {
	name := check.Fact{Value: nodes.get("machineType")}
	if name.Value == nil && p.Address.Kind() == gke.PoolKind {
		name = p.Own("config.machineType")
	} else if name.Value == nil {
		name = check.Fact{Value: gke.Describe(gke.PoolKind, "config.machineType").Default, Assumed: true}
	}
	machineType, known := machine.Parse(name.Text())
	return machineType, name, known
}

// isNew reports whether Stated is sent whole, in a create request.
func isNew(p *check.Pass) bool { return p.Before == nil || p.Action == plan.Replace }

// isEdited reports whether the change edits the field of an API path, or one below it.
func isEdited(p *check.Pass, apiPath string) bool {
	return len(p.Changes) > 0 && slices.ContainsFunc(p.Changes, func(change plan.Change) bool { return tree.Within(change.Field, p.Name(apiPath)) })
}

// writes reports whether the declaration itself gives a value. Stated also holds the controller's defaults.
func writes(p *check.Pass, apiPath string, value any) bool {
	stated := tree.Get(p.Stated, apiPath)
	if stated == nil && value == false {
		// A request leaves out most fields that are false, and keeps the object around them.
		parent, _ := tree.Split(apiPath)
		return tree.Child(p.Stated, parent) != nil && p.Written(apiPath)
	}
	return stated == value && p.Written(apiPath)
}

// clusterUpdates yields each UpdateCluster call of the first two reconciles, and its update.
func clusterUpdates(p *check.Pass) iter.Seq2[plan.Call, tree.Object] {
	return func(yield func(plan.Call, tree.Object) bool) {
		for _, calls := range [...][]plan.Call{p.Calls, p.Then} {
			for _, call := range calls {
				if call.RPC == string(gke.UpdateCluster) && !yield(call, tree.Child(call.Body, "update")) {
					return
				}
			}
		}
	}
}

func isWindows(nodes block) bool {
	return strings.HasPrefix(strings.ToUpper(nodes.text("imageType")), "WINDOWS")
}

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
