package migrate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// The steps that set one field ahead of the change.

const deletionPolicy = "cnrm.cloud.google.com/deletion-policy"

// unprotected holds the value that lets Terraform destroy a resource, by the argument that prevents it.
var unprotected = map[string]any{"deletion_protection": false, "deletion_policy": "DELETE"}

// setting is a value for the field below some keys.
type setting struct {
	keys  []string
	value any
}

func (s setting) field() string { return strings.Join(s.keys, ".") }

var abandon = setting{[]string{"metadata", "annotations", deletionPolicy}, "abandon"}

type preparation struct {
	purpose purpose
	stage   stage
	title   string
	setting func(t *Task, wanted *version) setting
}

var preparations = []preparation{
	{deleting, unprotecting, "Lift the protection of ", func(t *Task, _ *version) setting {
		return setting{[]string{t.field}, unprotected[t.field]}
	}},
	{rehoming, abandoning, "Set the abandon policy on ", func(*Task, *version) setting { return abandon }},
	{preceding, upgrading, "Upgrade the control plane of ", func(t *Task, wanted *version) setting {
		s := setting{keys: []string{"spec", "minMasterVersion"}}
		if cluster := wanted.declared[t.wanted]; cluster != nil {
			s.value = jsontree.Get(cluster.value(), s.field())
		}
		return s
	}},
}

func (r *route) prepare(p preparation, wanted *version) error {
	tasks := r.of(p.purpose)
	if len(tasks) == 0 {
		return nil
	}
	prepared := r.now
	for _, t := range tasks {
		var err error
		if prepared, err = r.set(prepared, t.old, p.setting(t, wanted), keysOf(tasks)); err != nil {
			return t.failed(err)
		}
	}
	return r.take(p.stage, p.title+namesOf(tasks, oldName), prepared.files, nil)
}

func keysOf(tasks []*Task) []key {
	var keys []key
	for _, t := range tasks {
		keys = append(keys, t.old, t.wanted)
	}
	return keys
}

type wayToSet func(*version, *declaration, setting) (source.Overlay, error)

// set gives a declaration a value, in the first way that changes no others than those that may change.
func (m *migrator) set(v *version, k key, s setting, mayChange []key) (*version, error) {
	d, err := v.find(k)
	if err != nil {
		return nil, err
	}
	isSet := func(d *declaration) bool { return d != nil && jsontree.Equal(d.at(s.field()), s.value) }
	if isSet(d) {
		return v, nil
	}
	var result *version
	ways := []wayToSet{m.setAtSource, m.setInDeclaration, m.setInOverlay}
	if d.at(s.field()) == nil {
		ways = ways[1:]
	}
	err = firstThatWorks(ways, func(way wayToSet) error {
		files, err := way(v, d, s)
		if err != nil {
			return err
		}
		if result, err = m.open(files); err != nil {
			return err
		}
		if !isSet(result.declared[d.key]) || len(d.differences(result.declared[d.key])) > 1 {
			return fmt.Errorf("%s cannot be set by itself, since it is computed, or shares its value", s.field())
		}
		return v.differsOnlyIn(result, append(mayChange, d.key))
	})
	return result, err
}

// setAtSource edits the setter, the patch or the variable that gives the value.
func (m *migrator) setAtSource(v *version, d *declaration, s setting) (source.Overlay, error) {
	var at plan.Position
	if d.object != nil {
		at = d.object.Locate(s.field())
	} else if origin, isFound := d.resource.LiteralOf(s.field()); isFound {
		at = origin.Position
	} else {
		return nil, errors.New(s.field() + " is computed")
	}
	edits := m.draft(v.files)
	if err := edits.replaceAt(at, d.at(s.field()), s.value); err != nil {
		return nil, err
	}
	return edits.files()
}

// setInDeclaration writes the value into the manifest or the resource block.
func (m *migrator) setInDeclaration(v *version, d *declaration, s setting) (source.Overlay, error) {
	edits := m.draft(v.files)
	set := setInBlock
	if d.object != nil {
		set = setInManifest
	}
	if err := set(edits, d, s); err != nil {
		return nil, err
	}
	return edits.files()
}

// finish takes the last step. A manifest that moves keeps the abandon policy until the old sync has let go of it,
// and loses it in a step of its own.
func (r *route) finish(stage stage, title string, end *version, meets demand) error {
	kept, err := r.keepAbandoned(end)
	if err != nil {
		return err
	}
	if err := r.take(stage, title, kept.files, meets); err != nil || kept == end {
		return err
	}
	return r.take(restoring, "Take the abandon policy off "+namesOf(r.of(rehoming), oldName), end.files, nil)
}

func (r *route) keepAbandoned(v *version) (*version, error) {
	tasks := slices.DeleteFunc(r.of(rehoming), func(t *Task) bool { return t.old != t.wanted })
	for _, t := range tasks {
		var err error
		if v, err = r.set(v, t.wanted, abandon, keysOf(tasks)); err != nil {
			return nil, t.failed(err)
		}
	}
	return v, nil
}
