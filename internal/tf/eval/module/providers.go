package module

import (
	"path"
	"strconv"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// provider is one configuration of a provider. Its body is empty where no block states one.
type provider struct {
	*body
	fallbackProject string
	tree            jsontree.Object
}

// providerSettings are those that bear on a cluster or a pool. Credentials are never read.
var providerSettings = []string{
	"project", "region", "zone", "default_labels", "add_terraform_attribution_label", "terraform_attribution_label_addition_strategy", "deletion_policy",
}

func (p *provider) settings() jsontree.Object {
	if p.tree != nil {
		return p.tree
	}
	p.tree = jsontree.Object{}
	for _, name := range providerSettings {
		if !p.member(name).IsNull() {
			p.tree[name] = value.ToTree(p.member(name))
		}
	}
	return p.tree
}

// place returns the project, region, zone or location of a resource that states none.
func (p *provider) place(name string) cty.Value {
	candidates := []string{name}
	if name == "location" {
		candidates = []string{"region", "zone"}
	}
	for _, candidate := range candidates {
		if !isLeftToProvider(p.member(candidate)) {
			return p.member(candidate)
		}
	}
	zone := value.KnownString(p.member("zone"))
	switch {
	case name == "project" && p.fallbackProject != "":
		return cty.StringVal(p.fallbackProject)
	case name == "region" && strings.Contains(zone, "-"):
		return cty.StringVal(zone[:strings.LastIndex(zone, "-")])
	}
	return value.Unknown(value.Text, "the provider's "+name)
}

// providerName is a reference such as google.west, and the key of an instance if OpenTofu repeats it.
type providerName struct{ name, key string }

func providerNameIn(reference hclsyntax.Expression, env *expr.Env) providerName {
	var named providerName
	for _, step := range stepsOf(reference, env) {
		attribute, isAttribute := step.(attributeStep)
		if isAttribute {
			named.name = jsontree.Join(named.name, string(attribute))
		} else {
			named.key, _ = step.(string)
		}
	}
	return named
}

func (i *instance) providerName() providerName {
	stated := i.Body.Attributes["provider"]
	if stated != nil {
		return providerNameIn(stated.Expr, i.env)
	}
	name, _, _ := strings.Cut(i.Labels[0], "_")
	return providerName{name: name}
}

func (i *instance) provider() *provider { return i.scope.provider(i.providerName()) }

// provider finds the configuration that a name means in this module.
func (s *scope) provider(named providerName) *provider {
	key := named.name + "[" + named.key
	if s.providers[key] == nil {
		s.providers[key] = s.findProvider(named)
	}
	return s.providers[key]
}

func (s *scope) findProvider(named providerName) *provider {
	declared := s.named["provider."+named.name]
	if declared != nil && (s.call == nil || !isProxy(declared)) {
		for _, i := range s.expand(declared).instances {
			if i.key == named.key || i.suffix == unknownSuffix {
				return &provider{body: i.body(), fallbackProject: s.root.Project}
			}
		}
	}
	if s.call == nil {
		return &provider{body: newBody(&hclsyntax.Body{}, s.env, hcl.Range{}), fallbackProject: s.root.Project}
	}
	passed, _ := expressionOf(s.call.Body, "providers").(*hclsyntax.ObjectConsExpr)
	if passed != nil {
		for _, item := range passed.Items {
			if providerNameIn(item.KeyExpr, s.call.env).name == named.name {
				return s.call.scope.provider(providerNameIn(item.ValueExpr, s.call.env))
			}
		}
	}
	return s.call.scope.provider(named)
}

// isProxy reports whether a provider block only says that its module expects to be passed one.
func isProxy(declared *block) bool {
	for name := range declared.Body.Attributes {
		if name != "alias" && name != "version" {
			return false
		}
	}
	return true
}

func expressionOf(body *hclsyntax.Body, name string) hclsyntax.Expression {
	if body.Attributes[name] == nil {
		return nil
	}
	return body.Attributes[name].Expr
}

// requirement returns the source and the version that required_providers gives a provider's local name.
func (s *scope) requirement(name string) (source, constraint string) {
	for _, settings := range s.ofType["terraform"] {
		for _, required := range syntax.BlocksOf(settings.Body, "required_providers") {
			stated := expressionOf(required.Body, name)
			object, isObject := stated.(*hclsyntax.ObjectConsExpr)
			if stated != nil && !isObject {
				constraint = value.KnownString(s.literals().Value(stated))
			}
			if isObject {
				source, constraint = s.itemOf(object, "source"), s.itemOf(object, "version")
			}
		}
	}
	return source, constraint
}

// itemOf evaluates one item of an object, whose others may hold references.
func (s *scope) itemOf(object *hclsyntax.ObjectConsExpr, name string) string {
	for _, item := range object.Items {
		if value.KnownString(s.literals().Value(item.KeyExpr)) == name {
			return value.KnownString(s.literals().Value(item.ValueExpr))
		}
	}
	return ""
}

func (i *instance) usesBeta() bool {
	name, _, _ := strings.Cut(i.providerName().name, ".")
	return textOf(i.scope.values.Get("source of "+name, func() cty.Value {
		source, _ := i.scope.requirement(name)
		if source == "" {
			source = name
		}
		return cty.StringVal(path.Base(source))
	})) == "google-beta"
}

// LockFile holds the releases of a root module's providers.
const LockFile = ".terraform.lock.hcl"

// providerMajor reads the lock file, or else finds the last major release that the root's constraints allow.
func (s *scope) providerMajor() int {
	dir := s.root.Dir
	if s.root.Runner != nil {
		dir = s.root.Runner.Dir
	}
	s.Disk.Note(s.Disk.Repository(), path.Join(dir, LockFile))
	lock, fault := s.loader.Store.File(s.Disk.Repository(), path.Join(dir, LockFile))
	if fault == nil {
		for _, b := range lock.Body.Blocks {
			if len(b.Labels) == 1 && strings.HasPrefix(path.Base(b.Labels[0]), "google") {
				major, _, _ := strings.Cut(literal(b.Body, "version"), ".")
				number, _ := strconv.Atoi(major)
				return number
			}
		}
	}
	for _, name := range []string{"google", "google-beta"} {
		_, constraint := s.requirement(name)
		declared := s.named["provider."+name]
		if constraint == "" && declared != nil {
			constraint = literal(declared.Body, "version")
		}
		if constraint != "" {
			return lastMajor(constraint)
		}
	}
	return 0
}

// lastMajor is 0 for a constraint that has no upper bound.
func lastMajor(constraint string) int {
	for part := range strings.SplitSeq(constraint, ",") {
		number := strings.TrimLeft(part, " ~<>=!v")
		bound, err := version.NewVersion(strings.TrimSpace(number))
		if err != nil {
			continue
		}
		segments := bound.Segments()
		operator := strings.Trim(strings.TrimSuffix(part, number), " v")
		switch {
		case operator == "<" && segments[1] == 0 && segments[2] == 0:
			return segments[0] - 1
		case operator != "!=" && !strings.HasPrefix(operator, ">"):
			return segments[0]
		}
	}
	return 0
}
