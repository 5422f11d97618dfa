package kpt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// step is one mutator of a pipeline.
type step struct {
	pipeline *pipeline
	node     *yaml.Node
	// function is its name in kpt's catalog, or "" for one from elsewhere. version may be "".
	function, version string
	// configFile is "" where the config stands in the Kptfile. written is the root of that file.
	configFile string
	written    *yaml.Node
	// mutation returns nil for a step that is not run.
	mutation func() mutation
}

// mutation returns what a step makes of an object.
type mutation func(*krm.Object) (*krm.Object, *plan.Gap)

var selectorRows = settings.Followed("apiVersion", "kind", "name", "namespace", "labels", "annotations")

var mutatorTable = settings.NewTable("the kpt mutator", slices.Concat(
	[]settings.Row{settings.Followed("image", "tag", "exec", "configPath", "configMap"), settings.Irrelevant("is for readers", "name")},
	settings.Below("selectors", selectorRows),
	settings.Below("exclude", selectorRows),
)...)

func (p *pipeline) newStep(node *yaml.Node) *step {
	s := &step{pipeline: p, node: node}
	image, _, _ := strings.Cut(yamldoc.String(node, "image"), "@")
	_, tag, _ := strings.Cut(path.Base(image), ":")
	// The catalog has had two homes, and kpt looks there for a bare name. A mirror keeps the last part of the path.
	isFromCatalog := image != "" && slices.Contains([]string{".", "kpt-fn", "krm-functions-catalog"}, path.Base(path.Dir(image)))
	if isFromCatalog || s.name() == applySetters {
		s.function, s.version = s.name(), cmp.Or(yamldoc.String(node, "tag"), tag)
	}
	if len(mutatorTable.Check(s.declaration(), "", func(string) plan.Position { return plan.Position{} }).Always) > 0 {
		s.function = ""
	}
	if relative := yamldoc.String(node, "configPath"); relative != "" {
		s.configFile = path.Join(p.dir, relative)
		p.inputs = append(p.inputs, s.configFile)
		var broken *plan.Gap
		if s.written, broken = p.revision.Document(s.configFile); builtins[s.function] != nil {
			p.broken = cmp.Or(p.broken, broken)
		}
	}
	s.mutation = sync.OnceValue(func() mutation {
		if build := builtins[s.function]; build != nil {
			return build(s)
		}
		return nil
	})
	return s
}

func (s *step) name() string {
	return FunctionName(yamldoc.String(s.node, "image") + yamldoc.String(s.node, "exec"))
}

// declaration returns the step as the Kptfile has it.
func (s *step) declaration() any {
	var tree any
	if s.node.Decode(&tree) != nil {
		return nil
	}
	return tree
}

func (s *step) position(node *yaml.Node) plan.Position {
	return s.pipeline.revision.Position(path.Join(s.pipeline.dir, Kptfile), node.Line, node.Column)
}

// isOlderThan reports whether the image is of a release before one such as v0.3. One with no number is the newest.
func (s *step) isOlderThan(release string) bool {
	version, err := semver.NewVersion(s.version)
	return err == nil && version.LessThan(semver.MustParse(release))
}

// given returns one of the package's objects as the step is given it, or nil.
func (s *step) given(o *krm.Object) *krm.Object {
	mutated, _ := pipelineOver(s.pipeline.revision, path.Dir(o.File())).runUntil(s, o) // a fault is met again by what is deployed
	return mutated
}

// config is a step's function config.
type config struct {
	value  jsontree.Object
	locate func(field string) plan.Position
}

// config reads it. One in a file is an object of the package, which earlier steps may have changed.
func (s *step) config() config {
	if s.configFile == "" {
		data, places := jsontree.Object{}, map[string]*yaml.Node{}
		for key, value := range yamldoc.Pairs(yamldoc.Get(s.node, "configMap")) {
			data[key.Value], places["data."+key.Value] = value.Value, key
		}
		locate := func(field string) plan.Position { return s.position(cmp.Or(places[field], s.node)) }
		return config{jsontree.Object{"kind": "ConfigMap", "data": data}, locate}
	}
	for _, written := range itemsIn(s.pipeline.revision, s.configFile) {
		if o := s.inPackage(written); o != nil {
			return config{o.Value, o.Locate}
		}
	}
	return config{locate: func(string) plan.Position { return s.position(s.node) }}
}

func (s *step) inPackage(o *krm.Object) *krm.Object {
	if !s.pipeline.holds(o.File()) {
		return o
	}
	return s.given(o)
}

