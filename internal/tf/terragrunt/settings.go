package terragrunt

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// unitTable holds every block and attribute of a terragrunt.hcl in Terragrunt 1.0, and those that older releases had.
var unitTable = settings.NewTable("the Terragrunt unit", slices.Concat(
	[]settings.Row{
		settings.Followed("inputs", "locals", "skip", "feature.default", "include.path", "include.expose", "include.merge_strategy"),
		settings.Followed("remote_state"),
		settings.Irrelevant("says in which order units run, and how often each is tried", "dependencies", "errors", "retryable_errors",
			"retry_max_attempts", "retry_sleep_interval_sec"),
		settings.Irrelevant("says which program runs, where, and as whom", "engine", "terraform_binary", "terraform_version_constraint",
			"terragrunt_version_constraint", "download_dir", "iam_role", "iam_assume_role_duration", "iam_assume_role_session_name", "iam_web_identity_token"),
		settings.Irrelevant("stops only terragrunt destroy", "prevent_destroy"),
		settings.Irrelevant("is for terragrunt catalog", "catalog"),
	},
	settings.Below("terraform",
		settings.Followed("source"),
		settings.Gap("picks the version of the module", "version"),
		settings.Gap("leaves files out of the module", "exclude_from_copy"),
		settings.Irrelevant("says how the module is copied", "include_in_copy", "copy_terraform_lock_file", "update_source_with_cas", "mutable"),
		settings.Irrelevant("runs a command, and changes no plan", "before_hook", "after_hook", "error_hook"),
	),
	settings.Below("terraform.extra_arguments", settings.Followed("commands", "arguments", "required_var_files", "optional_var_files", "env_vars")),
	settings.Below("dependency",
		settings.Followed("config_path", "enabled", "skip_outputs", "mock_outputs", "mock_outputs_merge_strategy_with_state", "mock_outputs_merge_with_state"),
		settings.Irrelevant("counts only until the dependency has been applied", "mock_outputs_allowed_terraform_commands"),
		settings.Gap("makes several dependencies of one block", "expansion"),
	),
	settings.Below("generate",
		settings.Followed("path", "contents", "if_exists", "disable"),
		settings.Irrelevant("says how the file is written", "if_disabled", "comment_prefix", "disable_signature", "hcl_fmt", "mutable"),
	),
	settings.Below("exclude",
		settings.Followed("if", "actions"),
		settings.Irrelevant("leaves out more, which is then planned all the same", "exclude_dependencies", "no_run"),
	),
)...)

var partRows = []settings.Row{
	settings.Followed("source", "path", "values", "no_dot_terragrunt_stack"),
	settings.Irrelevant("says how the files are copied", "no_validation", "update_source_with_cas", "mutable"),
	settings.Gap("decides how many units the block makes", "enabled", "expansion"),
}

// partTable holds those of a stack's blocks.
var partTable = settings.NewTable("the Terragrunt stack", slices.Concat(settings.Below("unit", partRows...), settings.Below("stack", partRows...))...)

// unfollowed holds a unit's file, and those that it is merged with, to the table.
func (c *config) unfollowed() settings.Gaps {
	var gaps settings.Gaps
	for _, layer := range c.layers() {
		gaps.Add(syntax.CheckBody(unitTable, layer.body, syntax.Position))
	}
	return gaps
}
