package module

import (
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

// FromArguments reads -var and -var-file among the arguments of terraform plan. locate turns the path of
// a variable file into a name in the repository, or "" where there is none.
func FromArguments(arguments []string, locate func(path string) string) (all []Values, complete bool) {
	complete = true
	for i := 0; i < len(arguments); i++ {
		flag, given, hasValue := strings.Cut(strings.TrimLeft(arguments[i], "-"), "=")
		if flag != "var" && flag != "var-file" {
			continue
		}
		if !hasValue && i+1 < len(arguments) {
			i++
			given = arguments[i]
		}
		given = strings.Trim(given, `"'`)
		if flag == "var" {
			name, text, _ := strings.Cut(given, "=")
			all = append(all, Values{Object: cty.ObjectVal(map[string]cty.Value{name: cty.StringVal(text)}), AsText: true})
			continue
		}
		file := locate(path.Clean(given))
		if file == "" || value.HasUnknownText(file) {
			complete = false
			continue
		}
		all = append(all, Values{File: file})
	}
	return all, complete
}
