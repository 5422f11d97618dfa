package expr

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// A step is one node of an expression, one part of a value, or 16 bytes of a string.
const (
	baseSteps = 3_000_000
	maxDepth  = 20_000
)

var errStopped = errors.New("the evaluation is past a limit")

// Meter bounds an evaluation. Once that is past a limit, every expression fails at once.
type Meter struct {
	spent, granted, depth int
	// Fault says which limit was passed, and where.
	Fault *tfconfig.Fault
}

// Grant allows more steps, for work that has shown its worth.
func (m *Meter) Grant(steps int) { m.granted += steps }

// Stop ends the evaluation.
func (m *Meter) Stop(at hcl.Range, format string, args ...any) {
	if m.Fault == nil {
		m.Fault = syntax.Faultf(at, format, args...)
	}
}

// Charge counts steps, and fails once there are none left.
func (m *Meter) Charge(steps int, at hcl.Range) error {
	m.spent += steps
	if m.spent > baseSteps+m.granted {
		m.Stop(at, "evaluating the module takes more than the limit of %d steps", baseSteps+m.granted)
	}
	if m.depth > maxDepth {
		m.Stop(at, "references are nested past the limit of %d levels", maxDepth)
	}
	if m.Fault != nil {
		return errStopped
	}
	return nil
}

func (m *Meter) weigh(v cty.Value, at hcl.Range) error {
	if m.Fault != nil {
		return errStopped
	}
	return m.Charge(value.Weigh(v, baseSteps+m.granted-m.spent), at)
}
