package describe

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// WorkloadInterests are the kinds that ask for nodes by label.
var WorkloadInterests = []*krm.Interest{
	workloadKind("v1", "Pod"), workloadKind("apps/*", "*"), workloadKind("batch/*", "*Job"),
}

func workloadKind(apiVersion, kind string) *krm.Interest {
	return &krm.Interest{APIVersion: apiVersion, Kind: kind, Role: krm.Workloads, Marker: krm.Words("nodeSelector")}
}

// workloads finds what selects nodes by label. It asks for the objects only once a change takes a label away.
type workloads struct {
	selectors func() []selector
}

// selector asks for a node that has a key, with one of some values, or with any if there are none.
type selector struct {
	key      string
	values   []string
	workload string
	position plan.Position
}

func newWorkloads(deployed func() []*krm.Object) *workloads {
	return &workloads{selectors: sync.OnceValue(func() (found []selector) {
		for _, o := range deployed() {
			found = append(found, selectorsOf(o)...)
		}
		return found
	})}
}

// strandedBy lists the selectors that a resource's pools met before the change, and no longer meet.
func (w *workloads) strandedBy(r *rulekit.Resource) []plan.Selector {
	if w == nil || len(r.Calls) == 0 {
		return nil
	}
	var stranded []plan.Selector
	for _, pair := range r.Pools() {
		if pair.Before == nil || pair.After == nil {
			continue
		}
		for _, label := range gke.LostLabels(pair.Before, pair.After) {
			for _, s := range w.selectors() {
				if s.accepts(label) && !slices.ContainsFunc(pair.After.Labels(), s.accepts) {
					stranded = append(stranded, plan.Selector{Workload: s.workload, Label: label.String(), Position: s.position})
				}
			}
		}
	}
	return stranded
}

func (s selector) accepts(label gke.Label) bool {
	return s.key == label.Key && (len(s.values) == 0 || slices.Contains(s.values, label.Value))
}

// podSpecFields are where the kinds keep the spec of their Pods.
var podSpecFields = []string{"spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"}

func selectorsOf(o *krm.Object) []selector {
	var found []selector
	add := func(field, key string, values ...string) {
		found = append(found, selector{key, values, o.Kind + "/" + o.Name, o.Locate(field)})
	}
	for _, pod := range podSpecFields {
		labels := jsontree.Child(o.Value, pod+".nodeSelector")
		for _, key := range jsontree.Keys(labels) {
			add(pod+".nodeSelector."+key, key, fmt.Sprint(labels[key]))
		}
		terms := pod + ".affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"
		for i, term := range jsontree.List(o.Value, terms) {
			for j, expression := range jsontree.List(term, "matchExpressions") {
				if operator := jsontree.String(expression, "operator"); operator == "In" || operator == "Exists" {
					field := fmt.Sprintf("%s[%d].matchExpressions[%d].key", terms, i, j)
					add(field, jsontree.String(expression, "key"), jsontree.Strings(expression, "values")...)
				}
			}
		}
	}
	return found
}
