package workloads

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// workload is an object that makes Pods.
type workload struct {
	*krm.Object
	// template is the field that holds its Pod.
	template string
	// pod holds only what the scheduler reads. It is nil where some of that is not known.
	pod *corev1.Pod
}

// workloadOf returns nil for an object of another kind, and for a patch, which lacks the images.
func workloadOf(o *krm.Object) *workload {
	i := slices.IndexFunc(podOwners, func(owner podOwner) bool { return owner.kind == o.Kind })
	if i < 0 {
		return nil
	}
	w := &workload{Object: o, template: podOwners[i].template}
	hasImage := func(container any) bool { return jsontree.Get(container, "image") != nil }
	if !slices.ContainsFunc(jsontree.List(o.Value, w.field("containers")), hasImage) {
		return nil
	}
	return w
}

// IsWorkload reports whether an object makes Pods.
func IsWorkload(o *krm.Object) bool { return workloadOf(o) != nil }

// field returns the path of a field of the Pod's spec.
func (w *workload) field(name string) string { return jsontree.Join(w.template, "spec."+name) }

func (w *workload) get(name string) any { return jsontree.Get(w.Value, w.field(name)) }

func (w *workload) podLabels() map[string]string {
	return texts(jsontree.Child(w.Value, jsontree.Join(w.template, "metadata.labels")))
}

func (w *workload) serviceAccount() string {
	return cmp.Or(jsontree.String(w.get("serviceAccountName"), ""), jsontree.String(w.get("serviceAccount"), ""), "default")
}

const requiredAffinity = "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"

// demands returns the part of the Pod's spec that decides where it can run.
func (w *workload) demands() jsontree.Object {
	spec := jsontree.Object{}
	for _, name := range []string{"nodeSelector", requiredAffinity, "tolerations", "runtimeClassName", "resources", "overhead"} {
		if value := w.get(name); value != nil {
			jsontree.Set(spec, name, value)
		}
	}
	for _, name := range []string{"containers", "initContainers"} {
		var containers []any
		for _, container := range jsontree.List(w.get(name), "") {
			containers = append(containers, jsontree.Object{
				"resources": jsontree.Get(container, "resources"), "restartPolicy": jsontree.Get(container, "restartPolicy"),
			})
		}
		spec[name] = containers
	}
	return spec
}

// admit gives the workload its Pod, as the API server and GKE complete it.
func (w *workload) admit() {
	demands := w.demands()
	if !isPlain(demands) || w.get("nodeName") != nil {
		return
	}
	pod := &corev1.Pod{}
	if decode(demands, &pod.Spec) != nil {
		return
	}
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			requestLimits(&containers[i].Resources)
		}
	}
	addWhatGKEAdds(pod)
	w.pod = pod
}

// requestLimits makes each limit a request, where there is none.
func requestLimits(resources *corev1.ResourceRequirements) {
	for name, limit := range resources.Limits {
		if _, isRequested := resources.Requests[name]; isRequested {
			continue
		}
		if resources.Requests == nil {
			resources.Requests = corev1.ResourceList{}
		}
		resources.Requests[name] = limit
	}
}

// addWhatGKEAdds tolerates the taints of the special nodes that a Pod asks for.
func addWhatGKEAdds(pod *corev1.Pod) {
	tolerate := func(key string) {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists})
	}
	for name := range requestsOf(pod) {
		tolerate(string(name))
	}
	if slices.Contains(selectedValues(pod, archLabel), "arm64") {
		tolerate(archLabel)
	}
	if len(selectedValues(pod, computeClassLabel)) > 0 {
		tolerate(computeClassLabel)
	}
	if runtime := pod.Spec.RuntimeClassName; runtime != nil && *runtime == gvisor {
		tolerate(sandboxLabel)
		if pod.Spec.NodeSelector == nil {
			pod.Spec.NodeSelector = map[string]string{}
		}
		pod.Spec.NodeSelector[sandboxLabel] = gvisor
	}
}

// selectedValues returns the values of a label that a Pod asks for, by selector or affinity.
func selectedValues(pod *corev1.Pod, key string) []string {
	var values []string
	if value, isSelected := pod.Spec.NodeSelector[key]; isSelected {
		values = append(values, value)
	}
	for _, term := range termsOf(pod) {
		for _, requirement := range term.MatchExpressions {
			if requirement.Key == key && requirement.Operator == corev1.NodeSelectorOpIn {
				values = append(values, requirement.Values...)
			}
		}
	}
	return values
}

func termsOf(pod *corev1.Pod) []corev1.NodeSelectorTerm {
	affinity := pod.Spec.Affinity
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
}

// Outline returns, as text, all of some objects that decides whether Pods find a node. An edit that leaves it as it
// is, such as one to an image, strands nothing.
func Outline(objects []*krm.Object) string {
	var parts []any
	for _, o := range objects {
		w := workloadOf(o)
		switch {
		case w != nil:
			parts = append(parts, o.ID(), w.demands(), w.claimNames(), jsontree.Get(o.Value, claimTemplates), w.isStopped())
		case slices.Contains(Pods, o.Interest()) && isAutoscaler(o):
			parts = append(parts, jsontree.Get(o.Value, "spec.scaleTargetRef"))
		case slices.Contains(Pods, o.Interest()):
			parts = append(parts, o.ID(), o.Value["spec"], o.Value["parameters"], o.Value["allowedTopologies"], isDefaultClass(o))
		default:
			continue
		}
		parts = append(parts, o.Annotation(ClusterSelector))
	}
	return fmt.Sprintf("%#v", parts)
}

// ClusterSelector is the annotation by which Config Sync applies an object only to some clusters.
const ClusterSelector = "configsync.gke.io/cluster-name-selector"

// isStopped reports whether it asks for no Pods, or may not.
func (w *workload) isStopped() bool {
	replicas, suspend := jsontree.Get(w.Value, "spec.replicas"), jsontree.Get(w.Value, "spec.suspend")
	return replicas != nil && jsontree.Int(replicas, "") == 0 || suspend != nil && suspend != false
}

func isPlain(tree any) bool { return !jsontree.HasUnknown(tree) && !jsontree.HasSensitive(tree) }

func decode(tree, into any) error {
	text, err := json.Marshal(tree)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// texts returns the known values of a map of strings.
func texts(object jsontree.Object) map[string]string {
	known := map[string]string{}
	for key, value := range object {
		if text, isText := value.(string); isText {
			known[key] = text
		}
	}
	return known
}
