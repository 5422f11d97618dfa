package migrate

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const (
	resourceID    = "spec.resourceID"
	maxNameLength = 40
)

// swap is one pool that gives way to another.
type swap struct {
	*Task
	old, wanted *declaration
	// generation is the number in the new name.
	generation int
	// byOverlay means that only the unit's own kustomization is edited.
	byOverlay bool
}

// isRenamed reports whether the change itself gives the declaration another name.
func (s *swap) isRenamed() bool { return s.old.key != s.wanted.key }

// hasNewName reports whether the change itself gives the pool another name in GKE.
func (s *swap) hasNewName() bool { return s.old.name() != s.wanted.name() }

var generationMark = lazyregexp.New(`[-_]v(\d{1,4})$`)

// rename turns web into web-v2, and that into web-v3.
func (s *swap) rename(name, separator string) string {
	return generationMark().ReplaceAllString(name, "") + separator + "v" + strconv.Itoa(s.generation)
}

// renameWithinLimit shortens a name that GKE would find too long.
func (s *swap) renameWithinLimit(name string) string {
	stem, mark := generationMark().ReplaceAllString(name, ""), s.rename("", "-")
	return strings.TrimRight(stem[:min(len(stem), maxNameLength-len(mark))], "-") + mark
}

// freeGeneration returns the first after a pool's own that gives a name and an address which nothing has.
func freeGeneration(pool *declaration, others []*declaration) int {
	s := &swap{generation: 2}
	for _, name := range []string{pool.name(), pool.id} {
		if own := generationMark().FindStringSubmatch(name); own != nil {
			number, _ := strconv.Atoi(own[1])
			s.generation = max(s.generation, number+1)
		}
	}
	isTaken := func(other *declaration) bool {
		hasID := other.id == s.rename(pool.id, "-") || other.id == s.rename(pool.id, "_")
		return hasID || other.name() == s.renameWithinLimit(pool.name())
	}
	for slices.ContainsFunc(others, isTaken) {
		s.generation++
	}
	return s.generation
}

// exchange is one attempt to swap the pools of all tasks.
type exchange struct {
	*route
	// start is the version before the first new pool.
	start      *version
	useOverlay bool
}

// swapPools adds the new pools, moves the workloads, and removes the old pools.
func (r *route) swapPools(wanted *version) error {
	start, steps := r.now, slices.Clip(r.steps)
	err := exchange{r, start, false}.run(wanted)
	hasOverlay := slices.ContainsFunc(r.of(swapping), func(t *Task) bool {
		return wanted.declared[t.wanted] != nil && kustomizationOf(wanted, wanted.declared[t.wanted]) != ""
	})
	if err == nil || !hasOverlay {
		return err
	}
	r.now, r.steps = start, steps
	return exchange{r, start, true}.run(wanted)
}

func (e exchange) run(wanted *version) error {
	tasks := e.of(swapping)
	end, fresh, err := e.end(wanted)
	if err != nil {
		return err
	}
	moved, err := e.moveWorkloads(e.start, wanted, end, tasks)
	if err != nil {
		return err
	}
	both, needed, err := e.both(wanted, fresh)
	if err != nil {
		return err
	}
	// The rest of the change waits for the new pools, unless they need it.
	err = firstThatWorks([]source.Overlay{taking(e.start.files, both, needed), both}, func(files source.Overlay) error {
		return e.take(adding, "Add "+poolsNamed(tasks, newName), files, e.holdsBoth(fresh))
	})
	if err != nil {
		return err
	}
	stage, title := changing, "Make the rest of the change"
	if moved != wanted {
		stage, title = moving, "Move the workloads to "+namesOf(tasks, newName)
		unmoved := both
		if both, _, err = e.both(moved, fresh); err != nil {
			return err
		}
		for name, data := range moved.files {
			if !bytes.Equal(data, wanted.files[name]) && bytes.Equal(both[name], unmoved[name]) {
				return fmt.Errorf("%s holds both a workload's selector and an edit that must wait for the last step", e.pair.Head.Display(name))
			}
		}
		if end, _, err = e.end(moved); err != nil {
			return err
		}
	}
	if err := e.take(stage, title, both, e.holdsBoth(fresh)); err != nil {
		return err
	}
	return e.finish(removing, "Remove "+poolsNamed(tasks, oldName), end, strandsNothing)
}

func (e exchange) swaps(wanted *version) ([]*swap, error) {
	var swaps []*swap
	for _, t := range e.of(swapping) {
		old, errOld := e.start.find(t.old)
		pool, errWanted := wanted.find(t.wanted)
		if errOld != nil || errWanted != nil {
			return nil, t.failed(errors.New("the change also moves the pool's declaration, which must be merged first"))
		}
		s := &swap{Task: t, old: old, wanted: pool, generation: freeGeneration(pool, slices.Concat(e.start.all(), wanted.all()))}
		s.byOverlay = e.useOverlay && !s.isRenamed() && kustomizationOf(wanted, pool) != ""
		swaps = append(swaps, s)
	}
	return swaps, nil
}

