package output

import (
	"testing"

	"github.com/gkeplan/gkeplan/internal/plan"
)

func TestMachinesThatAreNotKnownAreNotCountedAsNone(t *testing.T) {
	known := plan.Footprint{VCPUs: plan.Range{Min: 4, Max: 8}}
	unknown := plan.Footprint{Unpriced: []string{"a pool whose size is not known"}, MachinesUnpriced: true}
	for want, after := range map[string]plan.Footprint{
		"4–8 → 0":            {},
		"4–8 → unknown":      unknown,
		"4–8 → at least 4–8": known.Plus(unknown),
	} {
		got := footprintLines(planOf(costing(known, after)))[0].String()
		if got != "Machines, from minimum to maximum: "+want+" vCPUs." {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
