package unit

import (
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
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

var (
	syncedFolder = lazyregexp.New(`\b(?:path|dir|chart)"?:\s*["']?([\w./-]+)`)
	folderAbove  = lazyregexp.New(`(\.\./[\w./-]+)`)
)

// LeadsToGKE reports whether a sync or a kustomization names a folder with GKE objects, itself or through
// others. It reads words, so the files need not parse.
func (r *Revision) LeadsToGKE(name string) bool {
	visited := map[string]bool{}
	for queue := r.foldersNamedIn(name); len(queue) > 0; queue = queue[1:] {
		if visited[queue[0]] {
			continue
		}
		visited[queue[0]] = true
		for _, found := range r.Files(queue[0], r.Config.Excludes) {
			if krm.IsManifest(found.Name) && r.File(found.Name).Mentions.Any(krm.GKE) {
				return true
			}
			queue = append(queue, r.foldersNamedIn(found.Name)...)
		}
	}
	return false
}

func (r *Revision) foldersNamedIn(name string) []string {
	if !krm.IsManifest(name) {
		return nil
	}
	pattern, from := folderAbove(), path.Dir(name)
	if r.File(name).Mentions.Any(krm.Syncs) {
		pattern, from = syncedFolder(), "."
	} else if !strings.HasPrefix(path.Base(name), "kustomization.") {
		return nil
	}
	var folders []string
	for _, found := range pattern.FindAllSubmatch(r.File(name).Text(), -1) {
		if dir := path.Join(from, string(found[1])); r.IsDir(dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}
