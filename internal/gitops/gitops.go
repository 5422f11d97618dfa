// Package gitops follows sync objects to what they deploy, to any depth, and works out what becomes of
// those that leave the repository. What a sync object means is its tool's affair.
package gitops

import (
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Tool returns what an object deploys, or nil if it is none of the tool's sync objects. It is called for
// every sync on every plan, so it leaves the work to the unit's Render.
type Tool func(*Scope, *krm.Object) *Sync

// Sync is what one sync object deploys. The tool gives the unit its inputs, rendering and appliers.
type Sync struct {
	*unit.Unit
	// Since, if not nil, is called at head with the same sync at the base, and with the object that made it.
	Since func(before *Sync, object *krm.Object)
	// Own is what the tool keeps for its Since.
	Own any
	// Generates means that it writes the whole of each sync object that it deploys.
	Generates bool
}

type renderer struct {
	*unit.Comparison
	tools []Tool
	// forests are grown for both revisions at once, since each decides part of the other.
	forests func() map[*unit.Revision]*forest
}

// Following returns the format of the tools' sync objects.
func Following(tools ...Tool) func(*unit.Comparison) unit.Renderer {
	return func(c *unit.Comparison) unit.Renderer {
		g := &renderer{Comparison: c, tools: tools}
		g.forests = sync.OnceValue(g.grow)
		return g
	}
}

func (g *renderer) grow() map[*unit.Revision]*forest {
	head := newForest(g.After, g.tools, nil)
	if g.Before == nil {
		assignKeys(head)
		return map[*unit.Revision]*forest{g.After: head}
	}
	base := newForest(g.Before, g.tools, head)
	dropStrandedRoots(base, head)
	assignKeys(base, head)
	reconcile(base, head)
	return map[*unit.Revision]*forest{g.After: head, g.Before: base}
}

func (g *renderer) Units(r *unit.Revision) []*unit.Unit {
	var units []*unit.Unit
	for n := range g.forests()[r].all() {
		for name, note := range n.notes {
			r.Note(name, note)
		}
		units = append(units, n.published())
	}
	return units
}
