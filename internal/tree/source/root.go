package source

import (
	"os"
	"path/filepath"
	"strings"
)

// rootOf returns the folder beyond which nothing is read: the repository that holds all the places, or
// else the working directory if that does, or else their own common folder.
func rootOf(cwd string, places []string) (root string, inRepository bool) {
	root = cwd
	if len(places) > 0 {
		root = places[0]
		info, err := os.Stat(root)
		if err != nil || !info.IsDir() {
			root = filepath.Dir(root)
		}
	}
	for _, place := range places {
		for !inside(place, root) && root != filepath.Dir(root) {
			root = filepath.Dir(root)
		}
	}
	repository := repositoryOf(root)
	if repository != "" {
		// A submodule's revisions are those of the repository in which the command runs.
		outer := repositoryOf(cwd)
		if isSubmoduleOf(outer, repository) {
			return outer, true
		}
		return repository, true
	}
	if inside(root, cwd) {
		return cwd, false
	}
	return root, false
}

// RepositoryOf returns the root of the repository in which Open would read the paths, or "".
func RepositoryOf(paths []string) string {
	var places []string
	for _, typed := range paths {
		places = append(places, Resolved(typed))
	}
	root, inRepository := rootOf(Resolved("."), places)
	if !inRepository {
		return ""
	}
	return root
}

func repositoryOf(dir string) string {
	for !isRepository(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// isRepository is also true of a linked worktree and of a submodule, where .git is a file.
func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

func isSubmoduleOf(outer, repository string) bool {
	if outer == "" || !inside(repository, outer) {
		return false
	}
	modules, _ := ReadFile(filepath.Join(outer, ".gitmodules"))
	return listsSubmodule(modules, relative(outer, repository))
}

func listsSubmodule(gitmodules []byte, name string) bool {
	for line := range strings.Lines(string(gitmodules)) {
		key, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "path" && strings.Trim(value, " \t\r\n\"") == name {
			return true
		}
	}
	return false
}

// followLinks resolves as much of a path as exists.
func followLinks(place string) string {
	if resolved, err := filepath.EvalSymlinks(place); err == nil {
		return resolved
	}
	parent := filepath.Dir(place)
	if parent != place {
		return filepath.Join(followLinks(parent), filepath.Base(place))
	}
	return place
}

func relative(dir, file string) string {
	if short, err := filepath.Rel(dir, file); err == nil {
		file = short
	}
	return filepath.ToSlash(file)
}

// Resolved returns a path as an absolute one, with as many of its links followed as exist.
func Resolved(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	return followLinks(absolute)
}
