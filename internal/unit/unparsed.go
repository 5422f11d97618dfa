package unit

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// What can still be told of a file that does not parse.

// ParseFault returns why a manifest does not parse, or nil.
func (r *Revision) ParseFault(name string) error {
	if !krm.IsManifest(name) || !r.IsFile(name) {
		return nil
	}
	_, err := r.File(name).Objects()
	return err
}

// FoldersNamedIn returns the folders that a file's words lead to from a folder.
func (r *Revision) FoldersNamedIn(name, from string) []string {
	var folders []string
	for _, word := range strings.Fields(string(r.File(name).Text())) {
		dir := path.Join(from, strings.Trim(word, `"',[]{}`))
		if dir != path.Clean(from) && r.IsDir(dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}

// LeadsToGKE reports whether a folder holds GKE objects, or a unit that has been found in it reads some.
func (r *Revision) LeadsToGKE(dir string) bool {
	readsGKE := func(u *Unit) bool { return source.Within(u.Dir, dir) && r.Holds(u).Any(krm.GKE) }
	return r.MentionsBelow(dir).Any(krm.GKE) || slices.ContainsFunc(r.Found, readsGKE)
}
