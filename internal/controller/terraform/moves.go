package terraform

import (
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// blockOf drops the keys of instances from an address.
func blockOf(address string) string { return jsontree.WithoutIndexes(address) }

// moved returns a revision's resources under the addresses that the next gives them.
func moved(base, head *tfconfig.Config) *tfconfig.Config {
	m := mover{moves: head.Moves, atBase: addressesOf(base), atHead: addressesOf(head)}
	result := &tfconfig.Config{Imported: base.Imported, Watched: base.Watched, Remarks: base.Remarks, Gone: base.Gone}
	for _, text := range base.Resources {
		copied := *text
		copied.Address = m.follow(text.Address)
		if text.Cluster != "" {
			copied.Cluster = m.follow(text.Cluster)
		}
		result.Resources = append(result.Resources, &copied)
	}
	for _, opaque := range base.Opaque {
		opaque.Resource = m.follow(opaque.Resource)
		result.Opaque = append(result.Opaque, opaque)
	}
	return result
}

func addressesOf(config *tfconfig.Config) map[string]bool {
	addresses := make(map[string]bool, len(config.Resources))
	for _, text := range config.Resources {
		addresses[text.Address] = true
	}
	return addresses
}

type mover struct {
	moves          []tfconfig.Move
	atBase, atHead map[string]bool
}

// follow returns where an address of the base ends up. Nothing moves to an address that is taken.
func (m mover) follow(start string) string {
	address := m.implied(tfconfig.Follow(m.moves, start))
	if m.atBase[address] {
		return start
	}
	return address
}

// implied follows the move that Terraform makes by itself when count is added or removed.
func (m mover) implied(address string) string {
	for _, candidate := range []string{address, address + "[0]", strings.TrimSuffix(address, "[0]")} {
		if m.atHead[candidate] {
			return candidate
		}
	}
	return address
}
