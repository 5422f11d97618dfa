package syntax

import (
	"cmp"
	stdjson "encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// JSON does not say which objects are blocks, nor which strings are references. These lists do.
var (
	labelsOfBlocks = map[string]int{
		"resource": 2, "data": 2, "ephemeral": 2, "module": 1, "output": 1, "variable": 1, "provider": 1, "check": 1,
		"dynamic": 1, "backend": 1, "provisioner": 1, "dependency": 1, "generate": 1, "extra_arguments": 1,
	}
	languageBlocks = []string{"lifecycle", "dynamic", "content", "precondition", "postcondition", "provisioner", "connection"}
	blocksWithin   = map[string][]string{
		"variable": {"validation"}, "output": {"precondition"}, "removed": {"lifecycle"}, "module": {"lifecycle"},
		"terraform": {"required_providers", "backend", "cloud", "extra_arguments"},
		"resource":  languageBlocks, "data": languageBlocks, "lifecycle": languageBlocks, "dynamic": languageBlocks, "content": languageBlocks,
	}
	referencesWithin = map[string][]string{
		"variable": {"type"}, "resource": {"provider"}, "data": {"provider"}, "module": {"providers"}, "dynamic": {"iterator"},
		"lifecycle": {"ignore_changes", "replace_triggered_by"}, "moved": {"from", "to"}, "removed": {"from"}, "import": {"to"},
	}
	// mapEndings end the names of the maps of a cluster or a pool. Their other objects are blocks.
	mapEndings = []string{"labels", "tags", "metadata", "sysctls", "for_each"}
	// terragruntBlocks are the blocks of terragrunt.hcl.json, whose other properties are attributes.
	terragruntBlocks = []string{"locals", "include", "terraform", "dependency", "generate", "exclude"}
)

// stringKind says how a JSON string is read.
type stringKind int

const (
	asTemplate stringKind = iota
	asLiteral
	asReference
)

// jsonReader builds native syntax from JSON, and keeps the first fault.
type jsonReader struct{ fault *tfconfig.Fault }

func parseJSON(text []byte, name string, at hcl.Range) (*File, *tfconfig.Fault) {
	// HCL's parser gives the better message, but has no limit on depth.
	if mayBeDeep(text) && !stdjson.Valid(text) {
		return nil, Faultf(at, "the file is not valid JSON")
	}
	root, diagnostics := json.ParseExpressionWithStartPos(text, at.Filename, at.Start)
	if diagnostics.HasErrors() {
		return nil, faultOf(diagnostics, at.Filename)
	}
	if !isJSONObject(root) {
		return nil, Faultf(root.Range(), "the file is not a JSON object")
	}
	r := &jsonReader{}
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: root.Range()}
	for _, property := range propertiesOf(root) {
		switch {
		case IsVarFile(name):
			r.addAttribute(body, property, asLiteral)
		case IsSource(name) || slices.Contains(terragruntBlocks, property.name):
			r.addBlocks(body, property, nil, false)
		default:
			r.addAttribute(body, property, asTemplate)
		}
	}
	if r.fault != nil {
		return nil, r.fault
	}
	return &File{Body: body}, nil
}

type property struct {
	name  string
	at    hcl.Range
	value hcl.Expression
}

func isJSONObject(e hcl.Expression) bool {
	_, diagnostics := hcl.ExprMap(e)
	return !diagnostics.HasErrors()
}

// propertiesOf returns the properties of an object, but for comments.
func propertiesOf(object hcl.Expression) []property {
	pairs, _ := hcl.ExprMap(object)
	var properties []property
	for _, pair := range pairs {
		name, _ := pair.Key.Value(nil)
		if name.AsString() != "//" {
			properties = append(properties, property{name.AsString(), pair.Key.Range(), pair.Value})
		}
	}
	return properties
}

// objectsIn returns an object, or the objects of an array.
func objectsIn(e hcl.Expression) []hcl.Expression {
	if isJSONObject(e) {
		return []hcl.Expression{e}
	}
	items, _ := hcl.ExprList(e)
	return slices.DeleteFunc(items, func(item hcl.Expression) bool { return !isJSONObject(item) })
}

// addBlocks adds the blocks that a property stands for, below the labels that have been read.
func (r *jsonReader) addBlocks(parent *hclsyntax.Body, p property, labels []string, inGKE bool) {
	for _, object := range objectsIn(p.value) {
		if len(labels) < labelsOfBlocks[p.name] {
			for _, label := range propertiesOf(object) {
				r.addBlocks(parent, property{p.name, label.at, label.value}, append(slices.Clone(labels), label.name), inGKE)
			}
			continue
		}
		isGKE := p.name == "resource" && tfconfig.IsGKE(labels[0])
		parent.Blocks = append(parent.Blocks, &hclsyntax.Block{
			Type: p.name, Labels: labels, Body: r.body(p.name, object, inGKE || isGKE),
			TypeRange: p.at, OpenBraceRange: object.Range(), CloseBraceRange: object.Range(),
		})
	}
}

func (r *jsonReader) body(blockType string, object hcl.Expression, inGKE bool) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.Range()}
	for _, p := range propertiesOf(object) {
		isMap := slices.ContainsFunc(mapEndings, func(ending string) bool { return strings.HasSuffix(p.name, ending) })
		isGKEBlock := inGKE && !isMap && len(objectsIn(p.value)) > 0
		switch {
		case isGKEBlock || slices.Contains(blocksWithin[blockType], p.name):
			r.addBlocks(body, p, nil, inGKE)
		case slices.Contains(referencesWithin[blockType], p.name):
			r.addAttribute(body, p, asReference)
		case blockType == "variable":
			r.addAttribute(body, p, asLiteral)
		default:
			r.addAttribute(body, p, asTemplate)
		}
	}
	return body
}

func (r *jsonReader) addAttribute(body *hclsyntax.Body, p property, kind stringKind) {
	body.Attributes[p.name] = &hclsyntax.Attribute{
		Name: p.name, Expr: r.expression(p.value, kind), NameRange: p.at, SrcRange: hcl.RangeBetween(p.at, p.value.Range()),
	}
}

func (r *jsonReader) expression(e hcl.Expression, kind stringKind) hclsyntax.Expression {
	pairs, notObject := hcl.ExprMap(e)
	if !notObject.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: e.Range()}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: r.expression(pair.Key, kind), ValueExpr: r.expression(pair.Value, kind)})
		}
		return object
	}
	items, notArray := hcl.ExprList(e)
	if !notArray.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: e.Range()}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, r.expression(item, kind))
		}
		return tuple
	}
	scalar, _ := e.Value(nil)
	if scalar.Type() != cty.String || kind == asLiteral {
		return &hclsyntax.LiteralValueExpr{Val: scalar, SrcRange: e.Range()}
	}
	parse := Template
	if kind == asReference && !strings.HasPrefix(scalar.AsString(), "${") {
		parse = Expression
	}
	parsed, fault := parse([]byte(scalar.AsString()), e.Range().Filename, e.Range().Start)
	r.fault = cmp.Or(r.fault, fault)
	return parsed
}
