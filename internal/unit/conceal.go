package unit

import (
	"maps"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// ConcealAcross makes each value that is sensitive at one revision sensitive at the other too. A literal that
// moves into a secret is what runs until the change is applied.
func (c *Change) ConcealAcross() {
	for _, pair := range c.Units {
		if !pair.Touched {
			continue
		}
		pair.Base, pair.Head = ConcealLike(pair.Base, pair.Head), ConcealLike(pair.Head, pair.Base)
		if pair.BaseModule != nil && pair.HeadModule != nil {
			pair.BaseModule, pair.HeadModule = concealModules(*pair.BaseModule, *pair.HeadModule)
		}
	}
}

// ConcealMoved is for a change that adds, edits or removes secret values whose keys are not known. Any text that
// differs may have moved into them, or out of them.
func (p *Pair) ConcealMoved(base, head *Rendered) {
	hasOwnSecret := func(own, other *Rendered) bool {
		return slices.ContainsFunc(own.Assumed, func(gap plan.Gap) bool { return gap.IsSecret && !slices.ContainsFunc(other.Assumed, gap.Same) })
	}
	before, after := p.Base, p.Head
	if hasOwnSecret(head, base) {
		p.Base = concealOwnTexts(before, after)
	}
	if hasOwnSecret(base, head) && !hasOwnSecret(head, base) {
		p.Head = concealOwnTexts(after, before)
	}
}

// concealOwnTexts conceals the texts in each object's spec that its twin does not have.
func concealOwnTexts(objects, others []*krm.Object) []*krm.Object {
	twins := krm.Index(others)
	var masks []*krm.Object
	for _, o := range objects {
		twin := twins[o.Identity()]
		if twin == nil || twin == o {
			continue
		}
		theirs := slices.Collect(maps.Values(krm.Leaves(twin.Value)))
		masks = append(masks, o.With("spec", krm.MapLeaves(o.Value["spec"], "", func(_ string, leaf any) any {
			if _, isText := leaf.(string); isText && !slices.Contains(theirs, leaf) {
				return jsontree.Conceal(leaf)
			}
			return leaf
		})))
	}
	return ConcealLike(objects, masks)
}

// ConcealLike returns objects that are concealed wherever those of the other revision are sensitive.
func ConcealLike(objects, others []*krm.Object) []*krm.Object {
	twins := krm.Index(others)
	return parallel.Map(objects, func(o *krm.Object) *krm.Object {
		twin := twins[o.Identity()]
		if twin == nil || twin == o || !jsontree.HasSensitive(twin.Value) {
			return o
		}
		copied := *o
		copied.Value = jsontree.Child(jsontree.ConcealLike(o.Value, twin.Value), "")
		restoreNames(copied.Value, o.Value)
		return &copied
	})
}

// restoreNames keeps references by name working. What they name is an object, which a plan shows anyway.
func restoreNames(concealed, original jsontree.Object) {
	for key, child := range concealed {
		object, written := jsontree.Child(child, ""), jsontree.Child(original[key], "")
		switch {
		case object == nil || jsontree.Equal(object, written):
		case strings.HasSuffix(key, "Ref") && written["name"] != nil:
			concealed[key] = written
		default:
			restoreNames(object, written)
		}
	}
}

func concealModules(base, head tfconfig.Config) (concealedBase, concealedHead *tfconfig.Config) {
	base.Resources, head.Resources = slices.Clone(base.Resources), slices.Clone(head.Resources)
	indexes := make(map[string]int, len(head.Resources))
	for j, resource := range head.Resources {
		indexes[resource.Address] = j
	}
	var state []string
	for _, old := range base.Resources {
		state = append(state, old.Address)
	}
	mover := tfconfig.NewMover(&head, state)
	for i, old := range base.Resources {
		if j, remains := indexes[mover.Follow(old.Address)]; remains {
			base.Resources[i], head.Resources[j] = concealResource(*old, head.Resources[j]), concealResource(*head.Resources[j], old)
		}
	}
	return &base, &head
}

func concealResource(resource tfconfig.Resource, twin *tfconfig.Resource) *tfconfig.Resource {
	resource.Attributes = jsontree.Child(jsontree.ConcealLike(resource.Attributes, twin.Attributes), "")
	resource.Provider = jsontree.Child(jsontree.ConcealLike(resource.Provider, twin.Provider), "")
	return &resource
}
