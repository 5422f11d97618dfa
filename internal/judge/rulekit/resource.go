// Package rulekit defines what a rule is and what it reads, and runs rules.
package rulekit

import (
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/orgpolicy"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Controller is what turns a declaration into calls.
type Controller string

// The controllers.
const (
	ConfigConnector Controller = "Config Connector"
	Terraform       Controller = "Terraform"
)

// Group is one GKE cluster and every resource of one unit that manages a part of it.
type Group struct {
	Settings config.Settings
	// Cluster is its address after the change.
	Cluster gke.Address
	// Before and After are the cluster around the change, or nil where it does not exist. A resource
	// that is rejected, stuck or waiting has left After as it was.
	Before, After *gke.Cluster
	// Live is all the live state that was given, or nil.
	Live *gke.Live
	// Declares reports whether any unit declares a cluster or a pool. It may be nil.
	Declares func(gke.Address) bool
	// Compared means that there is a base, so that what is new is really created.
	Compared bool
	// Neighbours lists the clusters that the revision declares on a network, the group's own too. It may be nil.
	Neighbours func(network string) []Neighbour
	// Policies are the declared organization policies that hold in the cluster's project.
	Policies  []orgpolicy.Policy
	Resources []*Resource
	// Incomplete is what the plan of this group could not see.
	Incomplete []plan.Gap

	shared sync.Map
}

// Shared returns what compute gives, and computes it once for a group and a key. It keeps a question that each
// pool asks of all the others from costing the square of their number.
func Shared[K comparable, V any](g *Group, key K, compute func() V) V {
	stored, found := g.shared.Load(key)
	if !found {
		stored, _ = g.shared.LoadOrStore(key, compute())
	}
	return stored.(V)
}

// Neighbour is a cluster as some unit declares it.
type Neighbour struct {
	Unit, ID string
	Address  gke.Address
	// Stated holds only the parts that give its address ranges.
	Stated jsontree.Object
}

// Resource is one planned cluster or pool.
type Resource struct {
	*plan.Resource
	// Controller is its name, for a team's own policies. A rule of the catalogue asks Traits.
	Controller Controller
	Traits     Traits
	// ApplyMode is how its object reaches Kubernetes: as stated, or else as its sync does it. It may be empty.
	ApplyMode config.ApplyMode
	// HeldBack means that its calls wait for someone to act, as under a suspended sync.
	HeldBack bool
	// MayNotRun means that admission refuses or holds up its declaration at the base.
	MayNotRun bool
	// Removal says in a few words why the resource is deleted, such as "removing the manifest".
	// HowToKeep is the remedy for that deletion, if it is not meant.
	Removal, HowToKeep string
	// Keeper is that remedy as an edit, if it is mechanical.
	Keeper  *plan.Fix
	Address gke.Address
	Group   *Group
	// Before and After are the resource's own GKE object, defaults included, or nil.
	Before, After jsontree.Object
	// Stated is the declaration in the API's shape, as a create request would carry it: without GKE's
	// defaults, and with values that GKE would drop. It is nil for a resource that goes away or that
	// does not pass its schema.
	Stated jsontree.Object
	// Input and OldInput are the controller's own input at head and base, or nil: the whole
	// Kubernetes object, or Terraform's attributes.
	Input, OldInput jsontree.Object
	// Subnet is a cluster's subnetwork as Compute Engine describes it (ipCidrRange, and
	// secondaryIpRanges with rangeName and ipCidrRange), if the input declares it. OldSubnet is the base's.
	Subnet, OldSubnet jsontree.Object
	// CustomNetwork means that the input declares a cluster's network, and without automatic subnetworks.
	CustomNetwork bool
	Source        Source
	Comments      []krm.Comment
	// WorkloadComments holds those of each workload that a finding names.
	WorkloadComments map[string][]krm.Comment
	// Findings start as those that planning itself came upon. One without a severity, remedy or
	// position takes them from its rule and from Source.
	Findings []plan.Finding
}

// IsNew reports whether Stated is sent whole in a create request, as it is for a replacement too.
func (r *Resource) IsNew() bool { return r.Before == nil || r.Action == plan.Replace }

// Source ties a resource to the text that declares it.
type Source interface {
	// Field maps an API path, such as config.taints[0].effect, to the controller's field or to that
	// of its nearest mapped parent, and reports whether the declaration writes that field.
	Field(apiPath string) (field string, written bool)
	// Locate returns where a controller's field, or its nearest parent, was written.
	Locate(field string) plan.Position
}
