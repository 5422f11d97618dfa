// Package module evaluates a Terraform root module without Terraform, state or credentials. It works out
// only what clusters and pools depend on. Whatever needs more than the files is unknown.
package module

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/eval/expr"
	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/releases"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit/settings"
)

// Root is a root module, and what it is run with.
type Root struct {
	// Dir is its folder in the repository. Remote, if set, is its address elsewhere in place of that.
	Dir, Remote string
	// Runner is set where a tool such as Terragrunt prepares the module.
	Runner *Runner
	// Values are the weakest first.
	Values []Values
	// Workspace is "" where it is not known.
	Workspace string
	// InstallDir is the folder of the work tree that holds its .terraform.
	InstallDir string
	// Project stands in for that of a provider which states none.
	Project string
	// Guessed means that nothing states which values go with it.
	Guessed bool
}

// Runner is what a tool adds to a root module.
type Runner struct {
	// Dir is a folder whose files are copied over the module's.
	Dir       string
	Generated []Generated
	// At is where the module is named.
	At hcl.Range
	// Unfollowed holds the tool's settings whose effect is not planned.
	Unfollowed settings.Gaps
	State      tfconfig.State
}

// Generated is a file that a tool writes into the module.
type Generated struct {
	Name string
	File *syntax.File
	Text string
	// Yields means that a file of the same name is left as it is.
	Yields bool
}

// addsToModule reports whether the file holds more than the settings of backends and providers.
func (g Generated) addsToModule() bool {
	return slices.ContainsFunc(g.File.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type != "terraform" && b.Type != "provider" })
}

// Session is what the evaluations behind one deployment share. It is not safe for concurrent use.
type Session struct {
	Disk  *funcs.Disk
	Meter *expr.Meter
	// Defaults holds those that were given for variables of the environment.
	Defaults []tfconfig.Default
	// OnChoice is as in expr.Context.
	OnChoice func(unknown cty.Value, choices []string, exhaustive bool)
}

// NewSession starts the work on one deployment at one revision.
func (l *Loader) NewSession(revision *source.Tree) *Session {
	return &Session{Disk: funcs.NewDisk(l.Store, revision), Meter: &expr.Meter{}}
}

// Evaluation is the work on one root module.
type Evaluation struct {
	*Session
	loader *Loader
	root   Root
	config *tfconfig.Config
	files  *funcs.Files
	top    *scope
	// constants is what literals returns.
	constants *expr.Env
	// scopes holds each module instance by its prefix.
	scopes        map[string]*scope
	installations func() []installation
	// noted holds the calls whose blocks are recorded, and checked the modules whose settings are.
	noted   map[string]bool
	checked map[*module]bool
	// mover is set once the evaluation is finished.
	mover *tfconfig.Mover
	// chosen is what releases returns.
	chosen map[string]*tfconfig.Release
	// next is the same deployment at the head, where this is the base.
	next    *Evaluation
	watches []watch
	// marksEndpoints is set where what is evaluated is Installs.
	marksEndpoints bool
	// tracing is held while origins are traced, which happens after the evaluation and beside other work.
	tracing sync.Mutex
}

// Start loads a root module. next is nil, or is the finished evaluation of the head where this is the base.
func (l *Loader) Start(session *Session, root Root, next *Evaluation) *Evaluation {
	e := &Evaluation{Session: session, loader: l, root: root, next: next, scopes: map[string]*scope{}}
	e.config, e.noted, e.checked = newConfig(), map[string]bool{}, map[*module]bool{}
	e.installations = sync.OnceValue(func() []installation { return l.installations(root.InstallDir) })
	if root.Runner != nil {
		e.config.State = root.Runner.State
	}
	e.config.State.Workspace = root.Workspace
	at, err := e.rootFolder()
	if err != nil {
		e.setAside(err)
		return e
	}
	e.files = &funcs.Files{Disk: e.Disk, WorkDir: e.absolute(at, "root")}
	if root.Runner != nil {
		e.config.Unfollowed.Add(root.Runner.Unfollowed)
		e.files.Overlay = funcs.Absolute(root.Runner.Dir)
	}
	m, fault := e.rootModule(at)
	if fault == nil {
		fault = e.readValues(at)
	}
	if fault != nil {
		e.config.Fault = fault
		return e
	}
	e.top = e.newScope(&scope{module: m, folder: at, path: "."})
	return e
}

func newConfig() *tfconfig.Config {
	return &tfconfig.Config{
		Watched: map[string]any{}, Blocks: map[string]tfconfig.Block{}, Removed: map[string]tfconfig.Removal{}, Imported: map[string]bool{},
	}
}

func (e *Evaluation) rootFolder() (folder, error) {
	if value.HasUnknownText(e.root.Remote) {
		return folder{}, errUnknownSource
	}
	if e.root.Remote != "" {
		return e.fetched(e.root.Remote, "")
	}
	at := folder{tree: e.Disk.Repository(), dir: e.root.Dir}
	if e.root.Runner != nil && e.root.Runner.Dir != at.dir && len(SourcesIn(at.tree, at.dir)) == 0 {
		return at, errMissingFolder
	}
	return at, nil
}

// absolute returns the path by which expressions know a module's folder.
func (e *Evaluation) absolute(at folder, key string) string {
	if at.foreign {
		return path.Join(e.Disk.Mount(e.root.InstallDir+"/"+key, at.tree), at.dir)
	}
	return funcs.Absolute(at.dir)
}

