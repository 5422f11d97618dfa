// Package pipeline works out the commands that a repository's workflows, Makefiles and scripts would run, with
// their folders, arguments and variables. It parses them and runs nothing. What the files cannot tell is unknown.
package pipeline

import (
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

// Variable is a value, and where it was set.
type Variable struct {
	Value string
	Place
	// items is set for an array.
	items      []string
	isExported bool
}

// Command is one simple command, with its words expanded.
type Command struct {
	Words []string
	Place
	// Input is the words of what feeds it: the commands before it in a pipe, a file or a here-document.
	Input []string
	// Outputs are the files that it is redirected to.
	Outputs []string
	// Conditions stands for the tests of the branches that it lies in.
	Conditions string
	// IsLoose means that its file was read line by line, so that its folder and variables are not to be trusted.
	IsLoose bool
	// Followed is set by a format that has made a unit of the command, and so plans any edit to it.
	Followed bool

	// dirs are the folders in which it may run, the likeliest first.
	dirs      []string
	variables map[string]Variable
	job       *job
}

// job is commands that run one after another.
type job struct {
	tree *source.Tree
	// files are all that had a say in them.
	files    []string
	commands []*Command
}

// Files returns the files that decide what the command is.
func (c *Command) Files() []string { return c.job.files }

// Environment returns the variables that the command's process gets from the files.
func (c *Command) Environment() map[string]Variable {
	exported := map[string]Variable{}
	for name, variable := range c.variables {
		if variable.isExported {
			exported[name] = variable
		}
	}
	return exported
}

// Path returns the repository's name for a path in the command. It may have unknown parts and wildcards.
func (c *Command) Path(word string) string { return locate(c.job.tree, c.dirs, word) }

// workspace stands for where the repository is checked out. It is Cloud Build's own path.
const workspace = "/workspace"

func locate(tree *source.Tree, dirs []string, word string) string {
	for _, dir := range dirs {
		if name := Join(dir, word); tree.IsFile(name) || tree.IsDir(name) {
			return name
		}
	}
	return Join(dirs[0], word)
}

// Join returns the repository's name for a path from one of its folders.
func Join(dir, word string) string {
	if rest, isInside := strings.CutPrefix(word+"/", workspace+"/"); isInside {
		return path.Join(".", rest)
	}
	if path.IsAbs(word) {
		return path.Clean(word)
	}
	return path.Join(dir, word)
}
