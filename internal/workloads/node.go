package workloads

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/machine"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// What GKE puts on nodes.
const (
	poolLabel           = "cloud.google.com/gke-nodepool"
	computeClassLabel   = "cloud.google.com/compute-class"
	acceleratorLabel    = "cloud.google.com/gke-accelerator"
	archLabel           = "kubernetes.io/arch"
	osLabel             = "kubernetes.io/os"
	sandboxLabel        = "sandbox.gke.io/runtime"
	metadataServerLabel = "iam.gke.io/gke-metadata-server-enabled"

	gvisor      = "gvisor"
	gpuResource = "nvidia.com/gpu"
)

var zoneLabels = []string{"topology.kubernetes.io/zone", "topology.gke.io/zone", "failure-domain.beta.kubernetes.io/zone"}

// systemDomains are those in which GKE, Kubernetes and their add-ons label nodes.
var systemDomains = []string{"kubernetes.io", "k8s.io", "gke.io", "google.com", "googleapis.com", "nvidia.com"}

// node stands for the nodes of one pool in one zone.
type node struct {
	pool   string
	labels map[string]string
	// lacks holds the system labels that it is known not to have. Any other that is not in labels is unknown.
	lacks map[string]bool
	// mayHave, if not nil, reports whether it may have a label of the team's own that is not in labels.
	mayHave func(key string) bool
	taints  []corev1.Taint
	// allocatable leaves out what is not known.
	allocatable corev1.ResourceList
	// series is nil where it is not known.
	series *machine.Series
	// isEmpty means that the pool has no nodes, and cannot grow.
	isEmpty bool
}

func newNode(pool string) *node {
	return &node{pool: pool, labels: map[string]string{}, lacks: map[string]bool{}, allocatable: corev1.ResourceList{}}
}

// knows reports whether it is sure what the node has under a key, if anything.
func (n *node) knows(key string) bool {
	if _, has := n.labels[key]; has || n.lacks[key] {
		return true
	}
	return !isSystemLabel(key) && (n.mayHave == nil || !n.mayHave(key))
}

func isSystemLabel(key string) bool {
	domain, _, hasDomain := strings.Cut(key, "/")
	return hasDomain && slices.ContainsFunc(systemDomains, func(system string) bool { return strings.HasSuffix("."+domain, "."+system) })
}

// label records a value under some keys, where "" means that the node has no such label.
func (n *node) label(value string, keys ...string) {
	for _, key := range keys {
		if value == "" {
			n.lacks[key] = true
		} else {
			n.labels[key] = value
		}
	}
}

func (n *node) taint(key, value string) {
	n.taints = append(n.taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffectNoSchedule})
}

func (n *node) hasGPUs() bool { return n.labels[acceleratorLabel] != "" }

// nodesOf returns a node for each pool and zone of a cluster, which may be nil.
func nodesOf(cluster *gke.Cluster) []*node {
	if cluster == nil {
		return nil
	}
	var nodes []*node
	for _, pool := range cluster.Pools {
		zones := jsontree.Strings(pool.Object, "locations")
		if len(zones) == 0 || jsontree.HasUnknown(pool.Object["locations"]) {
			nodes = append(nodes, nodeOf(cluster, pool))
			continue
		}
		for _, zone := range zones {
			n := nodeOf(cluster, pool)
			n.label(zone, zoneLabels...)
			nodes = append(nodes, n)
		}
	}
	// GKE taints a pool with GPUs only if the cluster has another for the system's Pods.
	if slices.ContainsFunc(nodes, func(n *node) bool { return n.lacks[acceleratorLabel] }) {
		for _, n := range nodes {
			if n.hasGPUs() {
				n.taint(gpuResource, "present")
			}
		}
	}
	return nodes
}

func nodeOf(cluster *gke.Cluster, pool *gke.Pool) *node {
	n, config := newNode(pool.Name), pool.Object["config"]
	if gke.Known(pool.Name) && !jsontree.IsUnknown(pool.Object["name"]) {
		n.label(pool.Name, poolLabel)
	}
	if gke.Known(cluster.Address.Location) {
		n.label(gke.Region(cluster.Address.Location), "topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region")
	}
	size := pool.Size(cluster.Address.Location)
	n.isEmpty = size != nil && size.Max == 0
	n.takeOwnLabels(config)
	n.takeOwnTaints(config)
	if config != nil && !jsontree.IsUnknown(config) {
		n.takeFeatures(config)
		n.takeMachine(config, maxPodsOf(pool))
	}
	return n
}

func (n *node) takeOwnLabels(config any) {
	written := jsontree.Get(config, "labels")
	byKey := jsontree.Child(written, "")
	for key, value := range texts(byKey) {
		n.labels[key] = value
	}
	areUnknown := jsontree.IsUnknown(config) || jsontree.IsUnknown(written)
	n.mayHave = func(key string) bool { return areUnknown || byKey[key] != nil }
	if !n.mayHave(computeClassLabel) {
		n.label("", computeClassLabel)
	}
}

