package terraform

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/controller"
	"github.com/gkeplan/gkeplan/internal/provider"
	"github.com/gkeplan/gkeplan/internal/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree"
)

// Terraform's "attributes" are in snake case, with every block in a list. A profile's "values" go
// by its fields' names, with a single block as an object.

var profiles = sync.OnceValues(provider.V7)

func poolProfile() *controller.Profile {
	_, pool := profiles()
	return pool
}

// profileFor serves google-beta too, which makes the same calls to another version of the API.
func profileFor(resourceType string, beta bool) *controller.Profile {
	profile, pool := profiles()
	if resourceType == tfconfig.PoolType {
		profile = pool
	}
	if beta {
		copied := *profile
		copied.APIVersion, profile = "v1beta1", &copied
	}
	return profile
}

// secretPrefix starts the text of an unknown that stands for a secret. As unknowns, secrets can be
// compared, while no step or rule can look inside them.
const secretPrefix = "sensitive "

func isSecret(value any) bool {
	text, _ := value.(tree.Unknown)
	return strings.HasPrefix(string(text), secretPrefix)
}

// rewrite copies a tree with each of its leaves replaced.
func rewrite(value any, leaf func(any) any) any {
	switch value := value.(type) {
	case tree.Object:
		copied := make(tree.Object, len(value))
		for key, child := range value {
			copied[key] = rewrite(child, leaf)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = rewrite(item, leaf)
		}
		return copied
	}
	return leaf(value)
}

func hideSecrets(value any) any {
	return rewrite(value, func(leaf any) any {
		if secret, is := leaf.(tree.Secret); is {
			return tree.Unknown(secretPrefix + string(secret))
		}
		return leaf
	})
}

// shown marks the secrets in a tree as what they are.
func shown(value any) any {
	return rewrite(value, func(leaf any) any {
		if isSecret(leaf) {
			return tree.Secret("")
		}
		return leaf
	})
}

// inDoubt reports whether a value has a part that is not known even to Terraform.
func inDoubt(value any) bool { return tree.HasUnknown(shown(value)) }

// reading is a resource's attributes in a profile's terms.
type reading struct {
	values tree.Object
	// unmodelled holds the attributes that have no field, and mistyped what the others should have been, by path.
	unmodelled, mistyped tree.Object
}

func read(profile *controller.Profile, attributes any) reading {
	r := reading{unmodelled: tree.Object{}, mistyped: tree.Object{}}
	if object, given := attributes.(tree.Object); given {
		r.values = r.block(profile.Root, hideSecrets(object).(tree.Object), "")
	}
	return r
}

func fieldAt(block *controller.Field, key string) *controller.Field {
	if i := slices.IndexFunc(block.Fields, func(f *controller.Field) bool { return f.Key == key }); i >= 0 {
		return block.Fields[i]
	}
	return nil
}

func (r reading) block(block *controller.Field, attributes tree.Object, path string) tree.Object {
	values := tree.Object{}
	modernise(block.Key, attributes)
	for key, attribute := range attributes {
		switch f := fieldAt(block, key); {
		case f == nil && attribute != nil:
			r.unmodelled[tree.Join(path, key)] = attribute
		case f != nil && attribute != nil && !f.Is(controller.Output):
			if value := r.field(f, attribute, tree.Join(path, key)); value != nil {
				values[f.Name] = value
			}
		}
	}
	return values
}

func (r reading) field(f *controller.Field, attribute any, path string) any {
	items, isList := attribute.([]any)
	object, isObject := attribute.(tree.Object)
	nested := func(item any, path string) any {
		if tree.IsUnknown(item) {
			return item
		}
		return r.block(f, tree.Child(item, ""), path)
	}
	switch {
	case tree.IsUnknown(attribute):
		return attribute
	case f.Fields != nil && isList && len(items) == 0:
		return nil
	case f.Type == controller.Block && len(items) == 1:
		return nested(items[0], path)
	case f.Type == controller.Blocks && isList:
		for i, item := range items {
			items[i] = nested(item, fmt.Sprintf("%s[%d]", path, i))
		}
		return items
	case f.Type == controller.Strings && isList:
		for i, item := range items {
			items[i] = r.scalar(controller.String, item, fmt.Sprintf("%s[%d]", path, i))
		}
		return items
	case f.Type == controller.StringMap && isObject:
		for key, item := range object {
			object[key] = r.scalar(controller.String, item, path+"."+key)
		}
		return object
	}
	return r.scalar(f.Type, attribute, path)
}

