package workloads

import (
	"fmt"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// removal is some kinds of an API version, with the first minor version of GKE that does not serve them.
type removal struct {
	minor             int
	apiVersion, kinds string
}

const flowControlKinds = "FlowSchema PriorityLevelConfiguration"

// removals holds the kinds that people keep in manifests. A test compares it with the marks in k8s.io/api.
var removals = []removal{
	{22, "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"},
	{22, "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"},
	{22, "apiregistration.k8s.io/v1beta1", "APIService"},
	{22, "networking.k8s.io/v1beta1", "IngressClass"},
	{22, "rbac.authorization.k8s.io/v1beta1", "ClusterRole ClusterRoleBinding Role RoleBinding"},
	{22, "scheduling.k8s.io/v1beta1", "PriorityClass"},
	{22, "storage.k8s.io/v1beta1", "CSIDriver StorageClass"},
	// GKE served these for one version longer than Kubernetes.
	{23, "extensions/v1beta1", "Ingress"},
	{23, "networking.k8s.io/v1beta1", "Ingress"},
	{25, "autoscaling/v2beta1", "HorizontalPodAutoscaler"},
	{25, "batch/v1beta1", "CronJob"},
	{25, "discovery.k8s.io/v1beta1", "EndpointSlice"},
	{25, "node.k8s.io/v1beta1", "RuntimeClass"},
	{25, "policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy"},
	{26, "autoscaling/v2beta2", "HorizontalPodAutoscaler"},
	{26, "flowcontrol.apiserver.k8s.io/v1beta1", flowControlKinds},
	{27, "storage.k8s.io/v1beta1", "CSIStorageCapacity"},
	{29, "flowcontrol.apiserver.k8s.io/v1beta2", flowControlKinds},
	{32, "flowcontrol.apiserver.k8s.io/v1beta3", flowControlKinds},
}

func retiredKinds() []*krm.Interest {
	var kinds []*krm.Interest
	for _, r := range removals {
		for kind := range strings.FieldsSeq(r.kinds) {
			kinds = append(kinds, global(r.apiVersion, kind))
		}
	}
	return kinds
}

// removedAPIs finds the objects whose API version the upgraded control plane no longer serves.
func (c *Change) removedAPIs() []Harm {
	from, to := minorOf(c.before.cluster), minorOf(c.after.cluster)
	if c.before.cluster != nil && from == 0 {
		from = to - 1 // GKE upgrades by one at a time
	}
	var harms []Harm
	for _, r := range removals {
		if from == 0 || r.minor <= from || r.minor > to {
			continue
		}
		for kind := range strings.FieldsSeq(r.kinds) {
			for _, o := range c.after.byKind[kind] {
				if o.APIVersion == r.apiVersion {
					message := fmt.Sprintf("%s is written in %s, which GKE 1.%d no longer serves, so applying it fails", nameOf(o), r.apiVersion, r.minor)
					harms = append(harms, Harm{Rule: ruleid.APIRemoved, Object: o, Position: o.Locate("apiVersion"), Message: message})
				}
			}
		}
	}
	return harms
}

// minorOf returns 0 where the control plane's version is not known.
func minorOf(cluster *gke.Cluster) int {
	if cluster == nil {
		return 0
	}
	version, _ := gke.ParseVersion(jsontree.String(cluster.Object, "currentMasterVersion"))
	return version.Minor
}
