package terraform

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Terraform's "attributes" are in snake case, with every block in a list. A profile's "values" go
// by its fields' names, with a single block as an object.

// reading is a resource's attributes in a profile's terms.
type reading struct {
	values jsontree.Object
	// unmodelled holds the attributes that have no field, and mistyped what the others should have been, by path.
	unmodelled, mistyped jsontree.Object
}

func read(profile *fieldengine.Profile, attributes any) reading {
	r := reading{unmodelled: jsontree.Object{}, mistyped: jsontree.Object{}}
	if object, given := attributes.(jsontree.Object); given {
		r.values = r.block(profile.Root, jsontree.HideSecrets(object).(jsontree.Object), "")
	}
	return r
}

func fieldAt(block *fieldengine.Field, key string) *fieldengine.Field {
	if i := slices.IndexFunc(block.Fields, func(f *fieldengine.Field) bool { return f.Key == key }); i >= 0 {
		return block.Fields[i]
	}
	return nil
}

func (r reading) block(block *fieldengine.Field, attributes jsontree.Object, path string) jsontree.Object {
	values := jsontree.Object{}
	modernise(block, attributes)
	for key, attribute := range attributes {
		switch f := fieldAt(block, key); {
		case f == nil && attribute != nil:
			r.unmodelled[jsontree.Join(path, key)] = attribute
		case f != nil && attribute != nil && !f.Is(fieldengine.Output):
			if value := r.field(f, attribute, jsontree.Join(path, key)); value != nil {
				values[f.Name] = value
			}
		}
	}
	return values
}

func (r reading) field(f *fieldengine.Field, attribute any, path string) any {
	items, isList := attribute.([]any)
	object, isObject := attribute.(jsontree.Object)
	nested := func(item any, path string) any {
		if jsontree.IsUnknown(item) {
			return item
		}
		return r.block(f, jsontree.Child(item, ""), path)
	}
	switch {
	case jsontree.IsUnknown(attribute):
		return attribute
	case f.Is(fieldengine.Listed) && f.Type == fieldengine.Blocks && isList && len(items) == 0:
		return items
	case f.Fields != nil && isList && len(items) == 0:
		return nil
	case f.Type == fieldengine.Block && len(items) == 1:
		return nested(items[0], path)
	case f.Type == fieldengine.Blocks && isList:
		for i, item := range items {
			items[i] = nested(item, fmt.Sprintf("%s[%d]", path, i))
		}
		return items
	case f.Type == fieldengine.Strings && isList:
		for i, item := range items {
			items[i] = r.scalar(fieldengine.String, item, fmt.Sprintf("%s[%d]", path, i))
		}
		return items
	case f.Type == fieldengine.StringMap && isObject:
		for key, item := range object {
			object[key] = r.scalar(fieldengine.String, item, path+"."+key)
		}
		return object
	}
	return r.scalar(f.Type, attribute, path)
}

// scalar converts between strings, numbers and booleans as Terraform does.
func (r reading) scalar(wanted fieldengine.Type, attribute any, path string) any {
	var text string
	switch attribute := attribute.(type) {
	case jsontree.Unknown:
		return attribute
	case string:
		text = attribute
	case bool, float64:
		text = jsontree.Format(attribute)
	case jsontree.Object, []any:
		r.mistyped[path] = wanted
		return jsontree.Unknown(path)
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case wanted == fieldengine.String:
		return text
	case wanted == fieldengine.Bool && (text == "true" || text == "false"):
		return text == "true"
	case (wanted == fieldengine.Int || wanted == fieldengine.Number) && err == nil && number-number == 0:
		return number
	case text == "" && wanted <= fieldengine.Number:
		return nil
	}
	r.mistyped[path] = wanted
	return jsontree.Unknown(path)
}

// spell gives a field's value the keys that users write. A single block stays an object.
func spell(f *fieldengine.Field, value any) any {
	if f.Fields == nil {
		return value
	}
	switch value := value.(type) {
	case jsontree.Object:
		spelled := jsontree.Object{}
		for _, child := range f.Fields {
			if held := value[child.Name]; held != nil {
				spelled[child.Key] = spell(child, held)
			}
		}
		return spelled
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = spell(f, item)
		}
		return items
	}
	return value
}

// resolve turns one of Terraform's paths, such as ["node_config", 0, "tags"], into keys of values,
// and into the field as findings name it. It stops at the first step that it does not know.
func resolve(f *fieldengine.Field, steps []any) (keys []any, field string) {
	for _, step := range steps {
		name, isName := step.(string)
		switch child := fieldAt(f, name); {
		case child != nil:
			f, keys, field = child, append(keys, child.Name), jsontree.Join(field, name)
		case f.Type == fieldengine.Block && (!isName || name == "0"):
		case isName && f.Type == fieldengine.StringMap:
			return append(keys, name), field + "." + name
		case !isName && f.Type >= fieldengine.Strings:
			keys, field = append(keys, jsontree.Int(step, "")), field+"["+jsontree.Format(step)+"]"
		default:
			return append(keys, jsontree.Format(step)), jsontree.Join(field, name)
		}
	}
	return keys, field
}
