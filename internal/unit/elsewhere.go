package unit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// maxDepth bounds how many repositories may name each other in a row.
const maxDepth = 5

// Foreign returns files that are not the repository's own as a revision by themselves. All places in them
// are shown as via, the place that names them.
func (r *Revision) Foreign(tree *source.Tree, via plan.Position) *Revision {
	pair := r.Comparison.Only(tree)
	interests := r.Comparison.Interests
	c := &Comparison{Pair: pair, Interests: interests, WorkTree: tree, files: krm.NewFiles(pair, interests, r.Comparison.Budget())}
	if r.depth < maxDepth {
		c.Remote = r.Comparison.Remote
	}
	c.After = &Revision{Tree: tree, Comparison: c, Config: &config.Config{}, via: cmp.Or(r.via, &via), depth: r.depth + 1}
	return c.After
}

// IsForeign reports whether the files are not the repository's own.
func (r *Revision) IsForeign() bool { return r.via != nil }

// Remote is a source that lies elsewhere.
type Remote struct {
	// What names it, as in "the chart ingress", and Version tells it from others of that name.
	What, Version string
	// File and Position are where this repository names it.
	File     string
	Position plan.Position
	// Open reads it from the cache.
	Open func(*fetch.Cache) (*source.Tree, error)
	// Remedy is what would close the gap besides fetching, or "".
	Remedy string
	// SuggestsGKE reports whether it looks as if it holds GKE objects.
	SuggestsGKE func() bool
}

// Fetched returns the unit that describe makes of a remote source. Only rendering reads the cache.
func (r *Revision) Fetched(remote Remote, describe func(*Revision) *Unit) *Unit {
	u := &Unit{Elsewhere: true}
	u.Hint(func() krm.Mentions {
		if remote.SuggestsGKE() {
			return krm.GKE
		}
		return 0
	})
	u.Render = func() *Rendered {
		tree, err := remote.Open(r.Comparison.Remote)
		if err != nil {
			return &Rendered{Skipped: []plan.Gap{remote.Missing(err)}}
		}
		result := &Rendered{}
		result.Add(describe(r.Foreign(tree, remote.Position)).Result())
		result.Map(func(o *krm.Object) *krm.Object { return o.Moved(remote.File, remote.Position) })
		result.Inputs, result.Unreadable, result.Findings = nil, nil, nil
		return result
	}
	return u
}

// Missing returns the gap of a source that the cache could not give.
func (remote Remote) Missing(err error) plan.Gap {
	remedy := "Run with --fetch."
	if !errors.Is(err, fetch.ErrNotCached) {
		remedy = fmt.Sprintf("It cannot be fetched: %v.", err)
	}
	return plan.Gap{
		Kind: fetch.KindOf(err), Position: remote.Position, Reason: remote.What + " is not in this repository", Fingerprint: remote.Version,
		Remedy: strings.TrimSpace(remedy + " " + remote.Remedy), Hides: true, SuggestsGKE: remote.SuggestsGKE(),
	}
}
