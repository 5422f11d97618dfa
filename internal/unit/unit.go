// Package unit is the seam between the source formats and the rest of the pipeline. A format finds
// units and renders them; the controllers are given each unit at both revisions.
package unit

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// Renderer is one source format, for the length of one comparison.
type Renderer interface {
	// Units returns the units that the format's own files declare at one revision. It runs on every
	// plan, so it reads no more than it must and leaves the rest to Render.
	Units(*Revision) []*Unit
}

// Rank says how specific the statement is that made a unit. A unit gives way to one of a higher rank
// that reads its anchor.
type Rank int

// The ranks.
const (
	Remaining Rank = iota // the files that nothing else takes
	Package               // a package that nothing includes
	Sync                  // what a sync or a runner deploys
	Declared              // an entry of the config's units
)

// Unit is what one sync or one apply deploys, at one revision.
type Unit struct {
	// Name is shown. Qualifier is added to it where other units have the same.
	Name, Qualifier string
	// Key pairs the unit with itself at the other revision. Where it is empty, Name does.
	Key string
	// Dir is the folder whose settings it takes.
	Dir  string
	Rank Rank
	// Format is a word such as kustomize, and FoundBy says in a few more why this is a unit.
	Format, FoundBy string
	// Anchor is the file that makes it a unit, or "" if it gives way to no other.
	Anchor string

	// Inputs are the files, and folders of files, that it is known to read before it is rendered.
	Inputs []string
	// MayRead, if not nil, reports whether rendering may read a file besides Inputs. It may say yes too often.
	MayRead func(name string) bool
	// RecordsReads means that Rendered.Inputs holds every such file, so that MayRead only has the unit rendered.
	RecordsReads bool
	// Declaration is a JSON tree of all else that decides what it deploys, such as a sync object. The unit
	// is touched where this differs, and then the change to a file in DeclaredIn counts as planned.
	Declaration any
	DeclaredIn  []string
	// Hints, if not nil, says what the unit may hold besides what its inputs mention.
	Hints func() krm.Mentions
	// Elsewhere means that it reads another repository, so that it may hold anything.
	Elsewhere bool

	// Settings go over the config's for Dir.
	Settings config.Settings
	// Applier is the tool that applies its Kubernetes objects, or nil where none is known.
	Applier Applier
	// WhenGone, if not nil, takes Applier's place once the unit itself has left the repository.
	WhenGone Applier
	// Cluster tells apart the Kubernetes clusters that units are applied to. It is "" where that is not known.
	Cluster string
	// Destination ties its workloads to a cluster that the files declare.
	Destination Destination
	// Installs, if not nil, evaluates what a Terraform root module applies to Kubernetes, and returns the files that it read.
	Installs func() (installs []tfconfig.Install, read []string)
	// AppliedBy names the tool and its sync for the reader.
	AppliedBy string

	// Paired, if not nil, is called at both revisions for a unit that both have and that the change touches, before
	// the plan renders it. before is the unit at the base, and is nil there.
	Paired func(own, before *Unit)

	// Render is called at most once, through Result, and beside that of other units.
	Render   func() *Rendered
	once     sync.Once
	rendered *Rendered
}

// Result renders the unit if that has not been done. The caller must not change what it returns.
func (u *Unit) Result() *Rendered {
	u.once.Do(func() { u.rendered = u.Render() })
	return u.rendered
}

// Hinted returns what Hints says.
func (u *Unit) Hinted() krm.Mentions {
	if u.Hints == nil {
		return 0
	}
	return u.Hints()
}

// Hint adds to what Hints says.
func (u *Unit) Hint(more func() krm.Mentions) {
	earlier := &Unit{Hints: u.Hints}
	u.Hints = sync.OnceValue(func() krm.Mentions { return earlier.Hinted() | more() })
}

// Then adds a step to rendering. It is given a copy of the result, which it may change but for the objects' values.
func (u *Unit) Then(step func(*Rendered)) *Unit {
	earlier := u.Render
	if done := u.rendered; done != nil {
		earlier, u.once, u.rendered = func() *Rendered { return done }, sync.Once{}, nil
	}
	u.Render = func() *Rendered {
		result := &Rendered{}
		result.Add(earlier())
		step(result)
		return result
	}
	return u
}

// WhenPaired adds to what Paired does.
func (u *Unit) WhenPaired(more func(own, before *Unit)) {
	earlier := u.Paired
	u.Paired = func(own, before *Unit) {
		if earlier != nil {
			earlier(own, before)
		}
		more(own, before)
	}
}

// ThenSince is Then for a step at head that needs what the base deployed. It is left out unless both rendered.
func (u *Unit) ThenSince(step func(result, before *Rendered)) {
	u.WhenPaired(func(own, before *Unit) {
		if before == nil {
			return
		}
		own.Then(func(result *Rendered) {
			if result.Broken == nil && before.Result().Broken == nil {
				step(result, before.Result())
			}
		})
	})
}

// Join returns a unit that deploys what all the parts do. Of two objects with one identity, the later part's wins.
func Join(parts ...*Unit) *Unit {
	if len(parts) == 1 {
		return parts[0]
	}
	joined := &Unit{}
	for _, part := range parts {
		joined.Format, joined.Dir = cmp.Or(joined.Format, part.Format), cmp.Or(joined.Dir, part.Dir)
		joined.Inputs, joined.Elsewhere = append(joined.Inputs, part.Inputs...), joined.Elsewhere || part.Elsewhere
		joined.Hint(part.Hinted)
	}
	joined.MayRead = func(name string) bool {
		return slices.ContainsFunc(parts, func(part *Unit) bool { return part.MayRead != nil && part.MayRead(name) })
	}
	joined.Render = func() *Rendered {
		result := &Rendered{}
		for _, part := range parts {
			later := krm.Index(part.Result().Objects)
			result.Objects = slices.DeleteFunc(result.Objects, func(o *krm.Object) bool { return later[o.Identity()] != nil })
			result.Add(part.Result())
		}
		return result
	}
	return joined
}

// Failing returns a unit that cannot be rendered.
func Failing(why *plan.Gap, inputs ...string) *Unit {
	return &Unit{Inputs: inputs, Render: func() *Rendered { return &Rendered{Broken: why} }}
}

// Hidden returns a unit whose objects cannot be seen.
func Hidden(why plan.Gap) *Unit {
	why.Hides = true
	u := &Unit{Render: func() *Rendered { return &Rendered{Skipped: []plan.Gap{why}} }}
	if why.SuggestsGKE {
		u.Hints = func() krm.Mentions { return krm.GKE }
	}
	return u
}
