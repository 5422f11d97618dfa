package roots

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/pipeline"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// inPipelines returns the deployments that the pipelines make of a folder. A run that gives no value declares none.
func (s *side) inPipelines(dir string) (found []*deployment) {
	runs := slices.Clone(s.runs[dir])
	// What is applied says more than what is only planned.
	slices.SortStableFunc(runs, func(a, b *run) int { return strings.Compare(a.Operand(0), b.Operand(0)) })
	for _, r := range runs {
		hasUnknownArguments := !pipeline.IsKnown(strings.Join(r.Operands, ""))
		if hasUnknownArguments && len(r.files()) == 0 {
			continue
		}
		d := s.deploymentOf(r)
		if d.variant == "" && len(r.settings) == 0 {
			if len(r.Rest(1, "chdir", "out")) == 0 {
				r.follow()
			}
			continue
		}
		same := slices.IndexFunc(found, func(other *deployment) bool {
			return other.variant == d.variant && jsontree.Equal(other.given(), d.given())
		})
		switch {
		case same >= 0:
			found[same].runs = append(found[same].runs, r)
		case d.repeats(found):
			continue
		default:
			found = append(found, d)
		}
		r.follow()
	}
	tellApart(found)
	return found
}

func (s *side) deploymentOf(r *run) *deployment {
	var values []module.Values
	for _, each := range r.settings {
		given := module.Values{File: each.file}
		if each.file == "" {
			given = module.GivenAt(each.name, cty.StringVal(inTerraformsTerms(each.text)), s.Position(each.at.File, each.at.Line, 0))
			given.FromEnvironment = each.fromEnvironment
		}
		values, s.claimed[each.file] = append(values, given), true
	}
	d := s.newDeployment(r.dir, "", values...)
	d.runs, d.rank, d.root.Guessed = []*run{r}, unit.Sync, r.isGuessed || !r.applies()
	d.foundBy = fmt.Sprintf("%s:%d runs Terraform on it", s.Label(r.File), r.Line)
	if files := r.files(); len(files) > 0 {
		d.variant = files[len(files)-1]
		d.name = nameAfter(r.dir, d.variant)
	}
	if r.workspace != "" && pipeline.IsKnown(r.workspace) {
		d.root.Workspace, d.name = r.workspace, inWorkspace(r.dir, r.workspace)
		d.variant = cmp.Or(d.variant, r.workspace)
	}
	return d
}

func inTerraformsTerms(text string) string {
	return pipeline.ReplaceUnknown(text, func(fingerprint string) string {
		unknown, _ := value.String(value.Unknown(value.Text, fingerprint))
		return unknown
	})
}

// repeats reports whether an earlier deployment makes the same things in GKE, with other values. Planning both
// would look like two owners of one cluster.
func (d *deployment) repeats(earlier []*deployment) bool {
	return d.reach.mayHoldGKE && slices.ContainsFunc(earlier, func(other *deployment) bool {
		return other.variant == d.variant && slices.Equal(other.identities(), d.identities())
	})
}

// tellApart extends the variants and names that several deployments share.
func tellApart(found []*deployment) {
	byVariant := map[string][]*deployment{}
	for _, d := range found {
		byVariant[d.variant] = append(byVariant[d.variant], d)
	}
	for _, twins := range byVariant {
		if len(twins) == 1 {
			continue
		}
		for _, d := range twins {
			mark := cmp.Or(d.root.Workspace, d.distinction(twins))
			d.variant, d.name = d.variant+" "+mark, inWorkspace(strings.Split(d.name, "@")[0], mark)
		}
	}
}

// distinction returns the name, project or location that only this deployment gives its first cluster or pool. It is
// shown, so it is never the value of a variable, which may be secret.
func (d *deployment) distinction(twins []*deployment) string {
	for _, field := range []string{"name", "project", "location"} {
		own := d.firstResourceHas(field)
		isShared := func(other *deployment) bool { return other != d && other.firstResourceHas(field) == own }
		if own != "" && !slices.ContainsFunc(twins, isShared) {
			return own
		}
	}
	return strconv.Itoa(slices.Index(twins, d) + 1)
}

func (d *deployment) firstResourceHas(field string) string {
	made := d.made().Resources
	if len(made) == 0 {
		return ""
	}
	text, _ := made[0].Attributes[field].(string)
	return text
}

// besideLayout adds the deployments that the layout suggests to those of the pipelines. A run with no variable
// file is left out only where a pipeline applies the root.
func besideLayout(piped, suggested []*deployment) []*deployment {
	isApplied := slices.ContainsFunc(piped, func(d *deployment) bool { return slices.ContainsFunc(d.runs, (*run).applies) })
	found := slices.Clone(piped)
	for _, d := range suggested {
		isRepeated := slices.ContainsFunc(piped, func(other *deployment) bool { return other.variant == d.variant })
		if !isRepeated && (d.variant != "" || !isApplied || d.runsBeside(piped)) {
			found = append(found, d)
		}
	}
	return found
}

// runsBeside reports whether the files that load themselves are a deployment of their own, beside some of the pipelines.
func (d *deployment) runsBeside(piped []*deployment) bool {
	hasFile := func(other *deployment) bool { return d.IsFile(other.variant) }
	return !slices.ContainsFunc(piped, func(other *deployment) bool { return !hasFile(other) }) && d.runsWithoutVarFile(d.dir, piped)
}

// given returns the values that a pipeline gives the deployment.
func (d *deployment) given() (tree []any) {
	for _, each := range d.runs[0].settings {
		tree = append(tree, []any{each.file, each.name, each.text})
	}
	return append(tree, d.root.Workspace)
}

// declaration is all that the pipelines say of the deployment, or nil.
func (d *deployment) declaration() any {
	if len(d.runs) == 0 {
		return nil
	}
	return []any{d.given(), d.options(), d.backends()}
}

func (d *deployment) declaredIn() (files []string) {
	for _, r := range d.runs {
		files = append(files, r.Files()...)
	}
	return files
}

// options stands for the arguments that are not followed, such as -target.
func (d *deployment) options() string {
	var all []string
	for _, r := range d.runs {
		if r.applies() {
			all = append(all, r.Rest(1, "chdir", "out", "var", "var-file")...)
		}
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

// backends stands for where the pipelines keep the state.
func (d *deployment) backends() string {
	var all []string
	for _, r := range d.runs {
		for _, call := range r.earlier {
			all = append(all, call.Values("backend-config")...)
		}
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

// assumedOf returns what a deployment's pipelines do that is not followed. It is a gap where the revisions differ in it.
func (p *pair) assumedOf(d *deployment) (assumed []plan.Gap) {
	if len(d.runs) == 0 {
		return nil
	}
	at := d.Position(d.runs[0].File, d.runs[0].Line, 0)
	if d.options() != "" {
		assumed = append(assumed, plan.Gap{
			Kind: plan.MattersIfEdited, Position: at, Fingerprint: d.options(), Remedy: "Give Terraform's plan with --terraform-plan.",
			Reason: "the pipeline runs Terraform with other options or conditions, which are not followed",
		})
	}
	if p.base != nil && p.head != nil && len(p.base.runs) > 0 && len(p.head.runs) > 0 {
		assumed = append(assumed, plan.Gap{
			Kind: plan.MattersIfEdited, Position: at, Fingerprint: d.backends(), Remedy: "Give Terraform's plan with --terraform-plan.",
			Reason: "the pipeline gives Terraform another backend, whose state may hold other resources",
		})
	}
	return assumed
}
