package run

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Units reads the files, and says what they deploy.
func Units(ctx context.Context, options Options) (*plan.Survey, error) {
	pair, err := options.open(ctx)
	if err != nil {
		return nil, err
	}
	defer pair.Close()
	cfg, err := config.Find(pair, options.path(options.ConfigFile))
	if err != nil {
		return nil, err
	}
	in, err := readFor(pair, cfg, options, true)
	if err != nil {
		return nil, err
	}
	survey := &plan.Survey{FormatVersion: plan.SurveyVersion, Units: []plan.Unit{}, PassedOver: []plan.PassedOver{}}
	for _, deployed := range in.change.Units {
		described := describeUnit(deployed, pair.Head)
		if len(described.Resources)+len(described.Unseen) > 0 || len(deployed.Base) > 0 {
			survey.Units = append(survey.Units, described)
		}
	}
	for _, file := range in.change.PassedOver {
		survey.PassedOver = append(survey.PassedOver, plan.PassedOver{File: file.File, Reason: file.Reason})
	}
	survey.Bindings = in.bindings()
	survey.HideSecrets()
	return survey, nil
}

func describeUnit(deployed *unit.Pair, files *source.Tree) plan.Unit {
	u := deployed.Unit
	described := plan.Unit{
		Name: deployed.Name, Dir: files.Display(deployed.Dir), Format: u.Format, FoundBy: u.FoundBy, AppliedBy: u.AppliedBy,
		Touched: deployed.Touched, Inputs: []string{}, Resources: []plan.Declared{},
	}
	result := u.Result()
	for _, name := range slices.Concat(u.Inputs, u.DeclaredIn, result.Inputs) {
		if files.IsFile(name) || files.IsDir(name) {
			described.Inputs = append(described.Inputs, files.Display(name))
		}
	}
	slices.Sort(described.Inputs)
	described.Inputs = slices.Compact(described.Inputs)
	described.Unseen = unseenIn(result)
	for _, o := range deployed.Head {
		if o.IsGKE() {
			described.Resources = append(described.Resources, plan.Declared{ID: o.ID(), Position: o.Position})
			described.ApplyMode = string(cmp.Or(deployed.Settings.ApplyMode, deployed.Applier.Applies(o).Mode))
		}
	}
	if deployed.HeadModule != nil {
		for _, resource := range deployed.HeadModule.Resources {
			described.Resources = append(described.Resources, plan.Declared{ID: resource.Address, Position: resource.Positions[""]})
		}
	}
	return described
}

// unseenIn returns why a unit may deploy more, or other things, than are listed.
func unseenIn(result *unit.Rendered) []string {
	var reasons []string
	if result.Broken != nil {
		reasons = append(reasons, result.Broken.Reason)
	}
	for _, obstacle := range slices.Concat(result.Skipped, result.Assumed) {
		concernsGKE := obstacle.SuggestsGKE || result.HoldsGKE()
		if concernsGKE && obstacle.Kind != plan.MattersIfEdited {
			reasons = append(reasons, obstacle.Reason)
		}
	}
	if module := result.Module; module != nil {
		if module.Fault != nil {
			reasons = append(reasons, module.Fault.Message)
		}
		for _, opaque := range module.Opaque {
			if opaque.SuggestsGKE {
				// A Terragrunt source has no address.
				reasons = append(reasons, strings.TrimPrefix(opaque.Resource+": "+opaque.Reason, ": "))
			}
		}
	}
	return reasons
}
