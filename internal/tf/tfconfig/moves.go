package tfconfig

import "slices"

// Move is a moved block. Its ends start at its module, and it holds in every instance of that.
type Move struct {
	// Module is the address of that module's call, without keys.
	Module   string
	From, To string
}

// end is one end of a move, as it is looked up.
type end struct{ module, address string }

// Mover takes the addresses in a state to those that a new revision gives them, as Terraform does before it plans.
type Mover struct {
	head *Config
	// instances holds the moves that have a key at either end, and blocks those that take every instance along.
	instances, blocks map[end]address
	// named holds what the moves speak of, for which none is implied.
	named map[end]bool
	// takenInstances and takenBlocks hold what the state has, in those two senses.
	takenInstances, takenBlocks map[string]bool
}

// NewMover reads the head's moves. state holds the addresses of the resources that exist.
func NewMover(head *Config, state []string) *Mover {
	m := &Mover{
		head: head, instances: map[end]address{}, blocks: map[end]address{}, named: map[end]bool{},
		takenInstances: map[string]bool{}, takenBlocks: map[string]bool{},
	}
	for _, move := range head.Moves {
		from, to := parseAddress(move.From), parseAddress(move.To)
		if len(from) == 0 || len(to) == 0 {
			continue
		}
		kind := m.instances
		if from.key() == "" && to.key() == "" {
			kind = m.blocks
		}
		kind[end{move.Module, move.From}] = to
		m.name(move.Module, from)
		m.name(move.Module, to)
	}
	for _, text := range state {
		steps := parseAddress(text)
		m.takenInstances[text] = true
		if len(steps) > 0 {
			m.takenBlocks[steps.withKey("").String()] = true
		}
	}
	return m
}

// name notes one end of a move. One that is a resource names the module that it is in too.
func (m *Mover) name(module string, own address) {
	m.named[end{module, own.withKey("").String()}] = true
	last := len(own) - 1
	switch {
	case own[last].isModule():
	case last > 0:
		m.named[end{module, own[:last].String()}] = true
	default:
		m.named[end{module: module}] = true
	}
}

// Follow returns where a resource or a module's instance ends up.
func (m *Mover) Follow(text string) string {
	current := m.implied(parseAddress(text))
	used := map[end]bool{}
	for {
		next := m.step(current, used)
		if next == nil {
			return current.String()
		}
		current = next
	}
}

// FollowAll returns where all the instances of a block end up together.
func (m *Mover) FollowAll(block string) string {
	const anyKey = "[?]"
	return parseAddress(m.Follow(block + anyKey)).withKey("").String()
}

// step makes the innermost move that is left to make, or returns nil.
func (m *Mover) step(current address, used map[end]bool) address {
	for last := len(current); last > 0; last-- {
		for first := range last {
			module, own, below := current[:first], current[first:last], current[last:]
			exact, whole := end{module.block(), own.String()}, end{module.block(), own.withKey("").String()}
			if to := m.instances[exact]; to != nil && !used[exact] {
				used[exact] = true
				if moved := slices.Concat(module, to, below); !m.takenInstances[moved.String()] {
					return moved
				}
			}
			if to := m.blocks[whole]; to != nil && !used[whole] {
				used[whole] = true
				if moved := slices.Concat(module, to.withKey(own.key()), below); !m.isTakenByBlock(moved, below) {
					return moved
				}
			}
		}
	}
	return nil
}

// isTakenByBlock reports whether the state is in the way of a move of all instances. One instance of a
// resource stops them all.
func (m *Mover) isTakenByBlock(moved, below address) bool {
	if len(below) > 0 {
		return m.takenInstances[moved.String()]
	}
	return m.takenBlocks[moved.withKey("").String()]
}

// implied makes the moves that need no block, between no key and [0], when count comes or goes. Terraform makes
// them for resources, and OpenTofu for module calls too.
func (m *Mover) implied(start address) address {
	moved := slices.Clone(start)
	for i, s := range start {
		own := start[:i+1]
		declared, isDeclared := m.head.Blocks[own.block()]
		if !isDeclared || s.isModule() && !m.head.IsTofu || m.isNamed(own) {
			continue
		}
		switch {
		case declared.Repeat == "count" && s.key == "":
			moved[i].key = "[0]"
		case declared.Repeat == "" && s.key == "[0]":
			moved[i].key = ""
		}
	}
	if m.takenInstances[moved.String()] {
		return start
	}
	return moved
}

// isNamed reports whether any moved block names a resource or a call, or one of its instances.
func (m *Mover) isNamed(own address) bool {
	for first := range own {
		module, rest := own[:first].block(), own[first:]
		if m.named[end{module, rest.String()}] || m.named[end{module, rest.withKey("").String()}] {
			return true
		}
	}
	return m.named[end{module: own.block()}]
}
