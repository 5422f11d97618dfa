package terraform

import (
	"cmp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Planning from Terraform's plan, which has chosen the actions and holds the refreshed state.

// actionOf fails for actions that are not known, or that lack the state or the values they need.
func actionOf(change *tfjson.Change) (action plan.Action, known bool) {
	has := func(action tfjson.Action) bool { return slices.Contains(change.Actions, action) }
	before, after := jsontree.Child(change.Before, "") != nil, jsontree.Child(change.After, "") != nil
	switch leaves := has(tfjson.ActionDelete) || has(tfjson.ActionForget); {
	case has(tfjson.ActionCreate) && leaves:
		return plan.Replace, before && after
	case has(tfjson.ActionCreate):
		return plan.Create, after
	case leaves:
		return plan.Delete, before
	case has(tfjson.ActionUpdate):
		return plan.Update, before && after
	}
	return plan.NoAction, has(tfjson.ActionNoop) && before && after
}

// plannedGroup is all the clusters and pools of one plan.
type plannedGroup struct {
	*deployment
	file *PlanFile
	// changing holds the instances as planned, and resting as the state has them.
	changing, resting []*instance
}

// groupOfPlan reads a plan beside its source. base and head may be empty.
func (d *deployment) groupOfPlan(p *PlanFile, base, head *tfconfig.Config) *simulate.Group {
	planned := &plannedGroup{deployment: d, file: p}
	group := &simulate.Group{Unit: d.name, Settings: d.settings, Compared: true, Touched: true, Recorded: simulate.World{}, Declarations: planned}
	byAddress := map[string]*instance{}
	for _, change := range p.changes {
		i, e := d.planned(p, change, base, head)
		if i.state != nil {
			i.From = d.placeholders.address(siting{id: i.ID, kind: i.profile.Kind, values: i.state})
			seed(group.Recorded, i, change.Change.Before)
			still := i.atRest(e)
			planned.resting = append(planned.resting, still)
			group.Base = append(group.Base, claimOf(i.ID, i.Schema, still.declared, i.From))
		}
		i.To = i.From
		if i.IsCreated() {
			d.place(p, change, i, byAddress)
		}
		if i.wanted != nil {
			group.Head = append(group.Head, claimOf(i.ID, i.Schema, i.declared, i.To))
		}
		group.Releases = append(group.Releases, describeRelease(i.release, base))
		byAddress[i.ID] = i
		planned.changing = append(planned.changing, i)
	}
	return group
}

// atRest returns the instance as it would be if the plan changed nothing.
func (i *instance) atRest(e evidence) *instance {
	still := newInstance(i.Unit, i.ID, i.Schema, i.text)
	still.release = i.release
	still.Prior, still.From, still.To = i.Prior, i.From, i.From
	still.state, still.wanted = i.state, i.state
	still.declared = declaredIn(i.profile.Root, i.state, i.state, e)
	return still
}

// Admit implements simulate.Declarations. Terraform has done the admitting.
func (g *plannedGroup) Admit(run *simulate.Run) simulate.Actor {
	fallback := plan.Position{File: g.file.name}
	if run.Stage == simulate.Changing {
		return g.newOperator(run, g.changing, fallback)
	}
	// The plan says nothing of what the base would have done.
	resting := g.newOperator(run, g.resting, fallback)
	resting.idle = true
	return resting
}

// textOf finds an instance's source. Another instance of its block still has the right lines.
func textOf(config *tfconfig.Config, address string) (text *tfconfig.Resource, exact bool) {
	for _, candidate := range config.Resources {
		if candidate.Address == address {
			return candidate, true
		}
		if text == nil && tfconfig.BlockOf(candidate.Address) == tfconfig.BlockOf(address) {
			text = candidate
		}
	}
	return text, false
}

// planned turns one change of a plan into an instance.
func (d *deployment) planned(p *PlanFile, change *tfjson.ResourceChange, base, head *tfconfig.Config) (*instance, evidence) {
	text, exact := textOf(head, change.Address)
	oldText, oldExact := textOf(base, cmp.Or(change.PreviousAddress, change.Address))
	release := p.releaseFor(change, head)
	i := newInstance(d.name, change.Address, schemaFor(change.Type, release), cmp.Or(text, oldText))
	i.release = release
	i.takeAction(change)

	e := evidence{hasSource: exact, pending: p.pending}
	block, at := p.blockFor(change)
	if block != nil {
		e.expressions = read(i.profile, p.outline(block.Expressions, at, block.ForEachExpression)).values
	}
	if exact {
		i.New = read(i.profile, text.Attributes).values
		e.source = i.New
	}
	if exact && oldExact {
		i.Old, i.OldSubnet = read(i.profile, oldText.Attributes).values, subnetOf(oldText)
	}
	i.takeValues(change, e, p.name)
	if exact && !oldExact {
		i.explainLeftOn()
	}
	return i, e
}

// takeAction reads what Terraform has decided to do.
func (i *instance) takeAction(change *tfjson.ResourceChange) {
	if change.DeposedKey != "" {
		i.ID += " (deposed " + change.DeposedKey + ")"
	}
	i.Action, _ = actionOf(change.Change)
	i.Prior, i.Adopted = plan.PriorState, change.Change.Importing != nil && i.Action != plan.Replace
	i.createFirst = change.Change.Actions.CreateBeforeDestroy()
	i.forget = slices.Contains(change.Change.Actions, tfjson.ActionForget)
	if change.PreviousAddress != "" && change.PreviousAddress != change.Address {
		i.Changes = append(i.Changes, plan.Change{Field: "address", Before: change.PreviousAddress, After: change.Address,
			Note: "nothing is sent: it moves in Terraform's state"})
	}
}

// takeValues reads the state and the planned values, and compares them.
func (i *instance) takeValues(change *tfjson.ResourceChange, e evidence, file string) {
	before, after := attributesOf(change.Change)
	old, next := read(i.profile, before), read(i.profile, after)
	if i.Action != plan.Create {
		i.state = tidy(i.profile.Root, old.values)
	}
	if i.Action == plan.Delete {
		return
	}
	i.wanted = tidy(i.profile.Root, next.values)
	dropComputed(i.profile.Root, i.wanted, e)
	inherited := i.state
	if i.Action == plan.Replace {
		inherited = nil
	}
	i.declared = declaredIn(i.profile.Root, i.wanted, inherited, e)
	if i.state != nil {
		i.comparePlanned(change)
	}
	dropUnset(old.unmodelled, next.unmodelled)
	i.unmodelled = next.unmodelled
	i.noteUnmodelled(old.unmodelled, file)
}

// dropUnset drops the unmodelled attributes that nobody wrote. The state fills what is not set with
// zeros, and an unknown is most likely an output of a later release.
func dropUnset(old, next jsontree.Object) {
	for _, path := range slices.Concat(jsontree.Keys(old), jsontree.Keys(next)) {
		isOutput := jsontree.IsUnknown(next[path]) && !jsontree.IsHidden(next[path])
		isUnset := jsontree.IsZero(next[path]) && jsontree.IsZero(old[path])
		if isOutput || isUnset {
			delete(next, path)
			delete(old, path)
		}
	}
}

var replacementReasons = map[tfjson.ActionReason]string{
	tfjson.ActionReasonReplaceBecauseTainted: "it is tainted",
	tfjson.ActionReasonReplaceByRequest:      "the plan was made with -replace",
	tfjson.ActionReasonReplaceByTriggers:     "replace_triggered_by asks for it",
}

// comparePlanned finds the changes, and takes Terraform's word for which force a replacement.
func (i *instance) comparePlanned(change *tfjson.ResourceChange) {
	wanted := i.wanted
	if i.Action == plan.Replace {
		wanted = fieldtables.KeepOwnLabels(i.state, wanted) // GKE will put them on the new nodes too
	}
	i.diff = i.profile.Compare(i.state, wanted)
	i.diff.Changes = slices.DeleteFunc(i.diff.Changes, func(c fieldengine.Change) bool {
		// A default is planned only where it is in the planned values.
		onlyDefaulted := c.Before == nil && c.Field.Default != nil && !strings.Contains(c.Source, "[")
		return i.Action == plan.NoAction || onlyDefaulted && jsontree.Get(i.wanted, c.Field.Path) == nil
	})
	for n, c := range i.diff.Changes {
		i.diff.Changes[n].Replaces = i.Action == plan.Replace && slices.ContainsFunc(change.Change.ReplacePaths, func(path any) bool {
			_, field := resolve(i.profile.Root, jsontree.List(path, ""))
			// A list that forces it by its length is named, and its items then do not.
			return jsontree.Within(field, c.Source) || jsontree.Within(c.Source, field) && c.Replaces
		})
	}
	if i.Action == plan.Replace && len(i.forcing()) == 0 {
		i.noteEmptied(change.Change.ReplacePaths)
	}
	if reason := replacementReasons[change.ActionReason]; reason != "" && i.Action == plan.Replace {
		i.Report(ruleid.ForcesReplacement, "", "Terraform replaces the %s because %s", i.Noun(), reason).Remedy = "Check that this is intended."
	}
}

// noteEmptied adds the emptied lists and maps that force a replacement. A plan shows them as left to GKE.
func (i *instance) noteEmptied(replacePaths []any) {
	for _, path := range replacePaths {
		_, source := resolve(i.profile.Root, jsontree.List(path, ""))
		for f := range i.profile.Root.All {
			held := jsontree.Get(i.state, f.Path)
			if f.Source == source && f.Is(fieldengine.Clearable) && held != nil {
				i.diff.Changes = append(i.diff.Changes, fieldengine.Change{Field: f, Source: source, Before: held, Replaces: true})
			}
		}
	}
}

// place finds where a resource is created.
func (d *deployment) place(p *PlanFile, change *tfjson.ResourceChange, i *instance, clusters map[string]*instance) {
	var at *gke.Address
	if i.IsPool() {
		address, byID := p.clusterOf(change)
		if address == "" && i.text != nil && i.text.Address == i.ID {
			address, byID = i.text.Cluster, i.text.ByID
		}
		if i.cluster, i.byID = clusters[address], byID; i.cluster != nil {
			at = &i.cluster.To
		}
	}
	project := p.providerSetting(change, "project")
	if firstTextOrUnknown(project) == nil || jsontree.InDoubt(project) {
		implied := impliedProject(i.wanted)
		if project == nil {
			project = firstTextOrUnknown(i.state["project"], d.settings.Project, d.environmentProject, implied)
		} else {
			project = firstTextOrUnknown(i.state["project"], d.settings.Project, implied, project)
		}
	}
	location := firstTextOrUnknown(defaultLocation(i.release, func(name string) any { return p.providerSetting(change, name) }), i.state["location"])
	i.To = d.placeholders.address(siting{id: i.ID, kind: i.profile.Kind, values: i.wanted, project: project, location: location, cluster: at, byID: i.byID})
}

// impliedProject reads a cluster's project off the values that can name no other. A service account,
// a network or a key may belong to another project.
func impliedProject(cluster jsontree.Object) string {
	if project, found := strings.CutSuffix(jsontree.String(cluster, "workloadIdentityConfig.workloadPool"), ".svc.id.goog"); found {
		return project
	}
	if topic := strings.Split(jsontree.String(cluster, "notificationConfig.pubsub.topic"), "/"); len(topic) == 4 && topic[0] == "projects" {
		return topic[1]
	}
	return ""
}
