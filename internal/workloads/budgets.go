package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// blockedDrains finds the budgets that allow no eviction, over Pods on pools whose nodes are recreated.
func (c *Change) blockedDrains(recreated []string) []Harm {
	if len(recreated) == 0 {
		return nil
	}
	var harms []Harm
	for _, budget := range c.after.byKind["PodDisruptionBudget"] {
		var spec policyv1.PodDisruptionBudgetSpec
		if !isPlain(budget.Value["spec"]) || decode(budget.Value["spec"], &spec) != nil {
			continue
		}
		guarded := c.after.guardedBy(budget, spec.Selector)
		setting := strictSetting(spec, c.after.mostPods(guarded))
		if setting == "" {
			continue
		}
		for _, w := range guarded {
			fitting := poolsOf(c.before.fitting(w, c.after.volumesOf(w)))
			drained := slices.DeleteFunc(slices.Clone(fitting), func(pool string) bool { return !slices.Contains(recreated, pool) })
			if len(drained) > 0 {
				harms = append(harms, blockedDrain(budget, setting, w, drained, len(drained) < len(fitting)))
			}
		}
	}
	return harms
}

func blockedDrain(budget *krm.Object, setting string, w *workload, pools []string, hasOthers bool) Harm {
	proviso := ""
	if hasOthers {
		proviso = "if it runs on " + strings.Join(pools, " or ") + ", "
	}
	return Harm{
		Rule: ruleid.BudgetBlocksDrain, Object: w.Object, Position: budget.Locate("spec." + setting), Pools: pools, IsPossible: hasOthers,
		Message: fmt.Sprintf("%s lets no Pod of %s be evicted, so %sGKE waits up to an hour at each of its nodes, and then evicts it anyway",
			nameOf(budget), nameOf(w.Object), proviso),
	}
}

func (s *side) guardedBy(budget *krm.Object, written *metav1.LabelSelector) []*workload {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(s.scheduled(), func(w *workload) bool {
		isTask := w.Kind == "Job" || w.Kind == "CronJob"
		return isTask || !mayBeIn(budget, w.Namespace) || !selector.Matches(labels.Set(w.podLabels()))
	})
}

// manyPods stands for a number that the files do not give.
const manyPods = 1000

func (s *side) mostPods(workloads []*workload) int {
	total := 0
	for _, w := range workloads {
		if autoscaler := s.autoscalerOf(w); autoscaler != nil {
			total += cmp.Or(jsontree.Int(autoscaler.Value, "spec.maxReplicas"), manyPods)
		} else {
			total += max(jsontree.Int(w.Value, "spec.replicas"), 1)
		}
	}
	return total
}

// strictSetting returns the field by which a budget allows no eviction from so many Pods, or "".
func strictSetting(spec policyv1.PodDisruptionBudgetSpec, pods int) string {
	const roundUp = true
	if most, err := intstr.GetScaledValueFromIntOrPercent(spec.MaxUnavailable, pods, roundUp); err == nil && most == 0 {
		return "maxUnavailable"
	}
	if fewest, err := intstr.GetScaledValueFromIntOrPercent(spec.MinAvailable, pods, roundUp); err == nil && fewest >= pods {
		return "minAvailable"
	}
	return ""
}
