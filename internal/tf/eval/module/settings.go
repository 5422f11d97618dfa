package module

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

const otherState = "leads to another state, in which all is new unless the old one was migrated"

// language is every block and meta-argument of Terraform 1.16 and OpenTofu 1.12.
var language = settings.NewTable("the Terraform source", slices.Concat(
	[]settings.Row{
		settings.Followed("locals", "provider", "data", "ephemeral", "moved.from", "moved.to"),
		settings.Irrelevant("only warns", "check"),
		settings.Irrelevant("is run beside an apply, and changes no plan", "action"),
		settings.Irrelevant("says which programs may read the source", "language"),
	},
	settings.Below("terraform",
		settings.Followed("required_providers"),
		settings.Irrelevant("says which programs may read the source", "required_version", "language"),
		settings.GapIfEdited(otherState, "cloud.organization", "cloud.workspaces", "state_store"),
		settings.Irrelevant("says how the state is reached, locked and encrypted", "backend.*", "cloud.hostname", "cloud.token", "encryption"),
		settings.Irrelevant("only adds to the provider's user agent", "provider_meta"),
		settings.Irrelevant("no release accepts one any more, and optional attributes are followed", "experiments"),
	),
	settings.Below("terraform.backend", settings.GapIfEdited(otherState, tfconfig.StateKeys...)),
	settings.Below("resource",
		settings.Followed("*", "count", "for_each", "provider"),
		settings.Irrelevant("orders the calls of different resources", "depends_on"),
		settings.Irrelevant("runs a command, and changes no plan", "provisioner", "connection"),
		settings.Gap("holds arguments under the names of meta-arguments", "_"),
	),
	settings.Below("resource.lifecycle",
		settings.Followed("create_before_destroy", "prevent_destroy", "ignore_changes", "replace_triggered_by", "destroy", "enabled", "precondition"),
		settings.Irrelevant("is checked once the calls are made", "postcondition"),
		settings.Irrelevant("is run beside an apply, and changes no plan", "action_trigger"),
	),
	settings.Below("module",
		settings.Followed("*", "source", "version", "count", "for_each", "providers", "lifecycle.enabled"),
		settings.Irrelevant("orders the calls of different resources", "depends_on"),
		settings.Irrelevant("only silences warnings", "ignore_nested_deprecations"),
		settings.Gap("holds variables under the names of meta-arguments", "_"),
	),
	settings.Below("variable",
		settings.Followed("default", "type", "sensitive", "nullable", "validation"),
		settings.Irrelevant("is for readers", "description", "deprecated"),
		settings.Irrelevant("limits where the value may be used", "ephemeral", "const"),
	),
	settings.Below("output",
		settings.Followed("value", "sensitive"),
		settings.Irrelevant("is for readers", "description", "deprecated"),
		settings.Irrelevant("limits where the value may be used", "ephemeral"),
		settings.Irrelevant("orders the calls of different resources", "depends_on"),
		settings.Irrelevant("can only stop a plan, which Terraform then says", "precondition", "postcondition"),
		settings.Irrelevant("converts a value, as the variable or the resource that takes it does again", "type"),
	),
	settings.Below("removed",
		settings.Followed("from", "lifecycle.destroy"),
		settings.Irrelevant("runs a command, and changes no plan", "provisioner", "connection"),
	),
	settings.Below("import",
		settings.Followed("to", "for_each"),
		settings.Irrelevant("names what is read, which is taken to be what the resource describes", "id", "identity", "provider"),
	),
)...)

// checkSettings records the settings of a module that are not followed. Of its resources, only clusters and pools count.
func (s *scope) checkSettings() {
	if s.checked[s.module] {
		return
	}
	s.checked[s.module] = true
	for _, file := range s.sources {
		s.noteEncrypted(file.File)
	}
	place := func(at hcl.Range) plan.Position { return syntax.Position(s.own(at)) }
	for _, blockType := range slices.Sorted(maps.Keys(s.ofType)) {
		for _, b := range s.ofType[blockType] {
			if blockType != "resource" || b.isGKE() {
				s.config.Unfollowed.Add(syntax.CheckBlock(language, b.Block, place))
			}
		}
	}
}
