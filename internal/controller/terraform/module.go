package terraform

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// splitSource divides a root module into groups.
func (d *deployment) splitSource(root *unit.Pair) simulate.Split {
	var split simulate.Split
	base, head := root.BaseModule, root.HeadModule
	if head.Fault != nil {
		return d.reportFault(root)
	}
	if !d.compared {
		base = &tfconfig.Config{}
	}
	if base.Fault != nil {
		split.Incomplete = append(split.Incomplete, plan.Gap{Unit: d.name, Position: base.Fault.Position,
			Reason: "the module is compared with itself, because its base cannot be read: " + base.Fault.Message,
			Remedy: "Review this change by hand. The next one is planned in full."})
		base = head
	}
	base = moved(base, head)
	split.Incomplete = append(split.Incomplete, d.opaqueGaps(base, head)...)
	if root.Touched || !d.compared {
		split.Incomplete = append(split.Incomplete, d.settingGaps(base, head)...)
		split.Incomplete = append(split.Incomplete, d.stateGaps(base, head)...)
	}
	split.Findings = append(d.reportRemarks(base, head), d.reportConstraints(root.BaseModule, head)...)
	// What one revision cannot see must look neither new nor deleted.
	opaque := slices.Concat(head.Opaque, base.Opaque)
	d.basePolicies, d.headPolicies = policiesOf(base), policiesOf(head)
	for _, group := range d.partition(base, head, opaque) {
		split.Groups = append(split.Groups, group.outline())
	}
	split.Findings = append(split.Findings, d.deletedProjects(base, head, split.Groups)...)
	return split
}

func (d *deployment) reportFault(root *unit.Pair) simulate.Split {
	fault, old := root.HeadModule.Fault, root.BaseModule.Fault
	finding := plan.Finding{Rule: ruleid.UnreadableFile, Unit: d.name, Position: fault.Position, Message: fault.Message,
		Remedy: "Fix the file; terraform validate may say more."}
	if !d.compared && holdsAlternatives(root) {
		finding.Severity, finding.Remedy = plan.Warning, "If these files are never run together, exclude their folder in .gkeplan.yaml."
		gap := plan.Gap{Unit: d.name, Position: fault.Position, Reason: "the examples in this folder cannot be read as one root module", Remedy: finding.Remedy}
		return simulate.Split{Findings: []plan.Finding{finding}, Incomplete: []plan.Gap{gap}}
	}
	isBesideFault := func(name string) bool { return path.Dir(d.files.Head.Display(name)) == path.Dir(fault.Position.File) }
	isEdited := root.Touched && slices.ContainsFunc(d.files.Changes(), isBesideFault)
	if old == nil || old.Message != fault.Message || isEdited {
		return simulate.Split{Findings: []plan.Finding{finding}, Failed: true}
	}
	// The change neither made the fault nor had a reason to fix it.
	finding.Preexisting, finding.Severity = true, plan.Warning
	split := simulate.Split{Findings: []plan.Finding{finding}}
	if root.Touched && !fault.IsCertain {
		split.Incomplete = []plan.Gap{{
			Unit: d.name, Position: fault.Position, Remedy: "Fix the file, or exclude its folder in .gkeplan.yaml.",
			Reason: "the root module reads what the change edits, and could not be read before it either: " + fault.Message,
		}}
	}
	return split
}

// holdsAlternatives reports whether a folder of examples, which nothing is said to run, has one to a file.
func holdsAlternatives(root *unit.Pair) bool {
	isOnlyFound := root.Unit != nil && root.Unit.Rank == unit.Package
	return isOnlyFound && root.HeadModule.Fault.IsBetweenFiles && strings.HasPrefix(path.Base(root.Dir), "example")
}

func isOpaque(parts []plan.Gap, address string) bool {
	return slices.ContainsFunc(parts, func(part plan.Gap) bool { return jsontree.Within(address, part.Resource) })
}

// opaqueGaps returns the parts that cannot be evaluated and that the change touches. One that holds clusters or
// pools at the other revision needs no other sign of GKE.
func (d *deployment) opaqueGaps(base, head *tfconfig.Config) (gaps []plan.Gap) {
	before, after := byAddress(base.Opaque), byAddress(head.Opaque)
	seen := map[string]bool{}
	for _, gap := range slices.Concat(head.Opaque, base.Opaque) {
		old, current := before[gap.Resource], after[gap.Resource]
		if seen[gap.Resource] || old.Fingerprint == current.Fingerprint {
			continue
		}
		seen[gap.Resource] = true
		isHidden := func(text *tfconfig.Resource) bool { return jsontree.Within(text.Address, gap.Resource) }
		holdsGKE := slices.ContainsFunc(base.Resources, isHidden) || slices.ContainsFunc(head.Resources, isHidden)
		gap.SuggestsGKE = holdsGKE || old.SuggestsGKE || current.SuggestsGKE
		if old.Kind == plan.FetchFailed {
			gap = old
		}
		if gap.IsUnread() && !d.compared {
			continue
		}
		gap.Unit, gap.Reason = d.name, cmp.Or(gap.Resource, d.name)+" is not planned: "+gap.Reason
		gaps = append(gaps, gap)
	}
	return gaps
}

