package terraform

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// describe gives a resource what the rules read of its text. fallback places one that has no source.
func (i *instance) describe(fallback plan.Position, origins origins) {
	source := &text{profile: i.profile, declared: i.declared, positions: map[string]plan.Position{"": fallback}, origins: origins}
	i.Address, i.Source = i.To, source
	if i.declared != nil {
		i.Stated = statedOf(i.Schema, i.declared, i.To)
		source.written = jsontree.Child(spell(i.profile.Root, i.declared), "")
		i.Input = source.written
	}
	if i.text == nil {
		return
	}
	// Where a list and its first item share a path, the item comes last and stands for both.
	for _, path := range slices.Sorted(maps.Keys(i.text.Positions)) {
		source.positions[withoutFirstIndexes(path)] = i.text.Positions[path]
	}
	if i.Input != nil {
		i.describeBlock()
	}
}

// statedOf is a declaration alone, in the API's shape.
func statedOf(schema *simulate.Schema, declared jsontree.Object, address gke.Address) jsontree.Object {
	return schema.Encode(schema.Compare(nil, declared).After, address)
}

// describeBlock adds what the resource's block holds besides its attributes.
func (i *instance) describeBlock() {
	for _, comment := range i.text.Comments {
		_, comment.Field = resolve(i.profile.Root, stepsOf(comment.Field))
		i.Comments = append(i.Comments, comment)
	}
	var ignored []any
	for _, path := range i.lifecycle().IgnoreChanges {
		_, field := resolve(i.profile.Root, path)
		ignored = append(ignored, field)
	}
	i.Input["lifecycle"] = jsontree.Object{"ignore_changes": ignored}
	i.Input["provider_release"] = float64(i.release.Release.Major())
	i.Input["provider_version"] = i.release.Release.String()
	i.Subnet = subnetOf(i.text)
}

// subnetOf describes a cluster's subnetwork as Compute Engine would, or returns nil.
func subnetOf(text *tfconfig.Resource) jsontree.Object {
	if text == nil || text.Subnet == nil {
		return nil
	}
	ranges := text.Subnet["secondary_ip_range"]
	items, known := ranges.([]any)
	if known {
		renamed := make([]any, len(items))
		for n, item := range items {
			renamed[n] = jsontree.Object{"rangeName": jsontree.Get(item, "range_name"), "ipCidrRange": jsontree.Get(item, "ip_cidr_range")}
		}
		ranges = renamed
	}
	return jsontree.Object{"ipCidrRange": text.Subnet["ip_cidr_range"], "secondaryIpRanges": ranges}
}

// stepsOf splits a path such as node_config[0].tags.
func stepsOf(path string) (steps []any) {
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		index, err := strconv.Atoi(strings.TrimSuffix(part, "]"))
		if err == nil && strings.HasSuffix(part, "]") {
			steps = append(steps, float64(index))
		} else {
			steps = append(steps, part)
		}
	}
	return steps
}

// text ties a resource to its attributes' names and lines.
type text struct {
	profile *fieldengine.Profile
	// declared is in the profile's names, and written is the same in Terraform's.
	declared, written jsontree.Object
	positions         map[string]plan.Position
	origins           origins
}

func (t *text) Field(apiPath string) (field string, written bool) {
	f, field := t.profile.FieldFor(apiPath, t.declared)
	if f == nil {
		return "", false
	}
	// A pool's first size comes from whichever count is written.
	parent, key := jsontree.Split(field)
	if key == "initial_node_count" && t.writes(f, jsontree.Join(parent, "node_count")) {
		return jsontree.Join(parent, "node_count"), true
	}
	return field, t.writes(f, field)
}

func (t *text) writes(f *fieldengine.Field, field string) bool {
	var value any = t.written
	for steps := stepsOf(field); len(steps) > 0 && value != nil && !jsontree.IsUnknown(value); steps = steps[1:] {
		if name, isName := steps[0].(string); isName {
			if f.Type == fieldengine.StringMap && name == f.Key && len(steps) > 1 {
				_, key, _ := strings.Cut(field, f.Key+".") // a map's key may hold dots
				return jsontree.Child(value, name)[key] != nil
			}
			value = jsontree.Child(value, "")[name]
		} else if items, index := jsontree.List(value, ""), jsontree.Int(steps[0], ""); index >= 0 && index < len(items) {
			value = items[index]
		} else {
			value = nil
		}
	}
	return value != nil
}

func (t *text) Locate(field string) plan.Position {
	origin, isTraced := t.origins.of(field)
	if isTraced {
		return origin.Position
	}
	for field = withoutFirstIndexes(field); ; field = field[:max(strings.LastIndexAny(field, ".["), 0)] {
		position, found := t.positions[field]
		if found {
			return position
		}
	}
}

// withoutFirstIndexes gives a single block one path, whether or not it is written as a list.
func withoutFirstIndexes(path string) string { return strings.ReplaceAll(path, "[0]", "") }
