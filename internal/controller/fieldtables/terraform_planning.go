package fieldtables

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// What Terraform's provider decides while it plans, beyond what its schema says.

const extraNetworks = "networkConfig.additionalNodeNetworkConfigs"

func customizeCluster(state, config jsontree.Object) jsontree.Object {
	const allowlists = "autopilotPrivilegedAdmission"
	if jsontree.IsZero(config[allowlists]) && !jsontree.IsZero(state[allowlists]) {
		config = maps.Clone(config)
		config[allowlists] = jsontree.ListOf(googleAllowlists)
	}
	held, declared := jsontree.List(state, InlinePools), jsontree.List(config, InlinePools)
	for i := range min(len(held), len(declared)) {
		pool := jsontree.Child(declared[i], "")
		if pool != nil && dropsExtraNetworks(jsontree.Child(held[i], ""), pool) {
			declared = slices.Clone(declared)
			declared[i] = customizePool(jsontree.Child(held[i], ""), pool)
			config = maps.Clone(config)
			config[InlinePools] = declared
		}
	}
	return config
}

// customizePool plans the removal of the additional networks that a pool no longer declares, although
// they are computed.
func customizePool(state, config jsontree.Object) jsontree.Object {
	if !dropsExtraNetworks(state, config) {
		return config
	}
	network := maps.Clone(jsontree.Child(firstOf(config["networkConfig"], state["networkConfig"]), ""))
	network["additionalNodeNetworkConfigs"] = []any{}
	config = maps.Clone(config)
	config["networkConfig"] = network
	return config
}

func dropsExtraNetworks(state, config jsontree.Object) bool {
	const profile = "networkConfig.acceleratorNetworkProfile"
	if len(jsontree.List(state, extraNetworks)) == 0 || !jsontree.IsZero(jsontree.Get(config, extraNetworks)) {
		return false
	}
	// An accelerator network profile makes networks of its own, which stay while it does.
	held, declared := jsontree.Get(state, profile), jsontree.Get(config, profile)
	profileStays := !jsontree.IsZero(held) && (config["networkConfig"] == nil || jsontree.Equal(held, declared))
	return !profileStays
}
