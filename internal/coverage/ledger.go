// Package coverage gives every file that differs between the revisions one of four states: planned, irrelevant,
// unread, or a gap.
package coverage

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Readers is what the units read.
type Readers struct {
	Units []Reader
	// Unreadable holds the files and folders that are gaps already, with the reason.
	Unreadable map[string]string
}

// Reader is one unit at both revisions.
type Reader struct {
	Name string
	// Either may be nil.
	Base, Head *unit.Unit
	// AlsoRead are the files that rendering read besides the inputs.
	AlsoRead []string
	Touched  bool
	// ConcernsGKE means that it holds clusters or pools, or looks as if it does.
	ConcernsGKE, IsTerraform bool
	// IsPlanned means that it was compared, and has to do with GKE.
	IsPlanned bool
	// Gap is why its plan is incomplete, or "".
	Gap string
}

func (r Reader) units() []*unit.Unit {
	return slices.DeleteFunc([]*unit.Unit{r.Head, r.Base}, func(u *unit.Unit) bool { return u == nil })
}

func (r Reader) isRedeclared() bool {
	return r.Base == nil || r.Head == nil || !jsontree.Equal(r.Base.Declaration, r.Head.Declaration)
}

// Ledger accounts for one comparison.
type Ledger struct {
	*unit.Comparison
	readers           Readers
	oldConfig, config *config.Config
	// readBy holds the units that each changed file has a part in.
	readBy map[string][]*Reader
	// declaring holds the changed files in which some unit is declared.
	declaring map[string]bool
	sources   func() sources
	// editedCommands are the effects that the pipelines have at only one revision.
	editedCommands func() []effect
}

// New takes the configs as the base and the head have them.
func New(c *unit.Comparison, readers Readers, oldConfig, cfg *config.Config) *Ledger {
	l := &Ledger{Comparison: c, readers: readers, oldConfig: oldConfig, config: cfg}
	l.readBy, l.declaring = map[string][]*Reader{}, map[string]bool{}
	l.sources = sync.OnceValue(l.findSources)
	l.editedCommands = sync.OnceValue(func() []effect { return l.compare(l.After.Pipelines().Commands, l.Before.Pipelines().Commands) })
	for i := range readers.Units {
		l.enter(&readers.Units[i])
	}
	return l
}

func (l *Ledger) enter(reader *Reader) {
	names := slices.Clone(reader.AlsoRead)
	for _, u := range reader.units() {
		declaring := l.Touched(u.DeclaredIn)
		for _, name := range declaring {
			l.declaring[name] = true
		}
		if reader.Touched {
			names = append(names, u.Inputs...)
		}
		if reader.Touched && reader.isRedeclared() {
			names = append(names, declaring...)
		}
	}
	for _, name := range l.changedWithin(names) {
		if !slices.Contains(l.readBy[name], reader) {
			l.readBy[name] = append(l.readBy[name], reader)
		}
	}
}

// changedWithin returns the changed files among some files and folders.
func (l *Ledger) changedWithin(names []string) []string {
	var changed []string
	for _, name := range l.Touched(names) {
		if !l.After.IsDir(name) && !l.Before.IsDir(name) {
			target, _ := l.After.Resolve(name) // the edit may be to what a link leads to
			changed = append(changed, l.Touched([]string{name, cmp.Or(target, name)})...)
			continue
		}
		for _, file := range l.Changes() {
			if source.Within(file, name) {
				changed = append(changed, file)
			}
		}
	}
	return changed
}

// Settle gives the change the state of each changed file, the gaps that follow, and what it changes of
// gkeplan's own config.
func (l *Ledger) Settle(change *unit.Change) {
	if l.Before == nil {
		return
	}
	change.Findings = slices.Concat(change.Findings, l.configFindings(), ignoreFindings(change))
	names := slices.DeleteFunc(slices.Clone(l.Changes()), func(name string) bool { return !l.IsAsked(name) })
	if l.Partial { // only the stream is compared
		names = slices.DeleteFunc(names, func(name string) bool { return !l.After.IsStream(name) })
	}
	names = slices.AppendSeq(names, maps.Keys(l.readBy))
	slices.Sort(names)
	names = slices.Compact(names)

	files, gaps := make([]plan.File, len(names)), make([]*plan.Gap, len(names))
	parallel.Each(names, func(i int, name string) { files[i], gaps[i] = l.stateOf(name) })
	for i, gap := range gaps {
		if gap != nil {
			gap.Position = plan.InFile(files[i].File)
			files[i].State, files[i].Reason = gap.State(), gap.Reason
			change.Incomplete = append(change.Incomplete, *gap)
		}
	}
	change.Coverage.Files = files
}

