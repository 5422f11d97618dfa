package workloads

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podresources "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"

	"github.com/gkeplan/gkeplan/internal/gke"
)

// obstacle is one reason why a Pod cannot run on a node.
type obstacle struct {
	// says follows the pool's name, and field is the workload's own that is concerned.
	says, field string
	// unmet is set where the node lacks a label that the Pod selects.
	unmet corev1.NodeSelectorRequirement
	// isChoice means that the Pod asks for other nodes, so that this one was never meant.
	isChoice bool
}

// obstacles returns all that surely keeps a workload's Pods from a node.
func (n *node) obstacles(w *workload, volumes []volume) []obstacle {
	found := slices.Concat(n.unselected(w), n.untolerated(w), n.tooSmall(w), n.unreachable(volumes))
	if n.isEmpty {
		found = append(found, obstacle{says: "has no nodes, and cannot grow"})
	}
	return found
}

func (n *node) unselected(w *workload) []obstacle {
	var found []obstacle
	selector := w.pod.Spec.NodeSelector
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		wanted := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{selector[key]}}
		if !n.mayMeet(wanted) {
			label := gke.Label{Key: key, Value: selector[key]}
			o := obstacle{says: "lacks the label " + label.String(), field: w.field("nodeSelector." + key), unmet: wanted, isChoice: true}
			if other, hasKey := n.labels[key]; hasKey && !isSystemLabel(key) {
				o.says, o.isChoice = fmt.Sprintf("has the label %s=%s, and it selects %s", key, other, label), false
			}
			found = append(found, o)
		}
	}
	if unmet := n.unmet(termsOf(w.pod)); unmet != nil {
		says := "does not meet its node affinity " + describe(*unmet)
		found = append(found, obstacle{says: says, field: w.field(requiredAffinity), unmet: *unmet, isChoice: true})
	}
	return found
}

// mayMeet asks the scheduler's own matcher. A requirement that it refuses is no fault of the node's.
func (n *node) mayMeet(requirement corev1.NodeSelectorRequirement) bool {
	if !n.knows(requirement.Key) {
		return true
	}
	selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}}}}
	matches, err := scheduling.MatchNodeSelectorTerms(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: n.labels}}, selector)
	return matches || err != nil
}

// unmet returns a requirement that the node fails, unless it may meet all those of one of the terms.
func (n *node) unmet(terms []corev1.NodeSelectorTerm) *corev1.NodeSelectorRequirement {
	var first *corev1.NodeSelectorRequirement
	for _, term := range terms {
		failed := slices.IndexFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool { return !n.mayMeet(r) })
		if failed < 0 {
			return nil
		}
		if first == nil {
			first = &term.MatchExpressions[failed]
		}
	}
	return first
}

func describe(r corev1.NodeSelectorRequirement) string {
	if len(r.Values) == 0 {
		return fmt.Sprintf("%s %s", r.Key, r.Operator)
	}
	return fmt.Sprintf("%s %s (%s)", r.Key, r.Operator, strings.Join(r.Values, ", "))
}

func (n *node) untolerated(w *workload) []obstacle {
	const withComparisons = true
	taint, found := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), n.taints, w.pod.Spec.Tolerations, nil, withComparisons)
	if !found {
		return nil
	}
	return []obstacle{{says: "has the taint " + taint.ToString() + ", which it does not tolerate", field: w.field("tolerations")}}
}

func requestsOf(pod *corev1.Pod) corev1.ResourceList {
	return podresources.PodRequests(pod, podresources.PodResourcesOptions{})
}

func (n *node) tooSmall(w *workload) []obstacle {
	var found []obstacle
	requests := requestsOf(w.pod)
	for _, name := range slices.Sorted(maps.Keys(n.allocatable)) {
		has, wanted := n.allocatable[name], requests[name]
		if wanted.Cmp(has) <= 0 {
			continue
		}
		says := fmt.Sprintf("leaves a Pod at most %s, and it requests %s", amount(name, has), amount(name, wanted))
		if has.IsZero() {
			says = "has no GPU"
		}
		found = append(found, obstacle{says: says, field: w.field("containers[0].resources"), isChoice: has.IsZero()})
	}
	return found
}

func amount(name corev1.ResourceName, q resource.Quantity) string {
	switch name {
	case corev1.ResourceMemory:
		return fmt.Sprintf("%.4g GiB of memory", q.AsApproximateFloat64()/(1<<30))
	case corev1.ResourceCPU:
		return fmt.Sprintf("%.5g vCPU", q.AsApproximateFloat64())
	}
	return q.String() + " GPU"
}

func (n *node) unreachable(volumes []volume) []obstacle {
	var found []obstacle
	for _, v := range volumes {
		if n.series != nil && n.series.CannotAttach(v.diskType) {
			says := fmt.Sprintf("has %s nodes, which cannot attach the %s disk of its volume %s (class %s)", n.series, v.diskType, v.name, v.class)
			found = append(found, obstacle{says: says, field: v.field})
		}
		if v.nodes == nil {
			continue
		}
		if unmet := n.unmet(v.nodes.NodeSelectorTerms); unmet != nil {
			found = append(found, obstacle{says: fmt.Sprintf("cannot reach its volume %s, which needs %s", v.name, describe(*unmet)), field: v.field})
		}
	}
	return found
}
