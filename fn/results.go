package fn

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/snapshot"
	"github.com/gkeplan/gkeplan/internal/unit"
)

const noBaseline = "There is no baseline, so the objects were only linted. For a plan, set base in the function's config or run gkeplan snapshot."

// results returns one self-contained line for each thing in the plan, worst first, because kpt prints
// neither files nor tags and may print only the first four. It also fixes the plan's own positions.
func (p *kptPackage) results(result *plan.Plan, change *unit.Change) sdk.Results {
	r := reporter{locator: p.newLocator(), objects: map[[2]string]*krm.Object{}, deleted: map[*krm.Object]bool{}}
	for _, deployed := range change.Units {
		for _, o := range deployed.Base {
			r.objects[[2]string{deployed.Name, o.ID()}], r.deleted[o] = o, true
		}
		for _, o := range deployed.Head {
			r.objects[[2]string{deployed.Name, o.ID()}], r.deleted[o] = o, false
		}
	}
	r.fromSnapshot = p.ownItem(snapshot.BaselineKind) != nil && (p.disk == nil || p.disk.Base == nil)

	var findings, old, changes sdk.Results
	for i := range result.Findings {
		f := &result.Findings[i]
		if entry := r.finding(f); f.Preexisting {
			old = append(old, entry)
		} else {
			findings = append(findings, entry)
		}
	}
	for _, gap := range result.Incomplete {
		entry := r.about(gap.Unit, gap.Resource, &plan.Position{})
		entry.Severity, entry.Message = sdk.Warning, "[incomplete] "+strings.TrimPrefix(cmp.Or(gap.Resource, gap.File)+": "+gap.Reason, ": ")
		findings = append(findings, entry)
	}
	for _, gap := range result.Unread {
		entry := r.about(gap.Unit, gap.Resource, &plan.Position{})
		entry.Severity, entry.Message = sdk.Info, "[unread] "+gap.File+": "+gap.Reason
		findings = append(findings, entry)
	}
	for _, resource := range result.Resources {
		if entry := r.resource(resource); !result.IsLint() && (resource.Action != plan.NoAction || len(resource.Calls) > 0) {
			changes = append(changes, entry)
		}
	}
	notes := sdk.Results{{Severity: sdk.Info, Message: verdict(result)}}
	if change.Base == "" && result.Live == nil {
		notes = append(notes, &sdk.Result{Severity: sdk.Info, Message: noBaseline})
	}
	results := slices.Concat(findings, notes, changes, old)
	rank := func(entry *sdk.Result) int { return plan.Severity(entry.Severity).Rank() }
	slices.SortStableFunc(results, func(a, b *sdk.Result) int { return rank(b) - rank(a) })
	for _, entry := range results {
		entry.Message = output.Line(entry.Message)
	}
	return results
}

// verdict is the first line of the plan as text.
func verdict(result *plan.Plan) string {
	var text strings.Builder
	_ = output.Text(&text, result, false) // a Builder takes all
	line, _, _ := strings.Cut(text.String(), "\n")
	return line
}

type reporter struct {
	*locator
	// objects are by unit and ID.
	objects      map[[2]string]*krm.Object
	deleted      map[*krm.Object]bool
	fromSnapshot bool
}

// about starts a result, and makes position true.
func (r reporter) about(unitName, id string, position *plan.Position) *sdk.Result {
	entry, index := &sdk.Result{Severity: sdk.Info}, 0
	o := r.objects[[2]string{unitName, id}]
	if o != nil {
		entry.ResourceRef = &sdk.ResourceRef{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, Namespace: o.Namespace}
	}
	if !r.deleted[o] {
		*position, index = r.locate(*position)
	} else if r.fromSnapshot {
		*position = plan.Position{File: position.File}
	}
	if position.File != "" {
		entry.File = &sdk.File{Path: position.File, Index: index}
	}
	return entry
}

func (r reporter) finding(f *plan.Finding) *sdk.Result {
	entry := r.about(f.Unit, f.Resource, &f.Position)
	entry.Message = fmt.Sprintf("[%s] %s", f.Rule.String(), output.Sentence(plan.Finding{Message: f.Message, Remedy: f.Remedy}))
	entry.Tags = map[string]string{"rule": f.Rule.String()}
	if f.Line > 0 {
		entry.Message += fmt.Sprintf(" (%s:%d)", f.File, f.Line)
		entry.Tags["line"] = strconv.Itoa(f.Line)
	} else if f.File != "" {
		entry.Message += " (" + f.File + ")"
	}
	if f.Field != "" && entry.ResourceRef != nil {
		entry.Field = &sdk.Field{Path: f.Field}
	}
	if f.Preexisting {
		entry.Message = "Already in the base: " + entry.Message
		entry.Tags["preexisting"] = string(f.Severity)
	} else {
		entry.Severity = sdk.Severity(f.Severity)
	}
	return entry
}

func (r reporter) resource(resource *plan.Resource) *sdk.Result {
	entry := r.about(resource.Unit, resource.ID, &resource.Position)
	var fields, calls []string
	for i := range resource.Changes {
		_ = r.about(resource.Unit, resource.ID, &resource.Changes[i].Position) // it fixes the position
		fields = append(fields, resource.Changes[i].Field)
	}
	for _, call := range resource.Calls {
		calls = append(calls, call.RPC)
	}
	entry.Message = "[plan] " + string(resource.Action)
	if resource.Outcome != plan.OK {
		entry.Message += ", " + string(resource.Outcome)
	}
	if len(fields) > 0 && resource.Action == plan.Update {
		entry.Message += " (" + strings.Join(fields, ", ") + ")"
	}
	if len(calls) == 0 {
		calls = []string{"no call"}
	}
	entry.Message += ": " + strings.Join(calls, ", ")
	return entry
}
