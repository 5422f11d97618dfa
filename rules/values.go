package rules

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

var valueRules = []rulekit.Rule{
	{
		Name: "enum-value", Severity: plan.Error,
		Summary: "A value is not one that the GKE API defines.",
		Explanation: "The CRDs accept any string. A known value in another spelling, such as NoSchedule for NO_SCHEDULE, is refused or " +
			"never reads back as written, and is an error. Any other value is a warning, since GKE may be newer than gkeplan.",
		Remedy:   "Write one of the API's values.",
		Evidence: []string{apiDefinition},
		Explains: []string{"update-loop", "immutable-in-gke", "terraform-invalid"},
		Failing:  rulekit.Example{Head: pool + "  nodeConfig: {taint: [{key: team, value: web, effect: NoSchedule}]}\n"},
		Passing:  rulekit.Example{Head: pool + "  nodeConfig: {taint: [{key: team, value: web, effect: NO_SCHEDULE}]}\n"},
		Check:    checkEnums,
	},
	{
		Name: "value-out-of-range", Severity: plan.Error,
		Summary:     "A number or a duration is outside its documented range.",
		Explanation: "The CRDs set no bounds on disk sizes, Pods per node, node counts, kubelet settings or rollout settings.",
		Remedy:      "Choose a value within the range.",
		Evidence:    []string{apiDefinition, podRangePage},
		Explains:    []string{"terraform-invalid"},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {diskSizeGb: 5}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {diskSizeGb: 50}\n  maxPodsPerNode: 512\n"},
		Check:       checkBounds,
	},
	{
		Name: "unsupported-sysctl", Severity: plan.Warning,
		Summary:     "A kernel parameter is not one that GKE lets a pool set.",
		Explanation: "GKE takes a fixed list of parameters for nodes, and five groups of unsafe ones for Pods. The list grows with its releases.",
		Remedy:      "Remove it, and set it from a privileged DaemonSet if it is needed.",
		Evidence:    []string{apiDefinition, systemConfigPage},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {linuxNodeConfig: {sysctls: {net.ipv4.ip_forward: '1'}}}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {linuxNodeConfig: {sysctls: {net.core.somaxconn: '4096'}}}\n"},
		Check:       onNodes(checkSysctls),
	},
}

// freeForm reports whether a key's value is the user's own text, or a map of it.
func freeForm(key string) bool {
	switch key {
	case "labels", "resourceLabels", "metadata", "sysctls", "tags", "oauthScopes", "name", "key", "value", "values":
		return true
	}
	return false
}

// namedStrings returns the known values of a field that the API types as a string.
func namedStrings(key string) []string {
	switch key {
	case "diskType":
		return machine.DiskTypes
	case "cpuManagerPolicy":
		return []string{"none", "static"}
	case "loggingService":
		return []string{"logging.googleapis.com/kubernetes", "logging.googleapis.com", "none"}
	case "monitoringService":
		return []string{"monitoring.googleapis.com/kubernetes", "monitoring.googleapis.com", "none"}
	case "imageType":
		return []string{"COS_CONTAINERD", "UBUNTU_CONTAINERD", "WINDOWS_LTSC_CONTAINERD", "CUSTOM_CONTAINERD",
			"COS", "UBUNTU", "WINDOWS_LTSC", "WINDOWS_SAC", "WINDOWS_SAC_CONTAINERD"}
	}
	return nil
}

func checkEnums(p *rulekit.Pass) {
	checkNetworkingMode(p)
	walkStrings(p.Stated, make([]byte, 0, 128), "", func(path []byte, key, value string) { checkEnum(p, string(path), key, value) })
}

// checkNetworkingMode covers the one enum that is the controller's own, and not the API's.
func checkNetworkingMode(p *rulekit.Pass) {
	const field = "spec.networkingMode"
	value, known := jsontree.String(p.Input, field), []string{"VPC_NATIVE", "ROUTES"}
	if meant := hint.Respelled(value, known); meant != "" && meant != value {
		p.ReportField(field, "%s is %q, which is spelled %s", field, value, meant).Remedy("Write %s.", meant).Fix(plan.Fix{Value: meant})
	}
}

// walkStrings visits the strings of a tree. The path's bytes are reused after each visit.
func walkStrings(value any, path []byte, key string, visit func(path []byte, key, value string)) {
	switch value := value.(type) {
	case string:
		if value != "" {
			visit(path, key, value)
		}
	case []any:
		for i, item := range value {
			walkStrings(item, append(strconv.AppendInt(append(path, '['), int64(i), 10), ']'), key, visit)
		}
	case jsontree.Object:
		if len(path) > 0 {
			path = append(path, '.')
		}
		for key, child := range value {
			if !freeForm(key) {
				walkStrings(child, append(path, key...), key, visit)
			}
		}
	}
}