// end returns the wanted files with the pools renamed, and each task's new pool in them.
func (e exchange) end(wanted *version) (*version, map[*Task]*declaration, error) {
	swaps, err := e.swaps(wanted)
	if err != nil {
		return nil, nil, err
	}
	edits := e.draft(wanted.files)
	for _, s := range swaps {
		err := renameIn(edits, s)
		if err == nil && s.wanted.resource != nil {
			err = followAddress(edits, s)
		}
		if err != nil {
			return nil, nil, s.failed(err)
		}
	}
	files, err := edits.files()
	for _, s := range swaps {
		if err == nil && s.byOverlay {
			files, err = e.renameInOverlay(wanted, files, s)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	end, err := e.open(files)
	if err != nil {
		return nil, nil, err
	}
	fresh, meant := map[*Task]*declaration{}, keysOf(e.of(swapping))
	for _, s := range swaps {
		pool := s.successor(wanted, end, meant)
		if pool == nil {
			return nil, nil, s.failed(errors.New("the pool cannot be given another name and keep its values, since something else refers to its name"))
		}
		fresh[s.Task], s.newName, meant = pool, pool.name(), append(meant, pool.key)
	}
	return end, fresh, wanted.differsOnlyIn(end, meant)
}

// successor returns the declaration that is the wanted pool but for its name, or nil.
func (s *swap) successor(wanted, end *version, taken []key) *declaration {
	if s.isRenamed() {
		return end.declared[s.wanted.key]
	}
	for _, d := range end.all() {
		isNew := wanted.declared[d.key] == nil && !slices.Contains(taken, d.key)
		if isNew && d.unit == s.wanted.unit && d.equals(s.wanted, "name", "metadata.name", resourceID) && s.isNamedAfter(d) {
			return d
		}
	}
	return nil
}

// isNamedAfter tells a pool's successor from that of another pool with the same values.
func (s *swap) isNamedAfter(d *declaration) bool {
	return s.byOverlay || d.position().File == s.wanted.position().File && d.position().Line == s.wanted.position().Line
}

func renameIn(edits *draft, s *swap) error {
	switch {
	case s.byOverlay || s.isRenamed():
		return nil
	case s.wanted.resource != nil:
		return renameBlock(edits, s)
	}
	return renameManifests(edits, s)
}

// both returns the wanted files with the new pools beside the old, and the names of the files that this takes.
func (e exchange) both(wanted *version, fresh map[*Task]*declaration) (files source.Overlay, needed []string, err error) {
	if wanted, err = e.keepAbandoned(wanted); err != nil {
		return nil, nil, err
	}
	swaps, err := e.swaps(wanted)
	if err != nil {
		return nil, nil, err
	}
	edits, old := e.draft(wanted.files), e.draft(e.start.files)
	var held []string
	for _, s := range swaps {
		keep := keepManifests
		if s.wanted.resource != nil {
			keep = keepBlock
		}
		if s.byOverlay {
			held = append(held, s.files...)
			continue
		}
		if err := errors.Join(keep(edits, old, s), renameIn(edits, s)); err != nil {
			return nil, nil, s.failed(err)
		}
		needed = append(needed, s.files...)
	}
	if files, err = edits.files(); err != nil {
		return nil, nil, err
	}
	files, needed = taking(files, e.start.files, held), append(needed, edits.touched()...)
	for _, s := range swaps {
		if !s.byOverlay {
			continue
		}
		var written []string
		if files, written, err = e.addInOverlay(wanted, files, s, fresh[s.Task]); err != nil {
			return nil, nil, s.failed(err)
		}
		needed = append(needed, written...)
	}
	return files, needed, nil
}

// holdsBoth demands that each old pool is left alone, and that each new one is as it will be in the end.
func (e exchange) holdsBoth(fresh map[*Task]*declaration) demand {
	return func(to *version, p *plan.Plan) error {
		for _, t := range e.of(swapping) {
			isCalled := slices.ContainsFunc(p.Resources, func(r *plan.Resource) bool {
				return keyOf(r) == t.old && len(r.Calls) > 0 && !r.OnlyDrift()
			})
			if isCalled || !fresh[t].equals(to.declared[fresh[t].key]) || !to.keeps(e.start, t.old) {
				return t.failed(errors.New("the two pools cannot be given different values, since both would take them from the same lines"))
			}
		}
		return nil
	}
}

func (v *version) keeps(earlier *version, k key) bool {
	return v.declared[k] != nil && v.declared[k].equals(earlier.declared[k])
}

// strandsNothing demands that the workloads have left the old pools before the step that removes them, whatever the
// config ignores.
func strandsNothing(_ *version, p *plan.Plan) error {
	for _, r := range p.Resources {
		for _, workload := range r.Workloads {
			if workload.Stranded {
				return fmt.Errorf("%s would fit no pool once %s is gone: change what it asks for in the same branch", workload.Name, r.Target.Pool)
			}
		}
	}
	return nil
}