// stateOf returns what the units say of a file, and any gap that they have not reported.
func (l *Ledger) stateOf(name string) (plan.File, *plan.Gap) {
	file := plan.File{File: l.Label(name), State: plan.Irrelevant}
	for _, reader := range l.readBy[name] {
		file.ReadBy = append(file.ReadBy, reader.Name)
		if reader.IsPlanned || reader.Gap != "" {
			file.State, file.Units, file.Reason = plan.Planned, append(file.Units, reader.Name), cmp.Or(file.Reason, reader.Gap)
		}
	}
	file.Reason = cmp.Or(l.unreadable(name), file.Reason)
	switch {
	case file.Reason != "":
		file.State = plan.InGap
		return file, nil
	case name == l.After.Config.Name || name == l.oldConfig.Name:
		file.State = plan.Planned
		return file, nil
	case l.After.Config.Excludes(name) && len(file.Units) == 0:
		file.Reason = "the config excludes it"
		return file, l.newlyExcluded(name)
	}
	c := l.openBoth(name)
	if gap := l.evenIfRead(c); gap != nil || file.State == plan.Planned {
		return file, gap
	}
	note := cmp.Or(noteOn(l.After, name), noteOn(l.Before, name))
	switch {
	case len(file.ReadBy) > 0:
		file.Reason = "it goes into " + file.ReadBy[0] + ", which has no GKE resource"
		return file, nil
	case note != nil:
		file.Reason = note.Reason
	}
	return file, l.ifNotRead(c, note != nil)
}

func noteOn(r *unit.Revision, name string) *plan.Gap {
	if note, isNoted := r.NoteOn(name); isNoted {
		return &note
	}
	return nil
}

// evenIfRead tries each way in which a file can bear on GKE beside what a unit makes of it.
func (l *Ledger) evenIfRead(c changed) *plan.Gap {
	tests := []func(changed) *plan.Gap{
		func(c changed) *plan.Gap { return c.first(inAnotherTool) },
		func(c changed) *plan.Gap { return c.first(l.unparsedSync) },
		func(c changed) *plan.Gap { return c.first(l.unparsedPipeline) },
		l.editsCommand, l.editsIndirectBlock, l.feedsAnotherTool, l.notedGap,
	}
	for _, test := range tests {
		if gap := test(c); gap != nil {
			return gap
		}
	}
	return nil
}

// notedGap returns what a format said of a file that no planned unit reads, or whose fault hides units.
func (l *Ledger) notedGap(c changed) *plan.Gap {
	isPlanned := slices.ContainsFunc(l.readBy[c.name()], func(reader *Reader) bool { return reader.IsPlanned })
	for _, r := range l.Revisions() {
		if note := noteOn(r, c.name()); note != nil && note.Kind != plan.NotDeployed && (!isPlanned || note.Hides) {
			return note
		}
	}
	return nil
}

// ifNotRead tries each way in which a file that no unit reads can bear on GKE. If a tool's own rules leave it
// out, what it declares is not deployed.
func (l *Ledger) ifNotRead(c changed, isLeftOut bool) *plan.Gap {
	declared := c.first(file.declaresGKE)
	switch {
	case declared != nil && isLeftOut:
		return nil
	case declared != nil:
		return declared
	}
	return cmp.Or(l.deploysSource(c), c.first(chartValues), c.first(encryptedBesideGKE), l.nearProgram(c))
}

func (l *Ledger) unreadable(name string) string {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if reason := l.readers.Unreadable[dir]; reason != "" {
			return reason
		}
	}
	return ""
}

// PassedOver returns the head's files that look as if they concern GKE and that no unit reads.
func (l *Ledger) PassedOver() []plan.File {
	r, read := l.After, map[string]bool{}
	for _, reader := range l.readers.Units {
		for _, u := range reader.units() {
			for _, name := range u.Inputs {
				read[name] = true
			}
		}
	}
	var files []plan.File
	for _, root := range r.Paths {
		for _, found := range r.Files(root, nil) {
			if reason := l.whyPassedOver(found.Name, read[found.Name]); reason != "" {
				files = append(files, plan.File{File: l.Label(found.Name), State: plan.Irrelevant, Reason: reason})
			}
		}
	}
	return files
}

func (l *Ledger) whyPassedOver(name string, isRead bool) string {
	r := l.After
	note, declared := noteOn(r, name), open(r, name).declaresGKE()
	if reason := l.unreadable(name); reason != "" {
		return reason
	}
	switch sign := open(r, name).sign(); {
	case isRead && (sign == nil || !sign.EvenIfRead):
		return ""
	case declared != nil && r.Config.Excludes(name):
		return "the config excludes it"
	case note != nil && (declared != nil || note.Kind != plan.NotDeployed):
		return note.Reason
	}
	return cmp.Or(declared, chartValues(open(r, name)), &plan.Gap{}).Reason
}