func checkEnum(p *rulekit.Pass, path, key, value string) {
	known, worst := namedStrings(key), plan.Warning
	if known == nil {
		known, worst = gke.Describe(p.Address.Kind(), jsontree.WithoutIndexes(path)).Enum, plan.Error
	}
	// GKE takes an image type in any letter case.
	isImage := key == "imageType" && slices.Contains(known, strings.ToUpper(value))
	if known == nil || slices.Contains(known, value) || isImage {
		return
	}
	if meant := hint.Respelled(value, known); meant != "" {
		p.Report(path, "%s is %q, which GKE spells %s", p.Name(path), value, meant).
			AtMost(worst).Remedy("Write %s.", meant).Fix(plan.Fix{Value: meant})
		return
	}
	if prior := p.Prior(path); prior.Sure() && prior.Value == value {
		return
	}
	known = slices.DeleteFunc(slices.Clone(known), func(candidate string) bool { return strings.HasSuffix(candidate, "UNSPECIFIED") })
	report := p.Report(path, "%s is %q; the values that gkeplan knows are %s", p.Name(path), value, alternatives(known)).AtMost(plan.Warning)
	if closest := hint.Closest(value, known); closest != "" {
		report.Remedy("Did you mean %s?", closest)
	}
}

// bound is the range of a number, or of a duration in seconds. Zero stands for unset, and is always allowed.
type bound struct {
	path     string
	min, max float64
	form     valueForm
}

type valueForm int

const (
	plainNumber valueForm = iota
	goDuration            // such as 1m30s
	apiDuration           // such as 90s
	percentage            // such as 10%
	mebibytes             // such as 100Mi
)

const (
	unbounded   = math.MaxFloat64
	daySeconds  = 24 * 60 * 60
	rolloutPath = "blueGreenSettings.standardRolloutPolicy"
)

var (
	clusterBounds = []bound{
		{"defaultMaxPodsConstraint.maxPodsPerNode", 8, 512, plainNumber},
		{"initialNodeCount", 0, unbounded, plainNumber},
		{"maintenancePolicy.window.recurringMaintenanceWindow.windowDuration", 4 * 60 * 60, unbounded, apiDuration},
		{"secretManagerConfig.rotationConfig.rotationInterval", 0, unbounded, apiDuration},
		{provisioningPath + ".diskSizeGb", 10, unbounded, plainNumber},
	}
	poolBounds = []bound{
		{"maxPodsConstraint.maxPodsPerNode", 8, 512, plainNumber},
		{"initialNodeCount", 0, unbounded, plainNumber},
	}
	nodeBounds = []bound{
		{"diskSizeGb", 10, unbounded, plainNumber},
		{"advancedMachineFeatures.threadsPerCore", 1, 2, plainNumber},
		{"maxRunDuration", 0, unbounded, apiDuration},
	}
	kubeletBounds = []bound{
		{"podPidsLimit", 1024, 4194303, plainNumber},
		{"imageGcLowThresholdPercent", 10, 85, plainNumber},
		{"imageGcHighThresholdPercent", 10, 85, plainNumber},
		{"cpuCfsQuotaPeriod", 0.001, 1, goDuration},
		{"imageMinimumGcAge", 0, 120, goDuration},
		{"imageMaximumGcAge", 0, unbounded, goDuration},
		{"containerLogMaxFiles", 2, 10, plainNumber},
		{"containerLogMaxSize", 10, 500, mebibytes},
		{"maxParallelImagePulls", 2, 5, plainNumber},
		{"evictionMaxPodGracePeriodSeconds", 0, 300, plainNumber},
		{"evictionSoft.memoryAvailable", 100, unbounded, mebibytes},
		{"evictionSoft.nodefsAvailable", 10, 100, percentage},
		{"evictionSoft.nodefsInodesFree", 5, 50, percentage},
		{"evictionSoft.imagefsAvailable", 15, 100, percentage},
		{"evictionSoft.imagefsInodesFree", 5, 100, percentage},
		{"evictionSoft.pidAvailable", 10, 100, percentage},
		{"evictionMinimumReclaim.memoryAvailable", 0, 10, percentage},
		{"evictionMinimumReclaim.nodefsAvailable", 0, 10, percentage},
		{"evictionMinimumReclaim.nodefsInodesFree", 0, 10, percentage},
		{"evictionMinimumReclaim.imagefsAvailable", 0, 10, percentage},
		{"evictionMinimumReclaim.imagefsInodesFree", 0, 10, percentage},
		{"evictionMinimumReclaim.pidAvailable", 0, 10, percentage},
		{"crashLoopBackOff.maxContainerRestartPeriod", 1, 300, goDuration},
		{"shutdownGracePeriodSeconds", 0, 120, plainNumber},
		{"shutdownGracePeriodCriticalPodsSeconds", 0, 120, plainNumber},
	}
	upgradeBounds = []bound{
		{"maxSurge", 0, unbounded, plainNumber},
		{"maxUnavailable", 0, unbounded, plainNumber},
		{"blueGreenSettings.nodePoolSoakDuration", 0, unbounded, apiDuration},
		{rolloutPath + ".batchPercentage", 0, 1, plainNumber},
		{rolloutPath + ".batchSoakDuration", 0, unbounded, apiDuration},
		{"blueGreenSettings.autoscaledRolloutPolicy.waitForDrainDuration", 0, 7 * daySeconds, apiDuration},
	}
)

