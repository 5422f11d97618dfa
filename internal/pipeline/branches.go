package pipeline

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (s *shell) branchIf(clause *syntax.IfClause) {
	s.statements(clause.Cond)
	if len(clause.Cond) == 0 { // an else
		s.statements(clause.Then)
		return
	}
	var otherwise []*syntax.Stmt
	if clause.Else != nil {
		otherwise = []*syntax.Stmt{{Cmd: clause.Else}}
	}
	s.branch(s.fingerprint(clause.Cond[len(clause.Cond)-1]), clause.Then, otherwise)
}

func (s *shell) branchCase(clause *syntax.CaseClause) {
	subject := s.literal(clause.Word)
	var branches [][]*syntax.Stmt
	for _, item := range clause.Items {
		isChosen := func(pattern *syntax.Word) bool { return s.matches(pattern, subject) }
		if IsKnown(subject) && slices.ContainsFunc(item.Patterns, isChosen) {
			s.statements(item.Stmts)
			return
		}
		branches = append(branches, item.Stmts)
	}
	if !IsKnown(subject) {
		s.branch(subject, branches...)
	}
}

// branch walks each of some alternatives. A variable in which they differ is unknown afterwards.
func (s *shell) branch(test string, branches ...[]*syntax.Stmt) {
	ends := make([]*shell, len(branches))
	assigned := map[string]Variable{}
	for i, statements := range branches {
		ends[i] = s.subshell()
		ends[i].conditions = unknown(s.conditions, test, strconv.Itoa(i))
		ends[i].statements(statements)
		for name, variable := range ends[i].variables {
			if old, existed := s.variables[name]; !existed || old.Value != variable.Value {
				assigned[name] = variable
			}
		}
	}
	for name, variable := range assigned {
		var values []string
		for _, end := range ends {
			values = append(values, end.variables[name].Value)
		}
		if len(slices.Compact(slices.Clone(values))) > 1 {
			variable.Value, variable.items = overridable(variable.Value, append(values, test)...), nil
		}
		s.set(name, variable)
	}
}

func (s *shell) loop(clause *syntax.ForClause) {
	words, isOverWords := clause.Loop.(*syntax.WordIter)
	if !isOverWords {
		s.statements(clause.Do)
		return
	}
	items := s.fields(words.Items)
	if !words.InPos.IsValid() {
		items = s.allArguments()
	}
	if len(items) > maxLegs {
		items = []string{unknown(items...)}
	}
	for _, item := range items {
		s.set(words.Name.Value, Variable{Value: item, Place: s.place(words)})
		s.statements(clause.Do)
	}
}

// fingerprint stands for a piece of a script with the values of its variables, however it is spaced.
func (s *shell) fingerprint(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.Minify(true)).Print(&text, node) // a builder takes any write
	from := []string{text.String()}
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.ParamExp:
			if inner.Param != nil {
				from = append(from, s.Get(inner.Param.Value).String())
			}
		case *syntax.Lit: // arithmetic names a variable without a $
			from = append(from, s.variables[inner.Value].Value)
		}
		return true
	})
	return unknown(from...)
}
