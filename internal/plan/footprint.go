package plan

import (
	"math"
	"slices"
	"strings"
)

// Range runs from the autoscaling minimum to the maximum. In a difference Min is the change of the minimum
// and Max that of the maximum, so either may be the larger.
type Range struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// Plus adds each end.
func (r Range) Plus(other Range) Range {
	return Range{Min: tidy(r.Min + other.Min), Max: tidy(r.Max + other.Max)}
}

// Minus subtracts each end.
func (r Range) Minus(other Range) Range {
	return r.Plus(Range{Min: -other.Min, Max: -other.Max})
}

// IsZero reports whether both ends are 0.
func (r Range) IsZero() bool { return r == Range{} }

// tidy drops what binary fractions leave behind a sum of decimal ones, a negative zero included.
func tidy(number float64) float64 {
	millionths := math.Round(number * 1e6)
	if millionths == 0 {
		return 0
	}
	return millionths / 1e6
}

// Footprint is what a cluster or a pool runs on, and what that costs at list prices.
type Footprint struct {
	VCPUs       Range `json:"vcpus"`
	MemoryGiB   Range `json:"memoryGiB"`
	GPUs        Range `json:"gpus"`
	USDPerMonth Range `json:"usdPerMonth"`
	// Unpriced lists, in order, what USDPerMonth leaves out. It is never nil.
	Unpriced []string `json:"unpriced"`
	// MachinesUnpriced means that some nodes' machines are among it, and so most of their cost.
	MachinesUnpriced bool `json:"machinesUnpriced,omitempty"`
}

// Plus adds two footprints.
func (f Footprint) Plus(other Footprint) Footprint {
	unpriced := append(append([]string{}, f.Unpriced...), other.Unpriced...)
	slices.Sort(unpriced)
	return Footprint{
		VCPUs:       f.VCPUs.Plus(other.VCPUs),
		MemoryGiB:   f.MemoryGiB.Plus(other.MemoryGiB),
		GPUs:        f.GPUs.Plus(other.GPUs),
		USDPerMonth: f.USDPerMonth.Plus(other.USDPerMonth),
		Unpriced:    slices.Compact(unpriced),

		MachinesUnpriced: f.MachinesUnpriced || other.MachinesUnpriced,
	}
}

// Footprints are those around a change. A side is all zeros where the resource does not exist.
type Footprints struct {
	Before Footprint `json:"before"`
	After  Footprint `json:"after"`
	// UnpricedChange means that the change edits something unpriced, even if the figures stay the same.
	UnpricedChange bool `json:"unpricedChange,omitempty"`
}

// Differ reports whether the change alters what runs, or what it costs.
func (f Footprints) Differ() bool {
	before, after := f.Before, f.After
	sameMachines := before.VCPUs == after.VCPUs && before.MemoryGiB == after.MemoryGiB && before.GPUs == after.GPUs
	return f.UnpricedChange || !sameMachines || before.USDPerMonth != after.USDPerMonth || !slices.Equal(before.Unpriced, after.Unpriced)
}

// Unpriced lists what the difference in cost leaves out. Where nothing differs, that is nothing.
func (f Footprints) Unpriced() []string {
	if !f.Differ() {
		return nil
	}
	return f.Before.Plus(f.After).Unpriced
}

// Plus adds each side.
func (f Footprints) Plus(other Footprints) Footprints {
	return Footprints{Before: f.Before.Plus(other.Before), After: f.After.Plus(other.After), UnpricedChange: f.UnpricedChange || other.UnpricedChange}
}

// Difference is the change in US dollars a month. It fails where machines that were priced give way to
// ones that are not, or the reverse, since the difference would then count those as free.
func (f Footprints) Difference() (Range, bool) {
	losesPrice := f.After.MachinesUnpriced && !f.Before.MachinesUnpriced && f.Before.VCPUs.Max > 0
	gainsPrice := f.Before.MachinesUnpriced && !f.After.MachinesUnpriced && f.After.VCPUs.Max > 0
	if losesPrice || gainsPrice {
		return Range{}, false
	}
	return f.After.USDPerMonth.Minus(f.Before.USDPerMonth), true
}

// Prices says which prices a plan's costs are in.
type Prices struct {
	// Date is the day of the list prices, as YYYY-MM-DD.
	Date string `json:"date"`
	// File is empty for the built-in table.
	File            string  `json:"file,omitempty"`
	DiscountPercent float64 `json:"discountPercent,omitempty"`
}

// CostDifference is the change in US dollars a month, at minimum and at maximum size, of the resources
// whose costs can be compared. It fails for a plan that has none.
func (p *Plan) CostDifference() (total Range, priced bool) {
	for _, r := range p.Resources {
		if r.Footprint == nil {
			continue
		}
		difference, compares := r.Footprint.Difference()
		total, priced = total.Plus(difference), priced || compares
	}
	return total, priced
}

// ChangedFootprint sums the footprints that the change alters.
func (p *Plan) ChangedFootprint() (total Footprints, changes bool) {
	for _, r := range p.Resources {
		if r.Footprint != nil && r.Footprint.Differ() {
			total, changes = total.Plus(*r.Footprint), true
		}
	}
	return total, changes
}

// Unpriced lists what CostDifference leaves out.
func (p *Plan) Unpriced() []string {
	var unpriced []string
	for _, r := range p.Resources {
		if r.Footprint != nil {
			unpriced = append(unpriced, r.Footprint.Unpriced()...)
		}
	}
	slices.Sort(unpriced)
	return slices.Compact(unpriced)
}

// Quota is what the pools need of one machine family or GPU model in one region of a project, at their
// maximum sizes. Before, After and Peak are of the pools that change.
type Quota struct {
	Project string `json:"project"`
	Region  string `json:"region"`
	// Family is a machine series, such as n2, or an accelerator, such as nvidia-l4.
	Family string `json:"family"`
	// Unit is vCPUs or GPUs.
	Unit   string  `json:"unit"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Peak is the most that is needed at once while the change rolls out.
	Peak float64 `json:"peak"`
	// Others is what the unchanged pools may use.
	Others float64 `json:"others,omitempty"`
	// Uncounted lists the pools of the repository that may use more of it.
	Uncounted []string `json:"uncounted,omitempty"`
	// Limit is set where the config states the quota.
	Limit *float64 `json:"limit,omitempty"`
}

// Exceeded reports whether the peak, beside the unchanged pools, passes a stated limit.
func (q Quota) Exceeded() bool { return q.Limit != nil && q.Peak+q.Others > *q.Limit }

// FamilyName writes a series as Google does, such as N2.
func (q Quota) FamilyName() string {
	if strings.Contains(q.Family, "-") {
		return q.Family
	}
	return strings.ToUpper(q.Family)
}
