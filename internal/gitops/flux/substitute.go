package flux

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/gitops/marks"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// variable is one value of postBuild.
type variable struct {
	value  string
	locate func() plan.Position
}

// variables are those of one Kustomization.
type variables struct {
	byName map[string]variable
	// unseen holds the sources that cannot be read. Those that are not in the repository may set any variable.
	unseen []plan.Gap
	isOpen bool
	// hasSecret means that one of the sources is a Secret.
	hasSecret bool
}

// substitute adds the replacement of variables to a unit.
func substitute(s *gitops.Scope, u *unit.Unit, o *krm.Object) {
	vars := &variables{byName: map[string]variable{}}
	for i, ref := range jsontree.List(o.Value, "spec.postBuild.substituteFrom") {
		kind, name := jsontree.String(ref, "kind"), jsontree.String(ref, "name")
		found := s.Find(kind, o.Namespace, name)
		vars.hasSecret = vars.hasSecret || kind == "Secret"
		if found != nil && kind == "ConfigMap" {
			vars.add(found, "data")
		} else {
			vars.addUnseen(found, s.Unseen(kind, name, found, o.Locate(fmt.Sprintf("spec.postBuild.substituteFrom[%d]", i))))
		}
	}
	vars.add(o, "spec.postBuild.substitute")
	always := jsontree.String(o.Value, "spec.postBuild.substituteStrategy") == "Always"
	if len(vars.byName) > 0 || vars.isOpen || always {
		u.Then(vars.apply).ThenSince(unit.NoteEditedDefaults)
	}
}

var variableName = lazyregexp.New(`^[_[:alpha:]][_[:alnum:]]*$`)

// checkNames finds a name for which Flux fails the build, whether or not anything uses it.
func (vars *variables) checkNames() *plan.Gap {
	for _, name := range slices.Sorted(maps.Keys(vars.byName)) {
		if !variableName().MatchString(name) {
			return &plan.Gap{
				Position: vars.byName[name].locate(), Reason: fmt.Sprintf("Flux refuses the variable name %.60q, and so the whole build", name),
				Remedy: "Use only letters, digits and underscores in it.",
			}
		}
	}
	return nil
}

func (vars *variables) add(holder *krm.Object, field string) {
	for name, value := range gitops.StringMap(holder.Value, field) {
		locate := func() plan.Position { return holder.Locate(field + "." + name) }
		vars.byName[name] = variable{strings.ReplaceAll(value, "\n", ""), locate}
	}
}

// addUnseen makes a Secret's variables placeholders that change when the Secret does.
func (vars *variables) addUnseen(secret *krm.Object, assumed plan.Gap) {
	if secret == nil || jsontree.Child(secret.Value, "data")[kustomize.BlindKey] != nil {
		vars.isOpen, vars.unseen = true, append(vars.unseen, assumed)
		return
	}
	for _, field := range []string{"data", "stringData"} {
		for name, value := range jsontree.Child(secret.Value, field) {
			locate := func() plan.Position { return secret.Locate(field + "." + name) }
			vars.byName[name] = variable{jsontree.SensitivePlaceholder(name, value), locate}
		}
	}
}

func (vars *variables) apply(result *unit.Rendered) {
	isSubstituted := func(o *krm.Object) bool { return !marks.FluxNoSubstitute.On(o) }
	if misnamed := vars.checkNames(); misnamed != nil && slices.ContainsFunc(result.Objects, isSubstituted) {
		gitops.Fail(result, *misnamed)
	}
	dependsOnUnseen := false
	result.Map(func(o *krm.Object) *krm.Object {
		if marks.FluxNoSubstitute.On(o) || !strings.Contains(jsontree.Format(o.Value), "${") {
			return o
		}
		dependsOnUnseen = dependsOnUnseen || o.Matters()
		run := &substitution{variables: vars, used: map[string][]string{}}
		value, _ := run.replace(o.Value, "").(jsontree.Object)
		substituted := o.Derive(value, run)
		if substituted != nil && o.IsGKE() {
			result.Broken, result.Findings = cmp.Or(result.Broken, run.obstacle(o)), append(result.Findings, run.warnings(o, substituted)...)
		}
		return substituted
	})
	if dependsOnUnseen {
		result.Assumed = append(result.Assumed, vars.unseen...)
	}
}

// substitution is the replacement of the variables in one object, and the origin of what they gave.
type substitution struct {
	*variables
	// used holds the variables in each field, and unset the fields with one that has no value and no default.
	used     map[string][]string
	unset    [][2]string
	faulty   string
	previous *variables
}

