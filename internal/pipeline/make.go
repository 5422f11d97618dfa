package pipeline

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

var makefileNames = []string{"GNUmakefile", "makefile", "Makefile"}

func isMakefile(_ *reader, name string) bool { return slices.Contains(makefileNames, path.Base(name)) }

// makefile is a Makefile with its includes.
type makefile struct {
	shell     *shell
	variables makeVariables
	// overrides are those of the command line.
	overrides map[string]string
	rules     []*rule
	// isOneShell means that the lines of a recipe share a shell, and exportsAll that each variable reaches it.
	isOneShell, exportsAll bool
}

type rule struct {
	targets, prerequisites []string
	recipe                 []line
	// assignment is set, in place of a recipe, for a target's own variable.
	assignment *line
}

type line struct {
	text string
	Place
}

// readMakefile runs each target, since a person may call any.
func readMakefile(r *reader, name string) {
	m := r.start(name, path.Dir(name)).loadMakefile(name, nil)
	for _, each := range m.rules {
		for _, target := range each.targets {
			own := *m
			own.shell = r.start(name, path.Dir(name))
			own.shell.job.files = slices.Clone(m.shell.job.files)
			own.build(strings.ReplaceAll(target, "%", unknown("%")), map[string]bool{})
		}
	}
}

func (s *shell) callMake(arguments []string) {
	var goals []string
	files, overrides := makefileNames, map[string]string{}
	for i := 0; i < len(arguments); i++ {
		name, value, isPair := strings.Cut(arguments[i], "=")
		if (name == "-C" || name == "-f") && i+1 < len(arguments) {
			i, value = i+1, arguments[i+1]
		}
		switch {
		case name == "-C" || name == "--directory":
			s.enter(value)
		case name == "-f" || name == "--file":
			files = []string{value}
		case strings.HasPrefix(name, "-"):
			continue
		case isPair:
			overrides[name] = value
			s.export(name, value, s.at)
		default:
			goals = append(goals, name)
		}
	}
	i := slices.IndexFunc(files, func(file string) bool { return s.tree.IsFile(s.path(file)) })
	if i < 0 || s.depth > maxDepth {
		return
	}
	m := s.loadMakefile(s.path(files[i]), overrides)
	isGoal := func(r *rule) bool { return r.assignment == nil && !strings.HasPrefix(r.targets[0], ".") }
	if first := slices.IndexFunc(m.rules, isGoal); len(goals) == 0 && first >= 0 {
		goals = m.rules[first].targets[:1]
	}
	built := map[string]bool{}
	for _, goal := range goals {
		m.build(Likely(goal), built)
	}
}

func (s *shell) loadMakefile(name string, overrides map[string]string) *makefile {
	m := &makefile{shell: s, variables: makeVariables{}, overrides: overrides}
	m.load(name, 0)
	return m
}

var (
	makeAssignment = lazyregexp.New(`(?s)^((?:(?:export|override)\s+)*)([^\s:=?+!]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$`)
	makeComment    = lazyregexp.New(`(^|[^\\])#.*`)
)

