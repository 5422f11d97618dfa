package input

import (
	"cmp"
	"path"
	"slices"
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/unit/pairing"
	"github.com/gkeplan/gkeplan/internal/workloads"
	"github.com/gkeplan/gkeplan/internal/workloads/binding"
)

// Workloads finds what the files apply to the clusters. It is a reading of its own, so that a plan pays for it only
// where a workload is concerned, and so that no workload can fail the plan.
type Workloads struct {
	first *unit.Comparison
	found pairing.Found
}

// MayBeEdited reports whether the change touches anything that may be a workload.
func (w *Workloads) MayBeEdited() bool {
	c := w.first
	isMarked := func(name string) bool { return krm.IsManifest(name) && c.Mentions(name).Any(w.marks()) }
	if slices.ContainsFunc(c.Changes(), isMarked) {
		return true
	}
	isTouched := func(u *unit.Unit) bool { return c.Differs(u, u) || slices.ContainsFunc(u.DeclaredIn, c.Touches) }
	return slices.ContainsFunc(slices.Concat(w.found.Kubernetes[c.After], w.found.Terraform[c.After]), isTouched) || c.After.Config.IsEdited()
}

func (w *Workloads) marks() krm.Mentions {
	return w.first.Interests.Mention(workloads.Mark) | w.first.Interests.Mention(binding.Mark)
}

// Sources returns what may apply objects of some kinds, or nil if nothing does. It renders none of them.
func (w *Workloads) Sources(kinds []*krm.Interest) *binding.Sources {
	if len(kinds) == 0 || !w.mayHaveAny() {
		return nil
	}
	c := w.first.Asking(slices.Concat(kinds, binding.Kinds), workloads.Mark, binding.Mark)
	found := discover(c, Options{ObjectsOnly: true, leavesFilesLoose: true})
	head := w.listing(c.After, found.Kubernetes[c.After], nil)
	sources := &binding.Sources{Head: head.Revision}
	if c.Before != nil {
		sources.Base = w.listing(c.Before, found.Kubernetes[c.Before], head).Revision
	}
	return sources
}

func (w *Workloads) mayHaveAny() bool {
	r := w.first.After
	mayRender := func(u *unit.Unit) bool { return u.Format == "helm" || u.Elsewhere }
	isMarked := func(name string) bool { return krm.IsManifest(name) && r.File(name).Mentions.Any(w.marks()) }
	for _, file := range r.Listing {
		if isMarked(file.Name) {
			return true
		}
	}
	hasInstalls := func(root *unit.Unit) bool { return mayInstall(r, root) }
	return slices.ContainsFunc(w.found.Kubernetes[r], mayRender) || slices.ContainsFunc(w.found.Terraform[r], hasInstalls)
}

type installsKey string

var namesInstall = krm.Words(tfconfig.InstallTypes...)

func mayInstall(r *unit.Revision, root *unit.Unit) bool {
	return slices.ContainsFunc(root.Inputs, func(name string) bool {
		return unit.Memo(r, installsKey(name), func() bool {
			text, _ := r.Read(name) // an unreadable file is the plan's to report
			return unit.IsTerraform(name) && namesInstall(text)
		})
	})
}

// listing collects the sources of one revision.
type listing struct {
	binding.Revision
	// units and byKey hold each source's unit, if it has one, and the source, by its key.
	units map[string]*unit.Unit
	byKey map[string]*binding.Source
	// head is the other listing, where this is the base's.
	head *listing
}

func (w *Workloads) listing(r *unit.Revision, units []*unit.Unit, head *listing) *listing {
	l := &listing{Revision: binding.Revision{Revision: r}, units: map[string]*unit.Unit{}, byKey: map[string]*binding.Source{}, head: head}
	management := map[string]bool{}
	for _, u := range units {
		management[u.Cluster] = management[u.Cluster] || u.Cluster != "" && r.Holds(u).Any(krm.GKE)
	}
	for _, u := range units {
		holds := r.Holds(u)
		mayHoldAny := holds.Any(krm.Workloads) || u.Format == "helm" || u.Elsewhere
		if mayHoldAny && !u.Destination.IsNowhere && !isBase(u) {
			l.addUnit(u, holds, u.Rank == unit.Sync && (holds.Any(krm.GKE) || management[u.Cluster]))
		}
	}
	installs, readByTerraform := w.installs(r)
	for _, u := range installs {
		l.addUnit(u, 0, false)
	}
	files := parallel.Filter(r.Remaining(), func(name string) bool { return r.File(name).Mentions.Any(krm.Workloads) && !readByTerraform[name] })
	for _, s := range parallel.Map(files, l.sourceOfFile) {
		l.add(s)
	}
	return l
}

