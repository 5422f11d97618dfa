package module

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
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
func (i *instance) place(name string) cty.Value {
	p, candidates := i.provider(), []string{name}
	if name == "location" {
		candidates = releases.LocationSettings(i.release().Release)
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
