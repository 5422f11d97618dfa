package pipeline

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Get implements expand.Environ. A variable that the files do not set is unknown, since the caller may.
func (s *shell) Get(name string) expand.Variable {
	text := func(value string) expand.Variable { return expand.Variable{Set: true, Kind: expand.String, Str: value} }
	list := func(items []string) expand.Variable {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: items}
	}
	variable, isSet := s.variables[name]
	position, err := strconv.Atoi(name)
	switch {
	case name == "IFS":
		return expand.Variable{}
	case isSet && variable.items != nil:
		return list(variable.items)
	case isSet:
		return text(variable.Value)
	case name == "@" || name == "*":
		return list(s.allArguments())
	case name == "PWD":
		return text(path.Join(workspace, s.dirs[0]))
	case (name == "0" || name == "BASH_SOURCE") && s.script != "":
		return text(s.script)
	case err == nil && position > 0 && s.arguments != nil && position > len(s.arguments):
		return expand.Variable{}
	case err == nil && position > 0 && s.arguments != nil:
		return text(s.arguments[position-1])
	}
	return text(unknown(name))
}

// Each implements expand.Environ. Nothing that is followed lists the variables.
func (*shell) Each(func(string, expand.Variable) bool) {}

func (s *shell) allArguments() []string {
	if s.arguments == nil {
		return []string{unknown("@")}
	}
	return s.arguments
}

func (s *shell) fields(words []*syntax.Word) (fields []string) {
	for _, word := range words {
		expanded, err := expand.Fields(&expand.Config{Env: s}, s.settle(word))
		if err != nil || len(expanded) > maxLegs {
			expanded = []string{s.fingerprint(word)}
		}
		fields = append(fields, expanded...)
	}
	return fields
}

func (s *shell) literal(word *syntax.Word) string  { return s.expand(word, expand.Literal) }
func (s *shell) document(word *syntax.Word) string { return s.expand(word, expand.Document) }

func (s *shell) expand(word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	text, err := how(&expand.Config{Env: s}, s.settle(word))
	if err != nil {
		return s.fingerprint(word)
	}
	return text
}

func (s *shell) matches(pattern *syntax.Word, text string) bool {
	matches, _ := path.Match(s.literal(pattern), text) // a bad pattern matches nothing
	return matches || pattern.Lit() == "*"
}

// settle replaces the parts of a word that only running the script could expand.
func (s *shell) settle(word *syntax.Word) *syntax.Word {
	return &syntax.Word{Parts: s.settleParts(word.Parts)}
}

func (s *shell) settleParts(parts []syntax.WordPart) []syntax.WordPart {
	settled := slices.Clone(parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			settled[i] = &syntax.DblQuoted{Parts: s.settleParts(part.Parts)}
		case *syntax.ParamExp:
			settled[i] = s.settleParameter(part)
		case *syntax.CmdSubst:
			settled[i] = &syntax.Lit{Value: s.substitute(part.Stmts)}
		case *syntax.ProcSubst:
			s.input = slices.Concat(s.input, s.capture(part.Stmts...))
			settled[i] = &syntax.Lit{Value: "-"}
		case *syntax.ArithmExp:
			settled[i] = &syntax.Lit{Value: s.fingerprint(part)}
		}
	}
	return settled
}

func (s *shell) settleParameter(parameter *syntax.ParamExp) syntax.WordPart {
	isPlain := parameter.Exp == nil && parameter.Repl == nil && parameter.Slice == nil && !parameter.Length && !parameter.Excl
	if parameter.Param == nil || isPlain {
		return parameter
	}
	value := s.Get(parameter.Param.Value).String()
	if parameter.Exp != nil {
		switch parameter.Exp.Op {
		case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
			return &syntax.ParamExp{Param: parameter.Param}
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			return s.withDefault(parameter, value)
		}
	}
	if IsKnown(value) {
		return parameter
	}
	return &syntax.Lit{Value: s.fingerprint(parameter)}
}

// withDefault settles ${NAME:-default} and ${NAME:=default}.
func (s *shell) withDefault(parameter *syntax.ParamExp, value string) syntax.WordPart {
	fallback := s.literal(parameter.Exp.Word)
	switch {
	case value == "":
		value = fallback
	case !IsKnown(value):
		value = overridable(fallback, value)
	}
	if parameter.Exp.Op == syntax.AssignUnset || parameter.Exp.Op == syntax.AssignUnsetOrNull {
		s.set(parameter.Param.Value, Variable{Value: value, Place: s.place(parameter)})
	}
	return &syntax.Lit{Value: value}
}

// substitute returns the output of $(...). It is known only for the usual ways to find a folder.
func (s *shell) substitute(statements []*syntax.Stmt) string {
	first := len(s.job.commands)
	words := s.capture(statements...)
	if len(s.job.commands) == first {
		return unknown()
	}
	last := s.job.commands[len(s.job.commands)-1]
	argument := last.Words[len(last.Words)-1]
	switch {
	case last.Words[0] == "pwd":
		return path.Join(workspace, last.dirs[0])
	case last.Words[0] == "dirname" && IsKnown(argument):
		return path.Dir(argument)
	case last.Words[0] == "realpath" || last.Words[0] == "readlink":
		return path.Join(workspace, last.Path(argument))
	case argument == "--show-toplevel":
		return workspace
	}
	// Its output may come from any file that it names.
	for _, word := range slices.Clone(words) {
		if name := last.Path(word); s.tree.IsFile(name) {
			s.note(name)
			words = append(words, string(s.text(name)))
		}
	}
	return unknown(words...)
}

func (s *shell) assign(assignment *syntax.Assign, isExported bool) {
	if assignment.Name == nil { // as in export $(cat .env)
		for _, word := range s.fields([]*syntax.Word{assignment.Value}) {
			if name, value, isPair := strings.Cut(word, "="); isPair {
				s.set(name, Variable{Value: value, Place: s.place(assignment), isExported: isExported})
			} else if !IsKnown(word) {
				s.conditions = unknown(s.conditions, word)
			}
		}
		return
	}
	name := assignment.Name.Value
	old, isSet := s.variables[name]
	variable := Variable{Value: s.literal(assignment.Value), Place: s.place(assignment), isExported: isExported}
	switch {
	case assignment.Naked && !isSet:
		variable.Value = unknown(name)
	case assignment.Naked:
		variable.Value, variable.items, variable.Place = old.Value, old.items, old.Place
	case assignment.Array != nil:
		variable.items = s.array(assignment, old)
		variable.Value = strings.Join(variable.items, " ")
	case assignment.Append:
		variable.Value = old.Value + variable.Value
	}
	s.set(name, variable)
}

func (s *shell) array(assignment *syntax.Assign, old Variable) []string {
	items := []string{}
	if assignment.Append {
		items = append(items, old.items...)
	}
	for _, element := range assignment.Array.Elems {
		if element.Value != nil {
			items = append(items, s.fields([]*syntax.Word{element.Value})...)
		}
	}
	if len(items) > maxLegs {
		return []string{unknown(items...)}
	}
	return items
}

func (s *shell) declare(clause *syntax.DeclClause) {
	isExported := clause.Variant.Value == "export"
	for _, assignment := range clause.Args {
		isExported = isExported || assignment.Name == nil && assignment.Value.Lit() == "-x"
		s.assign(assignment, isExported)
	}
}
