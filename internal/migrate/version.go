package migrate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// key names a declaration as a plan does.
type key struct{ unit, id string }

// isObject reports whether an ID is that of a Kubernetes object, and no Terraform address.
func isObject(id string) bool { return strings.HasPrefix(id, "Container") }

// declaration is a cluster or a pool. It has an object or a resource.
type declaration struct {
	key
	in       *unit.Pair
	object   *krm.Object
	resource *tfconfig.Resource
}

func (d *declaration) value() jsontree.Object {
	if d.object != nil {
		return d.object.Value
	}
	return d.resource.Attributes
}

func (d *declaration) position() plan.Position {
	if d.object != nil {
		return d.object.Position
	}
	return d.resource.Positions[""]
}

// name is that in GKE, or "" if it is generated or not known.
func (d *declaration) name() string {
	if d.object != nil {
		return cmp.Or(jsontree.String(d.value(), resourceID), d.object.Name)
	}
	return jsontree.String(d.value(), "name")
}

func (d *declaration) at(field string) any {
	value, _ := krm.ValueAt(d.value(), field)
	return value
}

// differences returns the fields in which another has a different value, or only one of the two has any.
func (d *declaration) differences(other *declaration) []string {
	return krm.DifferingLeaves(d.value(), other.value())
}

// equals reports whether another, which may be nil, declares the same but for some fields.
func (d *declaration) equals(other *declaration, except ...string) bool {
	if other == nil {
		return false
	}
	ours, theirs := jsontree.Clone(d.value()), jsontree.Clone(other.value())
	for _, field := range except {
		jsontree.Delete(ours, field)
		jsontree.Delete(theirs, field)
	}
	return jsontree.Equal(ours, theirs)
}

// version is the files at one point of the way, and what they declare.
type version struct {
	files    source.Overlay
	pair     *source.Pair
	config   *config.Config
	declared map[key]*declaration
}

func (m *migrator) open(files source.Overlay) (*version, error) {
	v := &version{files: files, pair: m.pair.Between(nil, files), declared: map[key]*declaration{}}
	var err error
	if v.config, err = config.Find(v.pair, m.options.ConfigFile); err != nil {
		return nil, err
	}
	change, err := run.Declared(v.pair, v.config, m.options)
	if err != nil {
		return nil, err
	}
	if err := change.Fault(); err != nil {
		return nil, fmt.Errorf("the edited files could not be read: %w", err)
	}
	for _, in := range change.Units {
		for _, o := range in.Head {
			if o.IsGKE() && !in.Borrowed[o.ID()] {
				v.add(&declaration{key: key{in.Name, o.ID()}, in: in, object: o})
			}
		}
		if in.HeadModule != nil {
			for _, resource := range in.HeadModule.Resources {
				v.add(&declaration{key: key{in.Name, resource.Address}, in: in, resource: resource})
			}
		}
	}
	return v, nil
}

func (v *version) add(d *declaration) { v.declared[d.key] = d }

// all returns the declarations in order.
func (v *version) all() []*declaration {
	return slices.SortedFunc(maps.Values(v.declared), func(a, b *declaration) int {
		return cmp.Or(cmp.Compare(a.unit, b.unit), cmp.Compare(a.id, b.id))
	})
}

// find returns a declaration. That of an object which is about to move is in another unit.
func (v *version) find(k key) (*declaration, error) {
	if d := v.declared[k]; d != nil {
		return d, nil
	}
	namesakes := slices.DeleteFunc(v.all(), func(d *declaration) bool { return d.id != k.id })
	if len(namesakes) != 1 || !isObject(k.id) {
		return nil, fmt.Errorf("%s is not declared under that name at both revisions", k.id)
	}
	return namesakes[0], nil
}

// differsOnlyIn returns an error if another version declares anything differently, but for some declarations.
func (v *version) differsOnlyIn(other *version, meant []key) error {
	for _, d := range slices.Concat(v.all(), other.all()) {
		isSame := d.equals(v.declared[d.key]) && d.equals(other.declared[d.key])
		if !isSame && !slices.Contains(meant, d.key) {
			return fmt.Errorf("the edit would also change %s in the unit %s, which is made from the same lines", d.id, d.unit)
		}
	}
	return nil
}

// changedFiles returns the head as an overlay on the base, but for the files that a patch cannot or should not carry.
func (m *migrator) changedFiles() (files source.Overlay, omitted []Omission) {
	files = source.Overlay{}
	for _, name := range m.pair.Changes() {
		before, faultBefore := readPlain(m.pair.Base, name)
		after, faultAfter := readPlain(m.pair.Head, name)
		shown := m.pair.Head.Display(name)
		isRead := slices.ContainsFunc(m.direct.Files, func(f plan.File) bool { return f.File == shown && f.State != plan.Irrelevant })
		switch fault := cmp.Or(faultBefore, faultAfter); {
		case fault != nil:
			omitted = append(omitted, Omission{shown, fault.Error()})
		case before == nil && !isRead && m.pair.IsUntracked(name):
			omitted = append(omitted, Omission{shown, "Git does not track it, and no unit reads it"})
		default:
			files[name] = after
		}
	}
	return files, omitted
}

// readPlain returns a text file's bytes, or nil if there is no such file.
func readPlain(tree *source.Tree, name string) ([]byte, error) {
	data, err := tree.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if target, _ := tree.Resolve(name); target != name {
		return nil, errors.New("it is reached through a symbolic link")
	}
	if bytes.IndexByte(source.Text(data), 0) >= 0 {
		return nil, errors.New("it is not text")
	}
	return append([]byte{}, data...), nil
}

// taking returns an overlay with some files as another has them.
func taking(files, other source.Overlay, names []string) source.Overlay {
	files = maps.Clone(files)
	for _, name := range names {
		if data, isOverlaid := other[name]; isOverlaid {
			files[name] = data
		} else {
			delete(files, name)
		}
	}
	return files
}
