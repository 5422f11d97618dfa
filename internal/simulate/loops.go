package simulate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// forecast reads the later rounds: what the second alone sends, and what is sent forever.
func (r *Resource) forecast() {
	second := r.attempts[1]
	if second == nil {
		return
	}
	last := cmp.Or(r.attempts[rounds-1], second)
	if r.Outcome == plan.OK && (r.attempts[rounds-1] != nil || second.Failed) {
		r.Repeats = last.Calls
		r.reportLoops(last)
	}
	if second.Replaces() {
		return
	}
	for _, call := range second.Calls {
		if !r.isRepeated(call) {
			r.Then = append(r.Then, call)
		}
	}
}

// isRepeated reports whether a call that sets the same things, whatever the values, is sent forever.
func (r *Resource) isRepeated(call plan.Call) bool {
	sameKeys := func(a, b jsontree.Object) bool { return slices.Equal(jsontree.Keys(a), jsontree.Keys(b)) }
	return slices.ContainsFunc(r.Repeats, func(repeat plan.Call) bool {
		sameUpdate := sameKeys(jsontree.Child(repeat.Body, "update"), jsontree.Child(call.Body, "update"))
		return repeat.Path == call.Path && sameKeys(repeat.Body, call.Body) && sameUpdate
	})
}

func (r *Resource) reportLoops(last *Attempt) {
	var looping []string
	for _, change := range last.Changes() {
		consequence := r.consequenceOf(change, last)
		if consequence == "" || slices.Contains(looping, change.Source) {
			continue
		}
		looping = append(looping, change.Source)
		finding := r.Report(ruleid.UpdateLoop, change.Source, "%s is sent as %s but reads back as %s, so %s",
			change.Source, r.Shown(change.Field, change.After), r.describeReadBack(change), consequence)
		finding.Message = joinNotes(finding.Message, gke.WhyDerived(r.To, r.After, change.Field.APIPath))
		finding.Remedy, finding.Fix = r.endLoop(change)
		if r.RestsOnGuess(change) {
			finding.Severity = plan.Warning
		}
		r.Quirks.Amend(finding, change)
	}
	// A difference that loops is not drift as well.
	r.Findings = slices.DeleteFunc(r.Findings, func(finding plan.Finding) bool {
		return finding.Rule == ruleid.Drift && slices.Contains(looping, finding.Field)
	})
}

// consequenceOf says what every round does about a difference that lasts, or "" if nothing.
func (r *Resource) consequenceOf(change fieldengine.Change, last *Attempt) string {
	call := last.Carrier(change)
	switch {
	case change.Replaces:
		return "every later " + r.Traits.Round + " replaces the " + r.Noun()
	case call == 0 || last.Replaces():
		return ""
	case last.Failed:
		return "every later " + r.Traits.Round + " tries an update that fails"
	}
	return last.Calls[call-1].RPC + " is sent again on every " + r.Traits.Round
}

func (r *Resource) describeReadBack(change fieldengine.Change) string {
	version, isVersion := gke.ParseVersion(jsontree.String(change.Before, ""))
	if isVersion && !version.Exact() && strings.HasSuffix(strings.ToLower(change.Field.Name), "version") {
		return "a full version with its patch and build"
	}
	return r.Shown(change.Field, change.Before)
}

// LastAttempt returns the record of the last round that worked on the resource, or nil.
func (r *Resource) LastAttempt() *Attempt {
	return cmp.Or(r.attempts[rounds-1], r.attempts[1], r.attempts[0])
}

// endLoop finds the edit that makes a declaration read back as written.
func (r *Resource) endLoop(change fieldengine.Change) (remedy string, fix *plan.Fix) {
	f, sent, held := change.Field, jsontree.Child(change.After, ""), jsontree.Child(change.Before, "")
	switch {
	case f.Type == fieldengine.StringMap && len(held) > len(sent):
		return r.listAdditions(f, sent, held)
	case change.After == nil && gke.WhyDerived(r.To, r.After, f.APIPath) != "":
		return "Set " + f.Key + " to " + r.Shown(f, change.Before) + ".", nil
	case r.New != nil && !r.Declares(r.New, change):
		return "Set " + f.Key + " to what GKE returns, or remove the block around it.", nil
	case jsontree.IsZero(change.Before):
		return r.dropField(f)
	}
	return "Write " + f.Key + " exactly as GKE returns it" + r.orLeaveOut(f) + ".", nil
}

func (r *Resource) listAdditions(f *fieldengine.Field, sent, held jsontree.Object) (remedy string, fix *plan.Fix) {
	added := jsontree.Object{}
	for key, value := range held {
		if sent[key] == nil {
			added[key] = value
		}
	}
	disclosed := r.disclose(f, added)
	remedy = "List what GKE adds too: " + jsontree.Format(disclosed) + "."
	canBeWritten := !jsontree.HasUnknown(added) && jsontree.Equal(disclosed, added)
	if len(sent) == 0 || !canBeWritten {
		return remedy, nil
	}
	return remedy, &plan.Fix{Add: added}
}

// dropField is the remedy for a value that GKE does not keep.
func (r *Resource) dropField(f *fieldengine.Field) (remedy string, fix *plan.Fix) {
	isRequired := func(field *fieldengine.Field) bool { return field.Is(fieldengine.Required) }
	block := r.Schema.Parent(f)
	if isRequired(f) && block.Path != "" {
		return "Remove the block " + block.Key + ": GKE does not keep its " + f.Key + ".", nil
	}
	remedy = "Remove " + f.Key + ": GKE does not keep it."
	// Removing the field is safe only if nothing else in its block is lost with it.
	blockStays := block.Path != "" && slices.ContainsFunc(block.Fields, isRequired)
	if f.Fields == nil && blockStays {
		return remedy, &plan.Fix{Remove: true}
	}
	return remedy, nil
}
