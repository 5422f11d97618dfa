package unit

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// steering is all that makes a manifest worth parsing.
const steering = krm.Kept | krm.Foreign

// Scan looks at the files of both revisions on all cores, before the formats ask for them one by one.
func (c *Comparison) Scan() {
	parallel.Do(c.readChangesAhead, func() { c.After.Manifests() })
	parallel.Each(c.Revisions(), func(_ int, r *Revision) {
		r.Manifests()
		r.Pipelines()
	})
}

// Below manyChanges, it costs more to start another Git than to ask for each file.
const manyChanges = 20

func (c *Comparison) readChangesAhead() {
	if c.isScanned {
		return
	}
	manifests := slices.DeleteFunc(slices.Clone(c.Changes()), func(name string) bool { return !krm.IsManifest(name) || !c.IsAsked(name) })
	if len(manifests) >= manyChanges {
		c.Base.ReadAhead(manifests)
	}
}

type manifestsKey struct{}

// Manifests returns the files of the listing that may hold objects that are kept.
func (r *Revision) Manifests() []string {
	return Memo(r, manifestsKey{}, func() []string { return r.ManifestsAmong(r.Listing) })
}

// ManifestsAmong returns the files that may hold objects that are kept, by what they mention at either revision.
func (r *Revision) ManifestsAmong(files []source.File) []string {
	var names []string
	for _, found := range parallel.Filter(withoutLinkedCopies(files), r.mayHoldObjects) {
		names = append(names, found.Name)
	}
	return names
}

func (r *Revision) mayHoldObjects(found source.File) bool {
	c, name := r.Comparison, found.Name
	switch {
	case r.IsNamed(name):
		return !IsTerraform(name)
	case found.Err != nil:
		return krm.IsManifest(name) || c.isDirAnywhere(name)
	case !krm.IsManifest(name) || strings.HasPrefix(path.Base(name), ".gkeplan."):
		return false
	}
	file := r.File(name)
	// Most JSON is some other tool's, and may be huge.
	isUnseen := file.ReadErr != nil && !strings.EqualFold(path.Ext(name), ".json")
	// The file's own mentions come first, since those of both revisions may need Git.
	return isUnseen || file.Mentions.Any(steering) || c.Mentions(name).Any(steering)
}

// IsNamed reports whether the user asked for this very file.
func (r *Revision) IsNamed(name string) bool {
	return slices.Contains(r.Paths, name) && !r.Comparison.isDirAnywhere(name)
}

func (c *Comparison) isDirAnywhere(name string) bool {
	return slices.ContainsFunc(c.Revisions(), func(r *Revision) bool { return r.IsDir(name) })
}

// IsTerraform reports whether a file is in Terraform's language, by its name.
func IsTerraform(name string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".tfvars", ".hcl"}, path.Ext(strings.TrimSuffix(name, ".json")))
}

// Remaining returns the manifests that may matter, and that no unit has taken and no format has spoken for.
func (r *Revision) Remaining() []string {
	return slices.DeleteFunc(slices.Clone(r.deployable()), func(name string) bool {
		_, isTaken := r.TakenBy(name)
		_, isNoted := r.NoteOn(name)
		return isTaken || isNoted
	})
}

type deployableKey struct{}

// deployable leaves out the manifests that only say how to deploy others.
func (r *Revision) deployable() []string {
	return Memo(r, deployableKey{}, func() []string {
		return parallel.Filter(r.Manifests(), func(name string) bool {
			mentions := r.Comparison.Mentions(name)
			onlySteers := mentions.Any(krm.Syncs|krm.Data|krm.Foreign) && !mentions.Any(krm.GKE|krm.Context|krm.Workloads)
			return !onlySteers || r.IsNamed(name)
		})
	})
}

// withoutLinkedCopies keeps one name for a file that links lead to, unless they lead into different folders
// of their own, each of which may be an environment that shares the file.
func withoutLinkedCopies(files []source.File) []source.File {
	isLink := func(f source.File) bool { return f.Name != f.Target && f.Err == nil }
	if !slices.ContainsFunc(files, isLink) {
		return files
	}
	ownFiles, plain := map[string]bool{}, map[string]bool{}
	for _, f := range files {
		if !isLink(f) && krm.IsManifest(f.Name) {
			ownFiles[path.Dir(f.Name)], plain[f.Name] = true, true
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(f source.File) bool {
		dir := path.Dir(f.Name)
		shared := ownFiles[dir] && !source.Within(f.Target, dir)
		return isLink(f) && plain[f.Target] && !shared
	})
}

// FoldersWith returns, in order, the folders that hold a file with one of the base names: those within the
// paths, and those above them.
func (r *Revision) FoldersWith(bases ...string) []string {
	var dirs []string
	for _, found := range r.Listing {
		if slices.Contains(bases, path.Base(found.Name)) {
			dirs = append(dirs, path.Dir(found.Name))
		}
	}
	for _, dir := range r.Paths {
		for !r.IsStream(dir) && dir != "." {
			dir = path.Dir(dir)
			if slices.ContainsFunc(bases, func(base string) bool { return r.IsFile(path.Join(dir, base)) }) {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Glob returns the files that a name stands for, which may be a glob.
func (r *Revision) Glob(pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	return r.Matching(pattern)
}

// MentionsBelow returns what the manifests in a folder name.
func (r *Revision) MentionsBelow(dir string) krm.Mentions {
	var found krm.Mentions
	for _, name := range r.ManifestsAmong(r.Files(dir, r.Config.Excludes)) {
		found |= r.File(name).Mentions
	}
	return found
}
