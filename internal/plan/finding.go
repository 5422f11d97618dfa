package plan

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
)

// Severity is how sure and how bad a finding is.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // it will fail, stick, loop or destroy, on evidence
	Warning Severity = "warning" // probably not meant, disruptive, or resting on an unconfirmed fact
	Info    Severity = "info"    // worth knowing
)

// Rank is higher for a worse severity, and 0 for anything that is not one.
func (s Severity) Rank() int {
	return slices.Index([]Severity{Info, Warning, Error}, s) + 1
}

// Finding is one thing that a reviewer should know.
type Finding struct {
	Rule     ruleid.ID `json:"rule"`
	Severity Severity  `json:"severity"`
	Resource string    `json:"resource,omitempty"`
	Unit     string    `json:"unit,omitempty"`
	// Workload names the object that a change to the resource harms, as Workload.Name does. The position is then that object's.
	Workload string `json:"workload,omitempty"`
	// Field is in the controller's own names, such as spec.nodeConfig.taint[0].effect.
	Field string `json:"field,omitempty"`
	Position
	// Message is one line. It holds no position, so that it is the same at base and head.
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
	// Fault, if set, stands for the message when the base's findings are compared with the head's.
	Fault string `json:"-"`
	// Nodes is the number of nodes that the message states, by which findings that are otherwise alike differ.
	Nodes NodeCount `json:"nodes,omitzero"`
	// Preexisting means that the base already had the finding, so it fails nothing.
	Preexisting bool `json:"preexisting,omitempty"`
	// Fix is set when the remedy is mechanical and safe.
	Fix *Fix `json:"fix,omitempty"`
}

// Fix is one edit to the declaration of a finding's resource. It acts on the finding's Field and
// does exactly one of these.
type Fix struct {
	// Value replaces a scalar.
	Value any `json:"value,omitempty"`
	// Rename gives the key another name.
	Rename string `json:"rename,omitempty"`
	// Remove deletes the key and its value.
	Remove bool `json:"remove,omitempty"`
	// Add puts scalars into the mapping at Field.
	Add map[string]any `json:"add,omitempty"`
	// Moved is a block to add to Terraform's root module. It does not act on Field.
	Moved *Move `json:"moved,omitempty"`
}

// Move holds the two addresses of a moved block.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// SortFindings puts new findings before preexisting ones, and the worst first.
func SortFindings(findings []Finding) {
	age := func(f Finding) int {
		if f.Preexisting {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(age(a), age(b)), cmp.Compare(b.Severity.Rank(), a.Severity.Rank()),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Unit, b.Unit),
			cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Rule.String(), b.Rule.String()), cmp.Compare(a.Message, b.Message))
	})
}

// Fails reports whether a new finding is at or above the threshold. The threshold "never" passes all.
// A gap fails a plan that must be complete, whatever the threshold.
func (p *Plan) Fails(threshold Severity) bool {
	if p.MustBeComplete && len(p.Incomplete) > 0 {
		return true
	}
	return threshold.Rank() > 0 && slices.ContainsFunc(p.Findings, func(f Finding) bool {
		return !f.Preexisting && f.Severity.Rank() >= threshold.Rank()
	})
}
