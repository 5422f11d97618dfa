// Package provider describes how the Terraform Google provider handles clusters and node pools.
// Config Connector embeds a fork of that provider, and Cluster and Pool describe the fork. Each
// call returns a fresh profile, for its caller to adapt and compile.
package provider

import (
	"github.com/gkeplan/gkeplan/internal/controller"
	"github.com/gkeplan/gkeplan/internal/gke"
)

// Cluster is the profile of google_container_cluster.
func Cluster() *controller.Profile {
	return &controller.Profile{
		Kind: gke.ClusterKind, APIVersion: "v1beta1", Root: block("", 0, clusterFields()...),
		Steps: clusterSteps(), AfterCreate: afterClusterCreate(),
		Finish: finishCluster, Observe: observeCluster, Validate: validateCluster,
	}
}

// Pool is the profile of google_container_node_pool.
func Pool() *controller.Profile {
	return &controller.Profile{
		Kind: gke.PoolKind, APIVersion: "v1beta1", Root: block("", 0, poolFields()...),
		Steps: poolSteps(), Finish: finishPool, Validate: validatePool,
	}
}

// Short names keep a row on one line.
type (
	field = controller.Field
	trait = controller.Trait
)

const (
	required   = controller.Required
	computed   = controller.Computed
	immutable  = controller.Immutable
	oneWay     = controller.OneWay
	unordered  = controller.Unordered
	output     = controller.Output
	unread     = controller.Unread
	unsent     = controller.Unsent
	sendZero   = controller.SendZero
	sendIfSet  = controller.SendIfSet
	sendParent = controller.SendParent
	negated    = controller.Negated
	single     = controller.Single
	alwaysRead = controller.AlwaysRead
	switched   = controller.Switched
	sensitive  = controller.Sensitive

	inline = controller.Inline
	local  = controller.Local
)

func text(name string, traits trait) *field    { return controller.New(name, controller.String, traits) }
func flag(name string, traits trait) *field    { return controller.New(name, controller.Bool, traits) }
func integer(name string, traits trait) *field { return controller.New(name, controller.Int, traits) }
func number(name string, traits trait) *field  { return controller.New(name, controller.Number, traits) }
func texts(name string, traits trait) *field   { return controller.New(name, controller.Strings, traits) }
func mapping(name string, traits trait) *field {
	return controller.New(name, controller.StringMap, traits)
}

func block(name string, traits trait, fields ...*field) *field {
	return controller.New(name, controller.Block, traits, fields...)
}

func blocks(name string, traits trait, fields ...*field) *field {
	return controller.New(name, controller.Blocks, traits, fields...)
}

// toggle is a block that holds one required switch, which is left out of a request when false.
func toggle(name string, traits trait) *field {
	return block(name, traits, flag("enabled", required|traits&immutable))
}

// explicit is a block that holds one required switch, which is always sent.
func explicit(name string, traits trait, key string) *field {
	return block(name, traits, flag(key, required|sendZero))
}
