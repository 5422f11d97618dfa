// Package describe adds to a plan what a reviewer asks beside the calls: what is created and deleted,
// what it runs on and costs, and how much quota it needs.
package describe

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke/prices"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Describer serves one plan. Groups may be described at the same time.
type Describer struct {
	pricer pricer
	quotas *quotaLedger
	// policiesReadCost means that every resource needs its footprint, whether the plan shows it or not.
	policiesReadCost bool
	workloads        *Workloads
	// units holds the name of each that has a cluster or a pool.
	units sync.Map
}

// New takes the config, and the files that it may name. pair may be nil.
func New(cfg *config.Config, pair *source.Pair) (*Describer, error) {
	if pair == nil {
		pair = &source.Pair{}
	}
	table, err := priceTable(cfg, pair.Head)
	if err != nil {
		return nil, err
	}
	quotas, err := newQuotaLedger(cfg)
	if err != nil {
		return nil, err
	}
	d := &Describer{pricer: pricer{table: table, settings: cfg.Prices}, quotas: quotas, policiesReadCost: readsCost(cfg) || readsCost(cfg.AtBase())}
	// New prices must not get a change past a policy on cost.
	if old := cfg.AtBase(); readsCost(old) && (pair.Base != nil || cfg.IsEdited()) {
		if table, err := priceTable(old, pair.Base); err == nil {
			d.pricer = pricer{table: table, settings: old.Prices}
		}
	}
	return d, nil
}

func readsCost(cfg *config.Config) bool {
	return slices.ContainsFunc(cfg.Policies, func(policy config.Policy) bool {
		return strings.Contains(strings.ToLower(policy.Match+policy.Require), "footprint")
	})
}

// priceTable returns a way to the table that a config chooses. The built-in one is read only if it is asked for.
func priceTable(cfg *config.Config, files *source.Tree) (func() *prices.Table, error) {
	const key = "prices.file"
	file := cfg.Prices.File
	if file == "" {
		return prices.BuiltIn, nil
	}
	if files == nil {
		return nil, cfg.Errorf(key, "%s needs the repository's files, which this run does not have", key)
	}
	data, err := files.Read(path.Join(cfg.Dir, file))
	if err != nil {
		return nil, cfg.Errorf(key, "cannot read the prices %s: %w", file, err)
	}
	table, err := prices.Parse(file, data)
	return func() *prices.Table { return table }, err
}

// UseWorkloads has each change described with what it does to the workloads. They may be nil.
func (d *Describer) UseWorkloads(workloads *Workloads) { d.workloads = workloads }

// Workloads is called in place of Change on a group that the plan leaves out, but whose workloads are edited.
func (d *Describer) Workloads(group *rulekit.Group) { d.workloads.describe(group) }

// Change is called on each simulated group before the rules read it. shows tells the resources that the plan will list.
func (d *Describer) Change(group *rulekit.Group, shows func(*plan.Resource) bool) {
	d.workloads.describe(group)
	anyShown := false
	for _, r := range group.Resources {
		d.units.LoadOrStore(r.Unit, true)
		shown := shows(r.Resource)
		if shown {
			r.Target = plan.Target(r.Address)
			describeEnds(r)
		}
		if shown || d.policiesReadCost {
			d.pricer.price(r)
		}
		anyShown = anyShown || shown
	}
	if anyShown || group.Compared || d.quotas.hasLimits() {
		d.quotas.record(group)
	}
}

// Baseline is called on what the base alone would have led to, so that the rules find there what they find in the change.
func (d *Describer) Baseline(group *rulekit.Group) {
	for _, r := range group.Resources {
		if d.policiesReadCost {
			d.pricer.price(r)
		}
	}
}

// Plan is called on the assembled plan, and returns the findings that take a view of all of it.
func (d *Describer) Plan(p *plan.Plan) []plan.Finding {
	for range d.units.Range {
		p.Units++
	}
	p.Workloads = d.workloads.count()
	var total plan.Footprints
	for _, r := range p.Resources {
		if r.Footprint != nil {
			total = total.Plus(*r.Footprint)
			p.Footprint = &total
		}
	}
	if p.Footprint != nil {
		p.Prices = d.pricer.basis()
	}
	var findings []plan.Finding
	p.Quotas, findings = d.quotas.settle()
	return findings
}
