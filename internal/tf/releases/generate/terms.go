package main

import (
	"go/ast"
	"maps"
	"strconv"
	"strings"
)

// term is a Go expression, worked out as far as the literals in a few files allow.
type term struct {
	// text is a constant, or else the name of what is referred to or called.
	text string
	// members are those of a struct or a map, and items those of a slice or the arguments of a call.
	members map[string]term
	items   []term
}

// list joins the items as the table does.
func (t term) list() string {
	texts := make([]string, len(t.items))
	for n, item := range t.items {
		texts[n] = item.text
	}
	return strings.Join(texts, "|")
}

// declarations are the variables of a package, and its functions by their names in lower case.
type declarations struct {
	variables map[string]ast.Expr
	functions map[string]*ast.FuncDecl
}

func newDeclarations() *declarations {
	return &declarations{map[string]ast.Expr{}, map[string]*ast.FuncDecl{}}
}

func (d *declarations) add(file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			d.functions[strings.ToLower(node.Name.Name)] = node
			return false
		case *ast.ValueSpec:
			for n, value := range node.Values {
				d.variables[node.Names[n].Name] = value
			}
			return false
		}
		return true
	})
}

func (d *declarations) evaluate(expression ast.Expr, locals map[string]term) term {
	switch e := expression.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return term{text: text}
		}
		return term{text: e.Value}
	case *ast.Ident:
		if local, found := locals[e.Name]; found {
			return local
		}
		if variable := d.variables[e.Name]; variable != nil {
			return d.evaluate(variable, nil)
		}
		return term{text: e.Name}
	case *ast.SelectorExpr:
		return term{text: e.Sel.Name}
	case *ast.UnaryExpr:
		return d.evaluate(e.X, locals)
	case *ast.FuncLit:
		return term{text: "func"}
	case *ast.CompositeLit:
		return d.composite(e, locals)
	case *ast.CallExpr:
		return d.call(e, locals)
	}
	return term{}
}

func (d *declarations) composite(literal *ast.CompositeLit, locals map[string]term) term {
	made := term{members: map[string]term{}}
	for _, element := range literal.Elts {
		pair, isKeyed := element.(*ast.KeyValueExpr)
		if isKeyed {
			made.members[d.evaluate(pair.Key, nil).text] = d.evaluate(pair.Value, locals)
		} else {
			made.items = append(made.items, d.evaluate(element, locals))
		}
	}
	return made
}

func (d *declarations) call(call *ast.CallExpr, locals map[string]term) term {
	made := term{text: d.evaluate(call.Fun, nil).text}
	for _, argument := range call.Args {
		made.items = append(made.items, d.evaluate(argument, locals))
	}
	name := strings.ToLower(made.text)
	switch {
	case name == "mergeschemas":
		made.members = map[string]term{}
		for _, part := range made.items {
			maps.Copy(made.members, part.members)
		}
	case strings.Contains(name, "schema") && d.functions[name] != nil:
		return d.result(d.functions[name], made.items)
	}
	return made
}

// result follows a function's plain assignments to what it returns. Its loops and branches are passed
// over; the real providers show what they do.
func (d *declarations) result(function *ast.FuncDecl, arguments []term) term {
	if function == nil {
		return term{}
	}
	locals := map[string]term{}
	for _, parameter := range function.Type.Params.List {
		for _, name := range parameter.Names {
			locals[name.Name] = arguments[len(locals)]
		}
	}
	for _, statement := range function.Body.List {
		switch s := statement.(type) {
		case *ast.AssignStmt:
			if name, isPlain := s.Lhs[0].(*ast.Ident); isPlain {
				locals[name.Name] = d.evaluate(s.Rhs[0], locals)
			}
		case *ast.ReturnStmt:
			return d.evaluate(s.Results[0], locals)
		}
	}
	return term{}
}
