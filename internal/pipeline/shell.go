package pipeline

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shell walks statements as a shell would, but takes every branch and starts no process. A copy is a subshell.
type shell struct {
	*reader
	job *job
	// at is the line before the script's first.
	at   Place
	dirs []string
	// variables is shared with earlier commands, so it is replaced and never changed.
	variables map[string]Variable
	// arguments are nil where the caller is not known.
	arguments []string
	functions map[string]function
	// script is $0.
	script     string
	input      []string
	conditions string
	isLoose    bool
	depth      int
}

type function struct {
	body     *syntax.Stmt
	at       Place
	isCalled bool
}

func (s *shell) subshell() *shell {
	sub := *s
	sub.depth++
	return &sub
}

// process returns the shell of a child process, which has only the exported variables.
func (s *shell) process() *shell {
	child := s.subshell()
	child.variables, child.functions = maps.Clone(s.variables), map[string]function{}
	maps.DeleteFunc(child.variables, func(_ string, v Variable) bool { return !v.isExported })
	return child
}

func (s *shell) set(name string, variable Variable) {
	if len(variable.Value) > maxValue {
		variable.Value = unknown(variable.Value)
	}
	variable.isExported = variable.isExported || s.variables[name].isExported
	variables := map[string]Variable{name: variable}
	for other, kept := range s.variables {
		if other != name {
			variables[other] = kept
		}
	}
	s.variables = variables
}

func (s *shell) export(name, value string, at Place) {
	s.set(name, Variable{Value: value, Place: at, isExported: true})
}

// note records that a file has a say in the job.
func (s *shell) note(name string) {
	if !slices.Contains(s.job.files, name) {
		s.job.files = append(s.job.files, name)
	}
}

func (s *shell) place(node syntax.Node) Place {
	return Place{s.at.File, s.at.Line + int(node.Pos().Line())}
}

func (s *shell) runFile(name string) {
	s.note(name)
	caller := s.script
	s.script = workspace + "/" + name
	s.run(string(s.text(name)), Place{name, 1})
	s.script = caller
}

// run walks a script that starts at a place. One that does not parse is read line by line.
func (s *shell) run(script string, at Place) {
	if s.depth > maxDepth {
		return
	}
	outer := s.at
	s.at, s.depth = Place{at.File, at.Line - 1}, s.depth+1
	if parsed, err := parse(script); err == nil {
		s.statements(parsed.Stmts)
	} else {
		s.runLines(script)
	}
	s.at, s.depth = outer, s.depth-1
}

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(script), "")
}

func (s *shell) statements(statements []*syntax.Stmt) {
	for _, statement := range statements {
		s.statement(statement)
	}
}

func (s *shell) statement(statement *syntax.Stmt) {
	if !s.spend() {
		return
	}
	outer := s.input
	input, outputs := s.redirections(statement.Redirs)
	s.input = slices.Concat(outer, input)
	first := len(s.job.commands)
	s.command(statement.Cmd)
	s.input = outer
	for _, command := range s.job.commands[first:] {
		command.Outputs = append(command.Outputs, outputs...)
	}
}

func (s *shell) redirections(all []*syntax.Redirect) (input, outputs []string) {
	for _, redirect := range all {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = append(input, s.document(redirect.Hdoc))
		case syntax.RdrIn, syntax.WordHdoc:
			input = append(input, s.literal(redirect.Word))
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll:
			outputs = append(outputs, s.literal(redirect.Word))
		}
	}
	return input, outputs
}

func (s *shell) command(command syntax.Command) {
	switch command := command.(type) {
	case *syntax.CallExpr:
		s.simple(command)
	case *syntax.DeclClause:
		s.declare(command)
	case *syntax.BinaryCmd:
		s.binary(command)
	case *syntax.Block:
		s.statements(command.Stmts)
	case *syntax.Subshell:
		s.subshell().statements(command.Stmts)
	case *syntax.IfClause:
		s.branchIf(command)
	case *syntax.CaseClause:
		s.branchCase(command)
	case *syntax.ForClause:
		s.loop(command)
	case *syntax.WhileClause:
		s.statements(command.Cond)
		s.statements(command.Do)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			s.statement(command.Stmt)
		}
	case *syntax.FuncDecl:
		if command.Name != nil {
			s.functions[command.Name.Value] = function{body: command.Body, at: s.at}
		}
	}
}

func (s *shell) binary(command *syntax.BinaryCmd) {
	if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
		reader := s.subshell()
		reader.input = s.capture(command.X)
		reader.statement(command.Y)
		return
	}
	s.statement(command.X)
	// After a test, an assignment may or may not be made. After any other command it is taken to be.
	if isTest(command.X) {
		s.branch(s.fingerprint(command.X), []*syntax.Stmt{command.Y}, nil)
	} else {
		s.statement(command.Y)
	}
}

func isTest(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.TestClause:
		return true
	case *syntax.BinaryCmd:
		return isTest(command.X)
	case *syntax.CallExpr:
		return len(command.Args) > 0 && slices.Contains([]string{"[", "test"}, command.Args[0].Lit())
	}
	return false
}

// capture walks statements whose output another command takes, and returns the words that decide that output.
func (s *shell) capture(statements ...*syntax.Stmt) (words []string) {
	first := len(s.job.commands)
	s.subshell().statements(statements)
	for _, command := range s.job.commands[first:] {
		words = slices.Concat(words, command.Words, command.Input)
	}
	return slices.Compact(words[:min(len(words), maxLegs)])
}
