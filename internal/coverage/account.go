// Package coverage gives every file that differs between the revisions one of three states: planned,
// irrelevant, or a gap.
package coverage

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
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
}

// New takes the configs as the base and the head have them.
func New(c *unit.Comparison, readers Readers, oldConfig, cfg *config.Config) *Ledger {
	l := &Ledger{Comparison: c, readers: readers, oldConfig: oldConfig, config: cfg}
	l.readBy, l.declaring = map[string][]*Reader{}, map[string]bool{}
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
			changed = append(changed, name)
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

// suspicion is why a file may feed GKE unseen. Its zero value is none.
type suspicion struct{ reason, remedy string }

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

	files, doubts := make([]plan.File, len(names)), make([]suspicion, len(names))
	parallel.Each(names, func(i int, name string) { files[i], doubts[i] = l.stateOf(name) })
	for i, doubt := range doubts {
		if doubt.reason != "" {
			files[i].State, files[i].Reason = plan.InGap, doubt.reason
			change.Incomplete = append(change.Incomplete, plan.Gap{Position: plan.InFile(files[i].File), Reason: doubt.reason, Remedy: doubt.remedy})
		}
	}
	change.Coverage.Files = files
}

// stateOf returns a file's state, unless it has a suspicion that nothing has reported yet.
func (l *Ledger) stateOf(name string) (plan.File, suspicion) {
	file := plan.File{File: l.Label(name), State: plan.Irrelevant}
	for _, reader := range l.readBy[name] {
		if reader.IsPlanned || reader.Gap != "" {
			file.State, file.Units, file.Reason = plan.Planned, append(file.Units, reader.Name), cmp.Or(file.Reason, reader.Gap)
		}
	}
	file.Reason = cmp.Or(l.unreadable(name), file.Reason)
	switch {
	case file.Reason != "":
		file.State = plan.InGap
		return file, suspicion{}
	case name == l.After.Config.Name || name == l.oldConfig.Name:
		file.State = plan.Planned
		return file, suspicion{}
	case l.After.Config.Excludes(name) && len(file.Units) == 0:
		file.Reason = "the config excludes it"
		return file, l.newlyExcluded(name)
	}
	if doubt := cmp.Or(l.inAnotherTool(name), unparsedSync(l.After, name), l.drivesGKE(name), l.hclVariables(name)); doubt.reason != "" {
		return file, doubt
	}
	if file.State == plan.Planned {
		return file, suspicion{}
	}
	if readers := l.readBy[name]; len(readers) > 0 {
		file.Reason = "it goes into " + readers[0].Name + ", which holds no GKE resource"
		return file, l.feedsAnotherTool(name)
	}
	return l.unread(file, name)
}

func (l *Ledger) unreadable(name string) string {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if reason := l.readers.Unreadable[dir]; reason != "" {
			return reason
		}
	}
	return ""
}

// unread decides on a file that no unit reads.
func (l *Ledger) unread(file plan.File, name string) (plan.File, suspicion) {
	for _, r := range l.Revisions() {
		note, isNoted := r.NoteOn(name)
		if isNoted && note.Kind != plan.NotDeployed {
			return file, suspicion{note.Reason, note.Remedy}
		}
		file.Reason = cmp.Or(file.Reason, note.Reason)
	}
	for _, r := range l.Revisions() {
		if !r.IsFile(name) || isProse(name) {
			continue
		}
		// A format that passed over a GKE object knew what it was doing.
		if file.Reason != "" && (r.File(name).Mentions.Any(krm.GKE) || namesTerraformType(r.File(name).Text())) {
			continue
		}
		if doubt := l.suspect(r, name); doubt.reason != "" {
			return file, doubt
		}
	}
	return file, suspicion{}
}

// suspect tries, in turn, each way in which an unread file can bear on GKE.
func (l *Ledger) suspect(r *unit.Revision, name string) suspicion {
	for _, test := range []func(*unit.Revision, string) suspicion{
		declaresGKE, l.unfollowedSync, instanceOfAnotherTool, importedByProgram, inProgramProject, chartValues, l.templateVariables,
	} {
		if doubt := test(r, name); doubt.reason != "" {
			return doubt
		}
	}
	return suspicion{}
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
	if isProse(name) {
		return ""
	}
	if reason := cmp.Or(l.unreadable(name), anotherTool(r, name).reason); reason != "" || isRead {
		return reason
	}
	note, _ := r.NoteOn(name)
	own := declaresGKE(r, name).reason
	switch {
	case own != "" && r.Config.Excludes(name):
		return "the config excludes it"
	case own != "" || note.Remedy != "":
		return cmp.Or(note.Reason, own)
	}
	return chartValues(r, name).reason
}
