package pipeline

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// ReadLoosely finds the commands in a file of a system that has no reader, such as a Jenkinsfile, a justfile or
// CircleCI's YAML. They can show that something changed, and declare no deployment.
func ReadLoosely(tree *source.Tree, name string) []*Command {
	r := newReader(tree)
	s := r.start(name, path.Dir(name), ".")
	s.isLoose = true
	if !krm.IsManifest(name) {
		s.runLines(string(r.text(name)))
		return s.job.commands
	}
	for _, document := range r.documents(name) {
		s.runValues(document)
	}
	return s.job.commands
}

var (
	variableKeys = []string{"env", "environment", "variables", "vars"}
	folderKeys   = []string{"dir", "working_directory", "workingDirectory", "working-directory", "workingDir"}
)

// runValues takes each text for a script, and each list under args or command for a command.
func (s *shell) runValues(n node) {
	if _, isText := n.value.(string); isText {
		s.run(n.text(), n.place())
		return
	}
	if _, isList := n.value.([]any); isList {
		for _, item := range n.items() {
			s.runValues(item)
		}
		return
	}
	inner := s.subshell()
	inner.applySettings(n)
	var words []string
	for _, word := range slices.Concat(n.get("command").items(), n.get("args").items()) {
		words = append(words, word.text())
	}
	if len(words) > 1 {
		inner.call(words, n.place())
	}
	for _, key := range n.keys() {
		inner.runValues(n.get(key))
	}
}

func (s *shell) applySettings(n node) {
	for _, key := range variableKeys {
		for _, name := range n.get(key).keys() {
			s.export(name, n.get(key, name).text(), n.get(key, name).place())
		}
		for _, entry := range n.get(key).items() {
			s.export(entry.get("name").text(), entry.get("value").text(), entry.place())
		}
	}
	for _, key := range folderKeys {
		if dir := n.get(key); dir.value != nil {
			s.enter(dir.text())
		}
	}
}

// setting matches a line that gives a name a value, in most languages.
var setting = lazyregexp.New(`^(?:\w+\s+)?\$?(?:env:|env\.)?([\w-]+)\s*(?::=|=|:\s)\s*(.+)`)

// runLines reads a text in an unknown language. A command's conditions stand for the settings that it names.
func (s *shell) runLines(text string) {
	lines := logicalLines(s.at.File, text)
	outer := *s
	s.isLoose = true
	for _, each := range lines {
		if found := setting().FindStringSubmatch(strings.TrimSpace(each.text)); found != nil {
			s.export(found[1], unknown(s.variables[found[1]].Value, found[2]), each.Place)
		}
	}
	for _, each := range lines {
		s.at, s.conditions = Place{each.File, outer.at.Line + each.Line - 1}, outer.conditions
		for _, word := range Identifiers(each.text) {
			s.conditions += s.variables[word].Value
		}
		written := strings.TrimLeft(each.text, "@- \t")
		if parsed, err := parse(written); err == nil {
			s.statements(parsed.Stmts)
		} else if words := strings.FieldsFunc(written, isPunctuation); len(words) > 0 && s.spend() {
			s.call(words, Place{each.File, s.at.Line + 1})
		}
	}
	s.at, s.conditions, s.isLoose = outer.at, outer.conditions, outer.isLoose
}

func isPunctuation(r rune) bool { return strings.ContainsRune(" \t\"'`(),;", r) }

var identifier = lazyregexp.New(`[A-Za-z_]\w*`)

// Identifiers returns the words of a text that could be the names of variables.
func Identifiers(text string) []string { return identifier().FindAllString(text, -1) }

// ArgumentsOf returns the words of a script's commands that have one word, such as "plan". Variables that are not given are unknown.
func ArgumentsOf(tree *source.Tree, script, word string, variables map[string]string) (arguments []string) {
	s := newReader(tree).start("", ".")
	for name, value := range variables {
		s.export(name, value, Place{})
	}
	s.run(script, Place{})
	for _, command := range s.job.commands {
		if slices.Contains(command.Words, word) {
			arguments = append(arguments, command.Words...)
		}
	}
	return arguments
}
