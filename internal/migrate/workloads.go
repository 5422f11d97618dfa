package migrate

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/edit"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/run"
)

const poolLabel = "cloud.google.com/gke-nodepool"

// moveWorkloads returns the wanted files with each workload that selects an old pool by name pointed at the new one.
// The end differs from them only within lines, so what is found in it stands on the same line in both.
func (m *migrator) moveWorkloads(start, wanted, end *version, tasks []*Task) (*version, error) {
	edits := m.draft(wanted.files)
	removal, err := run.Pair(m.ctx, m.pair.Between(start.files, end.files), unsoftened(end.config), m.options)
	if err != nil {
		return nil, err
	}
	bindings, err := run.Bindings(wanted.pair, wanted.config, m.options)
	if err != nil {
		return nil, err
	}
	for _, t := range tasks {
		t.moved = nil
		if t.newName == "" || t.newName == oldName(t) {
			continue
		}
		if err := moveStranded(edits, t, removal); err != nil {
			return nil, t.failed(err)
		}
		for _, workload := range workloadsOn(t, bindings, tasks) {
			moveNamed(edits, t, workload)
		}
		slices.Sort(t.moved)
		t.moved = slices.Compact(t.moved)
	}
	if len(edits.touched()) == 0 {
		return wanted, nil
	}
	files, err := edits.files()
	if err != nil {
		return nil, err
	}
	return m.open(files)
}

// moveStranded edits the selectors that would find no node, wherever their values are written.
func moveStranded(edits *draft, t *Task, removal *plan.Plan) error {
	for _, r := range removal.Resources {
		for _, selector := range r.SelectedBy {
			if r.Unit != t.old.unit || clusterOf(r.Target) != clusterOf(t.Resource.Target) || selector.Label != poolLabel+"="+oldName(t) {
				continue
			}
			if err := edits.replaceAt(selector.Position, oldName(t), t.newName); err != nil {
				return fmt.Errorf("%s selects the pool by name: %w", selector.Workload, err)
			}
			t.moved = append(t.moved, selector.File)
		}
	}
	return nil
}

// workloadsOn returns those on a task's cluster whose manifests serve no cluster that keeps a pool of the same name.
func workloadsOn(t *Task, bindings []plan.Binding, tasks []*Task) []plan.Position {
	swapsAlike := func(cluster plan.Target) bool {
		return slices.ContainsFunc(tasks, func(other *Task) bool {
			return clusterOf(other.Resource.Target) == cluster && oldName(other) == oldName(t) && other.newName == t.newName
		})
	}
	var ours, shared []plan.Position
	for _, binding := range bindings {
		for _, workload := range binding.Workloads {
			if slices.Contains(binding.Clusters, clusterOf(t.Resource.Target)) {
				ours = append(ours, workload.Position)
			}
			if len(binding.Clusters) == 0 || slices.ContainsFunc(binding.Clusters, func(c plan.Target) bool { return !swapsAlike(c) }) {
				shared = append(shared, workload.Position)
			}
		}
	}
	return slices.DeleteFunc(ours, func(at plan.Position) bool { return slices.Contains(shared, at) })
}

// moveNamed edits each mention of the pool in a workload's own manifest. That finds those which strand nothing, such
// as a preference, or one pool among several.
func moveNamed(edits *draft, t *Task, workload plan.Position) {
	name, err := edits.nameOf(workload)
	if err != nil || edit.IsHCL(name) {
		return
	}
	file, err := edits.yaml(name)
	if err != nil {
		return
	}
	var manifest *yaml.Node
	for _, p := range objectsIn(name, file) {
		if p.node.Line <= workload.Line {
			manifest = p.node
		}
	}
	for _, value := range selectedPools(manifest) {
		_, isSet := file.Setter(value.Line)
		if splices, err := file.Replace(value, t.newName); err == nil && value.Value == oldName(t) && !isSet {
			edits.add(name, splices...)
			t.moved = append(t.moved, workload.File)
		}
	}
}

// selectedPools returns the values that node selectors and match expressions give for the pool's label.
func selectedPools(node *yaml.Node) []*yaml.Node {
	if node == nil {
		return nil
	}
	var values []*yaml.Node
	if value := yamldoc.Get(node, "nodeSelector", poolLabel); value != nil {
		values = append(values, value)
	}
	if yamldoc.String(node, "key") == poolLabel {
		values = append(values, yamldoc.Items(yamldoc.Get(node, "values"))...)
	}
	for _, child := range node.Content {
		values = append(values, selectedPools(child)...)
	}
	return values
}
