package terragrunt

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// state says where remote_state, as a block or as an attribute, keeps the unit's state. Its address is empty if there is none.
func (c *config) state() (state tfconfig.State) {
	address := map[string]any{}
	add := func(remote cty.Value, at hcl.Range) {
		state.Position = syntax.Position(at)
		if backend, isGiven := value.Member(remote, "backend"); isGiven {
			address["backend"] = value.ToTree(backend)
		}
		given, hasConfig := value.Member(remote, "config")
		if !hasConfig {
			return
		}
		for _, key := range tfconfig.StateKeys {
			if part, isGiven := value.Member(given, key); isGiven {
				address[key] = value.ToTree(part)
			}
		}
	}
	for _, layer := range c.layers() {
		if attribute := layer.body.Attributes["remote_state"]; attribute != nil {
			add(layer.env.Value(attribute.Expr), attribute.NameRange)
		}
		for _, block := range syntax.BlocksOf(layer.body, "remote_state") {
			add(attributesOf(setting{block, layer}), block.TypeRange)
		}
	}
	if len(address) > 0 {
		state.Address = tfconfig.Fingerprint(address)
	}
	return state
}
