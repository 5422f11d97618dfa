package migrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// route is the steps that have passed so far.
type route struct {
	*migrator
	tasks []*Task
	steps []*Step
	// now is where they lead.
	now *version
}

func (r *route) of(p purpose) []*Task {
	return slices.DeleteFunc(slices.Clone(r.tasks), func(t *Task) bool { return t.purpose != p })
}

// demand says what is wrong with a step that passes, but does not do what it is for.
type demand func(to *version, p *plan.Plan) error

// take adds the step to some files, if it passes and meets the demand, which may be nil. A step that would change
// nothing is left out.
func (r *route) take(stage stage, title string, files source.Overlay, meets demand) error {
	if len(r.patch(r.now.files, files)) == 0 {
		return nil
	}
	step := &Step{Title: title, stage: stage}
	to, err := r.open(files)
	if err != nil {
		return err
	}
	if step.Plan, err = r.plan(r.now.files, files); err != nil {
		return err
	}
	if step.allowed = r.missingAllowances(step.Plan, stage); len(step.allowed) > 0 {
		if to, err = r.allow(to, step.allowed); err != nil {
			return err
		}
		if step.Plan, err = r.plan(r.now.files, to.files); err != nil {
			return err
		}
	}
	if meets != nil {
		if err := meets(to, step.Plan); err != nil {
			return err
		}
	}
	if err := r.objection(step.Plan); err != nil {
		return fmt.Errorf("the step %q would not pass: %w", title, err)
	}
	step.files = to.files
	r.steps, r.now = append(r.steps, step), to
	return nil
}

// plan is that of the pull request from one overlay to another.
func (m *migrator) plan(before, after source.Overlay) (*plan.Plan, error) {
	pair := m.pair.Between(before, after)
	cfg, err := config.Find(pair, m.options.ConfigFile)
	if err != nil {
		return nil, err
	}
	return run.Pair(m.ctx, pair, cfg, m.options)
}

// avoided holds the rules that a migration is there to keep clear of, at any severity.
var avoided = []ruleid.ID{ruleid.WorkloadStranded, ruleid.UpgradeRace, ruleid.MovedBetweenUnits}

// objection returns why a step must not be written, or nil.
func (m *migrator) objection(p *plan.Plan) error {
	for _, f := range p.Findings {
		if !f.Preexisting && (f.Severity == plan.Error || slices.Contains(avoided, f.Rule)) {
			return fmt.Errorf("%s: %s [%s]", f.File, f.Message, f.Rule)
		}
	}
	for _, r := range p.Touched() {
		if r.Blocked() {
			return fmt.Errorf("%s would be %s", r.ID, r.Outcome)
		}
	}
	for _, gap := range p.Incomplete {
		isOld := slices.ContainsFunc(m.direct.Incomplete, func(old plan.Gap) bool { return old.Reason == gap.Reason })
		if !isOld || p.MustBeComplete {
			return errors.New("its plan is incomplete: " + gap.Reason)
		}
	}
	return nil
}
