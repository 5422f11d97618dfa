package helmfile

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"text/template"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/render/gotemplate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// execute runs one of helmfile's templates. It reads other files from the folder of the one that is named. release is nil
// outside a release.
func (s *state) execute(name, text string, release jsontree.Object) (string, error) {
	values := jsontree.Clone(s.values)
	if values == nil {
		values = jsontree.Object{}
	}
	data := jsontree.Object{
		"Environment": jsontree.Object{"Name": s.environment, "Values": values},
		"Values":      values, "StateValues": values, "Namespace": jsontree.String(s.common, "namespace"),
	}
	if release != nil {
		data["Release"] = jsontree.Object{
			"Name": release["name"], "Namespace": jsontree.String(release, "namespace"), "Chart": release["chart"], "Labels": release["labels"],
		}
	}
	if branchesOnVariable(text) {
		s.branching = append(s.branching, text)
	}
	guard := gotemplate.NewGuard(s.revision.Comparison.Budget(), 0)
	output, err := guard.Execute(text, data, s.funcs(path.Dir(name)), "error")
	if err == nil && guard.UsedChance {
		err = errors.New("it uses a random value or the clock")
	}
	return output, err
}

func (s *state) funcs(dir string) template.FuncMap {
	// What the shell would give is a placeholder, and so unknown.
	variable := func(name string) string { return "${" + name + "}" }
	return template.FuncMap{
		"env": variable, "requiredEnv": variable, "default": orDefault,
		"get": get, "getOrNil": func(field string, tree any) any { return jsontree.Get(tree, field) },
		"required": func(message string, value any) (any, error) {
			if value == nil || value == "" {
				return nil, errors.New(message)
			}
			return value, nil
		},
		"readFile": func(relative string) (string, error) {
			s.inputs = append(s.inputs, path.Join(dir, relative))
			data, err := s.revision.Read(path.Join(dir, relative))
			return string(yamldoc.Text(data)), err
		},
		"isFile": func(relative string) bool {
			s.inputs = append(s.inputs, path.Join(dir, relative))
			return s.revision.IsFile(path.Join(dir, relative))
		},
	}
}

var shellVariable = lazyregexp.New(`^\$\{(\w+)\}$`)

// orDefault is Sprig's default. A variable of the shell stays unknown, and becomes another when its default does.
func orDefault(fallback any, given ...any) any {
	if len(given) == 0 {
		return fallback
	}
	if name := shellVariable().FindStringSubmatch(fmt.Sprint(given[0])); name != nil {
		return fmt.Sprintf("${%s:-%s}", name[1], url.QueryEscape(fmt.Sprint(fallback)))
	}
	if isSet, _ := template.IsTrue(given[0]); isSet {
		return given[0]
	}
	return fallback
}

// get takes a field, perhaps a default, and a tree.
func get(field string, arguments ...any) (any, error) {
	if len(arguments) == 0 {
		return nil, errors.New("get needs a value to look in")
	}
	value, found := krm.ValueAt(arguments[len(arguments)-1], field)
	switch {
	case found:
		return value, nil
	case len(arguments) > 1:
		return arguments[0], nil
	}
	return nil, fmt.Errorf("there is no value %s", field)
}
