package output

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// dollars writes a difference, with cents only below $10.
func dollars(amount float64) string {
	digits := plan.Number(math.Round(math.Abs(amount)))
	if math.Abs(amount) < 10 {
		digits = fmt.Sprintf("%.2f", math.Abs(amount))
	}
	switch {
	case amount > 0:
		return "+$" + digits
	case amount < 0:
		return "−$" + digits
	}
	return "±$0"
}

func dollarRange(difference plan.Range) string {
	if difference.Min == difference.Max {
		return dollars(difference.Max)
	}
	if difference.Min == 0 {
		return "up to " + dollars(difference.Max)
	}
	if difference.Max == 0 {
		return "at minimum size " + dollars(difference.Min)
	}
	return dollars(difference.Min) + " to " + dollars(difference.Max)
}

// costVerdict is empty where the cost stays the same.
func costVerdict(p *plan.Plan) []string {
	total, changes := p.ChangedFootprint()
	if !changes {
		return nil
	}
	difference, _ := p.CostDifference()
	unpriced := len(total.Before.Unpriced)+len(total.After.Unpriced) > 0
	return nonEmpty(costWords(difference, unpriced, " a month"))
}

// costWords is empty where the cost stays the same.
func costWords(difference plan.Range, unpriced bool, period string) string {
	if difference.IsZero() {
		return unless(!unpriced, "an unpriced change in cost")
	}
	return dollarRange(difference) + period + unless(!unpriced, ", and unpriced parts")
}

func footprintLines(p *plan.Plan) []phrase {
	total, changes := p.ChangedFootprint()
	if !changes {
		return nil
	}
	before, after := total.Before, total.After
	amount := func(old, now plan.Range, unit string) string {
		if old.IsZero() && now.IsZero() {
			return ""
		}
		ends := slices.Compact([]string{counted(old, before.MachinesUnpriced), counted(now, after.MachinesUnpriced)})
		return strings.Join(ends, " → ") + " " + unit
	}
	amounts := nonEmpty(amount(before.VCPUs, after.VCPUs, "vCPUs"), amount(before.MemoryGiB, after.MemoryGiB, "GiB"), amount(before.GPUs, after.GPUs, "GPUs"))
	var lines []phrase
	if len(amounts) > 0 {
		lines = append(lines, own("Machines, from minimum to maximum: "+strings.Join(amounts, "; ")+"."))
	}
	if prices := p.Prices; prices != nil {
		discount := unless(prices.DiscountPercent == 0, ", less "+plan.Number(prices.DiscountPercent)+"%")
		lines = append(lines, concat(own("Costs are list prices of "), join(" from ", said(prices.Date), code(prices.File)), own(discount+".")))
	}
	unpriced := before.Plus(after).Unpriced
	if len(unpriced) > 0 {
		lines = append(lines, concat(own("Unpriced: "), said(strings.Join(unpriced, "; ")), own(".")))
	}
	return lines
}

// counted writes an amount. Where some machines have no price, their type or number may be unknown, and so left out of it.
func counted(amount plan.Range, mayLackMachines bool) string {
	if mayLackMachines && amount.IsZero() {
		return "unknown"
	}
	return unless(!mayLackMachines, "at least ") + plan.Span(amount.Min, amount.Max)
}

func quotaLines(quotas []plan.Quota) []phrase {
	var lines []phrase
	for _, q := range quotas {
		where := q.Region + unless(!gke.Known(q.Project), " of "+q.Project)
		line := concat(own(unless(len(q.Uncounted) == 0, "at least ")+plan.Number(q.Peak+q.Others)+" "), said(q.FamilyName()+" "+q.Unit+" in "+where))
		if q.Limit != nil {
			line = concat(line, own(", of a quota of "+plan.Number(*q.Limit)))
		}
		sizes := fmt.Sprintf(" (%s before, %s after)", plan.Number(q.Before), plan.Number(q.After))
		if q.Others > 0 {
			sizes = fmt.Sprintf(": %s for the pools that change%s, and %s for the others", plan.Number(q.Peak), sizes, plan.Number(q.Others))
		}
		line = concat(line, own(sizes))
		if len(q.Uncounted) > 0 {
			line = concat(line, own("; not counted: "), said(strings.Join(q.Uncounted, ", ")))
		}
		lines = append(lines, line)
	}
	return lines
}

// QuotaLines says in Markdown what is needed of each quota.
func QuotaLines(quotas []plan.Quota) []string {
	var lines []string
	for _, line := range quotaLines(quotas) {
		lines = append(lines, prose(line.String()))
	}
	return lines
}
