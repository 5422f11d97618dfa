package describe

import (
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// step is one edit to what a pool is made of. fields holds parts of the names that any controller has for it.
type step struct {
	fields []string
	take   func(from *nodes, to nodes)
}

var steps = []step{
	{[]string{"machinetype"}, func(from *nodes, to nodes) {
		from.machineType, from.shape, from.series, from.gpus = to.machineType, to.shape, to.series, to.gpus
	}},
	{[]string{"disktype", "bootdisk"}, func(from *nodes, to nodes) { from.diskType = to.diskType }},
	{[]string{"sizegb", "bootdisk"}, func(from *nodes, to nodes) { from.diskGiB = to.diskGiB }},
}

var sizeFields = []string{"nodecount", "locations", "autoscaling"}

// shareAmongChanges gives each change of an update its part of the difference in cost: the machine, the disk
// and the zones are changed at the old size, and what remains is the size's. The parts add up to the whole.
func (p pricer) shareAmongChanges(r *rulekit.Resource) {
	remaining, known := r.Footprint.Difference()
	if !known || remaining.IsZero() || len(r.Changes) == 0 {
		return
	}
	for _, pair := range r.Pools() {
		if pair.Before == nil || pair.After == nil {
			continue
		}
		current, goal := nodesOf(pair.Before, r.Address.Location), nodesOf(pair.After, r.Address.Location)
		for _, step := range steps {
			before := p.ofNodes(current).USDPerMonth
			step.take(&current, goal)
			part := p.ofNodes(current).USDPerMonth.Minus(before)
			charge(r.Changes, part, step.fields)
			remaining = remaining.Minus(part)
		}
		if current.size = inZonesOf(pair.After, pair.Before, r.Address.Location); current.size != nil {
			unmoved := current
			unmoved.size = pair.Before.Size(r.Address.Location)
			part := p.ofNodes(current).USDPerMonth.Minus(p.ofNodes(unmoved).USDPerMonth)
			charge(r.Changes, part, []string{"locations"})
			remaining = remaining.Minus(part)
		}
	}
	charge(r.Changes, plan.Range{Min: remaining.Min}, slices.Concat([]string{"minnodecount"}, sizeFields))
	charge(r.Changes, plan.Range{Max: remaining.Max}, slices.Concat([]string{"maxnodecount"}, sizeFields))
}

// inZonesOf returns the size that a pool would have in another's zones.
func inZonesOf(other, pool *gke.Pool, location string) *plan.Size {
	moved := *pool
	moved.Object = maps.Clone(pool.Object)
	moved.Object["locations"] = other.Object["locations"]
	return moved.Size(location)
}

// charge adds to the cost of the change that is named most like the first of fields.
func charge(changes []plan.Change, dollars plan.Range, fields []string) {
	for _, part := range slices.Concat(fields, []string{""}) {
		for i, change := range changes {
			if isSent(change, part) {
				changes[i].USDPerMonth = change.USDPerMonth.Plus(dollars)
				return
			}
		}
	}
	changes[0].USDPerMonth = changes[0].USDPerMonth.Plus(dollars)
}

// isSent reports whether a call carries a change to a field whose name has a part, in either controller's spelling.
func isSent(change plan.Change, part string) bool {
	name := strings.ToLower(strings.ReplaceAll(change.Field, "_", ""))
	isFree := strings.HasSuffix(name, "locationpolicy") // it is in autoscaling, and sizes nothing
	return change.Call > 0 && !isFree && strings.Contains(name, part)
}

// resizes reports whether a change alters how many machines there may be, or which.
func resizes(change plan.Change) bool {
	parts := slices.Concat(sizeFields, []string{"machinetype"})
	return slices.ContainsFunc(parts, func(part string) bool { return isSent(change, part) })
}

// Withhold takes back the savings of a group's resources that the change will not bring about: all of them if
// it fails or sends nothing, and else those that wait for someone to act.
func Withhold(group *rulekit.Group, fails bool) {
	sends := slices.ContainsFunc(group.Resources, func(r *rulekit.Resource) bool { return len(r.AllCalls()) > 0 })
	for _, r := range group.Resources {
		saves := sends && !fails && !r.HeldBack
		if r.Footprint == nil || saves {
			continue
		}
		before, after := r.Footprint.Before, &r.Footprint.After
		difference := after.USDPerMonth.Minus(before.USDPerMonth)
		if difference.Min >= 0 && difference.Max >= 0 {
			continue
		}
		after.USDPerMonth = before.USDPerMonth.Plus(plan.Range{Min: max(difference.Min, 0), Max: max(difference.Max, 0)})
		if after.USDPerMonth == before.USDPerMonth && !after.MachinesUnpriced {
			*after = before
		}
		for i := range r.Changes {
			r.Changes[i].USDPerMonth = plan.Range{}
		}
	}
}
