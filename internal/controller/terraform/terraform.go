// Package terraform plans google_container_cluster and google_container_node_pool, from Terraform's
// own plan or from source. Either gives instances, which each round applies in Terraform's order.
package terraform

import (
	"path"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/orgpolicy"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

var traits = rulekit.Traits{
	Replaces: true, Plans: true,
	Declaration: "resource", Source: "source", Round: "apply", NameField: "name", ClusterField: "cluster",
	HowToKeep: "To keep it running, put a removed block with destroy = false in its place.",
}

// Controller is Terraform, with what it needs besides the source.
type Controller struct {
	// Files and Config place the plans.
	Files  *source.Pair
	Config *config.Config
	// Settings go over the config's.
	Settings config.Settings
	Plans    []*PlanFile
	// EnvironmentProject is the project that the provider takes from its environment, which a plan does not record.
	EnvironmentProject string
}

// deployment is one deployment of a root module.
type deployment struct {
	name               string
	settings           config.Settings
	environmentProject string
	placeholders       placeholders
	// compared means that there is a base.
	compared bool
	// files may be nil.
	files *source.Pair
	// basePolicies and headPolicies are the organization policies that it declares.
	basePolicies, headPolicies []orgpolicy.Policy
	// refused means that terraform plan fails for the whole root module.
	refused bool
}

// Traits implements simulate.Controller.
func (Controller) Traits() rulekit.Traits { return traits }

// Split implements simulate.Controller. It takes each plan file, and each root module that none of
// them was made from.
func (c Controller) Split(change *unit.Change, _ *gke.Live) simulate.Split {
	var split simulate.Split
	compared := change.Base != "" && !change.Partial
	roots := filter(change.Units, func(pair *unit.Pair) bool { return pair.HeadModule != nil })
	for _, file := range c.Plans {
		dir := path.Dir(c.Files.Name(file.name))
		root := &unit.Pair{Name: file.name, Dir: dir, BaseModule: &tfconfig.Config{}, HeadModule: &tfconfig.Config{},
			Settings: c.Settings.Over(c.Config.SettingsFor(dir))}
		index := file.rootAmong(roots, dir)
		if index >= 0 {
			root = roots[index]
			roots = slices.Delete(roots, index, index+1)
		}
		split.Incomplete = append(split.Incomplete, file.gaps(root.Name)...)
		split.Groups = append(split.Groups, c.deployment(root, compared).groupOfPlan(file, root.BaseModule, root.HeadModule))
	}
	parts := parallel.Map(roots, func(root *unit.Pair) simulate.Split { return c.deployment(root, compared).splitSource(root) })
	for _, part := range parts {
		split.Add(part)
	}
	return split
}

func (c Controller) deployment(root *unit.Pair, compared bool) *deployment {
	return &deployment{name: root.Name, settings: root.Settings, environmentProject: c.EnvironmentProject,
		placeholders: placeholders{}, compared: compared, files: c.Files}
}

// rootAmong finds the root module that a plan was made from, or returns -1. It is the one in whose
// folder the plan lies, or else the one that declares most of it.
func (p *PlanFile) rootAmong(roots []*unit.Pair, dir string) int {
	best, bestScore := -1, 0
	for n, root := range roots {
		score := p.likeness(root)
		// With no base, a plan that only deletes has nothing in common with its source.
		isEmpty := len(root.HeadModule.Resources) == 0 && root.HeadModule.Fault == nil
		isOnlyCandidate := len(roots) == 1 && len(p.changes) > 0
		if isOnlyCandidate && isEmpty {
			score = max(score, 1)
		}
		if score > 0 && root.Dir == dir {
			score += 4 * len(p.changes) // more than likeness can give
		}
		if score > bestScore {
			best, bestScore = n, score
		} else if score == bestScore {
			best = -1
		}
	}
	return best
}

// likeness counts the plan's resources that a root declares, and their names, locations and projects that agree.
func (p *PlanFile) likeness(root *unit.Pair) (score int) {
	for _, change := range p.changes {
		text, _ := textOf(root.HeadModule, change.Address)
		if text == nil {
			text, _ = textOf(root.BaseModule, change.Address)
		}
		if text != nil {
			score += 1 + agreements(change, text)
		} else if isOpaque(root.HeadModule.Opaque, change.Address) {
			score++
		}
	}
	return score
}

func agreements(change *tfjson.ResourceChange, text *tfconfig.Resource) (count int) {
	for _, name := range []string{"name", "location", "project"} {
		planned := firstTextOrUnknown(jsontree.Get(change.Change.After, name), jsontree.Get(change.Change.Before, name))
		if planned != nil && planned == firstTextOrUnknown(text.Attributes[name], text.Provider[name]) {
			count++
		}
	}
	return count
}
