// Package migrate splits a change that cannot be merged at once into changes that can.
//
// Each step is a version of the files, held as an overlay on the base. Where there are several ways to edit, each is
// tried in turn. A step is kept only if the ordinary plan passes it, and it declares exactly what it is meant to.
package migrate

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Migration is the way from the base to the head. Nothing has been written yet.
type Migration struct {
	// Direct is the plan of the change as it stands.
	Direct *plan.Plan
	Steps  []*Step
	// ByHand holds what no patch could be written for.
	ByHand []*Task
	// Omitted holds the changed files that no patch carries.
	Omitted []Omission

	// patched holds the tasks that the steps carry out.
	patched []*Task
}

// Omission is a changed file that the patches leave out.
type Omission struct{ File, Reason string }

// Step is one pull request.
type Step struct {
	Title string
	// File is the name of its patch.
	File  string
	Patch []byte
	Plan  *plan.Plan

	stage stage
	files source.Overlay
	// allowed holds the entries that it adds to allowDelete.
	allowed []string
}

// stage is what a step is for. The stages are in their order, and each names its patch.
type stage string

const (
	unprotecting stage = "lift-protection"
	abandoning   stage = "abandon"
	upgrading    stage = "upgrade-control-plane"
	adding       stage = "add-pool"
	moving       stage = "move-workloads"
	changing     stage = "make-change"
	removing     stage = "remove-pool"
	restoring    stage = "restore-deletion-policy"
)

type migrator struct {
	ctx     context.Context
	pair    *source.Pair
	options run.Options
	// direct is the plan of the change as it stands.
	direct *plan.Plan
}

// Find works out the steps from a pair's base to its head.
func Find(ctx context.Context, pair *source.Pair, options run.Options) (*Migration, error) {
	cfg, err := config.Find(pair, options.ConfigFile)
	if err != nil {
		return nil, err
	}
	m := &migrator{ctx: ctx, pair: pair, options: options}
	if m.direct, err = run.Pair(ctx, pair, cfg, options); err != nil {
		return nil, err
	}
	result := &Migration{Direct: m.direct}
	if m.direct.Failed {
		return result, nil
	}
	var wanted source.Overlay
	wanted, result.Omitted = m.changedFiles()
	tasks, err := m.findTasks(pair, cfg)
	if err != nil {
		return nil, err
	}
	m.route(result, tasks, wanted)
	return result, ctx.Err()
}

// route finds steps for as many of the tasks as it can. One that fails is left out, with the files that ask for it.
func (m *migrator) route(result *Migration, tasks []*Task, wanted source.Overlay) {
	for len(tasks) > 0 && m.ctx.Err() == nil {
		steps, err := m.steps(tasks, wanted)
		if err == nil {
			result.Steps, result.patched = m.number(steps), tasks
			return
		}
		var held []string
		if failure := (*taskError)(nil); errors.As(err, &failure) {
			held = failure.task.files
		}
		var rest []*Task
		for _, task := range tasks {
			isHeld := slices.ContainsFunc(task.files, func(name string) bool { return slices.Contains(held, name) })
			if len(held) > 0 && !isHeld {
				rest = append(rest, task)
				continue
			}
			task.Reason = err.Error()
			result.ByHand = append(result.ByHand, task)
		}
		tasks, wanted = rest, maps.Clone(wanted)
		for _, name := range held {
			if _, isChanged := wanted[name]; isChanged {
				delete(wanted, name)
				result.Omitted = append(result.Omitted, Omission{m.pair.Head.Display(name), "it holds an edit that must be made by hand"})
			}
		}
	}
}

// steps returns every step towards the wanted files.
func (m *migrator) steps(tasks []*Task, wantedFiles source.Overlay) ([]*Step, error) {
	start, err := m.open(source.Overlay{})
	if err != nil {
		return nil, err
	}
	wanted, err := m.open(wantedFiles)
	if err != nil {
		return nil, err
	}
	r := &route{migrator: m, tasks: tasks, now: start}
	for _, preparation := range preparations {
		if err := r.prepare(preparation, wanted); err != nil {
			return nil, err
		}
	}
	if len(r.of(swapping)) > 0 {
		err = r.swapPools(wanted)
	} else {
		err = r.finish(changing, "Make the change", wanted, nil)
	}
	return r.steps, err
}

// firstThatWorks tries some ways in turn. If none works, it says why the first did not.
func firstThatWorks[Way any](ways []Way, try func(Way) error) error {
	var first error
	for _, way := range ways {
		err := try(way)
		if err == nil {
			return nil
		}
		if first == nil {
			first = err
		}
	}
	return first
}