// logicalLines joins the lines that end in a backslash.
func logicalLines(name, text string) (lines []line) {
	isContinued := false
	for i, physical := range strings.Split(text, "\n") {
		if isContinued {
			lines[len(lines)-1].text += " " + strings.TrimSpace(physical)
		} else {
			lines = append(lines, line{physical, Place{name, i + 1}})
		}
		last := &lines[len(lines)-1]
		last.text, isContinued = strings.CutSuffix(last.text, `\`)
	}
	return lines
}

func (m *makefile) load(name string, depth int) {
	m.shell.note(name)
	var current *rule
	var conditions []string
	for lines := logicalLines(name, string(m.shell.text(name))); len(lines) > 0 && m.shell.spend(); lines = lines[1:] {
		at := lines[0].Place
		if recipe, isRecipe := strings.CutPrefix(lines[0].text, "\t"); isRecipe && current != nil {
			current.recipe = append(current.recipe, line{recipe, at})
			continue
		}
		text := strings.TrimSpace(makeComment().ReplaceAllString(lines[0].text, "$1"))
		directive, rest, _ := strings.Cut(text, " ")
		switch {
		case text == "" || directive == "else":
			continue
		case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, directive):
			conditions = append(conditions, m.expand(text))
		case directive == "endif":
			conditions = conditions[:max(len(conditions)-1, 0)]
		case directive == "define":
			lines = m.define(strings.TrimRight(rest, " :="), lines)
		case makeAssignment().MatchString(text):
			m.assign(line{text, at}, strings.Join(conditions, " "))
		case directive == "export":
			m.export(strings.Fields(m.expand(rest)))
		case strings.HasSuffix(directive, "include") && depth < maxDepth:
			m.include(strings.Fields(m.expand(rest)), depth)
		default:
			current = m.addRule(text, at)
		}
	}
}

// include reads each file that a name may stand for. If there are several, what they set is unknown.
func (m *makefile) include(words []string, depth int) {
	for _, word := range words {
		if name := m.shell.path(word); m.shell.tree.IsFile(name) {
			m.load(name, depth+1)
		}
		if !IsKnown(word) {
			m.shell.source(Join(m.shell.dirs[0], word))
		}
	}
}

func (m *makefile) define(name string, lines []line) (fromEnd []line) {
	var body []string
	start := lines[0].Place
	for len(lines) > 1 && strings.TrimSpace(lines[1].text) != "endef" {
		lines, body = lines[1:], append(body, lines[1].text)
	}
	m.variables[name] = makeVariable{Variable: Variable{Value: strings.Join(body, "\n"), Place: start}, isRecursive: true}
	return lines[min(1, len(lines)-1):]
}

func (m *makefile) addRule(text string, at Place) *rule {
	targets, rest, isRule := strings.Cut(text, ":")
	added := &rule{targets: strings.Fields(m.expand(targets))}
	if !isRule || len(added.targets) == 0 {
		return nil
	}
	rest = strings.TrimSpace(strings.TrimPrefix(rest, ":"))
	prerequisites, recipe, hasRecipe := strings.Cut(rest, ";")
	switch {
	case added.targets[0] == ".ONESHELL":
		m.isOneShell = true
	case added.targets[0] == ".EXPORT_ALL_VARIABLES":
		m.exportsAll = true
	case added.targets[0] == ".PHONY":
		return nil
	case makeAssignment().MatchString(rest):
		added.assignment = &line{rest, at}
	case hasRecipe:
		added.recipe = []line{{recipe, at}}
		fallthrough
	default:
		added.prerequisites = strings.Fields(m.expand(prerequisites))
	}
	m.rules = append(m.rules, added)
	return added
}

// stemOf reports whether a rule makes a target, and what its % then stands for.
func (r *rule) stemOf(target string) (stem string, makes bool) {
	for _, pattern := range r.targets {
		prefix, suffix, isPattern := strings.Cut(pattern, "%")
		rest, hasPrefix := strings.CutPrefix(target, prefix)
		stem, hasSuffix := strings.CutSuffix(rest, suffix)
		if hasPrefix && hasSuffix && isPattern == (stem != "") {
			return stem, true
		}
	}
	return "", false
}

// build walks the recipes of a target and its prerequisites, which take on its own variables.
func (m makefile) build(target string, built map[string]bool) {
	if built[target] || len(built) > maxLegs || !m.shell.spend() {
		return
	}
	built[target] = true
	m.variables = maps.Clone(m.variables)
	rules := slices.DeleteFunc(slices.Clone(m.rules), func(r *rule) bool { _, makes := r.stemOf(target); return !makes })
	for _, each := range rules {
		if each.assignment != nil {
			m.assign(*each.assignment, "")
		}
	}
	for _, each := range rules {
		stem, _ := each.stemOf(target)
		prerequisites := strings.Fields(strings.ReplaceAll(strings.Join(each.prerequisites, " "), "%", stem))
		for _, prerequisite := range prerequisites {
			m.build(prerequisite, built)
		}
		for name, value := range map[string]string{"@": target, "*": stem, "^": strings.Join(prerequisites, " "), "<": append(prerequisites, "")[0]} {
			m.variables[name] = makeVariable{Variable: Variable{Value: value}}
		}
		m.runRecipe(each.recipe)
	}
}

func (m *makefile) runRecipe(recipe []line) {
	if len(recipe) == 0 {
		return
	}
	parent := m.shell.process()
	for name, variable := range m.variables {
		if variable.isExported || m.exportsAll {
			parent.export(name, m.value(name, 0), variable.Place)
		}
	}
	s := parent
	for _, written := range recipe {
		for command := range strings.Lines(m.expand(written.text)) {
			if !m.isOneShell {
				s = parent.process()
			}
			s.run(strings.TrimLeft(command, "@-+ \t"), written.Place)
		}
	}
}
