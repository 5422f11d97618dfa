package workloads

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// provisions reports whether GKE may make a pool for a workload.
func (s *side) provisions(w *workload) bool {
	if s.cluster == nil {
		return false
	}
	if mayBeOn(jsontree.Get(s.cluster.Object, "autopilot"), "enabled") {
		return true
	}
	if slices.ContainsFunc(selectedValues(w.pod, computeClassLabel), s.classMayProvision) {
		return true
	}
	byDefaultClass := s.find("ComputeClass", "", "default") != nil && s.classMayProvision("default")
	if !byDefaultClass && !mayBeOn(jsontree.Get(s.cluster.Object, "autoscaling"), "enableNodeAutoprovisioning") {
		return false
	}
	return len(provisionedNode(w).obstacles(w, nil)) == 0
}

func mayBeOn(block any, key string) bool {
	return jsontree.IsUnknown(block) || jsontree.IsUnknown(jsontree.Get(block, key)) || jsontree.Bool(block, key)
}

// classMayProvision is true for a ComputeClass that the files lack, since GKE has some of its own.
func (s *side) classMayProvision(name string) bool {
	class := s.find("ComputeClass", "", name)
	if class == nil {
		return true
	}
	spec := class.Value["spec"]
	return mayBeOn(jsontree.Get(spec, "nodePoolAutoCreation"), "enabled") || mayBeOn(jsontree.Get(spec, "autopilot"), "enabled")
}

// provisionedNode is the best that auto-provisioning can do for a workload. GKE names the pool, makes no Windows
// nodes, and gives a label of the team's own only to a Pod that also tolerates its key.
func provisionedNode(w *workload) *node {
	n := newNode("")
	n.label("nap-pool", poolLabel)
	n.label("linux", osLabel)
	n.mayHave = func(key string) bool {
		return slices.ContainsFunc(w.pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == key || t.Key == "" })
	}
	return n
}

// unseenNode stands for the pools that a cluster may have outside the files. All that is known of one is that it
// does not have the name of a pool in them.
func unseenNode() *node {
	n := newNode("")
	n.label("unseen-pool", poolLabel)
	n.mayHave = func(string) bool { return true }
	return n
}