// scalar converts between strings, numbers and booleans as Terraform does.
func (r reading) scalar(wanted controller.Type, attribute any, path string) any {
	var text string
	switch attribute := attribute.(type) {
	case tree.Unknown:
		return attribute
	case string:
		text = attribute
	case bool, float64:
		text = tree.Format(attribute)
	case tree.Object, []any:
		r.mistyped[path] = wanted
		return tree.Unknown(path)
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case wanted == controller.String:
		return text
	case wanted == controller.Bool && (text == "true" || text == "false"):
		return text == "true"
	case (wanted == controller.Int || wanted == controller.Number) && err == nil && number-number == 0:
		return number
	case text == "" && wanted <= controller.Number:
		return nil
	}
	r.mistyped[path] = wanted
	return tree.Unknown(path)
}

// modernise respells the attributes of one block that providers 3 to 6, or google-beta, name otherwise.
func modernise(block string, attributes tree.Object) {
	rename := func(old, key string, convert func(any) any) {
		value := attributes[old]
		if delete(attributes, old); !tree.IsZero(value) && tree.IsZero(attributes[key]) {
			if attributes[key] = value; convert != nil && !tree.IsUnknown(value) {
				attributes[key] = convert(value)
			}
		}
	}
	switch block {
	case "":
		rename("enable_binary_authorization", "binary_authorization", func(on any) any { return []any{tree.Object{"enabled": on}} })
	case "advanced_datapath_observability_config":
		rename("relay_mode", "enable_relay", func(mode any) any { return mode != "DISABLED" })
	case "master_auth":
		if password := tree.String(attributes, "password"); password != "" {
			attributes["password"] = tree.Unknown(secretPrefix + password)
		}
	case "sandbox_config":
		rename("sandbox_type", "type", func(name any) any { return strings.ToUpper(tree.String(name, "")) })
	case "workload_identity_config":
		rename("identity_namespace", "workload_pool", nil)
	case "workload_metadata_config":
		rename("node_metadata", "mode", func(mode any) any {
			return tree.Object{"GKE_METADATA_SERVER": "GKE_METADATA", "EXPOSE": "GCE_METADATA", "SECURE": "GCE_METADATA"}[tree.String(mode, "")]
		})
	}
}

// spell gives a field's value the keys that users write. A single block stays an object.
func spell(f *controller.Field, value any) any {
	if f.Fields == nil {
		return value
	}
	switch value := value.(type) {
	case tree.Object:
		spelled := tree.Object{}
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

// disclosed is a field's value as the plan may show it.
func disclosed(f *controller.Field, value any) any {
	if value != nil && strings.HasSuffix(f.Path, ".header.value") {
		return tree.Secret("")
	}
	return tree.Redact(tree.Object{f.Key: shown(spell(f, value))}, 0)[f.Key]
}

// resolve turns one of Terraform's paths, such as ["node_config", 0, "tags"], into keys of values,
// and into the field as findings name it. It stops at the first step that it does not know.
func resolve(f *controller.Field, steps []any) (keys []any, field string) {
	for _, step := range steps {
		name, isName := step.(string)
		switch child := fieldAt(f, name); {
		case child != nil:
			f, keys, field = child, append(keys, child.Name), tree.Join(field, name)
		case f.Type == controller.Block && (!isName || name == "0"):
		case isName && f.Type == controller.StringMap:
			return append(keys, name), field + "." + name
		case !isName && f.Type >= controller.Strings:
			keys, field = append(keys, tree.Int(step, "")), field+"["+tree.Format(step)+"]"
		default:
			return append(keys, tree.Format(step)), tree.Join(field, name)
		}
	}
	return keys, field
}
