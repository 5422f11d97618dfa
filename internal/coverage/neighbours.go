package coverage

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/pipeline"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// gkeplan does not trace what a template or a program reads. A changed file is a gap if it is tied to one by
// a name or a project, and unread if it only lies near one.

var dataFile = lazyregexp.New(`(?i)\.(ya?ml|json|env|toml|ini|properties|cfg|conf|vars|csv)$|(^|/)\.env[^/]*$`)

// isData reports whether a file can hold values. Of Kubernetes objects only a ConfigMap does.
func (f file) isData() bool {
	isObject := krm.IsManifest(f.Name) && f.has("apiVersion") && !f.revision.File(f.Name).Mentions.Any(krm.Data)
	return dataFile().MatchString(f.Name) && !isObject
}

// nearProgram ties a changed file to a template or a program of GKE resources.
func (l *Ledger) nearProgram(c changed) *plan.Gap {
	var unread *plan.Gap
	gap := c.first(func(f file) *plan.Gap {
		if !f.isData() && !signs.MayBeImported(f.Name) {
			return nil
		}
		for _, program := range slices.Concat(l.templates(f.revision), programsOver(f)) {
			isData, isRelated := f.isData(), program.Related != nil && program.Related().MatchString(f.Name)
			if !isData && !isRelated {
				continue
			}
			said := l.Label(program.file.Name) + ", which " + program.Says
			project := projectOver(f.revision, program.file.Name, program.Project)
			isNear := source.Within(f.Name, cmp.Or(project, path.Dir(program.file.Name)))
			switch {
			case isNear && project != "" && (project != "." || path.Dir(f.Name) == path.Dir(program.file.Name)):
				return &plan.Gap{Reason: "it belongs to the same project as " + said, Remedy: program.Remedy}
			case isRelated && path.Dir(f.Name) == path.Dir(program.file.Name), program.isLinkedTo(f):
				return &plan.Gap{Reason: "it is evaluated with " + said, Remedy: program.Remedy}
			case isData && (isNear || program.Values != nil && program.Values().MatchString(f.Name)) && program.readsAny(c.editedKeys()):
				return &plan.Gap{Reason: "it sets a variable of " + said, Remedy: program.Remedy}
			case unread == nil && (isNear || isRelated):
				unread = &plan.Gap{Kind: plan.NotRead, Reason: "it is near " + said, Remedy: program.Remedy}
			}
		}
		return nil
	})
	return cmp.Or(gap, unread)
}

// projectOver returns the nearest folder above a file that holds one of some names, or "".
func projectOver(r *unit.Revision, name string, projectFiles []string) string {
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		isHere := func(base string) bool { return r.IsFile(path.Join(dir, base)) || r.IsDir(path.Join(dir, base)) }
		if slices.ContainsFunc(projectFiles, isHere) {
			return dir
		}
	}
	return ""
}

type projectKey string

// programsOver returns the marked files of the project that a file lies in.
func programsOver(f file) []marked {
	r := f.revision
	project := projectOver(r, f.Name, signs.ProjectFiles())
	if project == "" {
		return nil
	}
	return unit.Memo(r, projectKey(project), func() (found []marked) {
		for _, listed := range r.Files(project, r.Config.Excludes) {
			if other := open(r, listed.Name); other.sign() != nil && other.sign().Project != nil {
				found = append(found, marked{other, other.sign()})
			}
		}
		return found
	})
}

type circleKey string

// isLinkedTo reports whether a file names, or is named by, one that is evaluated with the program.
func (m marked) isLinkedTo(f file) bool {
	circle := unit.Memo(m.revision, circleKey(m.file.Name), m.circle)
	return slices.ContainsFunc(circle, func(member file) bool { return member.names(f) || f.names(member) })
}

// circle returns the program, the files of its language that import it, and all that those import.
func (m marked) circle() []file {
	var others []file
	for _, listed := range m.revision.Listing {
		if m.Related != nil && signs.IsTemplate(listed.Name) && m.Related().MatchString(listed.Name) && listed.Name != m.file.Name {
			others = append(others, open(m.revision, listed.Name))
		}
	}
	circle := []file{m.file}
	for _, joins := range []func(member, other file) bool{
		func(member, other file) bool { return other.names(member) },
		func(member, other file) bool { return member.names(other) },
	} {
		for i := 0; i < len(circle); i++ {
			others = slices.DeleteFunc(others, func(other file) bool {
				if joins(circle[i], other) {
					circle = append(circle, other)
					return true
				}
				return false
			})
		}
	}
	return circle
}

// names reports whether a file's text has another's name, as an import does. CUE imports a folder, and code leaves out the extension.
func (f file) names(other file) bool {
	base, extension := path.Base(other.Name), path.Ext(other.Name)
	switch {
	case extension == ".cue":
		return f.has(base, "/"+path.Base(path.Dir(other.Name))+`"`)
	case extension == path.Ext(f.Name) && !dataFile().MatchString(other.Name) && !signs.IsTemplate(other.Name):
		return f.has(strings.TrimSuffix(base, extension))
	}
	return f.has(base)
}

var blank = lazyregexp.New(`[$@]|\{[{%]|<%|extVar`)

// readsAny reports whether a template has one of some names on a line with a blank to fill.
func (m marked) readsAny(keys []string) bool {
	for line := range bytes.Lines(m.file.Text()) {
		at := blank().FindIndex(line)
		if at != nil && slices.ContainsFunc(pipeline.Identifiers(string(line[at[0]:])), func(word string) bool { return slices.Contains(keys, word) }) {
			return true
		}
	}
	return false
}

// editedKeys returns the top-level names to which a change of a data file gives other values.
func (c changed) editedKeys() []string { return differing(c[0].settings(), c[1].settings()) }

func (f file) settings() map[string]string {
	settings := map[string]string{}
	if !krm.IsManifest(f.Name) {
		for line := range strings.Lines(string(f.Text())) {
			key, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
			settings[strings.TrimSpace(key)] += strings.TrimSpace(value)
		}
		return settings
	}
	for key, value := range yamldoc.TopLevel(f.Text()) {
		settings[key] = value
	}
	if f.revision.File(f.Name).Mentions.Any(krm.Data) {
		for _, document := range f.parsed() {
			for key, value := range jsontree.Child(document, "data") {
				settings[key] += jsontree.Format(value)
			}
		}
	}
	return settings
}

func chartValues(f file) *plan.Gap {
	chart := helm.ValuesFor(f.revision, f.Name)
	if chart == "" {
		return nil
	}
	return &plan.Gap{
		Reason: "it looks like an input of the chart in " + f.revision.Label(chart) + ", which makes GKE objects, but no known release reads it",
		Remedy: helm.DeclareRemedy,
	}
}

// encryptedBesideGKE finds a manifest of which nothing can be told, in a folder that has GKE objects in or below it.
func encryptedBesideGKE(f file) *plan.Gap {
	if !krm.IsManifest(f.Name) {
		return nil
	}
	gap := f.revision.Encrypted(f.Name)
	if gap == nil || !f.revision.MentionsBelow(path.Dir(f.Name)).Any(krm.GKE) && !f.has("clusterRef:", "nodeConfig:", "initialNodeCount:") {
		return nil
	}
	return &plan.Gap{Reason: "it is encrypted whole, and may contain GKE objects", Remedy: gap.Remedy}
}
