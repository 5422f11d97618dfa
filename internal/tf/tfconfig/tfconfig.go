// Package tfconfig holds what Terraform source evaluates to: its clusters and pools, and where they were written.
package tfconfig

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// The resource types that are read.
const (
	ClusterType = "google_container_cluster"
	PoolType    = "google_container_node_pool"
)

// IsGKE reports whether a resource type is one of those.
func IsGKE(resourceType string) bool { return resourceType == ClusterType || resourceType == PoolType }

// Config is a root module and its children, evaluated with one set of variables.
type Config struct {
	Resources []*Resource
	// Ground holds the projects and organization policies of the modules that were read, with their attributes alone.
	Ground []*Resource
	State  State
	// Opaque holds the parts of the source that cannot be evaluated. The Resource of each is an address, which covers
	// every instance and resource below it. The empty one is the whole root module.
	Opaque []plan.Gap
	// Unfollowed holds the settings whose effect is not planned.
	Unfollowed settings.Gaps
	Defaults   []Default
	Moves      []Move
	// Blocks holds the resources and calls of the modules that were read, and Removed their removed blocks. Both go by
	// addresses without keys.
	Blocks  map[string]Block
	Removed map[string]Removal
	// Imported holds the addresses of import blocks.
	Imported map[string]bool
	// IsTofu means that only OpenTofu can read the root module.
	IsTofu bool
	// Remarks are what Terraform refuses, or passes over without a word.
	Remarks []Remark
	// Watched holds the value of each reference in a replace_triggered_by, where what it names exists. A base
	// has those of the head's references.
	Watched map[string]any
	// Gone is set at the base where the head has no such deployment.
	Gone bool
	// Releases holds that of each Google provider, by its name.
	Releases map[string]*Release
	// Fault is set, and nothing else is, if the source cannot be read.
	Fault *Fault
}

// Default is what a variable of the environment stands for unless the pipeline sets it. The value is never shown.
type Default struct {
	Variable, Value string
	Position        plan.Position
}

// Block is what a resource or a module call says of all its instances, even if it has none.
type Block struct {
	// Repeat is count, for_each or "".
	Repeat string
	// PreventDestroy and Forget are as in Lifecycle, and are set only for a cluster or a pool.
	PreventDestroy, Forget bool
}

// Removal is a removed block. IsUndecided means that it does not say whether it destroys.
type Removal struct{ Forget, IsUndecided bool }

// Resource is one instance of a cluster or a pool.
type Resource struct {
	Address, Type string
	// Attributes are shaped as in Terraform's plan, where the blocks of a type are a list.
	Attributes jsontree.Object
	// Positions and the fields of Comments go by paths such as node_config[0].tags. The empty path
	// is the resource.
	Positions map[string]plan.Position
	Comments  []krm.Comment
	// Origins returns where the value at such a path comes from, which is worked out on demand. It may be nil.
	Origins   func(path string) []Origin
	Lifecycle Lifecycle
	// Written says how each name in it is written, by path. It also has those that are null, or that repeat no block.
	Written map[string]Form
	// Provider holds the attributes of its provider block, and Release says which provider that is.
	Provider jsontree.Object
	Release  *Release
	// Cluster is the address of the cluster that a pool refers to. ByID means by its id, which is
	// new whenever the cluster is.
	Cluster string
	ByID    bool
	// Subnet holds the attributes of the google_compute_subnetwork that a cluster refers to.
	Subnet jsontree.Object
}

// Lifecycle is a resource's lifecycle block.
type Lifecycle struct {
	CreateBeforeDestroy, PreventDestroy bool
	// Forget is destroy = false.
	Forget bool
	// IgnoreChanges holds paths. The empty path stands for all.
	IgnoreChanges [][]any
	// Triggers are the entries of replace_triggered_by.
	Triggers []Trigger
}

// Trigger is one instance of a resource, or one of its attributes, whose change replaces another resource.
type Trigger struct {
	// Reference is a key of Config.Watched. It is Resource, or an attribute of that.
	Reference, Resource string
}

// Origin is a literal in the user's own files that a value is made from.
type Origin struct {
	Position plan.Position
	// Text tells the literal from another at the other revision. It is never shown.
	Text string
	// Verbatim means that this is the value itself, and not something that it was computed from.
	Verbatim bool
	// Way holds the references that lead here from the resource, such as var.size.
	Way []string
}

// RemarkKind says what a remark is about.
type RemarkKind int

// The kinds of remark.
const (
	// Refused is a failed validation or precondition, or a module call that does not suit its module.
	Refused RemarkKind = iota
	// Failing is an expression that fails with the values that the files give.
	Failing
	// Dropped is a value that no variable, or no attribute of its type, takes.
	Dropped
	// Misaddressed is a moved, removed or import block that does not suit what is declared.
	Misaddressed
)

// Remark is something about the source that is no part of a resource.
type Remark struct {
	Kind RemarkKind
	// Subject is an address or a variable. With Message, it tells a remark from another at the other revision.
	Subject, Message string
	Position         plan.Position
	// Origins are those of the values that it is about.
	Origins []Origin
	// Doubtful means that it rests on a guess about which values the root module is run with.
	Doubtful bool
}

// Fault is why source cannot be read.
type Fault struct {
	Position plan.Position
	Message  string
	// IsCertain means that every Terraform refuses it, so that it is no limit of gkeplan's.
	IsCertain bool
	// IsBetweenFiles means that two files declare the same name.
	IsBetweenFiles bool
}

// LiteralOf returns where the value at a path is written as it is, and false if it is computed.
func (r *Resource) LiteralOf(path string) (Origin, bool) {
	if r.Origins != nil {
		for _, origin := range r.Origins(path) {
			if origin.Verbatim {
				return origin, true
			}
		}
	}
	return Origin{}, false
}

// At returns the value at a path, which need not give the index of a block that stands alone.
func (r *Resource) At(path string) any {
	var value any = r.Attributes
	for step := range strings.SplitSeq(path, ".") {
		if blocks, isList := value.([]any); isList && len(blocks) == 1 {
			value = blocks[0]
		}
		value, _ = krm.ValueAt(value, step)
	}
	return value
}
