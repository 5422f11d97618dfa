package run

import (
	"os"
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// completeQuotas counts the pools that share a quota with the change, and that a short plan left out.
func (in *job) completeQuotas(result *plan.Plan) error {
	if len(result.Quotas) > 0 && result.Unexamined != (plan.Unexamined{}) {
		change, err := in.change.Widen(unit.Reach{Sharing: result.Quotas})
		if err != nil {
			return err
		}
		wider := *in
		wider.use(change)
		wider.workloads = nil
		shared, err := wider.plan(nil) // a short plan has no live state
		if err != nil {
			return err
		}
		result.Quotas = shared.Quotas
	}
	if in.seesPartOfRepository() {
		for i := range result.Quotas {
			result.Quotas[i].Uncounted = append(result.Quotas[i].Uncounted, "pools outside the planned paths")
		}
	}
	return nil
}

// seesPartOfRepository is false where the base is a folder or a file, since the two sides are then trees of their own.
func (in *job) seesPartOfRepository() bool {
	_, notOnDisk := os.Stat(in.path(in.Base))
	return in.pair.InRepository() && notOnDisk != nil && !slices.Contains(in.pair.Head.Paths, ".")
}
