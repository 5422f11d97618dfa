package run

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan"
)

// completeQuotas counts the pools that share a quota with the change, and that a short plan left out.
func (in *job) completeQuotas(result *plan.Plan) error {
	if len(result.Quotas) > 0 && result.Unexamined != (plan.Unexamined{}) {
		change, err := in.change.Widen(result.Quotas)
		if err != nil {
			return err
		}
		wider := *in
		wider.use(change)
		shared, err := wider.plan(nil) // a short plan has no live state
		if err != nil {
			return err
		}
		result.Quotas = shared.Quotas
	}
	if in.pair.InRepository() && !slices.Contains(in.pair.Head.Paths, ".") {
		for i := range result.Quotas {
			result.Quotas[i].Uncounted = append(result.Quotas[i].Uncounted, "pools outside the planned paths")
		}
	}
	return nil
}
