package flux

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// values are those of a HelmRelease.
type values struct {
	// layers are in Flux's order.
	layers []*helm.Values
	// unseen holds the sources that cannot be read, and lacking the first key that Flux fails for.
	unseen  []plan.Gap
	lacking *plan.Gap
}

func valuesOf(s *gitops.Scope, o *krm.Object) *values {
	v, inline := &values{}, helm.In(o, "spec.values")
	for i, ref := range jsontree.List(o.Value, "spec.valuesFrom") {
		kind, name, target := jsontree.String(ref, "kind"), jsontree.String(ref, "name"), jsontree.String(ref, "targetPath")
		key, at := cmp.Or(jsontree.String(ref, "valuesKey"), "values.yaml"), o.Locate(fmt.Sprintf("spec.valuesFrom[%d]", i))
		found, field := s.Find(kind, o.Namespace, name), "data."+key
		switch {
		case found == nil || kind != "ConfigMap" || target == "" && isEncrypted(found, field):
			unseen := s.Unseen(kind, name, found, at)
			unseen.IsSecret = target == "" && (kind == "Secret" || found != nil)
			v.unseen = append(v.unseen, unseen)
			placeholder := "${" + name + "}"
			if kind == "Secret" {
				placeholder = jsontree.SensitivePlaceholder(name, nil)
			}
			if target != "" {
				v.layers = append(v.layers, inline, helm.Set(target, placeholder, true, at))
			}
		case jsontree.Child(found.Value, "data")[key] == nil:
			if !jsontree.Bool(ref, "optional") {
				v.lacking = cmp.Or(v.lacking, &plan.Gap{
					Position: at, Reason: fmt.Sprintf("Flux fails the release, because the ConfigMap %s has no key %s", name, key),
					Remedy: "Name a key that it has in valuesKey, or make the entry optional.",
				})
			}
		case target == "":
			v.layers = append(v.layers, helm.In(found, field))
		default:
			// Flux merges the inline values before each targetPath, and again at the end.
			value, _ := found.At(field)
			v.layers = append(v.layers, inline, targeted(target, gitops.Text(value), jsontree.Bool(ref, "literal"), found.Locate(field)))
		}
	}
	v.layers = append(v.layers, inline)
	return v
}

// isEncrypted reports whether SOPS has made one value of a whole text of values.
func isEncrypted(o *krm.Object, field string) bool {
	value, _ := o.At(field)
	text := gitops.Text(value)
	return jsontree.HoldsSensitivePlaceholder(text) && !strings.Contains(text, ":")
}

func targeted(target, text string, isLiteral bool, at plan.Position) *helm.Values {
	if isLiteral {
		return helm.SetLiteral(target, text, at)
	}
	for _, quote := range []string{`"`, `'`} {
		if strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return helm.Set(target, strings.Trim(text, `"'`), true, at)
		}
	}
	return helm.Set(target, text, false, at)
}

// qualify marks a rendering that lacked some values. If it failed, that may be why.
func (v *values) qualify(result *unit.Rendered) {
	result.Assumed = append(result.Assumed, v.unseen...)
	if result.Broken != nil && len(v.unseen) > 0 {
		lacking := v.unseen[0]
		lacking.Reason, lacking.Hides = lacking.Reason+", and without them "+result.Broken.Reason, true
		lacking.SuggestsGKE = true
		result.Broken, result.Skipped = nil, append(result.Skipped, lacking)
	}
	if v.lacking != nil {
		gitops.Fail(result, *v.lacking)
	}
}