var taintEffects = map[string]corev1.TaintEffect{"NO_SCHEDULE": corev1.TaintEffectNoSchedule, "NO_EXECUTE": corev1.TaintEffectNoExecute}

// takeOwnTaints leaves out those that keep no Pod away.
func (n *node) takeOwnTaints(config any) {
	for _, taint := range jsontree.List(config, "taints") {
		effect, isBinding := taintEffects[jsontree.String(taint, "effect")]
		if isBinding && isPlain(taint) {
			n.taints = append(n.taints, corev1.Taint{Key: jsontree.String(taint, "key"), Value: jsontree.String(taint, "value"), Effect: effect})
		}
	}
}

// takeFeatures adds the labels that follow from single settings.
func (n *node) takeFeatures(config any) {
	flag := func(setting string, isOn bool, key, value string) {
		switch {
		case jsontree.HasUnknown(jsontree.Get(config, setting)):
		case isOn:
			n.label(value, key)
		default:
			n.label("", key)
		}
	}
	flag("spot", jsontree.Bool(config, "spot"), "cloud.google.com/gke-spot", "true")
	flag("preemptible", jsontree.Bool(config, "preemptible"), "cloud.google.com/gke-preemptible", "true")
	flag("workloadMetadataConfig", gke.ServesMetadata(config), metadataServerLabel, "true")
	flag("sandboxConfig", !jsontree.IsZero(jsontree.Get(config, "sandboxConfig")), sandboxLabel, gvisor)
	if n.labels[sandboxLabel] != "" {
		n.taint(sandboxLabel, gvisor)
	}
	n.takeProvisioning(config)
	if diskType := jsontree.String(config, "diskType"); diskType != "" {
		n.label(diskType, "cloud.google.com/gke-boot-disk")
	}
	if image := jsontree.Get(config, "imageType"); !jsontree.IsUnknown(image) {
		n.takeImage(strings.ToLower(jsontree.String(image, "")))
	}
}

func (n *node) takeProvisioning(config any) {
	const key = "cloud.google.com/gke-provisioning"
	switch {
	case jsontree.Bool(config, "spot"):
		n.label("spot", key)
	case jsontree.Bool(config, "preemptible"):
		n.label("preemptible", key)
	case n.lacks["cloud.google.com/gke-spot"] && n.lacks["cloud.google.com/gke-preemptible"] && jsontree.Get(config, "flexStart") == nil:
		n.label("standard", key)
	}
}

func (n *node) takeImage(image string) {
	distribution, _, _ := strings.Cut(image, "_")
	if distribution == "windows" {
		n.label("windows", osLabel, "beta."+osLabel)
		return
	}
	n.label("linux", osLabel, "beta."+osLabel)
	if distribution == "cos" || distribution == "ubuntu" {
		n.label(distribution, "cloud.google.com/gke-os-distribution")
	}
}

func (n *node) takeMachine(config any, maxPods int) {
	name := jsontree.String(config, "machineType")
	kind, isKnown := machine.Parse(name)
	if !isKnown {
		return
	}
	n.series = kind.Series
	n.label(kind.Series.Name, "cloud.google.com/machine-family")
	if kind.MemoryMiB == 0 { // a custom type has several spellings
		n.label(name, "node.kubernetes.io/instance-type", "beta.kubernetes.io/instance-type")
	}
	n.takeArchitecture(config)
	if shape, isListed := machine.ShapeOf(name); isListed {
		n.allocatable = allocatable(kind, shape, maxPods)
		n.takeGPUs(config, shape)
	}
}

func (n *node) takeArchitecture(config any) {
	if !n.series.IsArm() {
		n.label("amd64", archLabel, "beta."+archLabel)
		return
	}
	n.label("arm64", archLabel, "beta."+archLabel)
	behaviour := jsontree.Get(config, "taintConfig.architectureTaintBehavior")
	if behaviour != "NONE" && !jsontree.IsUnknown(behaviour) {
		n.taint(archLabel, "arm64")
	}
}

func (n *node) takeGPUs(config any, shape machine.Shape) {
	attached := jsontree.Get(config, "accelerators")
	if jsontree.HasUnknown(attached) {
		return
	}
	gpu, count, isShared := shape.GPU, shape.GPUs, false
	for _, accelerator := range jsontree.List(attached, "") {
		gpu, count = jsontree.String(accelerator, "acceleratorType"), float64(jsontree.Int(accelerator, "acceleratorCount"))
		isShared = jsontree.Get(accelerator, "gpuSharingConfig") != nil || jsontree.String(accelerator, "gpuPartitionSize") != ""
	}
	n.label(gpu, acceleratorLabel)
	if !isShared {
		n.allocatable[gpuResource] = whole(count)
	}
}
