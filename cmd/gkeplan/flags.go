package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	allowed []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = T(word)
	return nil
}

func addChoice[T ~string](cmd *cobra.Command, value *T, name, shorthand, usage string, allowed ...string) {
	cmd.Flags().VarP(choice[T]{value, allowed}, name, shorthand, usage)
	// This fails only for a flag that does not exist or is registered twice.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

// planFlags are the flags of every command that plans.
type planFlags struct {
	run.Options
	live   *liveFlags
	failOn plan.Severity
}

// addPlanFlags adds the flags that lint takes too.
func addPlanFlags(cmd *cobra.Command) *planFlags {
	f := &planFlags{failOn: plan.Error, live: addLiveFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.ConfigFile, "config", "", "config `FILE` (default: the nearest .gkeplan.yaml)")
	flags.StringVar(&f.LiveFile, "live-file", "", "read GKE's current state from a `FILE`: a snapshot, or what gcloud container clusters describe prints")
	flags.StringArrayVar(&f.TerraformPlans, "terraform-plan", nil, "read a Terraform plan from a `FILE` that terraform show -json wrote; may be repeated")
	flags.StringVar(&f.Settings.KCCVersion, "kcc-version", "", "Config Connector `RELEASE`, such as 1.150 (default: what its manifests say, or 1.155)")
	flags.BoolVar(&f.Fetch, "fetch", false, "download remote modules, charts and bases that are not cached")
	flags.BoolVar(&f.RequireComplete, "require-complete", false, "exit with 1 if the plan has a gap: a change that could not be evaluated")
	addChoice(cmd, &f.Settings.ApplyMode, "apply-mode", "", "how manifests are applied (default server-side)",
		string(config.ServerSide), string(config.ClientSide))
	addChoice(cmd, &f.failOn, "fail-on", "", "exit with 1 on a new finding of this severity or worse", "error", "warning", "never")
	return f
}

// addBase adds the flags that compare with a base.
func (f *planFlags) addBase(cmd *cobra.Command) *planFlags {
	flags := cmd.Flags()
	flags.StringVar(&f.Base, "base", "", "compare with a Git revision or a folder (`REV|DIR`); A...B makes B the head")
	flags.BoolVar(&f.ExactBase, "exact-base", false, "compare with the revision itself, not with its merge base")
	flags.BoolVar(&f.Staged, "staged", false, "plan what is staged in Git, against HEAD unless --base is given")
	flags.StringArrayVar(&f.AllowDelete, "allow-delete", nil, "allow the deletion of one `RESOURCE`, as ID or unit:ID; may be repeated")
	return f
}

// options completes the flags with the command's paths, input and clock.
func (f *planFlags) options(cmd *cobra.Command, paths []string) (options run.Options, err error) {
	options = f.Options
	if options.Live, err = f.live.options(cmd); err != nil {
		return options, err
	}
	if options.Live != nil && options.LiveFile != "" {
		return options, errors.New("give --live or --live-file, not both")
	}
	if options.FetchInCI == nil {
		if options.FetchInCI, err = optionalBool(os.Getenv("GKEPLAN_FETCH")); err != nil {
			return options, fmt.Errorf("GKEPLAN_FETCH: %w", err)
		}
	}
	options.Paths, options.Stdin, options.Now = paths, cmd.InOrStdin(), time.Now()
	options.Settings.KCCVersion = strings.TrimPrefix(options.Settings.KCCVersion, "v")
	release := options.Settings.KCCVersion
	version, isVersion := gke.ParseVersion(release)
	isRelease := isVersion && version.Major == 1
	if release != "" && !isRelease {
		return options, fmt.Errorf("--kcc-version %q is not a Config Connector release such as 1.155", release)
	}
	return options, nil
}

// optionalBool returns nil for a setting that is empty.
func optionalBool(text string) (*bool, error) {
	if text == "" {
		return nil, nil
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		return nil, fmt.Errorf("it must be true or false, not %q", text)
	}
	return &value, nil
}

func (f *planFlags) plan(cmd *cobra.Command, paths []string) (*plan.Plan, error) {
	options, err := f.options(cmd, paths)
	if err != nil {
		return nil, err
	}
	return run.Plan(cmd.Context(), options)
}

// hasPriorState reports whether there is something other than a base to compare with.
func (f *planFlags) hasPriorState() bool {
	return len(f.TerraformPlans) > 0 || f.LiveFile != "" || f.live.enabled
}

// exit turns a plan into the command's exit status.
func (f *planFlags) exit(result *plan.Plan) error {
	switch {
	case result.Failed:
		return exitFailed
	case result.Fails(f.failOn):
		return exitFindings
	}
	return nil
}
