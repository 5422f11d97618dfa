package run

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/controller/terraform"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/input"
	"github.com/gkeplan/gkeplan/internal/judge"
	"github.com/gkeplan/gkeplan/internal/judge/describe"
	"github.com/gkeplan/gkeplan/internal/judge/policy"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/rules"
)

// Plan reads the files and plans the change.
func Plan(ctx context.Context, options Options) (*plan.Plan, error) {
	pair, err := options.open(ctx)
	if err != nil {
		return nil, err
	}
	defer pair.Close()
	cfg, err := config.Find(pair, options.path(options.ConfigFile))
	if err != nil {
		return nil, err
	}
	return Pair(ctx, pair, cfg, options)
}

// Pair plans files that are already open.
func Pair(ctx context.Context, pair *source.Pair, cfg *config.Config, options Options) (*plan.Plan, error) {
	in, err := read(pair, cfg, options)
	if err != nil {
		return nil, err
	}
	state, err := in.liveState(ctx)
	if err != nil {
		return nil, err
	}
	result, err := in.plan(state)
	if err != nil {
		return nil, err
	}
	if pair.InRepository() {
		result.WorkDir = pair.WorkDir
	}
	// What an interrupt kept from being read must not pass for a result.
	return result, cmp.Or(in.completeQuotas(result), ctx.Err())
}

// Change plans objects that are already read. state may be nil.
func Change(change *unit.Change, cfg *config.Config, state *gke.Live, options Options) (*plan.Plan, error) {
	in := &job{Options: options, config: cfg, change: change}
	return in.plan(state)
}

// job is a run's files, read.
type job struct {
	Options
	// pair is nil where the caller read the change.
	pair   *source.Pair
	config *config.Config
	change *unit.Change
	// workloads is nil where they are not read.
	workloads *input.Workloads
	terraform terraform.Controller
	// isEvidence marks a job that another has started, which starts none itself.
	isEvidence bool
}

func read(pair *source.Pair, cfg *config.Config, options Options) (*job, error) {
	return readFor(pair, cfg, options, false)
}

// readFor also lists what is skipped, if survey is set.
func readFor(pair *source.Pair, cfg *config.Config, options Options, survey bool) (*job, error) {
	in := &job{Options: options, pair: pair, config: cfg}
	// A quota is shared by pools that the change does not reach.
	needsEverything := options.hasPriorState() || len(cfg.Quotas)+len(cfg.AtBase().Quotas) > 0
	short := options.Short && pair.Base != nil && !needsEverything
	change, workloads, err := input.ReadWithWorkloads(pair, input.Options{Config: cfg, Short: short, Survey: survey, Remote: in.remote(), WorkTree: workTree(pair)})
	if err != nil {
		return nil, err
	}
	in.use(change)
	in.workloads = workloads
	return in, in.readTerraform()
}

// use takes a change, and puts the flags' settings over its units' own.
func (in *job) use(change *unit.Change) {
	in.change = change
	for _, deployed := range change.Units {
		deployed.Settings = in.Settings.Over(deployed.Settings)
	}
}

// hasPriorState reports whether something other than the files can differ from the head.
func (o Options) hasPriorState() bool {
	return o.Live != nil || o.LiveFile != "" || len(o.TerraformPlans) > 0
}

func (in *job) plan(state *gke.Live) (*plan.Plan, error) {
	rulesInForce, err := policy.New(rules.Catalogue(), in.config)
	if err != nil {
		return nil, err
	}
	describer, err := describe.New(in.config, in.pair)
	if err != nil {
		return nil, err
	}
	in.change.ConcealAcross()
	work := in.work(state)
	describer.UseWorkloads(in.bindWorkloads(rulesInForce.Reads(), &work))
	result := judge.Plan(judge.Options{
		Policy: rulesInForce, Describer: describer, Lint: in.change.Base == "",
		AllowDelete: slices.Concat(in.config.AllowDelete, in.AllowDelete), Coverage: in.change.Coverage,
		Revise: func(result *plan.Plan) { in.revise(result, state, rulesInForce) },
	}, work)
	if err := in.lintTemplates(result, rulesInForce); err != nil {
		return nil, err
	}
	if in.change.Base != "" {
		result.Base = cmp.Or(in.BaseLabel, in.change.Base)
	} else if len(in.TerraformPlans) > 0 {
		result.Base = terraformState
	}
	if state != nil {
		result.Live = in.describeLive(state)
	}
	result.MustBeComplete = in.RequireComplete || in.config.MustBeComplete()
	in.conclude(result, rulesInForce)
	result.HideSecrets()
	return result, nil
}

// readNamed reads a file that a flag names, or standard input for "-".
func (in *job) readNamed(name string) (shown string, data []byte, err error) {
	shown = name
	if name == "-" && in.Stdin != nil {
		shown = source.Stdin
		data, err = source.ReadStream(in.pair.Context(), in.Stdin)
	} else {
		data, err = in.pair.ReadFile(name)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", shown, err)
	}
	return shown, data, err
}

// path resolves a file that the user named against the working directory.
func (o Options) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(o.Dir, name)
}