// isBase reports whether a package that nothing includes is, by its name, only there to be included.
func isBase(u *unit.Unit) bool {
	isShared := func(dir string) bool { return slices.Contains([]string{"base", "bases", "components"}, path.Base(dir)) }
	return u.Rank == unit.Package && (isShared(u.Dir) || isShared(path.Dir(u.Dir)))
}

func (w *Workloads) installs(r *unit.Revision) (units []*unit.Unit, read map[string]bool) {
	first := w.first.After
	if r.IsBase {
		first = w.first.Before
	}
	roots := slices.DeleteFunc(slices.Clone(w.found.Terraform[first]), func(root *unit.Unit) bool { return !mayInstall(first, root) })
	installs, files := make([][]tfconfig.Install, len(roots)), make([][]string, len(roots))
	parallel.Each(roots, func(i int, root *unit.Unit) { installs[i], files[i] = root.Installs() })
	read = map[string]bool{}
	for i, root := range roots {
		files[i] = slices.DeleteFunc(files[i], func(name string) bool { return !krm.IsManifest(name) })
		for _, install := range installs[i] {
			units = append(units, installed(r, root, install, files[i]))
		}
		for _, name := range files[i] {
			read[name] = true
		}
	}
	return units, read
}

func (l *listing) addUnit(u *unit.Unit, holds krm.Mentions, isManagement bool) {
	key := u.Format + " " + cmp.Or(u.Key, u.Name)
	settings := u.Settings.Over(l.Config.SettingsFor(u.Dir))
	s := &binding.Source{
		Key: key, Name: u.Name, Path: u.Dir, Dir: u.Dir, Configured: settings.Cluster, Destination: u.Destination,
		IsManagement: isManagement, Directs: holds.Any(l.Comparison.Interests.Mention(binding.Mark)),
		Read: sync.OnceValue(func() binding.Content { return l.content(u, settings.Namespace) }),
	}
	if u.Qualifier != "" && u.Qualifier != path.Base(u.Dir) {
		s.Name += " (" + u.Qualifier + ")"
	}
	l.units[key] = u
	l.add(l.orTwin(s, l.head != nil && !l.Comparison.Differs(u, l.head.units[key])))
}

func (l *listing) sourceOfFile(name string) *binding.Source {
	settings, c := l.Config.SettingsFor(path.Dir(name)), l.Comparison
	isUntouched := l.head != nil && !c.Touches(name) && !slices.ContainsFunc(kpt.Inputs(l.Revision.Revision, name), c.Touches)
	return l.orTwin(&binding.Source{
		Key: name, Name: l.Label(name), Path: name, Dir: path.Dir(name), Configured: settings.Cluster,
		Directs: l.File(name).Mentions.Any(c.Interests.Mention(binding.Mark)),
		Read: sync.OnceValue(func() binding.Content {
			return l.content(kpt.Package(l.Revision.Revision, []string{name}), settings.Namespace)
		}),
	}, isUntouched)
}

// orTwin returns the head's source in place of one whose files are untouched, and that goes to the same place.
func (l *listing) orTwin(s *binding.Source, isUntouched bool) *binding.Source {
	if !isUntouched {
		return s
	}
	if twin := l.head.byKey[s.Key]; twin != nil && twin.GoesWith(s) {
		return twin
	}
	return s
}

func (l *listing) add(s *binding.Source) {
	if l.head == nil {
		l.byKey[s.Key] = s
	}
	l.Sources = append(l.Sources, s)
}

func (l *listing) content(u *unit.Unit, namespace string) binding.Content {
	result := u.Result()
	if err := l.Comparison.Budget().Stopped(); err != nil {
		return binding.Content{Unread: &plan.Gap{Reason: err.Error()}}
	}
	if result.Broken != nil {
		return binding.Content{Unread: result.Broken}
	}
	// What a step that was left out would have made of the objects is not known.
	if len(result.Skipped) > 0 {
		return binding.Content{Unread: &result.Skipped[0]}
	}
	var content binding.Content
	for _, o := range result.Objects {
		if !o.IsGKE() {
			content.Objects = append(content.Objects, o.WithUnknowns().InNamespace(namespace))
		}
	}
	if len(result.Unreadable) > 0 {
		content.Unread = &plan.Gap{Reason: l.Label(result.Unreadable[0].Name) + " does not parse"}
	}
	return content
}
