package krm

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Files reads and parses each file once for both revisions. It is safe for concurrent use.
type Files struct {
	*Budget
	interests *Interests
	pair      *source.Pair
	// listed holds the head's files that were known at the start, which are asked for too often to take a lock.
	listed     map[string]*File
	base, head sync.Map
	// peers holds, for each kind, the object that was parsed last.
	peers sync.Map
	// scanned, if not nil, is a reader with the same markers, whose look at each file serves this one too.
	scanned *Files
}

// NewFiles returns the reader of a pair's files. The listing is the head's, and need not be complete.
func NewFiles(pair *source.Pair, interests *Interests, budget *Budget, listing ...source.File) *Files {
	f := &Files{Budget: budget, interests: interests, pair: pair, listed: make(map[string]*File, len(listing))}
	for _, found := range listing {
		if IsManifest(found.Name) {
			f.listed[found.Name] = &File{Name: found.Name, files: f, tree: pair.Head}
		}
	}
	return f
}

// Asking returns a reader of the same files, for interests that Interests.Asking made of f's. It has a budget of its own.
func (f *Files) Asking(interests *Interests, listing []source.File) *Files {
	wider := NewFiles(f.pair, interests, NewBudget(f.pair.Context()), listing...)
	wider.scanned = f
	return wider
}

// File is one name at one revision.
type File struct {
	Name     string
	Absent   bool
	Mentions Mentions
	// HasBlanks says that it names a GKE kind, and may be a template.
	HasBlanks bool
	// ReadErr says why a file that is there cannot be read.
	ReadErr error

	files          *Files
	tree           *source.Tree
	read, parse    sync.Once
	objects        []*Object
	parseErr       error
	textUntilParse atomic.Pointer[[]byte]
}

// AtHead returns a file of the head.
func (f *Files) AtHead(name string) *File {
	file := f.listed[name]
	if file == nil {
		return f.open(&f.head, f.pair.Head, name)
	}
	file.read.Do(file.scan)
	return file
}

// AtBase returns a file of the base. The caller takes the head's for one that did not change.
func (f *Files) AtBase(name string) *File {
	return f.open(&f.base, f.pair.Base, name)
}

func (f *Files) open(known *sync.Map, tree *source.Tree, name string) *File {
	stored, found := known.Load(name)
	if !found {
		stored, _ = known.LoadOrStore(name, &File{Name: name, files: f, tree: tree})
	}
	file := stored.(*File)
	file.read.Do(file.scan)
	return file
}

var blanks = Words("$", "{{", "{%", "<%", "#@")

func (f *File) scan() {
	if scanned := f.files.scanned; scanned != nil {
		open := scanned.AtHead
		if f.tree != scanned.pair.Head {
			open = scanned.AtBase
		}
		first := open(f.Name)
		f.Absent, f.ReadErr, f.HasBlanks = first.Absent, first.ReadErr, first.HasBlanks
		f.Mentions = f.files.interests.withAsked(first.Mentions)
		return
	}
	data, err := f.tree.Read(f.Name)
	if errors.Is(err, fs.ErrNotExist) {
		f.Absent = true
		return
	}
	text := yamldoc.Text(data)
	f.ReadErr, f.Mentions = err, f.files.interests.Scan(text)
	f.HasBlanks = f.Mentions.Any(GKE) && blanks(text)
	if f.Mentions.Any(GKE | Context) {
		f.textUntilParse.Store(&text)
	}
}

// Text returns what can be read of the file, as yamldoc.Text gives it.
func (f *File) Text() []byte {
	if kept := f.textUntilParse.Load(); kept != nil {
		return *kept
	}
	data, _ := f.tree.Read(f.Name) // ReadErr says why not
	return yamldoc.Text(data)
}

// Objects returns those of the file's objects that are kept, or why it cannot be read or parsed.
func (f *File) Objects() ([]*Object, error) {
	f.parse.Do(func() {
		if f.Absent || f.ReadErr != nil || f.files.Stopped() != nil {
			return
		}
		f.objects, f.parseErr = f.files.interests.Parse(f.Name, f.tree.Display(f.Name), f.Text())
		if !f.files.pair.Changed(f.Name) { // a changed file is looked at again, to be accounted for
			f.textUntilParse.Store(nil)
		}
		f.files.Keep(f.objects...)
		for _, o := range f.objects {
			f.files.shareWithPeer(o)
		}
	})
	return f.objects, cmp.Or(f.ReadErr, f.parseErr)
}

// shareWithPeer lets the objects of a fleet, which are much alike, keep what they have in common only once.
func (f *Files) shareWithPeer(o *Object) {
	if peer, found := f.peers.Load(o.Kind); found {
		o.shareWith(peer.(*Object))
	}
	f.peers.Store(o.Kind, o)
}

// IsManifest reports whether a file has an extension under which manifests are looked for.
func IsManifest(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml", ".json":
		return true
	}
	return false
}

// templateSyntax matches the statements of Go templates, Jinja, ERB and ytt.
var templateSyntax = lazyregexp.New(`(^|[^$])\{\{-?\s*[.$(a-zA-Z_"/]|\{%[-\s]|<%[-=\s]|%\{~?\s*(if|for)\s|` + yttSyntax)

const yttSyntax = `#@ *(load\(|data\.values|if |for[ /]|def )`

var yttComment = lazyregexp.New(yttSyntax)

// IsTemplate reports whether the file is no manifest until some tool has rendered it.
func (f *File) IsTemplate() bool {
	_, err := f.Objects()
	return err != nil && f.ReadErr == nil && templateSyntax().Match(f.Text())
}
