package rulekit

import (
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
)

// Task simulates declarations that depend on no others, and returns a comparison for each cluster.
type Task func() []Comparison

// Comparison is one group with the change and without it.
type Comparison struct {
	// Baseline is what the base alone would have led to, or nil.
	Change, Baseline *Group
	// Untouched means that the change does not reach the group, so that Baseline is Change.
	Untouched bool
	// ForWorkloads means that the group is simulated only because its workloads are edited.
	ForWorkloads bool
}

// Site is what one unit declares of one cluster, whether a task simulates it or not.
type Site struct {
	Unit    string
	Address gke.Address
	// HasCluster is false where it declares only pools.
	HasCluster bool
	// IsReached means that the change may reach it, and IsPlanned that Task is among the work's.
	IsReached, IsPlanned bool
	Task                 Task
}

// Work is what the controllers make of the input.
type Work struct {
	// Tasks are independent of each other, and in a fixed order.
	Tasks []Task
	Sites []Site
	// Findings are those that belong to no group.
	Findings   []plan.Finding
	Incomplete []plan.Gap
	Releases   []plan.Release
	// Failed means that some input could not be read.
	Failed bool
	// Unexamined counts the clusters and pools that no task simulates.
	Unexamined int
}
