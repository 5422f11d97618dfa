// Package fix applies the remedies that are mechanical and safe, and changes no other byte.
//
// It works in rounds. Each tries at most one edit for a resource, plans again with the edits in memory, and
// keeps those that fix their finding and make nothing worse.
package fix

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Result is what can be fixed. Nothing has been written yet.
type Result struct {
	// Files are in order of path.
	Files []File
	// Fixed findings have the position of their edit.
	Fixed   []plan.Finding
	Skipped []Skip
	// Plan is that of the fixed manifests.
	Plan *plan.Plan
	// Left holds the other errors and warnings that remain, in Terraform too.
	Left []plan.Finding
	// Unexamined is what could not be seen, in Terraform too.
	Unexamined []plan.Gap
}

// File is a file that changes. Path is as the user knows it, and DiskPath absolute.
type File struct {
	Path, DiskPath    string
	Before, After     []byte
	isTemplate, isHCL bool
	// shown holds the values, before and after, of the edits to fields that are no secret.
	shown []string
}

// Skip is a finding whose fix was not applied.
type Skip struct {
	plan.Finding
	Reason string
}

// Find works out the fixes for the pair's head.
func Find(ctx context.Context, pair *source.Pair, cfg *config.Config, options run.Options) (*Result, error) {
	f := &fixer{ctx: ctx, pair: pair, config: cfg.AsMerged(), options: options, tried: map[findingKey]bool{}, shown: map[string][]string{}}
	var err error
	if f.now, err = f.plan(map[string][]byte{}); err != nil {
		return nil, err
	}
	// What was skipped may be safe after later edits, and a second run must find nothing to do.
	for fixed := -1; fixed < len(f.Fixed); {
		for _, skip := range f.Skipped {
			delete(f.tried, keyOf(skip.Finding))
		}
		fixed, f.Skipped = len(f.Fixed), nil
		for edits := f.nextRound(); len(edits) > 0; edits = f.nextRound() {
			f.accepted = nil
			if err := f.try(edits); err != nil {
				return nil, err
			}
		}
	}
	f.Plan = f.now.plan
	for _, name := range slices.Sorted(maps.Keys(f.now.files)) {
		before, err := pair.Head.Read(name)
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(before, f.now.files[name]) {
			f.Files = append(f.Files, File{
				Path: pair.Head.Display(name), DiskPath: pair.DiskPath(name), Before: before, After: f.now.files[name],
				isTemplate: edit.IsTemplate(name, string(source.Text(before))), isHCL: edit.IsHCL(name), shown: f.shown[name],
			})
		}
	}
	return &f.Result, f.findLeft()
}

func (f *fixer) findLeft() error {
	whole, err := run.Pair(f.ctx, f.pair.Edited(f.now.files), f.config, f.options)
	if err != nil {
		return err
	}
	f.Unexamined = whole.Incomplete
	skipped := map[findingKey]bool{}
	for _, skip := range f.Skipped {
		skipped[keyOf(skip.Finding)] = true
	}
	f.Left = slices.DeleteFunc(whole.Findings, func(finding plan.Finding) bool {
		return finding.Severity == plan.Info || skipped[keyOf(finding)]
	})
	return nil
}

type fixer struct {
	Result
	ctx     context.Context
	pair    *source.Pair
	config  *config.Config
	options run.Options
	tried   map[findingKey]bool
	// shown is each file's File.shown.
	shown map[string][]string
	// start is the state at the start of the round, to which all its splices refer; now adds accepted.
	start, now *state
	accepted   []*proposal
}

func (f *fixer) skip(finding plan.Finding, reason string) {
	f.Skipped = append(f.Skipped, Skip{finding, reason})
}

// nextRound returns edits that touch neither the same resource nor the same bytes.
func (f *fixer) nextRound() []*proposal {
	f.start = f.now
	proposer := &proposer{f.pair.Edited(f.now.files), map[string]string{}, map[string]*edit.YAML{}}
	var edits []*proposal
	busy, taken := map[resourceKey]bool{}, map[string][]edit.Splice{}
	for _, finding := range f.now.plan.Findings {
		resource := resourceKey{finding.Unit, finding.Resource}
		o := f.now.objects[resource]
		isFixable := finding.Fix != nil && (o != nil || f.now.roots[finding.Unit] != nil)
		if !isFixable || busy[resource] || f.tried[keyOf(finding)] {
			continue
		}
		e, err := proposer.proposeFor(finding, f.now)
		if err == nil && edit.Overlap(e.splices, taken[e.name]) {
			continue
		}
		f.tried[keyOf(finding)] = true
		if err != nil {
			f.skip(finding, err.Error())
			continue
		}
		edits, busy[resource], taken[e.name] = append(edits, e), true, append(taken[e.name], e.splices...)
	}
	return edits
}

// try accepts the edits that do no harm, halving the list to find those that harm another resource.
func (f *fixer) try(edits []*proposal) error {
	if len(edits) == 0 {
		return nil
	}
	files, err := f.apply(slices.Concat(f.accepted, edits))
	if err != nil {
		return err
	}
	next, err := f.plan(files)
	if err != nil {
		return err
	}
	harms := f.now.harms(next)
	if reader := f.otherReader(next); reader != "" {
		harms[resourceKey{"", reader}] = "it reads the value too, and would change with it"
	}
	sound := slices.DeleteFunc(slices.Clone(edits), func(e *proposal) bool {
		reason := harms[resourceKey{e.finding.Unit, e.finding.Resource}]
		if reason == "" && next.findings[keyOf(e.finding)] {
			reason = "the edit does not fix it, because something else gives the value"
		}
		if reason != "" {
			f.skip(e.finding, reason)
		}
		return reason != ""
	})
	switch {
	case len(sound) < len(edits):
		return f.try(sound)
	case len(harms) == 0:
		f.now, f.accepted = next, append(f.accepted, edits...)
		for _, e := range edits {
			f.Fixed, f.shown[e.name] = append(f.Fixed, e.finding), append(f.shown[e.name], e.shown()...)
		}
		return nil
	case len(edits) == 1:
		victim := slices.MinFunc(slices.Collect(maps.Keys(harms)), func(a, b resourceKey) int { return slices.Compare(a[:], b[:]) })
		f.skip(edits[0].finding, fmt.Sprintf("%s: %s", cmp.Or(victim[1], "the input"), harms[victim]))
		return nil
	}
	if err := f.try(edits[:len(edits)/2]); err != nil {
		return err
	}
	return f.try(edits[len(edits)/2:])
}

// apply returns every edited file, with this round's edits added, in its own encoding.
func (f *fixer) apply(edits []*proposal) (map[string][]byte, error) {
	byFile := map[string][]edit.Splice{}
	for _, e := range edits {
		byFile[e.name] = append(byFile[e.name], e.splices...)
	}
	files, from := maps.Clone(f.start.files), f.pair.Edited(f.start.files).Head
	for name, splices := range byFile {
		data, err := from.Read(name)
		if err != nil {
			return nil, err
		}
		if files[name], err = edit.File(name, data, splices); err != nil {
			return nil, err
		}
	}
	return files, nil
}
