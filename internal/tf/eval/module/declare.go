package module

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

type positions = map[string]plan.Position

// declare evaluates a cluster or a pool.
func (i *instance) declare() *tfconfig.Resource {
	content := value.ObjectIn(i.value()).(*resource).content
	r := &tfconfig.Resource{
		Address: i.fullAddress(), Type: i.Labels[0], Positions: positions{"": syntax.Position(i.scope.own(i.TypeRange))},
		Lifecycle: i.readLifecycle(), Provider: i.provider().settings(), Release: i.release(), Origins: i.origins,
		Written: map[string]tfconfig.Form{},
	}
	content.noteForms("", r.Written)
	if i.scope.foreign {
		// Nobody edits a module from elsewhere, so its findings belong to the call.
		r.Attributes = content.tree("", nil)
	} else {
		r.Attributes = content.tree("", r.Positions)
		for name, setting := range i.lifecycle().Attributes {
			note(r.Positions, "lifecycle."+name, setting.NameRange, nil)
		}
		r.Comments = commentsOn(i.block, r.Positions)
	}
	cluster := linkIn(content.member("cluster"), tfconfig.ClusterType)
	// A Terragrunt dependency gives clusters of other root modules, whose addresses mean nothing here.
	if cluster.to != nil && cluster.to.scope.Evaluation == i.scope.Evaluation {
		r.Cluster, r.ByID = cluster.to.fullAddress(), cluster.attribute != "name"
	}
	subnet := linkIn(content.member("subnetwork"), subnetworkType)
	if subnet.to != nil {
		r.Subnet = subnet.to.content.tree("", nil)
	}
	i.checkPreconditions()
	return r
}

// linkIn finds the one resource of a type that a value names.
func linkIn(v cty.Value, resourceType string) link {
	var found link
	for mark := range v.Marks() {
		candidate, isLink := mark.(link)
		if !isLink || candidate.to.kind() != resourceType {
			continue
		}
		isNamed := func(attribute string) bool { return value.Same(candidate.to.attribute(attribute), v) }
		switch {
		case !slices.ContainsFunc(namingAttributes, isNamed):
			continue
		case found.to != nil && found.to != candidate.to:
			return link{}
		case found.to == nil || candidate.attribute != "name":
			found = candidate
		}
	}
	return found
}

// tree evaluates attributes and nested blocks, and notes in at, if it is not nil, where they are.
func (b *body) tree(path string, at positions) jsontree.Object {
	object := jsontree.Object{}
	for _, name := range b.written() {
		member, attribute := b.member(name), b.Attributes[name]
		switch {
		case member.IsNull():
			continue
		case attribute != nil:
			object[name] = value.ToTree(member)
			note(at, jsontree.Join(path, name), attribute.NameRange, attribute.Expr)
		case value.IsUnknown(member):
			object[name] = value.ToTree(member)
		default:
			object[name] = blockTrees(member, jsontree.Join(path, name), at)
		}
	}
	return object
}

func blockTrees(blocks cty.Value, path string, at positions) []any {
	var trees []any
	for n, entry := range value.Entries(blocks) {
		nested, itemPath := value.ObjectIn(entry.Value).(*body), path+"["+strconv.Itoa(n)+"]"
		note(at, itemPath, nested.at, nil)
		trees = append(trees, nested.tree(itemPath, at))
	}
	return trees
}

// note records a position, and those of the items and keys that an expression writes out.
func note(at positions, path string, where hcl.Range, expression hclsyntax.Expression) {
	if at == nil {
		return
	}
	at[path] = syntax.Position(where)
	switch e := expression.(type) {
	case *hclsyntax.TupleConsExpr:
		for i, item := range e.Exprs {
			note(at, path+"["+strconv.Itoa(i)+"]", item.Range(), item)
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			key := literalKey(item.KeyExpr)
			if key != "" {
				note(at, path+"."+key, item.KeyExpr.Range(), item.ValueExpr)
			}
		}
	}
}

