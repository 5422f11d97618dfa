package output

import (
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// disruptions totals what a plan's calls do.
type disruptions struct {
	deletedClusters, deletedPools int
	// restarts, outages and unknown count resources, and loops calls.
	restarts, outages, unknown, loops int
	deleted, removed, recreated       nodeLedger
	// expected means that some call is only expected to be harmless.
	expected bool
	// surelyRestarts means that some restart is more than expected.
	surelyRestarts bool
}

func countDisruptions(resources []*plan.Resource) disruptions {
	d := disruptions{deleted: nodeLedger{}, removed: nodeLedger{}, recreated: nodeLedger{}}
	ledgers := map[plan.Disruption]nodeLedger{plan.Deletion: d.deleted, plan.NodesRemoved: d.removed, plan.NodesRecreated: d.recreated}
	for _, r := range resources {
		var restarts, outage, unknown bool
		for _, call := range r.AllCalls() {
			impact := call.Impact
			if impact.RestartsControlPlane || impact.Kind == plan.ControlPlaneRestart {
				restarts = true
				d.surelyRestarts = d.surelyRestarts || impact.Grade != plan.Expected
			}
			outage, unknown = outage || impact.Outage, unknown || impact.Kind == plan.UnknownDisruption
			d.expected = d.expected || impact.Grade == plan.Expected
			if ledger := ledgers[impact.Kind]; ledger != nil {
				ledger.add(r, call)
			}
			if impact.Kind == plan.Deletion {
				d.deletedClusters += oneIf(call.RPC == string(gke.DeleteCluster))
				d.deletedPools += oneIf(call.RPC != string(gke.DeleteCluster))
			}
		}
		d.restarts, d.outages, d.unknown = d.restarts+oneIf(restarts), d.outages+oneIf(outage), d.unknown+oneIf(unknown)
		for _, call := range r.Repeats {
			d.loops += oneIf(r.Action != plan.NoAction && call.Refusal == "")
		}
	}
	return d
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// alarms are worst first.
func (d disruptions) alarms() []string {
	var alarms []string
	deleted := slices.Concat(some(d.deletedClusters, "cluster"), some(d.deletedPools, "pool"))
	if len(deleted) > 0 {
		nodes := d.deleted.total()
		alarms = append(alarms, "deletes "+strings.Join(deleted, " and ")+unless(nodes.most == 0 || nodes.uncounted, ", with "+nodes.words()))
	}
	if len(d.removed) > 0 {
		alarms = append(alarms, "removes "+d.removed.total().words())
	}
	if len(d.recreated) > 0 {
		alarms = append(alarms, "recreates "+d.recreated.total().words())
	}
	if d.outages > 0 {
		alarms = append(alarms, d.restartWords()+", with an API outage")
	}
	if d.loops > 0 {
		alarms = append(alarms, "repeats "+plan.Plural(d.loops, "call")+" forever")
	}
	if d.unknown > 0 {
		alarms = append(alarms, "unknown impact on "+plan.Plural(d.unknown, "resource"))
	}
	return alarms
}

func (d disruptions) restartWords() string {
	verb := unless(d.surelyRestarts, "probably ") + "restarts "
	if d.restarts == 1 {
		return verb + "the control plane"
	}
	return verb + plan.Plural(d.restarts, "control plane")
}

// nodeCount matches the number in an impact's summary. In a plan file of format 1, only the summary may say "up to".
var nodeCount = lazyregexp.New(`(up to )?\b(\d[\d,]*) nodes?\b`)

// nodeTotal is a number of nodes, which under autoscaling is a range.
type nodeTotal struct {
	fewest, most int
	// uncounted means that there are more, of an unknown number.
	uncounted bool
}

func totalOf(impact plan.Impact) nodeTotal {
	total := nodeTotal{fewest: impact.Nodes - impact.Elastic, most: impact.Nodes}
	if impact.Elastic == 0 && strings.Contains(impact.Summary, "up to") {
		total.fewest = 0 // from a release that did not record the floor
	}
	knownToBeNone := nodeCount().MatchString(impact.Summary) || impact.Kind == plan.Deletion && !strings.HasSuffix(impact.Summary, "its nodes")
	total.uncounted = impact.Nodes <= 0 && !knownToBeNone
	return total
}

func (t nodeTotal) plus(other nodeTotal) nodeTotal {
	return nodeTotal{t.fewest + other.fewest, t.most + other.most, t.uncounted || other.uncounted}
}

// larger counts once the nodes that two calls both reach.
func (t nodeTotal) larger(other nodeTotal) nodeTotal {
	return nodeTotal{max(t.fewest, other.fewest), max(t.most, other.most), t.uncounted || other.uncounted}
}

func (t nodeTotal) words() string {
	switch {
	case t.uncounted:
		return "nodes"
	case t.fewest == 0 && t.most > 0:
		return "up to " + plan.Plural(t.most, "node")
	}
	return plan.Size{Min: t.fewest, Max: t.most}.Nodes()
}

// nodeLedger holds nodes by cluster and pool. A call to the whole cluster is under the pool "".
type nodeLedger map[plan.Target]map[string]nodeTotal

func (l nodeLedger) add(r *plan.Resource, call plan.Call) {
	cluster, pool := clusterOf(r), gke.PoolOf(call)
	if l[cluster] == nil {
		l[cluster] = map[string]nodeTotal{}
	}
	if pool != "" {
		pool += " " + r.ID // which tells apart pools whose names are not known
	}
	l[cluster][pool] = l[cluster][pool].larger(totalOf(call.Impact))
}

func (l nodeLedger) total() (total nodeTotal) {
	for _, pools := range l {
		var singly nodeTotal
		for name, nodes := range pools {
			if name != "" {
				singly = singly.plus(nodes)
			}
		}
		total = total.plus(singly.larger(pools[""]))
	}
	return total
}
