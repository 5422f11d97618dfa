package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// updatedPool is a pool that runs before and after the change.
type updatedPool struct {
	rulekit.PoolPair
	// subject is how a message speaks of it, and prefix leads to it in its resource's API object.
	subject, prefix string
}

// fieldAt returns the controller's name for an API path of the pool.
func (u updatedPool) fieldAt(p *rulekit.Pass, path string) string {
	isDefaultPool := p.Address.Kind() == gke.ClusterKind && u.prefix == ""
	if isDefaultPool {
		return p.Name(strings.Replace(path, "config", "nodeConfig", 1))
	}
	return p.Name(jsontree.Join(u.prefix, path))
}

func onUpdatedPools(check func(*rulekit.Pass, updatedPool)) func(*rulekit.Pass) {
	return func(p *rulekit.Pass) {
		if len(p.Calls) == 0 {
			return
		}
		for _, pair := range p.Pools() {
			if pair.Before == nil || pair.After == nil {
				continue
			}
			updated := updatedPool{PoolPair: pair, subject: "the pool"}
			if p.Address.Kind() == gke.ClusterKind {
				updated.subject = fmt.Sprintf("the pool %q", pair.Name)
			}
			index := slices.IndexFunc(jsontree.List(p.Stated, "nodePools"), func(inline any) bool { return jsontree.String(inline, "name") == pair.Name })
			if index >= 0 {
				updated.prefix = itemPath("nodePools", index)
			}
			check(p, updated)
		}
	}
}

// editedWithin returns the changed field at or below a field whose name holds a word, or else the field itself.
func editedWithin(p *rulekit.Pass, field, word string) string {
	for _, change := range p.Changes {
		below := strings.ToLower(strings.TrimPrefix(change.Field, field))
		if jsontree.Within(change.Field, field) && strings.Contains(below, word) {
			return change.Field
		}
	}
	return field
}

// smallestCollapse is the fewest nodes whose loss is worth a warning.
const smallestCollapse = 3

func collapses(before, after int) bool { return 2*after < before && before-after >= smallestCollapse }

func checkCollapse(p *rulekit.Pass, pool updatedPool) {
	before, after := pool.Before.Size(p.Address.Location), pool.After.Size(p.Address.Location)
	if before == nil || after == nil {
		return
	}
	field := pool.fieldAt(p, "autoscaling")
	autoscaled := jsontree.Bool(pool.After.Object, "autoscaling.enabled")
	wasAutoscaled := jsontree.Bool(pool.Before.Object, "autoscaling.enabled")
	switch {
	case !autoscaled && wasAutoscaled:
		// Without a call that sets its size, it keeps the nodes that it has, however many that is.
		if collapses(before.Max, after.Max) {
			p.ReportField(field, "autoscaling is turned off, so %s can no longer grow to %s", pool.subject, plan.Plural(before.Max, "node")).
				Counting(plan.NodeCount{Count: before.Max})
		}
	case !autoscaled && collapses(before.Max, after.Max):
		p.ReportField(editedWithin(p, "", "count"), "%s shrinks from %s to %d", pool.subject, plan.Plural(before.Max, "node"), after.Max).
			Counting(plan.NodeCount{Count: before.Max})
	case collapses(before.Max, after.Max):
		p.ReportField(editedWithin(p, field, "max"), "the maximum of %s falls from %s to %d", pool.subject, plan.Plural(before.Max, "node"), after.Max).
			Counting(plan.NodeCount{Count: before.Max})
	case collapses(before.Min, after.Min):
		p.ReportField(editedWithin(p, field, "min"), "the minimum of %s falls from %s to %d", pool.subject, plan.Plural(before.Min, "node"), after.Min).
			Counting(plan.NodeCount{Count: before.Min})
	}
}

func checkOpenedEndpoint(p *rulekit.Pass) {
	if p.Before == nil || p.After == nil || len(p.Calls) == 0 {
		return
	}
	before, after := gke.ExposureOf(p.Before), gke.ExposureOf(p.After)
	if before.Unknown || before.Open() || !after.Open() {
		return
	}
	switch {
	case after.Restricted:
		p.ReportField(p.Name(authorizedPath+".cidrBlocks"), "the authorized network %s opens the Kubernetes API to the internet", after.WideNetworks()[0])
	case before.Public:
		p.ReportField(p.Name(authorizedPath), "authorized networks are turned off, which opens the Kubernetes API to the internet")
	default:
		p.ReportField(editedWithin(p, "", "endpoint"), "the public endpoint is turned on with no authorized networks, which opens the Kubernetes API to the internet")
	}
}

// metadataMode returns GKE_METADATA or GCE_METADATA, or "" if that is not known.
func metadataMode(pool *gke.Pool) string {
	config := jsontree.Get(pool.Object, "config.workloadMetadataConfig")
	switch {
	case jsontree.HasUnknown(config):
		return ""
	case gke.ServesMetadata(pool.Object["config"]):
		return "GKE_METADATA"
	}
	return "GCE_METADATA"
}

func checkMetadataMode(p *rulekit.Pass, pool updatedPool) {
	const path = "config.workloadMetadataConfig"
	before, after := metadataMode(pool.Before), metadataMode(pool.After)
	sameAsFarAsKnown := before == "" && p.Action == plan.Replace
	if before == after || after == "" || sameAsFarAsKnown {
		return
	}
	field := editedWithin(p, pool.fieldAt(p, path), "")
	proviso := ""
	if before == "" {
		proviso = "unless it has that mode already, "
	}
	if after == "GKE_METADATA" {
		p.ReportField(field, "%sPods on %s lose the node's service account at once", proviso, pool.subject)
	} else {
		p.ReportField(field, "%sPods on %s lose their own identities, and act as the node's service account", proviso, pool.subject)
	}
}