// settingGaps returns the settings that are not followed, in a root module that makes clusters or pools.
func (d *deployment) settingGaps(base, head *tfconfig.Config) (gaps []plan.Gap) {
	if len(base.Resources)+len(head.Resources) == 0 {
		return nil
	}
	found := slices.Concat(head.Unfollowed.Always, base.Unfollowed.Always)
	if len(base.Resources) > 0 && !base.Gone {
		found = slices.Concat(found, head.Unfollowed.EditedSince(base.Unfollowed), editedDefaults(base, head))
	}
	seen := map[string]bool{}
	for _, gap := range found {
		if !seen[gap.Reason] {
			gap.Unit, seen[gap.Reason] = d.name, true
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// editedDefaults returns a gap for each variable of the environment that gets another default, if an unknown
// value of a cluster or a pool changes with it.
func editedDefaults(base, head *tfconfig.Config) (gaps []plan.Gap) {
	for _, given := range head.Defaults {
		isOwn := func(old tfconfig.Default) bool { return old.Variable == given.Variable }
		isSame := func(old tfconfig.Default) bool { return isOwn(old) && old.Value == given.Value }
		if slices.ContainsFunc(base.Defaults, isOwn) && !slices.ContainsFunc(base.Defaults, isSame) {
			gaps = append(gaps, unit.EditedDefault(given.Variable, given.Position))
		}
	}
	if gaps == nil || maps.Equal(unknownsIn(base), unknownsIn(head)) {
		return nil
	}
	return gaps
}

func unknownsIn(config *tfconfig.Config) map[jsontree.Unknown]bool {
	unknowns := map[jsontree.Unknown]bool{}
	for _, text := range config.Resources {
		for _, leaf := range krm.Leaves([]any{text.Attributes, text.Provider}) {
			if unknown, isUnknown := leaf.(jsontree.Unknown); isUnknown {
				unknowns[unknown] = true
			}
		}
	}
	return unknowns
}

func byAddress(parts []plan.Gap) map[string]plan.Gap {
	found := make(map[string]plan.Gap, len(parts))
	for _, part := range parts {
		found[part.Resource] = part
	}
	return found
}

// partition makes a group of each cluster and its pools. Clusters between which a resource moves or
// refers share a group.
func (d *deployment) partition(base, head *tfconfig.Config, opaque []plan.Gap) []*sourceGroup {
	before, after := d.declareAll(base, opaque), d.declareAll(head, opaque)
	links, atBase := clusterLinks{}, map[string]*declaration{}
	for _, old := range before {
		atBase[old.text.Address] = old
	}
	for _, declared := range slices.Concat(before, after) {
		if declared.cluster != nil {
			links.join(declared.address, declared.cluster.address)
		}
		old := atBase[declared.text.Address]
		if old != nil {
			links.join(declared.address, old.address)
		}
	}
	var groups []*sourceGroup
	byCluster := map[gke.Address]*sourceGroup{}
	groupOf := func(declared *declaration) *sourceGroup {
		key := links.first(declared.address)
		if byCluster[key] == nil {
			byCluster[key] = &sourceGroup{deployment: d, base: newRevision(base), head: newRevision(head)}
			groups = append(groups, byCluster[key])
		}
		return byCluster[key]
	}
	for _, declared := range after {
		group := groupOf(declared)
		group.head.add(declared)
	}
	for _, declared := range before {
		group := groupOf(declared)
		group.base.add(declared)
	}
	return groups
}

// clusterLinks leads from each cluster towards the one that stands for its group.
type clusterLinks map[gke.Address]gke.Address

func (l clusterLinks) first(address gke.Address) gke.Address {
	next, linked := l[address.OfCluster()]
	if linked {
		return l.first(next)
	}
	return address.OfCluster()
}

func (l clusterLinks) join(a, b gke.Address) {
	a, b = l.first(a), l.first(b)
	if a != b {
		l[a] = b
	}
}
