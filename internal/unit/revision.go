package unit

import (
	"fmt"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Revision is one side of a comparison. But for Take and WarnIfUnread, it is safe for concurrent use.
type Revision struct {
	*source.Tree
	Comparison *Comparison
	IsBase     bool
	Config     *config.Config
	// Listing is the one walk of the paths, less what the config excludes.
	Listing []source.File
	// Found holds the units of the formats that have had their turn.
	Found []*Unit

	// taken holds the highest rank of a unit that reads each file.
	taken       map[string]Rank
	notes, memo sync.Map
	warnings    []warning
	// via is set for another repository, and is the place in this one that names it.
	via   *plan.Position
	depth int
}

// Other returns the opposite revision, or nil.
func (r *Revision) Other() *Revision {
	if r.IsBase {
		return r.Comparison.After
	}
	return r.Comparison.Before
}

// Label returns the name by which the user knows a file or folder.
func (r *Revision) Label(name string) string { return r.Comparison.Label(name) }

// Position returns a place in a file.
func (r *Revision) Position(name string, line, column int) plan.Position {
	if r.via != nil {
		return *r.via
	}
	return plan.Position{File: r.Display(name), Line: line, Column: column}
}

// File reads a file once.
func (r *Revision) File(name string) *krm.File {
	if r.IsBase && r.Comparison.Touches(name) {
		return r.Comparison.reader().AtBase(name)
	}
	return r.Comparison.reader().AtHead(name)
}

// Holds returns what a unit may hold, as far as can be told without rendering it.
func (r *Revision) Holds(u *Unit) krm.Mentions {
	found := u.Hinted()
	for _, name := range u.Inputs {
		found |= r.File(name).Mentions
	}
	return found
}

// Document reads a file of one document that says how to render others.
func (r *Revision) Document(name string) (*yaml.Node, *plan.Gap) {
	data, err := r.Read(name)
	var root *yaml.Node
	if err == nil {
		root, err = yamldoc.One(data)
	}
	if err == nil && root != nil {
		_, _, err = yamldoc.NewConverter(len(data)).Convert(root)
	}
	if err != nil {
		return nil, r.CannotRead(name, err)
	}
	return root, nil
}

// CannotRead turns a fault in a file into an obstacle.
func (r *Revision) CannotRead(name string, err error) *plan.Gap {
	line, cause := yamldoc.Cause(err)
	return &plan.Gap{Position: r.Position(name, line, 0), Reason: fmt.Sprintf("cannot read %s: %s", r.Label(name), cause)}
}

// Memo returns what compute gives, and computes it once for each key and revision. Keys of different
// types never meet.
func Memo[K comparable, V any](r *Revision, key K, compute func() V) V {
	stored, found := r.memo.Load(key)
	if !found {
		stored, _ = r.memo.LoadOrStore(key, sync.OnceValue(compute))
	}
	return stored.(func() V)()
}
