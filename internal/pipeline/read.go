package pipeline

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Interests marks the files that may be Cloud Build's, which can have any name.
var Interests = []*krm.Interest{{Role: krm.Steps, Marker: krm.Words("steps:", `"steps"`).And(krm.Words("args", "script"))}}

// The limits on one revision's pipelines.
const (
	maxSteps = 200_000
	maxDepth = 20
	maxLegs  = 256
	maxValue = 1 << 20
)

// format is one kind of file that holds commands.
type format struct {
	// owns is asked of every file, so it reads one only if its name cannot tell.
	owns func(r *reader, name string) bool
	read func(r *reader, name string)
	// isCalled means that another file may run it. It then stands alone only if none does.
	isCalled bool
}

var formats = []format{
	{owns: isWorkflow, read: readWorkflow, isCalled: true},
	{owns: isGitLab, read: readGitLab},
	{owns: isCloudBuild, read: readCloudBuild},
	{owns: isMakefile, read: readMakefile},
	{owns: isScript, read: readScript, isCalled: true},
}

// reader reads one revision.
type reader struct {
	tree *source.Tree
	// hasSteps reports whether a file has the marker in Interests.
	hasSteps func(name string) bool
	jobs     []*job
	// called holds the files that others have run.
	called map[string]bool
	faults map[string]error
	steps  int
}

func newReader(tree *source.Tree) *reader {
	return &reader{tree: tree, called: map[string]bool{}, faults: map[string]error{}}
}

// Pipelines is what the files of one revision would run.
type Pipelines struct {
	Commands []*Command
	// Files holds those that were read. Any other that has commands is for ReadLoosely.
	Files map[string]bool
	// Faults holds the error of each YAML file that did not parse.
	Faults map[string]error
	// IsCutShort means that a limit was reached.
	IsCutShort bool
}

// Read finds the pipelines among some files, and follows them into any file that they run.
func Read(tree *source.Tree, names []string, hasSteps func(name string) bool) *Pipelines {
	r := newReader(tree)
	r.hasSteps = hasSteps
	found := &Pipelines{Files: map[string]bool{}, Faults: r.faults}
	alone := map[*job]string{}
	for _, name := range names {
		i := slices.IndexFunc(formats, func(f format) bool { return f.owns(r, name) })
		if i < 0 {
			continue
		}
		first := len(r.jobs)
		formats[i].read(r, name)
		for _, j := range r.jobs[first:] {
			if formats[i].isCalled {
				alone[j] = name
			}
		}
	}
	for _, j := range r.jobs {
		if r.called[alone[j]] {
			continue
		}
		found.Commands = append(found.Commands, j.commands...)
		for _, name := range j.files {
			found.Files[name] = true
		}
	}
	found.IsCutShort = r.steps > maxSteps
	return found
}

// start begins a job of a file, in the first of some folders that suits its commands.
func (r *reader) start(name string, dirs ...string) *shell {
	j := &job{tree: r.tree, files: []string{name}}
	r.jobs = append(r.jobs, j)
	return &shell{reader: r, job: j, at: Place{File: name}, dirs: slices.Compact(dirs), functions: map[string]function{}}
}

// text is empty for a file that cannot be read.
func (r *reader) text(name string) []byte {
	data, _ := r.tree.Read(name)
	return yamldoc.Text(data)
}

// spend counts a step of work, and reports whether it may be done.
func (r *reader) spend() bool {
	r.steps++
	return r.steps <= maxSteps
}

var shebang = lazyregexp.New(`^#!.*\b(ba|z|k|da|a)?sh\b`)

func isScript(r *reader, name string) bool {
	switch path.Ext(strings.TrimPrefix(path.Base(name), ".")) {
	case ".sh", ".bash", ".zsh", ".ksh":
		return true
	case "":
		firstLine, _, _ := bytes.Cut(r.text(name), []byte("\n"))
		return shebang().Match(firstLine)
	}
	return false
}

// readScript takes a script to be run from its own folder, or else from the repository's root.
func readScript(r *reader, name string) {
	s := r.start(name, path.Dir(name), ".")
	s.runFile(name)
	s.callRemaining()
}
