package describe

import (
	"bytes"
	"path"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// workloads finds what selects nodes by label in a repository's plain YAML. It reads the files only
// once a change takes a label away.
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

func newWorkloads(tree *source.Tree) *workloads {
	return &workloads{selectors: sync.OnceValue(func() []selector { return searchTree(tree) })}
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

func searchTree(tree *source.Tree) []selector {
	var found []selector
	for _, file := range tree.Files(".", nil) {
		extension := path.Ext(file.Name)
		if extension != ".yaml" && extension != ".yml" {
			continue
		}
		// A file that cannot be read or parsed, such as a chart's template, only leaves a finding with less evidence.
		data, _ := tree.Read(file.Name)
		text := yamldoc.Text(data)
		if !bytes.Contains(text, []byte("nodeSelector")) {
			continue
		}
		_ = yamldoc.Each(text, func(root *yaml.Node) error {
			document := search{file: tree.Display(file.Name), workload: nameOf(root)}
			document.walk(root)
			found = append(found, document.found...)
			return nil
		})
	}
	return found
}

func nameOf(root *yaml.Node) string {
	kind, name := yamldoc.String(root, "kind"), yamldoc.String(root, "metadata", "name")
	if kind == "" || name == "" {
		return "a workload"
	}
	return kind + "/" + name
}

// search walks one document. It follows no alias: what an alias stands for is found where it is written.
type search struct {
	file, workload string
	found          []selector
}

func (s *search) walk(node *yaml.Node) {
	if node.Kind == yaml.MappingNode {
		for key, value := range yamldoc.Pairs(yamldoc.Get(node, "nodeSelector")) {
			s.add(key, []string{value.Value})
		}
		for _, term := range yamldoc.Items(yamldoc.Get(node, "nodeSelectorTerms")) {
			s.addExpressions(term)
		}
	}
	for _, child := range node.Content {
		s.walk(child)
	}
}

func (s *search) addExpressions(term *yaml.Node) {
	for _, expression := range yamldoc.Items(yamldoc.Get(term, "matchExpressions")) {
		key, operator := yamldoc.Get(expression, "key"), yamldoc.String(expression, "operator")
		if key == nil || operator != "In" && operator != "Exists" {
			continue
		}
		var values []string
		for _, value := range yamldoc.Items(yamldoc.Get(expression, "values")) {
			values = append(values, value.Value)
		}
		s.add(key, values)
	}
}

func (s *search) add(key *yaml.Node, values []string) {
	s.found = append(s.found, selector{key.Value, values, s.workload, plan.Position{File: s.file, Line: key.Line}})
}