var (
	checkPoolBounds = onPools(func(p *rulekit.Pass, pool block) {
		checkWithin(p, pool, "", poolBounds)
		checkWithin(p, pool, "upgradeSettings", upgradeBounds)
	})
	checkNodeBounds = onNodes(func(p *rulekit.Pass, nodes block) {
		checkWithin(p, nodes, "", nodeBounds)
		checkWithin(p, nodes, "kubeletConfig", kubeletBounds)
		checkSmallDisk(p, nodes)
		const low, high = "kubeletConfig.imageGcLowThresholdPercent", "kubeletConfig.imageGcHighThresholdPercent"
		if ceiling := nodes.number(high); ceiling > 0 && nodes.number(low) >= ceiling {
			p.Report(nodes.at(low), "%s must be below %s", p.Name(nodes.at(low)), p.Name(nodes.at(high)))
		}
	})
)

// checkSmallDisk covers the sizes that both controllers take and no node image fits in.
func checkSmallDisk(p *rulekit.Pass, nodes block) {
	const smallestTaken, imageSize = 10, 12
	for _, key := range [...]string{"diskSizeGb", "bootDisk.sizeGb"} {
		size := nodes.number(key)
		tooSmall := size >= smallestTaken && size < imageSize
		if tooSmall && (p.IsNew() || isEdited(p, nodes.at(key))) {
			p.Report(nodes.at(key), "%s is %d, and the node image alone needs %d GB", p.Name(nodes.at(key)), size, imageSize).
				Remedy("Give at least 15 GB, which the latest versions need.")
		}
	}
}

func checkBounds(p *rulekit.Pass) {
	if p.Address.Kind() == gke.ClusterKind {
		checkWithin(p, block{object: p.Stated}, "", clusterBounds)
		checkWithin(p, block{object: p.Stated}, provisioningPath+".upgradeSettings", upgradeBounds)
	}
	checkPoolBounds(p)
	checkNodeBounds(p)
}

func checkWithin(p *rulekit.Pass, parent block, key string, bounds []bound) {
	object := jsontree.Child(parent.object, key)
	if object == nil {
		return
	}
	for _, b := range bounds {
		value := jsontree.Get(object, b.path)
		if jsontree.IsZero(value) || jsontree.IsUnknown(value) {
			continue
		}
		number, readable := b.read(value)
		within := number == 0 || b.min <= number && number <= b.max
		isDuration := b.form == goDuration || b.form == apiDuration
		if readable && within {
			continue
		}
		if !readable && !isDuration {
			continue
		}
		path := parent.at(jsontree.Join(key, b.path))
		switch {
		case !readable:
			p.Report(path, "%s is %q, which is not a duration in the form 90s", p.Name(path), value).Remedy("Write a number of seconds, followed by s.")
		case b.max == unbounded:
			p.Report(path, "%s is %v, and must be at least %s", p.Name(path), value, b.show(b.min))
		default:
			p.Report(path, "%s is %v, and must be from %s to %s", p.Name(path), value, b.show(b.min), b.show(b.max))
		}
	}
}

func (b bound) read(value any) (float64, bool) {
	text, isText := value.(string)
	if !isText {
		number, isNumber := value.(float64)
		return number, isNumber
	}
	if b.form == goDuration {
		duration, err := time.ParseDuration(text)
		return duration.Seconds(), err == nil
	}
	if b.form == mebibytes {
		quantity, err := resource.ParseQuantity(text)
		return quantity.AsApproximateFloat64() / (1 << 20), err == nil
	}
	digits, hasUnit := strings.CutSuffix(text, units[b.form])
	number, err := strconv.ParseFloat(digits, 64)
	return number, err == nil && hasUnit
}

var units = [...]string{plainNumber: "", goDuration: "s", apiDuration: "s", percentage: "%", mebibytes: "Mi"}

func (b bound) show(limit float64) string {
	return strconv.FormatFloat(limit, 'f', -1, 64) + units[b.form]
}
