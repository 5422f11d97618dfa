// Package workloads works out what a change to a cluster, or to what runs on it, does to the Pods. It says
// nothing that it is not sure of: whatever is unknown is taken to work.
package workloads

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
)

// podOwner is a kind that makes Pods.
type podOwner struct {
	apiVersion, kind string
	// template is the field that holds the Pod's metadata and spec.
	template string
}

var podOwners = []podOwner{
	{"v1", "Pod", ""},
	{"apps/*", "Deployment", "spec.template"},
	{"apps/*", "StatefulSet", "spec.template"},
	{"apps/*", "ReplicaSet", "spec.template"},
	{"apps/*", "DaemonSet", "spec.template"},
	{"batch/*", "Job", "spec.template"},
	{"batch/*", "CronJob", "spec.jobTemplate.spec.template"},
	{"argoproj.io/*", "Rollout", "spec.template"},
	{"actions.github.com/*", "AutoscalingRunnerSet", "spec.template"},
}

// The kinds that the rules can ask for.
var (
	// Pods are the kinds that make Pods, and those that decide whether and where these run.
	Pods = append(ownerKinds(),
		namespaced("autoscaling/*", "HorizontalPodAutoscaler"), namespaced("keda.sh/*", "ScaledObject"),
		namespaced("v1", "PersistentVolumeClaim"), global("v1", "PersistentVolume"), global("storage.k8s.io/*", "StorageClass"),
		global("cloud.google.com/*", "ComputeClass"),
	)
	Budgets    = []*krm.Interest{namespaced("policy/*", "PodDisruptionBudget")}
	Identities = []*krm.Interest{namespaced("v1", "ServiceAccount")}
	// Served are the kinds that only an add-on acts on.
	Served = []*krm.Interest{
		namespaced("networking.k8s.io/*", "Ingress"), namespaced("networking.k8s.io/*", "NetworkPolicy"),
		namespaced("gateway.networking.k8s.io/*", "Gateway"),
		namespaced("monitoring.googleapis.com/*", "PodMonitoring"), global("monitoring.googleapis.com/*", "ClusterPodMonitoring"),
	}
	// Retired are the kinds in the API versions that Kubernetes has removed.
	Retired = retiredKinds()
)

// Mark finds the files that may hold any of those kinds. It keeps no object, so a plan parses these files only if it
// comes to judge their cluster.
var Mark = &krm.Interest{Marker: krm.KindAmong(kindNames(Pods, Budgets, Identities, Served, Retired))}

func namespaced(apiVersion, kind string) *krm.Interest {
	return &krm.Interest{APIVersion: apiVersion, Kind: kind, Role: krm.Workloads}
}

func global(apiVersion, kind string) *krm.Interest {
	interest := namespaced(apiVersion, kind)
	interest.ClusterScoped = true
	return interest
}

func ownerKinds() []*krm.Interest {
	var kinds []*krm.Interest
	for _, owner := range podOwners {
		kinds = append(kinds, namespaced(owner.apiVersion, owner.kind))
	}
	return kinds
}

func kindNames(lists ...[]*krm.Interest) []string {
	names := map[string]bool{}
	for _, interest := range slices.Concat(lists...) {
		names[interest.Kind] = true
	}
	return slices.Collect(maps.Keys(names))
}

// nameOf is how a message names an object.
func nameOf(o *krm.Object) string {
	if o.Namespace == "" {
		return o.Kind + " " + o.Name
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}