func literalKey(key hclsyntax.Expression) string {
	wrapper, isWrapped := key.(*hclsyntax.ObjectConsKeyExpr)
	if isWrapped {
		return cmp.Or(hcl.ExprAsKeyword(key), literalText(wrapper.Wrapped))
	}
	return literalText(key)
}

// commentsOn gives each ignore comment the outermost path that starts on its line.
func commentsOn(b *block, at positions) []krm.Comment {
	var comments []krm.Comment
	for _, comment := range b.file.Ignores {
		if comment.Target < b.TypeRange.Start.Line || comment.Target > b.CloseBraceRange.End.Line {
			continue
		}
		paths := slices.DeleteFunc(slices.Collect(maps.Keys(at)), func(path string) bool { return at[path].Line != comment.Target })
		if len(paths) > 0 {
			field := slices.MinFunc(paths, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
			comments = append(comments, krm.Comment{Text: comment.Text, Field: field, Position: syntax.Position(comment.At)})
		}
	}
	return comments
}

// tracingSteps are granted for each trace.
const tracingSteps = 200_000

// origins traces the value at a path such as node_config[0].tags, in which [0] may be left out. The empty
// path asks why the instance exists.
func (i *instance) origins(path string) []tfconfig.Origin {
	i.scope.tracing.Lock()
	defer i.scope.tracing.Unlock()
	i.scope.Meter.Grant(tracingSteps)
	if path == "" {
		return i.reason()
	}
	return value.ObjectIn(i.value()).(*resource).content.origins(path)
}

// reason traces the key of the innermost for_each that an instance comes from.
func (i *instance) reason() []tfconfig.Origin {
	for ; i != nil; i = i.scope.call {
		repeat := i.scope.expand(i.block).repeat
		if repeat != nil && repeat.Name == "for_each" {
			return expr.Trace(expr.DefinitionOf(repeat, i.scope.env).Below(cty.StringVal(i.key)))
		}
	}
	return nil
}

func (b *body) origins(path string) []tfconfig.Origin {
	name, rest := path, ""
	end := strings.IndexAny(path, ".[")
	if end >= 0 {
		name, rest = path[:end], path[end:]
	}
	index, rest, isIndexed := cutIndex(rest)
	rest = strings.TrimPrefix(rest, ".")
	attribute := b.Attributes[name]
	if attribute != nil {
		definition := expr.DefinitionOf(attribute, b.env)
		if isIndexed {
			definition = definition.Below(cty.NumberIntVal(int64(index)))
		} else if rest != "" {
			definition = definition.Below(cty.StringVal(rest))
		}
		return expr.Trace(definition)
	}
	blocks := value.Entries(b.member(name))
	if !isIndexed && rest == "" {
		var origins []tfconfig.Origin
		for _, block := range blocks {
			origins = append(origins, value.ObjectIn(block.Value).(*body).allOrigins()...)
		}
		return origins
	}
	if index >= len(blocks) {
		return nil
	}
	nested := value.ObjectIn(blocks[index].Value).(*body)
	if rest != "" {
		return nested.origins(rest)
	}
	return nested.allOrigins()
}

// allOrigins traces what makes a block, and then each of its parts.
func (b *body) allOrigins() []tfconfig.Origin {
	var origins []tfconfig.Origin
	if b.from != nil {
		origins = expr.Trace(*b.from)
	}
	for _, name := range b.written() {
		origins = append(origins, b.origins(name)...)
	}
	for n := range origins {
		origins[n].Verbatim = false
	}
	return origins
}

func cutIndex(path string) (index int, rest string, found bool) {
	inside, opens := strings.CutPrefix(path, "[")
	digits, rest, _ := strings.Cut(inside, "]")
	index, err := strconv.Atoi(digits)
	if !opens || err != nil || index < 0 {
		return 0, path, false
	}
	return index, rest, true
}
