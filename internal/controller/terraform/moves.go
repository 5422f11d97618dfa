package terraform

import (
	"cmp"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// moved returns a revision's resources under the addresses that the next gives them.
func moved(base, head *tfconfig.Config) *tfconfig.Config {
	state := make([]string, len(base.Resources))
	for n, text := range base.Resources {
		state[n] = text.Address
	}
	mover := tfconfig.NewMover(head, state)
	next, taken := make(map[string]string, len(state)), map[string]bool{}
	for _, address := range state {
		next[address] = mover.Follow(address)
		if taken[next[address]] {
			next[address] = address
		}
		taken[next[address]] = true
	}
	result := *base
	result.Resources, result.Opaque = nil, nil
	for _, text := range base.Resources {
		copied := *text
		copied.Address = next[text.Address]
		if text.Cluster != "" {
			copied.Cluster = cmp.Or(next[text.Cluster], text.Cluster)
		}
		result.Resources = append(result.Resources, &copied)
	}
	for _, opaque := range base.Opaque {
		result.Opaque = append(result.Opaque, movedPart(opaque, base, mover))
	}
	return &result
}

// movedPart follows a part that cannot be evaluated, which is one instance or else all those of a block.
func movedPart(part plan.Gap, base *tfconfig.Config, mover *tfconfig.Mover) plan.Gap {
	isRepeated := base.Blocks[tfconfig.BlockOf(part.Resource)].Repeat != ""
	if isRepeated && !strings.HasSuffix(part.Resource, "]") {
		part.Resource = mover.FollowAll(part.Resource)
	} else {
		part.Resource = mover.Follow(part.Resource)
	}
	return part
}
