package funcs

import (
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Named returns the digests of the repository's files that the strings in a value are paths to, or to whose
// folders. It belongs in the fingerprint of whatever is given the value and is not evaluated, since that may read them.
func (f *Files) Named(v cty.Value) cty.Value {
	var contents []cty.Value
	for _, name := range f.namedIn(v) {
		f.Note(f.repository, name)
		// The folders above are left out, so that moving a root module changes nothing.
		contents = append(contents, cty.StringVal(path.Base(name)), f.digestOf(name))
	}
	return cty.TupleVal(contents)
}

func (f *Files) namedIn(v cty.Value) (names []string) {
	for _, entry := range value.Entries(v) {
		names = append(names, f.namedIn(entry.Value)...)
	}
	text := value.KnownString(v)
	// A bare word that is also a folder's name is most likely not meant as one.
	if !strings.ContainsAny(text, "./") || strings.Contains(text, "\n") {
		return names
	}
	tree, name := f.Locate(f.Resolve(text))
	holdsWorkDir := source.Within(f.WorkDir[1:], path.Clean(f.Resolve(text))[1:]) || name == "."
	switch {
	case tree != f.repository || holdsWorkDir:
		return names
	case tree.IsFile(name):
		return append(names, name)
	case !tree.IsDir(name):
		return names
	}
	for _, file := range tree.Files(name, nil) {
		if !syntax.IsSource(file.Name) {
			names = append(names, file.Name)
		}
	}
	return names
}

func (d *Disk) digestOf(name string) cty.Value {
	data, _ := d.repository.Read(name) // an unreadable file is as an empty one
	return cty.StringVal(digests()["sha256"](string(data)))
}
