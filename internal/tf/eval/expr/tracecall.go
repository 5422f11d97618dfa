package expr

import (
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

func (t *tracer) call(d Definition, node *hclsyntax.FunctionCallExpr, via trail) {
	if len(node.Args) == 0 {
		return
	}
	if len(d.Path) > 0 && t.joined(d, node, via) {
		return
	}
	alternatives := make([]Definition, len(node.Args))
	for i, arg := range node.Args {
		alternatives[i] = d.within(arg, d.Path...)
	}
	switch nameOf(node) {
	case "file", "templatefile":
		t.document(d, node, via)
		return
	case "csvdecode", "jsondecode", "yamldecode", "sensitive", "nonsensitive", "tobool", "tolist", "tomap", "tonumber", "toset", "tostring":
		t.trace(alternatives[0], via)
		return
	case "lookup":
		alternatives[0] = d.within(node.Args[0], d.Env.recall(node.Args[min(1, len(node.Args)-1)])).Below(d.Path...)
		alternatives = slices.Delete(alternatives, 1, min(2, len(alternatives)))
	case "merge":
		slices.Reverse(alternatives)
	case "try", "coalesce", "coalescelist":
		alternatives = slices.DeleteFunc(alternatives, func(a Definition) bool { return !givesTheSame(a, d) })
	default:
		alternatives = nil
	}
	takesWhole := nameOf(node) == "merge" && len(d.Path) == 0
	found := slices.IndexFunc(alternatives, Definition.gives)
	if found >= 0 && !takesWhole && !node.ExpandFinal {
		t.trace(alternatives[found], via)
		return
	}
	t.rearranged(d, node, via)
}

// joined traces an element of a collection that a function joins from others, and reports whether it is such a one.
// These are how nested maps become a for_each, so they are indexed once and not searched for each instance.
func (t *tracer) joined(d Definition, node *hclsyntax.FunctionCallExpr, via trail) bool {
	name, whole := nameOf(node), d.Env.recall(d.Expr)
	joinsMaps := name == "merge" && node.ExpandFinal && value.IsMapping(whole)
	joinsLists := (name == "flatten" || name == "concat") && value.IsSequence(whole)
	if !joinsMaps && !joinsLists {
		return false
	}
	t.member(d, via, func(add func(cty.Value, Definition)) {
		var elements []element
		for i, arg := range node.Args {
			levels := 1
			if name == "flatten" {
				levels = math.MaxInt
			} else if node.ExpandFinal && i == len(node.Args)-1 {
				levels = 2
			}
			elements = appendElements(elements, element{d.within(arg), d.Env.recall(arg)}, levels, joinsMaps)
		}
		for position, found := range elements {
			if joinsMaps {
				add(found.Path[len(found.Path)-1], found.Definition)
				continue
			}
			_, isString := value.String(found.value)
			if isString {
				add(found.value, found.Definition) // the list may have become a set
			}
			add(cty.NumberIntVal(int64(position)), found.Definition)
		}
	})
	return true
}

// element is a part of an argument.
type element struct {
	Definition
	value cty.Value
}

// appendElements goes some levels down into lists, and into maps if asked, and appends what it finds there.
func appendElements(all []element, whole element, levels int, intoMaps bool) []element {
	opens := value.IsSequence(whole.value) || intoMaps
	if levels == 0 || !opens {
		return append(all, whole)
	}
	for _, entry := range value.Entries(value.Expand(whole.value)) {
		all = appendElements(all, element{whole.Below(entry.Key), entry.Value}, levels-1, intoMaps)
	}
	return all
}

func givesTheSame(a, b Definition) bool {
	first, firstFound := a.Value()
	second, secondFound := b.Value()
	return firstFound && secondFound && value.Same(first, second)
}

// rearranged traces a function that may have only moved the value, by looking for that in its arguments.
func (t *tracer) rearranged(d Definition, node *hclsyntax.FunctionCallExpr, via trail) {
	whole, _ := Definition{Expr: d.Expr, Env: d.Env}.Value()
	if t.definer(d.Env, whole, d.Path, via) {
		return
	}
	depth := min(len(d.Path), 1)
	wanted, found := Definition{Expr: d.Expr, Env: d.Env, Path: d.Path[:depth]}.Value()
	for _, arg := range node.Args {
		if !found || value.Weigh(d.Env.recall(arg), maxSearched) > maxSearched {
			break
		}
		path, holds := search(d.Env.recall(arg), wanted, searchDepth)
		if holds {
			t.trace(d.within(arg, path...).Below(d.Path[depth:]...), via)
			return
		}
	}
	t.add(d, node.Name, via)
	t.operands(d, via, node.Args...)
}

// The limits on looking for a value in an argument.
const (
	searchDepth = 3
	maxSearched = 1000
)

func search(within, wanted cty.Value, depth int) (path []cty.Value, found bool) {
	if within.RawEquals(wanted) {
		return nil, true
	}
	if depth == 0 {
		return nil, false
	}
	for _, entry := range value.Entries(within) {
		path, found = search(entry.Value, wanted, depth-1)
		if found {
			return append([]cty.Value{entry.Key}, path...), true
		}
	}
	return nil, false
}

// document finds a path in a YAML, JSON or CSV file.
func (t *tracer) document(d Definition, node *hclsyntax.FunctionCallExpr, via trail) {
	argument := d.Env.recall(node.Args[0])
	tree, _, _ := d.Env.Files.Find(argument)
	text, shown, err := d.Env.Files.Text(argument)
	if err != nil || tree != d.Env.Files.Repository() {
		return
	}
	origin := tfconfig.Origin{Position: plan.Position{File: shown, Line: 1}, Text: string(text), Verbatim: via.verbatim, Way: via.way}
	if strings.HasSuffix(shown, ".csv") && len(d.Path) > 0 {
		t.origins = append(t.origins, row(origin, d.Path[0]))
		return
	}
	parsed := d.Env.remembered(d.Expr)
	if parsed.document == nil {
		parsed.document, _ = yamldoc.One(text) // a template need not be YAML before it is rendered
	}
	found := parsed.document
	if found == nil {
		t.origins = append(t.origins, origin)
		return
	}
	at := found
	for _, key := range d.Path {
		name, member := memberOf(found, key)
		if member == nil {
			break
		}
		at, found = name, member
	}
	t.nodes(origin, at, found)
}

// row finds a record of a CSV file, whose first line is its heading.
func row(origin tfconfig.Origin, key cty.Value) tfconfig.Origin {
	index, _ := value.ToTree(key).(float64)
	lines := strings.Split(origin.Text, "\n")
	if index >= 0 && int(index)+1 < len(lines) {
		origin.Position.Line, origin.Text = int(index)+2, lines[int(index)+1]
	}
	return origin
}

func memberOf(node *yaml.Node, key cty.Value) (name, member *yaml.Node) {
	for i, item := range yamldoc.Items(node) {
		if value.Same(key, cty.NumberIntVal(int64(i))) || item.Value != "" && item.Value == value.KnownString(key) {
			return item, item
		}
	}
	if node.Kind != yaml.MappingNode {
		return nil, nil
	}
	for name, member := range yamldoc.Pairs(node) {
		if name.Value == value.KnownString(key) {
			return name, member
		}
	}
	return nil, nil
}

// nodes adds a node of a document, and the scalars within it.
func (t *tracer) nodes(origin tfconfig.Origin, at, node *yaml.Node) {
	origin.Position.Line, origin.Position.Column, origin.Text = at.Line, at.Column, node.Value
	t.origins = append(t.origins, origin)
	origin.Verbatim = false
	for _, child := range node.Content {
		t.visited++
		if t.visited <= maxTraced {
			t.nodes(origin, child, child)
		}
	}
}
