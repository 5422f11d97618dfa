package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
)

// Stdin is how standard input is shown.
const Stdin = "<stdin>"

// Options say which files to compare.
type Options struct {
	// Dir is the working directory. Empty means the process's own.
	Dir string
	// Paths are files and folders, or "-" for Stdin. None means ".".
	Paths []string
	Stdin io.Reader
	// Base is a Git revision, or a folder or file that stands for Paths. Empty means no base.
	// A range, A...B or A..B, makes B the head.
	Base string
	// ExactBase compares with the revision itself, and not with the last commit that it shares with the head.
	ExactBase bool
	// OrLastCommit makes an empty Base mean HEAD, where the files are in a repository that has a commit.
	OrLastCommit bool
	// Staged reads Git's index in place of the work tree, and makes an empty Base mean HEAD.
	Staged bool
}

// Open finds the files. The caller must close the pair.
func Open(ctx context.Context, options Options) (*Pair, error) {
	cwd, err := filepath.Abs(options.Dir)
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the working directory: %w", err)
	}
	p := &Pair{BaseName: options.Base, ctx: ctx, cwd: cwd,
		differences: &differences{}, background: &sync.WaitGroup{}}
	if err := p.open(options); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Pair) open(options Options) (err error) {
	if err := p.openHead(options); err != nil {
		return err
	}
	if options.Staged && p.repository == nil {
		return errors.New("--staged needs a Git repository")
	}
	if options.Base == "" {
		if options.Base, err = p.impliedBase(options); err != nil {
			return err
		}
	}
	p.BaseName = options.Base
	if options.Base == "" {
		p.readRenderedFolders()
		p.Head.listAhead()
	} else if err := p.openBase(options); err != nil {
		return err
	}
	p.keepRetargetedLinks(options.Paths)
	return p.checkPaths()
}

// keepRetargetedLinks leaves a path as it was typed if it is a link that the change points elsewhere, so that each
// revision follows its own.
func (p *Pair) keepRetargetedLinks(paths []string) {
	if p.Base == nil {
		return
	}
	for _, typed := range paths {
		name := p.Name(typed)
		before, after := p.Base.lookUp(name), p.Head.lookUp(name)
		i := slices.Index(p.Head.Paths, after.Target)
		if name != "" && i >= 0 && p.wasTracked(name) && before.Target != after.Target {
			p.Head.Paths[i] = name
			p.Base.Paths = p.Head.Paths
		}
	}
}

// openHead finds the root, and makes the head the files on disk.
func (p *Pair) openHead(options Options) error {
	places, streams, err := p.locate(options)
	if err != nil {
		return err
	}
	var inRepository bool
	p.Root, inRepository = rootOf(p.cwd, places)
	p.WorkDir = cmp.Or(p.Name("."), ".")
	disk := diskStore{p.Root, ".", p.Root}
	p.Head = &Tree{store: disk, display: p.displayFrom(disk), streams: map[string][]byte{}}
	for _, place := range places {
		p.Head.Paths = append(p.Head.Paths, relative(p.Root, place))
	}
	for label, data := range streams {
		p.Head.addStream(child(p.WorkDir, label), data)
	}
	p.Head.Paths = outermost(p.Head.Paths)
	if inRepository {
		p.repository = &repository{ctx: p.ctx, dir: p.Root}
		p.Head.skip = p.untracked()
	}
	return nil
}

func (p *Pair) impliedBase(options Options) (string, error) {
	if options.Staged {
		return "HEAD", nil
	}
	if !options.OrLastCommit || p.repository == nil {
		return "", nil
	}
	commit, err := p.repository.object("HEAD", "commit")
	if commit == "" {
		return "", err
	}
	return "HEAD", nil
}

// locate turns the typed paths into places on disk, free of links, and reads the streams among them.
func (p *Pair) locate(options Options) (places []string, streams map[string][]byte, err error) {
	if len(options.Paths) == 0 {
		options.Paths = []string{"."}
	}
	streams = map[string][]byte{}
	if slices.Contains(options.Paths, "-") {
		if streams[Stdin], err = p.readStdin(options.Stdin); err != nil {
			return nil, nil, fmt.Errorf("cannot read standard input: %w", err)
		}
	}
	for _, typed := range options.Paths {
		if typed == "-" {
			continue
		}
		place := p.Absolute(typed)
		if p.escapes(place) {
			return nil, nil, fmt.Errorf("cannot read %s: %w", typed, ErrOutside)
		}
		info, err := os.Stat(place)
		if err != nil || !isPipe(info) {
			places = append(places, followLinks(place))
			continue
		}
		data, err := p.ReadFile(typed)
		if err := cmp.Or(err, checkNotEmpty(data)); err != nil {
			return nil, nil, fmt.Errorf("cannot read %s: %w", typed, err)
		}
		streams["<pipe "+filepath.Base(typed)+">"] = data
	}
	return places, streams, nil
}

func (p *Pair) readStdin(stdin io.Reader) ([]byte, error) {
	if stdin == nil {
		return nil, errors.New("there is none")
	}
	data, err := ReadStream(p.ctx, stdin)
	return data, cmp.Or(err, checkNotEmpty(data))
}

func isPipe(info fs.FileInfo) bool { return info.Mode()&fs.ModeNamedPipe != 0 }

// checkNotEmpty refuses a stream that holds no more than comments and separators: a program that fails
// before a pipe leaves just that, and the pipe hides its exit status.
func checkNotEmpty(stream []byte) error {
	for line := range bytes.Lines(Text(stream)) {
		content, _, _ := bytes.Cut(line, []byte("#"))
		if len(bytes.Trim(content, "-. \t\r\n")) > 0 {
			return nil
		}
	}
	return errors.New("it is empty, so the program that writes it may have failed; where nothing is meant, give an empty folder")
}

func (t *Tree) addStream(name string, data []byte) {
	t.streams[name] = data
	t.Paths = append(t.Paths, name)
}

func (p *Pair) checkPaths() error {
	for _, name := range p.Head.Paths {
		err := p.Head.lookUp(name).Err
		if err == nil {
			continue
		}
		explained := p.wasTracked(name) || p.isInBlindspot(name) || p.isOnlyOnDisk(name)
		if !explained || !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot read %s: %w", p.Head.Display(name), err)
		}
	}
	return nil
}

func (p *Pair) wasTracked(name string) bool {
	if p.Base == nil {
		return false
	}
	_, fromGit := p.Base.store.(*gitStore)
	return fromGit && p.Base.lookUp(name).Err == nil
}

// isOnlyOnDisk reports whether a name that the head lacks is in the work tree, as one that is not staged.
func (p *Pair) isOnlyOnDisk(name string) bool {
	return p.workTree != nil && p.workTree.lookUp(name).Err == nil
}

func (p *Pair) displayFrom(disk diskStore) func(string) string {
	return func(name string) string {
		base := path.Base(name)
		if base[0] == '<' && p.Head.IsStream(name) {
			return base
		}
		return relative(p.cwd, disk.path(name))
	}
}

// outermost drops the names that lie within another.
func outermost(names []string) []string {
	given := map[string]bool{}
	for _, name := range names {
		given[name] = true
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		for name != "." {
			name = path.Dir(name)
			if given[name] {
				return true
			}
		}
		return false
	})
}