func checkWorkloadPool(p *rulekit.Pass) {
	if p.Address.Kind() != gke.ClusterKind || p.After == nil {
		return
	}
	before, after := jsontree.String(p.Before, workloadPoolPath), jsontree.Get(p.After, workloadPoolPath)
	if before != "" && after != before && !jsontree.IsUnknown(after) {
		p.ReportField(p.Name(workloadPoolPath), "Pods lose the identities that they have in the workload pool %s", before)
	}
}

func checkLostLabels(p *rulekit.Pass, pool updatedPool) {
	field := pool.fieldAt(p, "config.labels")
	for _, label := range gke.LostLabels(pool.Before, pool.After) {
		keptElsewhere := slices.ContainsFunc(p.Group.After.Pools, func(other *gke.Pool) bool { return slices.Contains(other.Labels(), label) })
		keepsKey := jsontree.Child(pool.After.Object, "config.labels")[label.Key] != nil
		isSelected := slices.ContainsFunc(p.SelectedBy, func(s plan.Selector) bool { return s.Label == label.String() })
		report := p.ReportField(field, "the nodes of %s lose the label %s, so Pods that select it are not scheduled there again", pool.subject, label)
		if keptElsewhere || keepsKey && !isSelected {
			report.AtMost(plan.Info)
		}
	}
}

func checkChangedTaints(p *rulekit.Pass, pool updatedPool) {
	before, after := jsontree.Get(pool.Before.Object, "config.taints"), jsontree.Get(pool.After.Object, "config.taints")
	if jsontree.HasUnknown(before) || jsontree.HasUnknown(after) {
		return
	}
	field := pool.fieldAt(p, "config.taints")
	for _, taint := range bindingTaints(after, before) {
		if jsontree.String(taint, "effect") == "NO_EXECUTE" {
			p.ReportField(field, "the new taint %s evicts every Pod on %s that does not tolerate it", taintName(taint), pool.subject)
		} else {
			p.ReportField(field, "the new taint %s keeps every Pod that does not tolerate it from being scheduled on %s", taintName(taint), pool.subject)
		}
	}
	for _, taint := range bindingTaints(before, after) {
		replaced := slices.ContainsFunc(jsontree.List(after, ""), func(other any) bool { return jsontree.Get(other, "key") == jsontree.Get(taint, "key") })
		if !replaced {
			p.ReportField(field, "the taint %s goes, so any Pod may be scheduled on %s", taintName(taint), pool.subject).
				AtMost(plan.Info).Remedy("Check that the pool need not be kept for some workloads.")
		}
	}
}

// bindingTaints returns the taints of one list, and not of the other, that are more than a preference.
func bindingTaints(list, other any) []any {
	return slices.DeleteFunc(slices.Clone(jsontree.List(list, "")), func(taint any) bool {
		same := func(candidate any) bool {
			return taintName(candidate) == taintName(taint) && jsontree.String(candidate, "effect") == jsontree.String(taint, "effect")
		}
		return jsontree.String(taint, "effect") == "PREFER_NO_SCHEDULE" || slices.ContainsFunc(jsontree.List(other, ""), same)
	})
}

func taintName(taint any) string {
	return strings.TrimSuffix(jsontree.String(taint, "key")+"="+jsontree.String(taint, "value"), "=")
}

// reliedOnAddons are switched by a field that is true when they are on, or by one that is true when they are off.
var reliedOnAddons = []struct{ path, loss string }{
	{"addonsConfig.httpLoadBalancing.disabled", "Ingresses lose their controller"},
	{"addonsConfig.horizontalPodAutoscaling.disabled", "HorizontalPodAutoscalers lose their metrics"},
	{"addonsConfig.gcePersistentDiskCsiDriverConfig.enabled", "Persistent Disk volumes lose their driver"},
	{"addonsConfig.gcpFilestoreCsiDriverConfig.enabled", "Filestore volumes lose their driver"},
	{"addonsConfig.gcsFuseCsiDriverConfig.enabled", "Cloud Storage volumes lose their driver"},
	{"addonsConfig.parallelstoreCsiDriverConfig.enabled", "Parallelstore volumes lose their driver"},
	{"addonsConfig.lustreCsiDriverConfig.enabled", "Lustre volumes lose their driver"},
	{"secretManagerConfig.enabled", "Secret Manager volumes lose their driver"},
}

func checkAddonsTurnedOff(p *rulekit.Pass) {
	if p.Before == nil || p.After == nil || len(p.Calls) == 0 {
		return
	}
	for _, addon := range reliedOnAddons {
		before, after := jsontree.Get(p.Before, addon.path), jsontree.Get(p.After, addon.path)
		if jsontree.IsUnknown(before) || jsontree.IsUnknown(after) {
			continue
		}
		meansOn := strings.HasSuffix(addon.path, "enabled")
		wasOn, isOn := (before == true) == meansOn, (after == true) == meansOn
		if wasOn && !isOn {
			p.ReportField(p.Name(addon.path), "%s turns the add-on off, so %s", p.Name(addon.path), addon.loss)
		}
	}
}
