package coverage

import (
	"slices"
	"sync"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// file is one name at one revision. It is read and parsed at most once, and only on demand.
type file struct {
	signs.Subject
	revision *unit.Revision
}

func open(r *unit.Revision, name string) file {
	text := sync.OnceValue(r.File(name).Text)
	documents := sync.OnceValues(func() (values []any, parses bool) {
		trees, err := yamldoc.Trees(text())
		for _, tree := range trees {
			values = append(values, tree.Value)
		}
		return values, err == nil
	})
	return file{signs.Subject{Name: name, Text: text, Documents: documents}, r}
}

// parsed returns the documents, or none if it does not parse.
func (f file) parsed() []any {
	documents, _ := f.Documents()
	return documents
}

func (f file) has(words ...string) bool { return krm.Words(words...)(f.Text()) }

type signKey string

// sign returns the row of the table that the file matches, or nil.
func (f file) sign() *signs.Sign {
	return unit.Memo(f.revision, signKey(f.Name), func() *signs.Sign { return signs.Find(signs.File, f.Subject) })
}

// declaresGKE returns a gap if the file itself declares a cluster or a pool, in any language.
func (f file) declaresGKE() *plan.Gap {
	if sign := f.sign(); sign != nil {
		return &plan.Gap{Reason: "it " + sign.Says, Remedy: sign.Remedy}
	}
	manifest := f.revision.File(f.Name)
	if !krm.IsManifest(f.Name) || !manifest.Mentions.Any(krm.GKE) {
		return nil
	}
	objects, err := manifest.Objects()
	if err != nil || slices.ContainsFunc(objects, (*krm.Object).IsGKE) {
		return &plan.Gap{Reason: "it contains a GKE object, but no unit deploys it", Remedy: "Declare its folder under units in .gkeplan.yaml, or exclude it there."}
	}
	return nil
}

// changed is a file at the head and at the base, where it may be absent.
type changed [2]file

func (l *Ledger) openBoth(name string) changed {
	return changed{open(l.After, name), open(l.Before, name)}
}

func (c changed) name() string { return c[0].Name }

// first returns the gap that a test finds at either revision.
func (c changed) first(test func(file) *plan.Gap) *plan.Gap {
	for _, f := range c {
		if !f.revision.IsFile(f.Name) {
			continue
		}
		if gap := test(f); gap != nil {
			return gap
		}
	}
	return nil
}

// differing returns the keys whose values differ between two sets of statements, in order.
func differing[V comparable](a, b map[string]V) (keys []string) {
	for key, value := range a {
		if other, found := b[key]; !found || other != value {
			keys = append(keys, key)
		}
	}
	for key := range b {
		if _, found := a[key]; !found {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
