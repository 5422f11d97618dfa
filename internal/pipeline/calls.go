package pipeline

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// exportsAll is the name under which a shell remembers set -a.
const exportsAll = "-a"

func (s *shell) simple(call *syntax.CallExpr) {
	words := s.fields(call.Args)
	if len(words) == 0 {
		for _, assignment := range call.Assigns {
			s.assign(assignment, s.variables[exportsAll].Value != "")
		}
		return
	}
	runner := s
	if len(call.Assigns) > 0 {
		runner = s.subshell()
	}
	for _, assignment := range call.Assigns {
		runner.assign(assignment, true)
	}
	runner.call(words, s.place(call))
}

// call records a command, and follows it if it is built in, a function, a script or make.
func (s *shell) call(words []string, at Place) {
	words = slices.Concat(strings.Fields(Likely(words[0])), words[1:])
	if len(words) == 0 || s.builtIn(words, at) {
		return
	}
	s.job.commands = append(s.job.commands, &Command{
		Words: words, Place: at, Input: s.input, Conditions: s.conditions, IsLoose: s.isLoose,
		dirs: s.dirs, variables: s.variables, job: s.job,
	})
	program, arguments := words[0], words[1:]
	switch path.Base(program) {
	case "sh", "bash", "zsh", "bat", "pwsh":
		s.callShell(arguments, at)
	case "make", "gmake":
		s.process().callMake(arguments)
	default:
		if name := s.path(program); strings.Contains(program, "/") && s.tree.IsFile(name) && isScript(s.reader, name) {
			s.callScript(name, arguments)
		}
	}
}

func (s *shell) path(word string) string { return locate(s.tree, s.dirs, Likely(word)) }

// builtIn does what a command does to the shell itself, and reports whether that is all.
func (s *shell) builtIn(words []string, at Place) bool {
	name, arguments := words[0], words[1:]
	last := words[len(words)-1]
	if called, isFunction := s.functions[name]; isFunction {
		s.callFunction(name, called, arguments)
		return true
	}
	switch {
	case len(arguments) == 0 && name != "shift" && name != "popd":
		return false
	case name == "cd" || name == "pushd":
		s.enter(last)
	case name == "popd":
		s.enter("-")
	case name == "shift" && len(s.arguments) > 0:
		s.arguments = s.arguments[1:]
	case name == "set" && (strings.HasPrefix(arguments[0], "-") && strings.Contains(arguments[0], "a") || last == "allexport"):
		s.set(exportsAll, Variable{Value: "on"})
	case name == "source" || name == ".":
		s.source(s.path(arguments[0]))
	case name == "eval":
		s.run(strings.Join(arguments, " "), at)
	case name == "env" || name == "exec" || name == "sudo" || name == "time":
		s.subshell().callWith(arguments, at)
	default:
		return false
	}
	return true
}

// callWith calls a command that may follow options and NAME=value words.
func (s *shell) callWith(words []string, at Place) {
	for i, word := range words {
		name, value, isPair := strings.Cut(word, "=")
		switch {
		case strings.HasPrefix(word, "-"):
			continue
		case !isPair:
			s.call(words[i:], at)
			return
		}
		s.export(name, value, at)
	}
}

// source runs a file in this shell. A name that is partly unknown stands for each file that it fits.
func (s *shell) source(name string) {
	if s.tree.IsFile(name) {
		s.called[name] = true
		s.runFile(name)
		return
	}
	if IsKnown(name) || IsKnown(path.Dir(name)) && path.Base(name) == token().FindString(name) {
		return
	}
	known, _, _ := strings.Cut(name, tokenStart)
	pattern := Pattern(name)
	for _, found := range s.tree.Files(path.Dir(known+"x"), nil) {
		if pattern.MatchString(found.Name) {
			s.note(found.Name)
			s.conditions = unknown(s.conditions, string(s.text(found.Name)))
		}
	}
}

// enter changes the folder. One that the repository lacks may be a copy of any that has its name.
func (s *shell) enter(word string) {
	previous := path.Join(workspace, s.dirs[0])
	if word == "-" {
		word = s.Get("OLDPWD").String()
	}
	s.set("OLDPWD", Variable{Value: previous})
	var dirs []string
	for _, dir := range s.dirs {
		if next := Join(dir, word); s.tree.IsDir(next) {
			dirs = append(dirs, next)
		}
	}
	next := Join(s.dirs[0], word)
	switch {
	case len(dirs) > 0:
		s.dirs = slices.Compact(dirs)
	case !IsKnown(next) || strings.Contains(next, "*"):
		s.dirs = []string{Join(s.dirs[len(s.dirs)-1], word)}
	default:
		s.dirs = []string{unknown(next) + "/" + path.Base(next)}
	}
}

func (s *shell) callFunction(name string, called function, arguments []string) {
	if s.depth > maxDepth {
		return
	}
	called.isCalled = true
	s.functions[name] = called
	outerArguments, outerPlace := s.arguments, s.at
	s.arguments, s.at, s.depth = arguments, called.at, s.depth+1
	s.statement(called.body)
	s.arguments, s.at, s.depth = outerArguments, outerPlace, s.depth-1
}

// callRemaining walks the functions that nothing has called, as a script that ends in "$@" may.
func (s *shell) callRemaining() {
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		if called := s.functions[name]; !called.isCalled {
			s.subshell().callFunction(name, called, nil)
		}
	}
}

func (s *shell) callShell(arguments []string, at Place) {
	i := slices.IndexFunc(arguments, func(word string) bool { return !strings.HasPrefix(word, "-") && word != "pipefail" })
	switch {
	case i < 0:
		s.process().run(strings.Join(s.input, "\n"), at)
	case s.tree.IsFile(s.path(arguments[i])):
		s.callScript(s.path(arguments[i]), arguments[i+1:])
	case strings.Contains(arguments[i], " "):
		s.process().run(arguments[i], at)
	}
}

func (s *shell) callScript(name string, arguments []string) {
	s.called[name] = true
	child := s.process()
	child.arguments = append([]string{}, arguments...)
	child.runFile(name)
	child.callRemaining()
}
