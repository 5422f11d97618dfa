package pairing

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/coverage"
	"github.com/gkeplan/gkeplan/internal/krm"
)

// Readers tells the accounting which units read which files. It must be called after Change.
func (p *Paired) Readers() coverage.Readers {
	readers := coverage.Readers{Unreadable: p.unreadable}
	for _, m := range p.matches {
		reader := coverage.Reader{Name: m.name, Base: m.base.unit, Head: m.head.unit, Touched: m.touched, Gap: m.gap}
		reader.ConcernsGKE, reader.IsTerraform = p.concernsGKE(m), m.isTerraform
		if m.touched {
			reader.AlsoRead = slices.Concat(m.base.result.Inputs, m.head.result.Inputs)
			holdsObjects := len(m.base.objects)+len(m.head.objects) > 0
			reader.IsPlanned = holdsObjects && m.holds.Any(krm.GKE) || m.base.result.HoldsGKE() || m.head.result.HoldsGKE() ||
				m.isTerraform && reader.ConcernsGKE || m.isLender
		}
		readers.Units = append(readers.Units, reader)
	}
	return readers
}