// rootModule lays a runner's files over the module's own.
func (e *Evaluation) rootModule(at folder) (*module, *tfconfig.Fault) {
	e.noteSources(at)
	runner := e.root.Runner
	if runner == nil {
		return e.loader.module(at)
	}
	files, fault := e.loader.files(at)
	if fault != nil {
		return nil, fault
	}
	own := folder{tree: e.Disk.Repository(), dir: runner.Dir}
	e.noteSources(own)
	added, fault := e.loader.files(own)
	if fault != nil {
		return nil, fault
	}
	put := func(file sourceFile, yields bool) {
		i := slices.IndexFunc(files, func(other sourceFile) bool { return other.name == file.name })
		if i < 0 {
			files = append(files, file)
		} else if !yields {
			files[i] = file
		}
	}
	for _, file := range added {
		put(file, false)
	}
	for _, generated := range runner.Generated {
		if syntax.IsSource(generated.Name) {
			put(sourceFile{generated.Name, generated.File}, generated.Yields)
		}
	}
	return newModule(files)
}

func (e *Evaluation) noteSources(at folder) {
	for _, name := range SourcesIn(at.tree, at.dir) {
		if !at.foreign {
			e.Disk.Note(at.tree, name)
		}
	}
}

// setAside records a root module that cannot be read, with all that it would have been given.
func (e *Evaluation) setAside(err error) {
	inputs := []cty.Value{cty.StringVal(e.root.Remote), cty.StringVal(e.root.Dir)}
	var names []string
	e.files = &funcs.Files{Disk: e.Disk, WorkDir: funcs.Absolute(e.root.Runner.Dir)}
	e.config.Fault = e.readValues(folder{foreign: true})
	inputs = append(inputs, cty.StringVal(e.locked(releases.Google)), cty.StringVal(e.locked(releases.Beta)))
	for _, values := range e.root.Values {
		inputs = append(inputs, values.Object, e.files.Named(values.Object))
		for _, entry := range value.Entries(value.Expand(values.Object)) {
			names = append(names, value.KnownString(entry.Key))
		}
	}
	for _, generated := range e.root.Runner.Generated {
		inputs = append(inputs, e.providersIn(generated.File))
		if generated.addsToModule() {
			inputs = append(inputs, cty.StringVal(generated.Text))
		}
	}
	declaresGKE := false
	for _, name := range SourcesIn(e.Disk.Repository(), e.root.Runner.Dir) {
		text, _ := e.loader.Store.Text(e.Disk.Repository(), name) // an unreadable file is as an empty one
		inputs = append(inputs, cty.StringVal(string(text)))
		declaresGKE = declaresGKE || strings.Contains(string(text), `resource "google_container_`)
	}
	address := cmp.Or(e.root.Remote, e.root.Dir)
	e.config.Opaque = []plan.Gap{{
		Kind: fetch.KindOf(err), Position: syntax.Position(e.root.Runner.At), Reason: err.Error(), Remedy: remedyFor(err),
		Fingerprint: tfconfig.Fingerprint(value.ToTree(value.Derive("root", inputs...))), SuggestsGKE: declaresGKE || signs.InModule(address, path.Base(e.root.Runner.Dir), names),
	}}
}

// providersIn returns what a file says of Google's providers.
func (e *Evaluation) providersIn(file *syntax.File) cty.Value {
	var settings []cty.Value
	for _, b := range syntax.BlocksOf(file.Body, "provider") {
		for _, name := range []string{"project", "region", "zone", "default_labels"} {
			attribute := b.Body.Attributes[name]
			if attribute != nil && len(b.Labels) == 1 && strings.HasPrefix(b.Labels[0], "google") {
				settings = append(settings, e.literals().Value(attribute.Expr))
			}
		}
	}
	return cty.TupleVal(settings)
}

// Outputs returns the root module's outputs, which are worked out on demand.
func (e *Evaluation) Outputs() cty.Value {
	if e.top != nil {
		return e.top.outputs()
	}
	inputs := []cty.Value{cty.StringVal(e.root.Dir)}
	for _, opaque := range e.config.Opaque {
		inputs = append(inputs, cty.StringVal(opaque.Fingerprint))
	}
	return value.Derive("outputs", inputs...)
}

// Finish evaluates the clusters and pools. It is called once.
func (e *Evaluation) Finish() *tfconfig.Config {
	if e.top != nil {
		e.config.IsTofu = e.top.isTofu
		e.top.visit()
		e.watchTriggers()
		e.config.Releases = e.releases()
		e.remarkUndeclared()
	}
	e.config.Defaults = slices.Clone(e.Defaults)
	e.mover = tfconfig.NewMover(e.config, nil)
	fault := cmp.Or(e.config.Fault, e.Meter.Fault)
	if fault != nil {
		return &tfconfig.Config{Fault: fault}
	}
	// Tracing evaluates again, and must add nothing to what has been handed out.
	finished := e.config
	e.config = newConfig()
	return finished
}

func (e *Evaluation) remark(remark tfconfig.Remark) {
	isKnown := slices.ContainsFunc(e.config.Remarks, func(other tfconfig.Remark) bool {
		return other.Message == remark.Message && other.Position == remark.Position
	})
	if !isKnown && len(e.config.Remarks) < maxRemarks {
		remark.Doubtful = remark.Doubtful || e.root.Guessed
		e.config.Remarks = append(e.config.Remarks, remark)
	}
}

const maxRemarks = 100
