package pipeline

import (
	"maps"
	"path"
	"strconv"
	"strings"
)

type makeVariables map[string]makeVariable

type makeVariable struct {
	Variable
	// isRecursive means that its value is expanded at each use, and isDefault that it was set with ?=.
	isRecursive, isDefault bool
}

// assign reads a line that makeAssignment matches. Under a condition, the value is unknown.
func (m *makefile) assign(assignment line, condition string) {
	parts := makeAssignment().FindStringSubmatch(assignment.text)
	name, operator, text := m.expand(parts[2]), parts[3], parts[4]
	old, isSet := m.variables[name]
	_, isInherited := m.shell.variables[name]
	variable := makeVariable{Variable: Variable{Value: text, Place: assignment.Place}, isRecursive: !strings.HasPrefix(operator, ":")}
	variable.isExported = old.isExported || isInherited || strings.Contains(parts[1], "export")
	switch {
	case operator == "?=" && (isSet || isInherited):
		return
	case operator == "?=":
		variable.isDefault = true
	case operator == "+=":
		variable.Value = strings.TrimSpace(old.Value + " " + text)
	case operator == "!=":
		variable.Value = m.output(m.expand(text))
	case !variable.isRecursive:
		variable.Value = m.expand(text)
	}
	if condition != "" {
		variable.Value, variable.isRecursive = overridable(m.expand(variable.Value), condition, old.Value), false
	}
	m.variables[name] = variable
}

func (m *makefile) export(names []string) {
	m.exportsAll = m.exportsAll || len(names) == 0
	for _, name := range names {
		if variable, isSet := m.variables[name]; isSet {
			variable.isExported = true
			m.variables[name] = variable
		}
	}
}

func (m *makefile) value(name string, depth int) string {
	variable, isSet := m.variables[name]
	override, isOverridden := m.overrides[name]
	switch {
	case isOverridden:
		return override
	case name == "MAKE":
		return "make"
	case name == "CURDIR":
		return path.Join(workspace, m.shell.dirs[0])
	case !isSet:
		return m.shell.Get(name).String()
	case !variable.isRecursive:
		return variable.Value
	case variable.isDefault:
		return overridable(m.expandAt(variable.Value, depth+1), name)
	}
	return m.expandAt(variable.Value, depth+1)
}

func (m *makefile) expand(text string) string { return m.expandAt(text, 0) }

func (m *makefile) expandAt(text string, depth int) string {
	if depth > maxDepth || !m.shell.spend() {
		return unknown(text)
	}
	var expanded strings.Builder
	for expanded.Len() < maxValue {
		before, after, _ := strings.Cut(text, "$")
		expanded.WriteString(before)
		if after == "" {
			break
		}
		var written string
		written, text = cutReference(after)
		expanded.WriteString(m.reference(written, depth))
	}
	return expanded.String()
}

// cutReference returns what follows a dollar, without its brackets, and the rest of the text.
func cutReference(text string) (written, rest string) {
	closer, isBracket := map[byte]byte{'(': ')', '{': '}'}[text[0]]
	if !isBracket {
		return text[:1], text[1:]
	}
	open := 0
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			open++
		case closer:
			open--
		}
		if open == 0 {
			return text[1:i], text[i+1:]
		}
	}
	return text[1:], ""
}

// reference expands a variable or a function. Of the functions only call, shell and those that find a folder are followed.
func (m *makefile) reference(written string, depth int) string {
	if written == "$" {
		return written
	}
	function, arguments, isFunction := strings.Cut(m.expandAt(written, depth+1), " ")
	name, _, isSubstitution := strings.Cut(function, ":")
	switch {
	case isSubstitution:
		return unknown(function, arguments, m.value(name, depth))
	case !isFunction:
		return m.value(name, depth)
	case function == "call":
		called, values := *m, strings.Split(arguments, ",")
		called.variables = maps.Clone(m.variables)
		for i, value := range values {
			called.variables[strconv.Itoa(i)] = makeVariable{Variable: Variable{Value: value}}
		}
		return called.value(strings.TrimSpace(values[0]), depth)
	case function == "shell":
		return m.output(arguments)
	case function == "abspath" || function == "realpath":
		return path.Join(workspace, m.shell.path(arguments))
	}
	return unknown(function, arguments)
}

func (m *makefile) output(script string) string {
	parsed, err := parse(script)
	if err != nil {
		return unknown(script)
	}
	return m.shell.process().substitute(parsed.Stmts)
}
