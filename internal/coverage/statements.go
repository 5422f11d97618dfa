package coverage

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// A script or a pipeline does many things, so it is judged by the statements that a change edits.

func isScript(name string) bool {
	return hasExtension(name, "sh bash zsh ps1 mk") || slices.Contains([]string{"makefile", "justfile", "jenkinsfile"}, strings.ToLower(path.Base(name)))
}

// editedStatements returns the statements that a file has at a revision and not at the other.
func editedStatements(r *unit.Revision, name string) []string {
	unchanged := map[string]bool{}
	for _, statement := range statementsOf(r.Other(), name) {
		unchanged[statement] = true
	}
	return slices.DeleteFunc(statementsOf(r, name), func(statement string) bool { return unchanged[statement] })
}

// statementsOf returns the blocks of HCL, the commands of a script, and each value of YAML after its field.
func statementsOf(r *unit.Revision, name string) []string {
	text := string(r.File(name).Text())
	switch {
	case isScript(name):
		return commandsIn(text)
	case !krm.IsManifest(name):
		return blocksIn(text)
	}
	var statements []string
	for _, document := range documentsOf(r, name) {
		krm.MapLeaves(document, "", func(field string, leaf any) any {
			for _, command := range commandsIn(fmt.Sprint(leaf)) {
				statements = append(statements, listIndex().ReplaceAllString(field, "")+": "+command)
			}
			return nil
		})
	}
	return statements
}

var (
	listIndex    = lazyregexp.New(`\[\d+\]`)
	continuation = lazyregexp.New(`\\\r?\n`)
	blockEnd     = lazyregexp.New(`(?m)^\}`)
)

// commandsIn leaves out comments, and the spaces that mean nothing.
func commandsIn(text string) []string {
	var commands []string
	for line := range strings.Lines(continuation().ReplaceAllString(text, " ")) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			commands = append(commands, strings.Join(words, " "))
		}
	}
	return commands
}

func blocksIn(text string) []string {
	blocks := blockEnd().Split(text, -1)
	for i, block := range blocks {
		blocks[i] = strings.Join(commandsIn(block), " ")
	}
	return blocks
}