// section returns the field that holds a function's arguments: data in a ConfigMap, and else one of its own.
func (c config) section(own string) string {
	if c.value["kind"] == "ConfigMap" {
		return "data"
	}
	return own
}

func (c config) text(field string) string {
	value, _ := krm.ValueAt(c.value, field)
	return textOf(value)
}

func textOf(scalar any) string {
	if text, isText := scalar.(string); isText || scalar == nil {
		return text
	}
	return jsontree.Format(scalar)
}

// hasOnly reports whether the config has no field besides some, and those of every object.
func (c config) hasOnly(fields ...string) bool {
	known := append(fields, "apiVersion", "kind", "metadata", "data")
	return c.value != nil && !slices.ContainsFunc(jsontree.Keys(c.value), func(key string) bool { return !slices.Contains(known, key) })
}

func (s *step) run(o *krm.Object) (*krm.Object, *plan.Gap) {
	if !s.selects(o) || s.mutation() == nil {
		return o, nil
	}
	return s.mutation()(o)
}

func (s *step) selects(o *krm.Object) bool {
	matches := func(selector *yaml.Node) bool { return selectorMatches(selector, o) }
	selectors := yamldoc.Items(yamldoc.Get(s.node, "selectors"))
	included := len(selectors) == 0 || slices.ContainsFunc(selectors, matches)
	excludes := func(selector *yaml.Node) bool { return len(selector.Content) > 0 && matches(selector) }
	return included && !slices.ContainsFunc(yamldoc.Items(yamldoc.Get(s.node, "exclude")), excludes)
}

func selectorMatches(selector *yaml.Node, o *krm.Object) bool {
	for key, want := range map[string]string{"apiVersion": o.APIVersion, "kind": o.Kind, "name": o.Name, "namespace": o.Namespace} {
		if given := yamldoc.String(selector, key); given != "" && given != want {
			return false
		}
	}
	for _, group := range []string{"labels", "annotations"} {
		for key, value := range yamldoc.Pairs(yamldoc.Get(selector, group)) {
			if jsontree.Child(o.Value, "metadata."+group)[key.Value] != value.Value {
				return false
			}
		}
	}
	return true
}

// items returns the objects that the step is given. wanted spares the work for the others, by how they are written.
func (s *step) items(wanted func(*krm.Object) bool) []*krm.Object {
	var items []*krm.Object
	for _, name := range s.pipeline.files() {
		for _, written := range itemsIn(s.pipeline.revision, name) {
			if !wanted(written) {
				continue
			}
			if o := s.given(written); o != nil && s.selects(o) {
				items = append(items, o)
			}
		}
	}
	return items
}

// fingerprint stands for all that decides what a step does.
func (s *step) fingerprint() string {
	inputs := []any{fmt.Sprint(s.declaration()), s.config().value}
	for _, o := range s.items(func(*krm.Object) bool { return true }) {
		inputs = append(inputs, o.Value)
	}
	return jsontree.Format(inputs)
}

// gaps returns the steps that are not run and whose result may differ at the other revision. holdsGKE is whether the
// package deploys a cluster or a pool without them.
func (p *pipeline) gaps(holdsGKE bool) []plan.Gap {
	var gaps []plan.Gap
	for i, s := range p.steps {
		if s.mutation() != nil {
			continue
		}
		mayGenerate := p.revision.Comparison.Interests.Scan([]byte(fmt.Sprint(s.config().value))).Any(krm.GKE)
		if (holdsGKE || mayGenerate) && !s.isSameAs(p.stepAtOtherRevision(i)) {
			gaps = append(gaps, plan.Gap{
				Position: s.position(s.node), Reason: fmt.Sprintf("the kpt mutator %s was not run", s.name()),
				Remedy: "Plan the output of kpt fn render instead.", SuggestsGKE: mayGenerate,
			})
		}
	}
	return gaps
}

func (s *step) isSameAs(other *step) bool {
	return other != nil && s.fingerprint() == other.fingerprint()
}

// stepAtOtherRevision returns the step that has the same place among those that are not run, or nil.
func (p *pipeline) stepAtOtherRevision(index int) *step {
	if p.revision.Other() == nil {
		return nil
	}
	other := pipelineOver(p.revision.Other(), p.dir)
	if other == nil || other.dir != p.dir {
		return nil
	}
	notRun := func(steps []*step) []*step {
		return slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return s.mutation() != nil })
	}
	if place, theirs := len(notRun(p.steps[:index])), notRun(other.steps); place < len(theirs) {
		return theirs[place]
	}
	return nil
}
