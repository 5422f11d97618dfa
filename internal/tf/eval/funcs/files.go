package funcs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Disk is the files that one evaluation can see: the repository at value.Checkout, and the modules
// that it mounts. It records what was asked of the repository.
type Disk struct {
	Store      *syntax.Store
	repository *source.Tree
	mounts     map[string]*source.Tree
	// copies holds, by absolute path, the original of each folder that a tool would have copied.
	copies map[string]string
	// Read holds the repository's files that were read or looked for.
	Read map[string]bool
	// OnUnknownPath, if set, is told of each absolute path that could not be read for an unknown part.
	OnUnknownPath func(absolute string)
}

// NewDisk shows one revision.
func NewDisk(store *syntax.Store, repository *source.Tree) *Disk {
	return &Disk{
		Store: store, repository: repository, Read: map[string]bool{},
		mounts: map[string]*source.Tree{value.Checkout: repository}, copies: map[string]string{},
	}
}

// Repository returns the revision.
func (d *Disk) Repository() *source.Tree { return d.repository }

// Mount shows a tree from another place, and returns the absolute path of its root.
func (d *Disk) Mount(key string, tree *source.Tree) string {
	root := value.Checkout + "-" + strings.ReplaceAll(key, "/", "-")
	d.mounts[root] = tree
	return root
}

// Copy shows a folder at another absolute path too.
func (d *Disk) Copy(from, to string) { d.copies[to] = d.Original(from) }

// Original returns the path that another is a copy of, or else that path itself.
func (d *Disk) Original(absolute string) string {
	for dir := absolute; len(d.copies) > 0 && dir != "/" && dir != "."; dir = path.Dir(dir) {
		if d.copies[dir] != "" {
			return d.copies[dir] + absolute[len(dir):]
		}
	}
	return absolute
}

// Absolute returns the path of one of the repository's names.
func Absolute(name string) string { return path.Join(value.Checkout, name) }

// Locate returns the tree that holds an absolute path and its name there. The tree is nil for any other place.
func (d *Disk) Locate(absolute string) (*source.Tree, string) {
	root, name, _ := strings.Cut(strings.TrimPrefix(d.Original(path.Clean(absolute)), "/"), "/")
	return d.mounts["/"+root], path.Clean(name)
}

// Note records that a file decides the result, whether or not it exists.
func (d *Disk) Note(tree *source.Tree, name string) {
	if tree == d.repository && !value.HasUnknownText(name) {
		d.Read[name] = true
	}
}

// Files is a disk as a process sees it.
type Files struct {
	*Disk
	// WorkDir is the absolute path from which others start.
	WorkDir string
	// Overlay, if set, is the absolute path of a folder whose files were copied over WorkDir's.
	Overlay string
}

// Resolve makes a path absolute.
func (f *Files) Resolve(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	if f.Overlay != "" && fs.ValidPath(path.Clean(name)) && path.Clean(name) != "." {
		tree, copied := f.Locate(path.Join(f.Overlay, name))
		f.Note(tree, copied)
		if tree.IsFile(copied) || tree.IsDir(copied) {
			return path.Join(f.Overlay, name)
		}
	}
	return path.Join(f.WorkDir, name)
}

// ErrUnseen is why a file cannot be read that may well be there where Terraform runs.
var ErrUnseen = errors.New("the file is outside the repository, or its name is not known")

// Find returns the tree and the name that a path leads to.
func (f *Files) Find(argument cty.Value) (*source.Tree, string, error) {
	name, isString := value.String(argument)
	if !isString {
		return nil, "", errors.New("the path must be a string")
	}
	if value.IsUnknown(argument) && f.OnUnknownPath != nil {
		f.OnUnknownPath(f.Resolve(name))
	}
	tree, name := f.Locate(f.Resolve(name))
	if tree == nil || value.IsUnknown(argument) {
		return nil, "", ErrUnseen
	}
	_, err := tree.Resolve(name)
	if errors.Is(err, source.ErrOutside) {
		return nil, "", ErrUnseen
	}
	f.Note(tree, name)
	return tree, name, nil
}

// Text reads the file that a path leads to, and says by which name the user knows it.
func (f *Files) Text(argument cty.Value) (text []byte, shown string, err error) {
	tree, name, err := f.Find(argument)
	if err != nil {
		return nil, "", err
	}
	text, err = f.Store.Text(tree, name)
	if err != nil {
		return nil, "", fmt.Errorf("cannot read %s: %w", value.Show(cty.StringVal(tree.Display(name)).WithSameMarks(argument)), err)
	}
	return text, tree.Display(name), nil
}

