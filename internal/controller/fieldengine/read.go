package fieldengine

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Read returns the controller's state of a resource, or nil if it does not exist. What GKE does
// not show is taken from remembered, the declaration that was last applied.
func (p *Profile) Read(cluster *gke.Cluster, address gke.Address, remembered jsontree.Object) jsontree.Object {
	object := cluster.Get(address)
	if object == nil {
		return nil
	}
	state := reader{root: object, v1: cluster.V1, live: cluster.Live}.fields(p.Root.Fields, object, remembered)
	if pool := cluster.Pool(address.Pool); pool != nil {
		state[gke.SizePath] = p.readSize(pool, remembered)
	}
	if p.Observe != nil {
		p.Observe(state, object, address)
	}
	return state
}

func (p *Profile) readSize(pool *gke.Pool, remembered jsontree.Object) any {
	size, known := pool.PerZone.(float64)
	unread := p.KeepsSize != nil && p.KeepsSize(remembered)
	if remembered[gke.SizePath] != nil && (unread || !known) {
		return remembered[gke.SizePath]
	}
	if known {
		return float64(int(size))
	}
	return pool.PerZone
}

type reader struct {
	root     jsontree.Object
	v1, live bool
}

func (r reader) fields(fields []*Field, object, remembered jsontree.Object) jsontree.Object {
	state := make(jsontree.Object, min(len(fields), len(object)))
	for _, f := range fields {
		var value any
		switch {
		case f.Is(Unread), r.v1 && f.betaOnly:
			value = remembered[f.Name]
		case f.Is(Filled) && !r.live && f.Default == nil && remembered[f.Name] == nil:
			// Whether GKE has filled it in for this resource would be a guess.
		case f.API != Local && !f.Is(Output):
			value = r.field(f, object, remembered)
		}
		if value != nil {
			state[f.Name] = value
		}
	}
	return state
}

func (r reader) field(f *Field, object, remembered jsontree.Object) any {
	path := f.API
	if f.ReadAPI != "" {
		path = f.ReadAPI
	}
	if path == Inline {
		return r.fields(f.Fields, object, jsontree.Child(remembered, f.Name))
	}
	if path[0] == '/' {
		object, path = r.root, path[1:]
	}
	held := jsontree.Get(object, path)
	if jsontree.IsUnknown(held) {
		return held
	}
	var value any
	switch f.Type {
	case Block:
		block := jsontree.Child(held, "")
		if f.Is(AlwaysRead) || f.present(block) {
			value = r.fields(f.Fields, block, jsontree.Child(remembered, f.Name))
		}
	case Blocks:
		value = r.blocks(f, held, jsontree.List(remembered, f.Name))
	default:
		value = f.readScalar(held, object, path)
	}
	if value != nil && f.Read != nil {
		return f.Read(value)
	}
	return value
}

func (f *Field) present(block jsontree.Object) bool {
	if block == nil || f.Is(Switched) && block["enabled"] != true {
		return false
	}
	return f.Needs == nil || slices.ContainsFunc(f.Needs, func(key string) bool { return !jsontree.IsZero(block[key]) })
}

func (r reader) blocks(f *Field, held any, remembered []any) any {
	if held == nil {
		return nil
	}
	var items []any
	keyed := jsontree.Child(held, "")
	switch {
	case f.Is(Single):
		items = append(items, r.fields(f.Fields, keyed, nil))
	case f.KeyedBy != "":
		for _, key := range jsontree.Keys(keyed) {
			item := r.fields(f.Fields, jsontree.Child(keyed[key], ""), nil)
			item[f.KeyedBy] = key
			items = append(items, item)
		}
	default:
		for n, item := range jsontree.List(held, "") {
			var declared jsontree.Object
			if n < len(remembered) {
				declared = jsontree.Child(remembered[n], "")
			}
			if !jsontree.IsUnknown(item) {
				item = r.fields(f.Fields, jsontree.Child(item, ""), declared)
			}
			items = append(items, item)
		}
	}
	if len(items) == 0 {
		return nil
	}
	return items
}

func (f *Field) readScalar(held any, object jsontree.Object, path string) any {
	if text, ok := held.(string); ok && f.Type == Int {
		held, _ = strconv.ParseFloat(text, 64)
	}
	if f.Is(Negated) {
		held = held != true
	}
	if !jsontree.IsZero(held) {
		if text, ok := held.(string); ok && f.Is(Sensitive) {
			return jsontree.Secret(text)
		}
		return held
	}
	if f.Unset != nil {
		return f.Unset
	}
	// A zero that GKE's answer implies is kept where it differs from leaving the field out.
	if f.Type != String && (f.Default != nil || f.Is(Required|SendIfSet)) {
		parent, _ := jsontree.Split(path)
		if f.Is(Required) || jsontree.Get(object, parent) != nil {
			return f.zero()
		}
	}
	return nil
}

// indexOf returns "[i]" for the item whose field has a value, or "".
func indexOf(items []any, field, value string) string {
	if i := slices.IndexFunc(items, func(item any) bool { return jsontree.Get(item, field) == value }); i >= 0 {
		return fmt.Sprintf("[%d]", i)
	}
	return ""
}
