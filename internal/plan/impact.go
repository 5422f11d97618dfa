package plan

import "slices"

// Disruption is what a call does to running workloads.
type Disruption string

// The disruptions.
const (
	NoDisruption        Disruption = "none"
	UnknownDisruption   Disruption = "unknown"
	ControlPlaneRestart Disruption = "control-plane-restart"
	NodesRecreated      Disruption = "nodes-recreated"
	NodesRemoved        Disruption = "nodes-removed"
	Deletion            Disruption = "deletion"
)

var mildestFirst = []Disruption{NoDisruption, UnknownDisruption, ControlPlaneRestart, NodesRecreated, NodesRemoved, Deletion}

// WorseThan orders disruptions.
func (d Disruption) WorseThan(other Disruption) bool {
	return slices.Index(mildestFirst, d) > slices.Index(mildestFirst, other)
}

// Timing is when nodes are recreated.
type Timing string

// The timings. An empty one is unconfirmed.
const (
	Now      Timing = "now"
	InWindow Timing = "maintenance-window"
)

// Grade is how well an impact is known.
type Grade string

// The grades.
const (
	Documented   Grade = "documented" // a source says so
	Expected     Grade = "expected"   // it follows from a stated reason
	UnknownGrade Grade = "unknown"
)

// Impact is what one call disrupts.
type Impact struct {
	// Kind is the worst thing that the call does.
	Kind Disruption `json:"kind"`
	// Summary says it in a few words, such as "recreates up to 18 nodes, 1 at a time".
	Summary string `json:"summary"`
	Grade   Grade  `json:"grade,omitempty"`
	// Reason is the ground for the grade, and Source the address of the page that gives it.
	Reason string `json:"reason,omitempty"`
	Source string `json:"source,omitempty"`
	// RestartsControlPlane is also set when Kind is something worse.
	RestartsControlPlane bool `json:"restartsControlPlane,omitempty"`
	// Outage means that the restart takes the Kubernetes API away, as on a zonal cluster.
	Outage bool   `json:"outage,omitempty"`
	When   Timing `json:"when,omitempty"`
	// Nodes is the most nodes affected, or 0 if that is not known.
	Nodes int `json:"nodes,omitempty"`
	// Elastic is how many of Nodes the autoscaler may not be running: the ceiling less the floor.
	Elastic int `json:"elastic,omitempty"`
	// BlueGreen means that a whole new set of nodes runs beside the old one.
	BlueGreen bool `json:"blueGreen,omitempty"`
	// AtOnce is how many nodes are replaced at a time, or 0 if that is not known.
	AtOnce int `json:"atOnce,omitempty"`
	// Assumed means that the numbers rest on the model's defaults.
	Assumed bool `json:"assumed,omitempty"`
}

// NodeCount returns the number that the summary states, if it states one.
func (i Impact) NodeCount() NodeCount { return NodeCount{Count: i.Nodes, AtMost: i.Elastic > 0} }

// Capacity is a pool's or a cluster's size around the change. A side is nil where it does not exist.
type Capacity struct {
	Before *Size `json:"before"`
	After  *Size `json:"after"`
}

// Size counts real nodes, over all zones. Min equals Max without autoscaling.
type Size struct {
	Min int `json:"min"`
	Max int `json:"max"`
	// StartsWith is set for something new that starts with fewer nodes than Min.
	StartsWith *int `json:"startsWith,omitempty"`
	// Zones is 0 for a cluster.
	Zones int `json:"zones,omitempty"`
	// Assumed means that the number of zones is the model's default.
	Assumed bool `json:"assumed,omitempty"`
}
