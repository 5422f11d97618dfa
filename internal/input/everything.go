package input

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/render/plain"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

var everyKind = &krm.Interest{Kind: "*", Role: krm.Workloads, Marker: krm.Words("apiVersion")}

// Everything returns the head's units, which render objects of every kind.
func Everything(pair *source.Pair, options Options) []*unit.Unit {
	c := unit.Compare(pair.Only(pair.Head), nil, options.Config, interests.With(everyKind))
	c.Remote = options.Remote
	found := discover(c, options)
	units := slices.Concat(found.Kubernetes[c.After], plain.Read(c, false).Units[c.After], found.Terraform[c.After])
	parallel.Each(units, func(_ int, u *unit.Unit) { u.Result() })
	return units
}
