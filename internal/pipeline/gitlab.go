package pipeline

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// GitLabFile is where GitLab looks for the pipeline.
const GitLabFile = ".gitlab-ci.yml"

func isGitLab(_ *reader, name string) bool { return path.Base(name) == GitLabFile }

// gitlab is a pipeline with its local includes.
type gitlab struct {
	*reader
	root  string
	files []string
	// keys holds each definition of each top-level key, the weakest first.
	keys  map[string][]node
	order []string
}

func readGitLab(r *reader, name string) {
	g := &gitlab{reader: r, root: path.Dir(name), keys: map[string][]node{}}
	g.include(name)
	for _, id := range g.order {
		layers := g.layers(id, 0)
		if strings.HasPrefix(id, ".") || strongest(layers, "script").value == nil {
			continue
		}
		for _, leg := range orUnknown(gitlabLegs(strongest(layers, "parallel").get("matrix"))) {
			g.runJob(layers, leg)
		}
	}
}

func (g *gitlab) include(name string) {
	if slices.Contains(g.files, name) {
		return
	}
	g.files = append(g.files, name)
	document := g.document(name)
	if document.value == nil {
		g.start(name, g.root).runLines(string(g.text(name)))
	}
	for _, entry := range document.get("include").items() {
		local := path.Join(g.root, entry.get("local").or(entry).text())
		for _, included := range g.tree.Matching(local) {
			g.include(included)
		}
	}
	for _, key := range document.keys() {
		if g.keys[key] == nil {
			g.order = append(g.order, key)
		}
		g.keys[key] = append(g.keys[key], document.get(key))
	}
}

// layers returns the definitions of a job and of those that it extends, the weakest first.
func (g *gitlab) layers(id string, depth int) (layers []node) {
	if depth > maxDepth || !g.spend() {
		return nil
	}
	for _, parent := range strongest(g.keys[id], "extends").items() {
		layers = append(layers, g.layers(parent.text(), depth+1)...)
	}
	return append(layers, g.keys[id]...)
}

func strongest(layers []node, key string) (found node) {
	for _, layer := range layers {
		found = layer.get(key).or(found)
	}
	return found
}

func gitlabLegs(matrix node) (legs []jsontree.Object) {
	for _, entry := range matrix.items() {
		legs = append(legs, product(entry, entry.keys())...)
	}
	return legs
}

func (g *gitlab) runJob(layers []node, leg jsontree.Object) {
	s := g.start(g.files[0], g.root)
	s.job.files = slices.Clone(g.files)
	s.export("CI_PROJECT_DIR", path.Join(workspace, g.root), Place{})
	variables := slices.Clone(g.keys["variables"])
	for _, layer := range layers {
		variables = append(variables, layer.get("variables"))
	}
	setGitLabVariables(s, append(variables, node{value: leg, file: g.files[0]}))
	// Which rule applies is known only when the pipeline starts.
	for _, rule := range strongest(layers, "rules").items() {
		for _, name := range rule.get("variables").keys() {
			given := rule.get("variables", name)
			s.export(name, overridable(given.text(), s.variables[name].Value), given.place())
		}
	}
	for _, key := range []string{"before_script", "script", "after_script"} {
		script := strongest(slices.Concat(g.keys["default"], layers), key)
		if len(g.keys[key]) > 0 {
			script = script.or(g.keys[key][0])
		}
		g.runLines(s, script, 0)
	}
}

// setGitLabVariables sets them twice, since one may refer to another that comes later.
func setGitLabVariables(s *shell, layers []node) {
	written := map[string]node{}
	for _, layer := range layers {
		for _, name := range layer.keys() {
			written[name] = layer.get(name, "value").or(layer.get(name))
		}
	}
	for range 2 {
		expanded := map[string]string{}
		for name, given := range written {
			expanded[name] = expandVariables(given.text(), func(other string) string { return s.Get(other).String() })
		}
		for name, value := range expanded {
			s.export(name, value, written[name].place())
		}
	}
}

// runLines takes a nested list that starts with a top-level key for a !reference.
func (g *gitlab) runLines(s *shell, script node, depth int) {
	_, isList := script.value.([]any)
	items := script.items()
	switch {
	case depth > maxDepth || !g.spend():
		return
	case !isList:
		s.run(script.text(), script.place())
	case len(items) == 2 && g.keys[items[0].text()] != nil:
		g.runLines(s, strongest(g.layers(items[0].text(), 0), items[1].text()), depth+1)
	default:
		for _, item := range items {
			g.runLines(s, item, depth+1)
		}
	}
}
