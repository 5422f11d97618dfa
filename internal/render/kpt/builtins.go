package kpt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	applySetters      = "apply-setters"
	applyReplacements = "apply-replacements"
)

// builtins holds the catalog's functions that are run. Each gives nil for a config that it does not follow.
var builtins map[string]func(*step) mutation

func init() { // steps run the steps before them, which a variable's own initializer may not lead to
	builtins = map[string]func(*step) mutation{
		applySetters:      (*step).applySetters,
		applyReplacements: (*step).applyReplacements,
		"search-replace":  (*step).searchReplace,
		"set-annotations": (*step).setAnnotations,
		"set-labels":      (*step).setLabels,
		"set-namespace":   (*step).setNamespace,
		"set-project-id":  (*step).setProjectID,
	}
}

// given is the origin of the fields that a step wrote.
type given map[string]func() plan.Position

func (g given) Locate(field string, _ int) (plan.Position, bool) {
	for written, locate := range g {
		if jsontree.Within(field, written) {
			return locate(), true
		}
	}
	return plan.Position{}, false
}

// withMetadata returns an object with entries in a mapping such as metadata.labels. locate finds a key in the config.
func withMetadata(o *krm.Object, field string, entries jsontree.Object, locate func(key string) plan.Position) *krm.Object {
	if len(entries) == 0 {
		return o
	}
	value, origin := jsontree.Clone(o.Value), given{}
	for key, entry := range entries {
		jsontree.Ensure(value, field)[key] = textOf(entry)
		origin[field+"."+key] = func() plan.Position { return locate(key) }
	}
	return o.Derive(value, origin)
}

func isLocalConfig(o *krm.Object) bool {
	local := jsontree.Child(o.Value, "metadata.annotations")[krm.LocalConfig]
	return local != nil && textOf(local) != "false"
}

func (s *step) setLabels() mutation {
	return s.setMetadata("labels", !s.isOlderThan("v0.2"))
}

func (s *step) setAnnotations() mutation { return s.setMetadata("annotations", false) }

func (s *step) setMetadata(group string, sparesLocalConfig bool) mutation {
	c := s.config()
	entries := jsontree.Child(c.value, c.section(group))
	// What is local config is never parsed as deployed, so a step that would deploy it is not followed.
	if !c.hasOnly(group) || group == "annotations" && textOf(entries[krm.LocalConfig]) == "false" {
		return nil
	}
	locate := func(key string) plan.Position { return c.locate(c.section(group) + "." + key) }
	return func(o *krm.Object) (*krm.Object, *plan.Gap) {
		if sparesLocalConfig && isLocalConfig(o) {
			return o, nil
		}
		return withMetadata(o, "metadata."+group, entries, locate), nil
	}
}

func (s *step) setNamespace() mutation {
	c := s.config()
	field := jsontree.Join(c.section(""), "namespace")
	if c.text(field) == "" && c.text("metadata.name") == "kptfile.kpt.dev" {
		field = "data.name"
	}
	matcher := c.text(jsontree.Join(c.section(""), "namespaceMatcher"))
	if !c.hasOnly("namespace", "namespaceMatcher") || c.text(field) == "" {
		return nil
	}
	// Since v0.3 a custom resource counts as namespaced only if it has a namespace.
	onlyReplaces := !s.isOlderThan("v0.3")
	return func(o *krm.Object) (*krm.Object, *plan.Gap) {
		key, current := "namespace", o.Namespace
		if o.Is("", "Namespace") {
			key, current = "name", o.Name
		} else if o.APIVersion == "v1" {
			current = cmp.Or(current, "default")
		}
		isSpared := onlyReplaces && (current == "" || isLocalConfig(o))
		if isSpared || matcher != "" && matcher != current {
			return o, nil
		}
		return withMetadata(o, "metadata", jsontree.Object{key: c.text(field)}, func(string) plan.Position { return c.locate(field) }), nil
	}
}

const (
	projectSetter     = "project-id"
	projectAnnotation = "cnrm.cloud.google.com/project-id"
)

// setProjectID gives the project to each Config Connector object, and to each package's setters, that has none.
func (s *step) setProjectID() mutation {
	const field = "data." + projectSetter
	c := s.config()
	if !c.hasOnly() || c.text(field) == "" {
		return nil
	}
	locate := func(string) plan.Position { return c.locate(field) }
	set := s.applying(map[string]krm.Setter{projectSetter: {Name: projectSetter, Value: c.text(field), Position: c.locate(field)}})
	return func(o *krm.Object) (*krm.Object, *plan.Gap) {
		var fault *plan.Gap
		if !slices.ContainsFunc(pipelineOver(s.pipeline.revision, path.Dir(o.File())).steps, (*step).statesProject) {
			o, fault = set(o)
		}
		service, isConnectors := strings.CutSuffix(path.Dir(o.APIVersion), ".cnrm.cloud.google.com")
		_, hasProject := jsontree.Child(o.Value, "metadata.annotations")[projectAnnotation]
		if !isConnectors || service == "core" || hasProject {
			return o, fault
		}
		return withMetadata(o, "metadata.annotations", jsontree.Object{projectAnnotation: c.text(field)}, locate), fault
	}
}

func (s *step) statesProject() bool {
	stated := yamldoc.String(s.node, "configMap", projectSetter) + yamldoc.String(s.written, "data", projectSetter)
	return s.function == applySetters && stated != ""
}