// replace works on each key and value as Flux does on the whole text: what results is typed anew.
func (s *substitution) replace(value any, field string) any {
	switch value := value.(type) {
	case jsontree.Object:
		replaced := make(jsontree.Object, len(value))
		for _, key := range jsontree.Keys(value) {
			newKey := gitops.Text(s.replace(key, field))
			replaced[newKey] = s.replace(value[key], jsontree.Join(field, newKey))
		}
		return replaced
	case []any:
		replaced := make([]any, len(value))
		for i, item := range value {
			replaced[i] = s.replace(item, fmt.Sprintf("%s[%d]", field, i))
		}
		return replaced
	case string:
		if strings.Contains(value, "${") {
			return s.replaceText(value, field)
		}
	}
	return value
}

func (s *substitution) replaceText(text, field string) any {
	written, _ := yaml.Marshal(map[string]string{"v": text})
	replaced, err := envsubst.Eval(string(written), func(name string) (string, bool) {
		s.used[field] = append(s.used[field], name)
		known, isSet := s.byName[name]
		isIdentity := field == "metadata.name" || field == "metadata.namespace"
		if !isSet && s.isOpen && s.hasSecret && !isIdentity {
			return jsontree.SensitivePlaceholder(name, nil), true
		}
		if !isSet && s.isOpen {
			return s.placeholder(name, text), true
		}
		if !isSet && strings.Contains(text, "${"+name+"}") {
			s.unset = append(s.unset, [2]string{field, name})
		}
		return known.value, true
	})
	var typed struct{ V any }
	if err != nil || yaml.Unmarshal([]byte(replaced), &typed) != nil {
		s.faulty = cmp.Or(s.faulty, field)
		return text
	}
	return typed.V
}

// placeholder stands for a variable that only an unseen source may set. Its default holds otherwise, so the
// placeholder changes with that.
func (vars *variables) placeholder(name, text string) string {
	var defaults []any
	for _, rest := range strings.Split(text, "${"+name)[1:] {
		if rest == "" || !strings.ContainsRune(":=-", rune(rest[0])) {
			continue
		}
		fallback, _ := envsubst.Eval("${"+name+untilClosed(rest), func(other string) (string, bool) {
			if known, isSet := vars.byName[other]; isSet || other == name {
				return known.value, true
			}
			return "$" + other, true
		})
		defaults = append(defaults, fallback)
	}
	if defaults == nil {
		return "${" + name + "}"
	}
	return fmt.Sprintf("${%s:-%s}", name, url.QueryEscape(fmt.Sprint(defaults...)))
}

// untilClosed cuts a text after the brace that closes one which was open before it.
func untilClosed(text string) string {
	for end, char := range text {
		if char == '}' && strings.Count(text[:end], "{") == strings.Count(text[:end], "}") {
			return text[:end+1]
		}
	}
	return text
}

func (s *substitution) obstacle(o *krm.Object) *plan.Gap {
	if s.faulty == "" {
		return nil
	}
	return &plan.Gap{Position: o.Locate(s.faulty), Reason: "Flux cannot replace the variables in " + s.faulty}
}

func (s *substitution) warnings(written, substituted *krm.Object) []plan.Finding {
	var findings []plan.Finding
	for _, unset := range s.unset {
		field, name := unset[0], unset[1]
		findings = append(findings, plan.Finding{
			Rule: ruleid.UnsetVariable, Severity: plan.Warning, Resource: substituted.ID(), Field: field, Position: written.Locate(field),
			Message: fmt.Sprintf("Nothing sets the variable %s. It is planned as empty, as Flux leaves it before kustomize-controller 1.9; later releases fail the build.", name),
		})
	}
	return findings
}

// Blame implements krm.Blamer.
func (s *substitution) Blame(previous krm.Origin) {
	if old, isSubstitution := previous.(*substitution); isSubstitution {
		s.previous = old.variables
	}
}

// Locate implements krm.Origin. Of several variables in one field, it prefers one that the change edited.
func (s *substitution) Locate(field string, line int) (plan.Position, bool) {
	given := slices.DeleteFunc(slices.Clone(s.used[field]), func(name string) bool { return s.byName[name].locate == nil })
	if len(given) == 0 || line > 0 {
		return plan.Position{}, false
	}
	edited := slices.IndexFunc(given, func(name string) bool {
		return s.previous != nil && s.previous.byName[name].value != s.byName[name].value
	})
	return s.byName[given[max(edited, 0)]].locate(), true
}
