package tfconfig

import (
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

// Release is the release of one provider that a root module is run with.
type Release struct {
	releases.Choice
	// Positions are those of the constraints on it, the root module's first.
	Positions []plan.Position
}

// Form is how a name is written in a resource, of which a release may accept only one way.
type Form int

// The forms. JSON has one syntax for the other two.
const (
	AsArgument Form = iota
	AsBlock
	AsJSON
)
