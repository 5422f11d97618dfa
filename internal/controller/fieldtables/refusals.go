package fieldtables

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Refusal is something in a declaration that the provider refuses before it plans.
type Refusal struct {
	// Field is the attribute's path as users write it.
	Field           string
	Message, Remedy string
	// Doubtful means that a release later than the tables may accept it.
	Doubtful bool
}

// Refusals checks a declaration as the provider's schema does. An unknown value passes.
func Refusals(profile *fieldengine.Profile, declared jsontree.Object) []Refusal {
	v := validation{kind: profile.Kind, root: profile.Root, declared: declared}
	v.block(profile.Root, declared, "")
	if profile.Kind == gke.ClusterKind {
		v.checkConflicts()
		v.checkGroups()
	}
	return v.refusals
}

type validation struct {
	kind     gke.Kind
	root     *field
	declared jsontree.Object
	refusals []Refusal
}

func (v *validation) refuse(source, remedy, format string, args ...any) {
	v.refusals = append(v.refusals, Refusal{Field: source, Message: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (v *validation) block(block *field, values jsontree.Object, source string) {
	for _, f := range block.Fields {
		if value := values[f.Name]; value != nil {
			v.field(f, value, jsontree.Join(source, f.Key))
		} else if f.Is(required) {
			missing := jsontree.Join(source, f.Key)
			v.refuse(missing, "Add "+f.Key+".", "%s is required", missing)
		}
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
	choice, limited := choices()[path]
	if !limited || value == "" && choice.empty {
		return
	}
	values := strings.Fields(choice.values)
	if slices.Contains(values, asText(value)) {
		return
	}
	refusal := Refusal{Field: source, Remedy: "Use one of those values.", Doubtful: choice.grows && value != "",
		Message: fmt.Sprintf("%s is %q, and the provider takes only %s", source, value, strings.Join(values, ", "))}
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

// conflict is an attribute that the provider refuses beside any of some others, whatever their values.
type conflict struct {
	field string
	with  []string
}

var explicitRanges = []string{"ipAllocationPolicy.clusterIpv4CidrBlock", "ipAllocationPolicy.servicesIpv4CidrBlock"}

var conflicts = []conflict{
	{"enableAutopilot", []string{"addonsConfig.dnsCacheConfig", "addonsConfig.networkPolicyConfig", "addonsConfig.statefulHaConfig",
		"binaryAuthorization.enabled", "clusterAutoscaling.enabled", "clusterAutoscaling.resourceLimits", "defaultMaxPodsPerNode",
		"enableIntranodeVisibility", "enableShieldedNodes", "networkPolicy", InlinePools, "removeDefaultNodePool"}},
	{"binaryAuthorization.evaluationMode", []string{"binaryAuthorization.enabled"}},
	{"clusterTelemetry", []string{"loggingService", "monitoringService"}},
	{"ipAllocationPolicy", []string{"clusterIpv4Cidr"}},
	{"ipAllocationPolicy.clusterSecondaryRangeName", explicitRanges},
	{"ipAllocationPolicy.servicesSecondaryRangeName", explicitRanges},
	{"maintenancePolicy.dailyMaintenanceWindow", []string{"maintenancePolicy.recurringWindow", "maintenancePolicy.recurringMaintenanceWindow"}},
	{"maintenancePolicy.recurringWindow", []string{"maintenancePolicy.recurringMaintenanceWindow"}},
	{provisionedRollout + ".batchNodeCount", []string{provisionedRollout + ".batchPercentage"}},
	{"tpuConfig", []string{"enableTpu"}},
}

const provisionedRollout = provisionedUpgrades + ".blueGreenSettings.standardRolloutPolicy"

func (v *validation) given(path string) bool {
	value := jsontree.Get(v.declared, path)
	return value != nil && !jsontree.IsUnknown(value)
}

func (v *validation) checkConflicts() {
	for _, conflict := range conflicts {
		for _, other := range conflict.with {
			if v.given(conflict.field) && v.given(other) {
				source, rival := v.root.Find(other).Source, v.root.Find(conflict.field).Source
				v.refuse(source, "Remove one of the two, or set it to null.", "%s conflicts with %s, whatever their values", source, rival)
			}
		}
	}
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
			keys = append(keys, block.Find(name).Key)
		}
		v.refuse(block.Source, "Add one of them, or remove the block.", "%s needs one of %s", block.Source, strings.Join(keys, ", "))
	}
	const exclusions, most = "maintenancePolicy.maintenanceExclusion", 20
	if count := len(jsontree.List(v.declared, exclusions)); count > most {
		source := v.root.Find(exclusions).Source
		v.refuse(source, "Remove the exclusions that have ended.", "there are %d %s blocks, and the provider takes %d", count, source, most)
	}
}
