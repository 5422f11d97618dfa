package fn

import (
	"cmp"
	"context"
	"errors"
	"slices"

	sdk "github.com/kptdev/krm-functions-sdk/go/fn"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/live"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/report/output"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/snapshot"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	planKind = "Plan"
	planFile = "gkeplan-plan.yaml"
)

// outcome is what one call of the function comes to.
type outcome struct {
	plan        *plan.Plan
	results     sdk.Results
	passed      bool
	err         error
	byKustomize bool
	// planObject, if not nil, replaces the item at the index replaces, or is new if that is negative.
	planObject *yaml.Node
	replaces   int
}

func evaluate(ctx context.Context, items []*yaml.Node, functionConfig *yaml.Node) *outcome {
	call := &outcome{byKustomize: annotation(functionConfig, "config.kubernetes.io/function") != ""}
	if call.err = call.evaluate(ctx, items, functionConfig); call.err != nil && call.plan == nil {
		call.results = sdk.Results{{Severity: sdk.Error, Message: output.Line(call.err.Error())}}
	}
	return call
}

func (call *outcome) evaluate(ctx context.Context, items []*yaml.Node, functionConfig *yaml.Node) error {
	cfg, err := config.ForFunction(functionConfig)
	if err != nil {
		return err
	}
	pkg, err := newPackage(items)
	if err != nil {
		return err
	}
	pkg.byKustomize = pkg.byKustomize || call.byKustomize && !pkg.hasPaths
	call.byKustomize = pkg.byKustomize
	defer pkg.close()
	change, err := pkg.load(ctx, cfg)
	if err != nil {
		return err
	}
	var state *gke.Live
	var options run.Options
	if it := pkg.ownItem(live.SnapshotKind); it != nil {
		if state, err = live.FromSnapshot(it.value); err != nil {
			return err
		}
		options.LiveFile = cmp.Or(it.file, live.SnapshotFile)
	}
	if call.plan, err = run.Change(change, cfg, state, options); err != nil {
		return err
	}
	call.results = pkg.results(call.plan, change)
	if call.plan.Failed {
		return errors.New("some of the input could not be read")
	}
	call.passed = !call.plan.Fails(cfg.Threshold())
	if cfg.WritePlan {
		return call.writePlan(pkg)
	}
	return nil
}

// writePlan makes the object that holds the plan. It has no line numbers and no list of files, which a
// render's own writing would change for the next one.
func (call *outcome) writePlan(pkg *kptPackage) (err error) {
	if call.planObject, err = snapshot.LocalObject(planKind, "gkeplan-plan", jsontree.Object{"plan": call.plan}); err != nil {
		return err
	}
	body := yamldoc.Get(call.planObject, "plan")
	deleteKeys(body, "files")
	for _, entry := range slices.Concat(yamldoc.Items(yamldoc.Get(body, "findings")), yamldoc.Items(yamldoc.Get(body, "resources"))) {
		for _, placed := range append(slices.Clone(yamldoc.Items(yamldoc.Get(entry, "changes"))), entry) {
			deleteKeys(placed, "line", "column")
		}
	}
	call.replaces = slices.Index(pkg.items, pkg.ownItem(planKind))
	if call.replaces >= 0 {
		yamldoc.Set(call.planObject, "metadata", yamldoc.Get(pkg.items[call.replaces].node, "metadata"))
	} else if pkg.hasPaths {
		annotations := yamldoc.Get(call.planObject, "metadata", "annotations")
		yamldoc.Set(annotations, pathAnnotation, yamldoc.Node(planFile))
		yamldoc.Set(annotations, legacyPathAnnotation, yamldoc.Node(planFile))
	}
	return nil
}

func deleteKeys(mapping *yaml.Node, keys ...string) {
	var kept []*yaml.Node
	for key, value := range yamldoc.Pairs(mapping) {
		if !slices.Contains(keys, key.Value) {
			kept = append(kept, key, value)
		}
	}
	mapping.Content = kept
}