// Unseen returns the unknown result of a function that could not read a file. Where the path is partly
// unknown, the files that it may lead to are part of the fingerprint.
func (f *Files) Unseen(function string, args []cty.Value) cty.Value {
	name, _ := value.String(args[0])
	contents := map[string]cty.Value{}
	for _, candidate := range f.Candidates(f.Resolve(name)) {
		f.Note(f.repository, candidate)
		contents[candidate] = f.digestOf(candidate)
	}
	return value.Derive(function, cty.TupleVal(args), cty.ObjectVal(contents))
}

// Candidates lists the repository's files that an absolute path with unknown parts may lead to.
func (d *Disk) Candidates(absolute string) []string {
	tree, name := d.Locate(absolute)
	pattern, err := value.Pattern(name)
	if tree != d.repository || !value.HasUnknownText(name) || err != nil {
		return nil
	}
	dir := name
	for value.HasUnknownText(dir) {
		dir = path.Dir(dir)
	}
	// A path that is unknown as a whole, such as that of a key file, says nothing of where it leads.
	if value.ReplaceUnknown(source.Relative(dir, name), func(string) string { return "" }) == "" {
		return nil
	}
	var names []string
	for _, file := range tree.Files(dir, nil) {
		if pattern.MatchString(file.Name) {
			names = append(names, file.Name)
		}
	}
	return names
}

func fileFunctionNames() []string {
	names := []string{"abspath", "file", "fileexists", "fileset"}
	for digest := range digests() {
		names = append(names, "file"+digest)
	}
	return names
}

func (f *Files) function(name string) Func {
	arguments := 1
	var read Func
	switch name {
	case "abspath":
		read = f.absolutePath
	case "file":
		read = f.file
	case "fileexists":
		read = f.exists
	case "fileset":
		arguments, read = 2, f.fileSet
	default:
		algorithm, readsFile := strings.CutPrefix(name, "file")
		digest := digests()[algorithm]
		if !readsFile || digest == nil {
			return nil
		}
		read = func(args []cty.Value) (cty.Value, error) { return f.digest(args[0], digest) }
	}
	return func(args []cty.Value) (cty.Value, error) {
		if len(args) != arguments {
			return cty.NilVal, errArguments
		}
		result, err := read(args)
		if errors.Is(err, ErrUnseen) {
			return f.Unseen(name, args), nil
		}
		if err != nil {
			return cty.NilVal, err
		}
		return result.WithSameMarks(args...), nil
	}
}

func (f *Files) absolutePath(args []cty.Value) (cty.Value, error) {
	name, isString := value.String(args[0])
	if !isString {
		return cty.NilVal, errArguments
	}
	return cty.StringVal(f.Resolve(name)), nil
}

func (f *Files) file(args []cty.Value) (cty.Value, error) {
	text, _, err := f.Text(args[0])
	return cty.StringVal(string(text)), err
}

func (f *Files) digest(argument cty.Value, digest func(string) string) (cty.Value, error) {
	tree, name, err := f.Find(argument)
	if err != nil {
		return cty.NilVal, err
	}
	data, err := tree.Read(name)
	return cty.StringVal(digest(string(data))), err
}

func (f *Files) exists(args []cty.Value) (cty.Value, error) {
	tree, name, err := f.Find(args[0])
	if err != nil {
		return cty.NilVal, err
	}
	return cty.BoolVal(tree.IsFile(name)), nil
}

func (f *Files) fileSet(args []cty.Value) (cty.Value, error) {
	dir, isString := value.String(args[0])
	pattern, _ := value.String(args[1])
	if !isString || !doublestar.ValidatePattern(pattern) {
		return cty.NilVal, errArguments
	}
	tree, dir := f.Locate(f.Resolve(dir))
	if tree == nil {
		return cty.NilVal, ErrUnseen
	}
	anything := func(string) string { return "*" }
	fixed, rest := doublestar.SplitPattern(value.ReplaceUnknown(path.Join(escapeGlob(dir), pattern), anything))
	var matches, contents []cty.Value
	for _, file := range tree.Files(fixed, nil) {
		if file.Err != nil || !doublestar.MatchUnvalidated(rest, source.Relative(fixed, file.Name)) {
			continue
		}
		f.Note(tree, file.Name)
		matches = append(matches, cty.StringVal(source.Relative(dir, file.Name)))
		if !allKnown(args) {
			content, _ := f.Store.Text(tree, file.Name) // an unreadable file is as an empty one
			contents = append(contents, cty.StringVal(string(content)))
		}
	}
	switch {
	case !allKnown(args):
		if f.OnUnknownPath != nil {
			anyName, _ := value.String(value.Derive("wildcard"))
			f.OnUnknownPath(Absolute(path.Join(dir, strings.ReplaceAll(pattern, "*", anyName))))
		}
		return value.Derive("fileset", cty.TupleVal(args), cty.TupleVal(matches), cty.TupleVal(contents)), nil
	case len(matches) == 0:
		return cty.SetValEmpty(cty.String), nil
	}
	return cty.SetVal(matches), nil
}

func escapeGlob(name string) string {
	return strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(name)
}
