package fieldtables

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
)

// Refusal is something in a declaration that the provider refuses before it plans.
type Refusal struct {
	// Field is the attribute's path as users write it.
	Field           string
	Message, Remedy string
	// Doubtful means that a release later than the tables may accept it.
	Doubtful bool
	// Fix is set where the remedy is mechanical.
	Fix *plan.Fix
}

// Refusals checks a declaration as the edition's schema does. An unknown value passes.
func (e Edition) Refusals(profile *fieldengine.Profile, declared jsontree.Object) []Refusal {
	v := validation{Edition: e, kind: profile.Kind, root: profile.Root, declared: declared, conflicts: map[[2]*field]bool{}}
	v.block(profile.Root, declared, "")
	if profile.Kind == gke.ClusterKind {
		v.checkSkippedRefresh()
		v.checkGroups()
	}
	return v.refusals
}

type validation struct {
	Edition
	kind     gke.Kind
	root     *field
	declared jsontree.Object
	refusals []Refusal
	// conflicts holds the pairs that have been reported.
	conflicts map[[2]*field]bool
}

func (v *validation) refuse(source, remedy, format string, args ...any) {
	v.refusals = append(v.refusals, Refusal{Field: source, Message: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (v *validation) block(block *field, values jsontree.Object, source string) {
	for _, f := range block.Fields {
		if value := values[f.Name]; value != nil {
			v.field(f, value, jsontree.Join(source, f.Key))
			v.checkConflicts(f)
		} else if f.Is(required) && !block.Is(fieldengine.Listed) {
			v.refuseMissing(f, jsontree.Join(source, f.Key))
		}
	}
}

func (v *validation) refuseMissing(f *field, source string) {
	row := v.Row(v.kind, f.Source)
	isOptional := func(release releases.Release) bool {
		return row.Holds(releases.Exists, release) && !row.Holds(releases.Required, release)
	}
	if slices.ContainsFunc(releases.Known(), isOptional) {
		v.refuse(source, "Add "+f.Key+".", "%s is required in %s %s", source, v.Provider, row.When(releases.Required, releases.Known()))
	} else {
		v.refuse(source, "Add "+f.Key+".", "%s is required", source)
	}
}

func (v *validation) field(f *field, value any, source string) {
	switch value := value.(type) {
	case jsontree.Unknown, nil:
		return
	case jsontree.Object:
		v.block(f, value, source)
	case []any:
		for i, item := range value {
			v.field(f, item, fmt.Sprintf("%s[%d]", source, i))
		}
	default:
		v.scalar(f, value, source)
	}
}

func (v *validation) scalar(f *field, value any, source string) {
	path := strings.TrimPrefix(f.Path, InlinePools+".")
	if form, limited := forms()[path]; limited && !form.fits(value) {
		v.refuse(source, "Make it "+form.wanted+".", "%s is %s, and the provider takes only what is %s", source, jsontree.Format(value), form.wanted)
	}
	row := v.Row(v.kind, f.Source)
	takes := func(release releases.Release) bool {
		anyCase := row.Holds(releases.AnyCase, release)
		return slices.ContainsFunc(row.Values(releases.Takes, release), func(taken string) bool {
			return taken == value || anyCase && strings.EqualFold(taken, asText(value))
		})
	}
	values := slices.DeleteFunc(row.Values(releases.Takes, v.Release), func(taken string) bool { return taken == "" })
	if len(values) == 0 || takes(v.Release) {
		return
	}
	refusal := Refusal{Field: source, Remedy: "Use one of those values.", Doubtful: growing[path] && value != "",
		Message: fmt.Sprintf("%s is %q, and the provider takes only %s", source, value, strings.Join(values, ", "))}
	if others := releases.Describe(releases.Known(), takes); others != "" {
		refusal.Message += "; that value is in " + v.Provider + " " + others
		refusal.Doubtful = false
		v.refusals = append(v.refusals, refusal)
		return
	}
	if meant := hint.Respelled(asText(value), values); meant != "" {
		refusal.Remedy, refusal.Fix, refusal.Doubtful = "Write "+meant+".", &plan.Fix{Value: meant}, false
		v.refusals = append(v.refusals, refusal)
		return
	}
	closest := hint.Closest(asText(value), values)
	if closest != "" {
		refusal.Remedy = "Did you mean " + closest + "?"
		// A name that differs in a digit alone, such as a later year, may well be a new one.
		refusal.Doubtful = refusal.Doubtful && withoutDigits(closest) == withoutDigits(asText(value))
	}
	refusal.Doubtful = refusal.Doubtful || v.isNewInAPI(f, asText(value))
	v.refusals = append(v.refusals, refusal)
}

// isNewInAPI reports whether GKE has a value that the provider has yet to take. It leaves out for
// good those that stand for a default.
func (v *validation) isNewInAPI(f *field, value string) bool {
	isDefault := strings.HasSuffix(value, "UNSPECIFIED") || value == "LOAD_BALANCER_TYPE_EXTERNAL"
	return !isDefault && slices.Contains(gke.Describe(v.kind, f.APIPath).Enum, value)
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

const provisionedRollout = provisionedUpgrades + ".blueGreenSettings.standardRolloutPolicy"

func (v *validation) given(path string) bool {
	value := jsontree.Get(v.declared, path)
	return value != nil && !jsontree.IsUnknown(value)
}

// checkConflicts reports each pair once, although both of its sides may name the other.
func (v *validation) checkConflicts(f *field) {
	if !v.given(f.Path) {
		return
	}
	for _, rival := range v.Row(v.kind, f.Source).Values(releases.Conflicts, v.Release) {
		other := v.root.FindSource(rival)
		if other == nil || !v.given(other.Path) || v.conflicts[[2]*field{other, f}] {
			continue
		}
		v.conflicts[[2]*field{f, other}] = true
		v.refuse(f.Source, "Remove one of the two, or set it to null.", "%s conflicts with %s, whatever their values", f.Source, rival)
	}
}

func (v *validation) checkSkippedRefresh() {
	if v.declared["skipNodePoolRefresh"] == true && v.given(InlinePools) {
		v.refuse("skip_node_pool_refresh", "Declare the pools as resources, or remove skip_node_pool_refresh.",
			"skip_node_pool_refresh cannot be true beside node_pool blocks")
	}
}

// group is a block that must hold at least one of some attributes.
type group struct {
	block   string
	members []string
}

var groups = []group{
	{"maintenancePolicy", []string{"dailyMaintenanceWindow", "recurringWindow", "recurringMaintenanceWindow"}},
	{"privateClusterConfig", []string{"enablePrivateEndpoint", "enablePrivateNodes", "masterGlobalAccessConfig", "masterIpv4CidrBlock", "privateEndpointSubnetwork"}},
	{provisionedNodes + ".shieldedInstanceConfig", []string{"enableIntegrityMonitoring", "enableSecureBoot"}},
	{provisionedRollout, []string{"batchNodeCount", "batchPercentage"}},
	{"protectConfig", []string{"workloadConfig", "workloadVulnerabilityMode"}},
}

func (v *validation) checkGroups() {
	for _, group := range groups {
		values := jsontree.Child(v.declared, group.block)
		if values == nil || slices.ContainsFunc(group.members, func(name string) bool { return values[name] != nil }) {
			continue
		}
		block := v.root.Find(group.block)
		var keys []string
		for _, name := range group.members {
			if member := block.Find(name); member != nil {
				keys = append(keys, member.Key)
			}
		}
		v.refuse(block.Source, "Add one of them, or remove the block.", "%s needs one of %s", block.Source, strings.Join(keys, ", "))
	}
	const exclusions, most = "maintenancePolicy.maintenanceExclusion", 20
	if count := len(jsontree.List(v.declared, exclusions)); count > most {
		source := v.root.Find(exclusions).Source
		v.refuse(source, "Remove the exclusions that have ended.", "there are %d %s blocks, and the provider takes %d", count, source, most)
	}
}
