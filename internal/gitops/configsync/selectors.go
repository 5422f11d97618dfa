package configsync

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

const (
	namespaceSelector = "configmanagement.gke.io/namespace-selector"
	clusterSelector   = "configmanagement.gke.io/cluster-selector"
)

// selection is the selectors among some objects, and what they can select.
type selection struct {
	selectors            map[krm.Identity]*krm.Object
	namespaces, clusters []*krm.Object
}

func selectionIn(objects []*krm.Object) selection {
	s := selection{selectors: map[krm.Identity]*krm.Object{}}
	for _, o := range objects {
		switch {
		case o.Kind == "NamespaceSelector" || o.Kind == "ClusterSelector":
			s.selectors[krm.Identity{Kind: o.Kind, Name: o.Name}] = o
		case o.Kind == "Namespace":
			s.namespaces = append(s.namespaces, o)
		case o.Is("clusterregistry.k8s.io", "Cluster"):
			s.clusters = append(s.clusters, o)
		}
	}
	return s
}

func (s selection) ofNamespaces(o *krm.Object) *krm.Object {
	return s.selectors[krm.Identity{Kind: "NamespaceSelector", Name: o.Annotation(namespaceSelector)}]
}

func (s selection) ofClusters(o *krm.Object) *krm.Object {
	return s.selectors[krm.Identity{Kind: "ClusterSelector", Name: o.Annotation(clusterSelector)}]
}

// selected returns the names of those that a selector takes. A nil or a faulty one takes all.
func selected(selector *krm.Object, candidates []*krm.Object) []string {
	matcher := labels.Everything()
	if selector != nil {
		if parsed, err := gitops.Selector(jsontree.Get(selector.Value, "spec.selector")); err == nil {
			matcher = parsed
		}
	}
	var names []string
	for _, o := range candidates {
		if matcher.Matches(labels.Set(gitops.StringMap(o.Value, "metadata.labels"))) {
			names = append(names, o.Name)
		}
	}
	return names
}

// selectNamespaces copies each object of an unstructured repository into the Namespaces that it selects.
func selectNamespaces(result *unit.Rendered) {
	s, written := selectionIn(result.Objects), result.Objects
	var placed []*krm.Object
	for _, o := range written {
		name, selector := o.Annotation(namespaceSelector), s.ofNamespaces(o)
		switch {
		case name == "" || !o.IsNamespaced():
			placed = append(placed, o)
		case selector == nil:
			gitops.Fail(result, plan.Gap{
				Position: o.Locate("metadata.annotations." + namespaceSelector), Remedy: "Declare the selector, or take the annotation off.",
				Reason: "Config Sync refuses the commit, because it declares no NamespaceSelector " + name,
			})
			return
		default:
			for _, namespace := range selected(selector, s.namespaces) {
				placed = append(placed, o.With("metadata.namespace", namespace))
			}
			for _, gap := range selectorTable.Check(selector.Value["spec"], "spec", selector.Locate).Always {
				gap.Hides, gap.SuggestsGKE = true, o.IsGKE()
				result.Skipped = append(result.Skipped, gap)
			}
		}
	}
	result.Objects = placed
}

// selectClusters leaves out what a ClusterSelector gives to none of the Clusters that the repository registers.
func selectClusters(result *unit.Rendered) {
	s := selectionIn(result.Objects)
	// A cluster that is not registered has no labels.
	candidates := append(slices.Clone(s.clusters), &krm.Object{})
	result.Map(func(o *krm.Object) *krm.Object {
		if len(s.clusters) > 0 && len(selected(s.ofClusters(o), candidates)) == 0 {
			return nil
		}
		return o
	})
}

// compareClusters speaks of the objects that keep their ClusterSelector, while that comes to take other clusters.
func compareClusters(result, before *unit.Rendered) {
	was, is, old := selectionIn(before.Objects), selectionIn(result.Objects), krm.Index(before.Objects)
	for _, o := range result.Objects {
		earlier, selector := was.ofClusters(o), is.ofClusters(o)
		if !o.IsGKE() || old[o.Identity()] == nil || earlier == nil || selector == nil {
			continue
		}
		had, has := selected(earlier, was.clusters), selected(selector, is.clusters)
		lost := slices.DeleteFunc(slices.Clone(had), func(name string) bool { return slices.Contains(has, name) })
		isEdited := !jsontree.Equal(earlier.Value["spec"], selector.Value["spec"])
		switch {
		case len(lost) > 0:
			result.Findings = append(result.Findings, plan.Finding{
				Rule: ruleid.MovedBetweenUnits, Severity: plan.Warning, Resource: o.ID(), Position: selector.Locate("spec.selector"),
				Message: fmt.Sprintf("The cluster selector %s no longer takes %s. Config Sync prunes the object there, which deletes the GKE resource.",
					selector.Name, strings.Join(lost, ", ")),
			})
		case len(has) > len(had) || isEdited && len(is.clusters) == 0:
			result.Skipped = append(result.Skipped, plan.Gap{
				Resource: o.ID(), Position: selector.Locate("spec.selector"), Remedy: "Check that one cluster, and the same one, applies the object.",
				Reason: "the cluster selector " + selector.Name + " takes other clusters than it did, and each applies the object by itself",
			})
		}
	}
}
