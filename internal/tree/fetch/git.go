package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/history"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

var (
	scpAddress = lazyregexp.New(`^[\w.-]+@([\w.-]+):/?(.*)$`)
	commitID   = lazyregexp.New(`^[0-9a-f]{40,64}$`)
	// releaseNumber marks a tag or an archive that is taken not to move.
	releaseNumber = lazyregexp.New(`\d+\.\d+\.\d+`)
	validRef      = lazyregexp.New(`^\w[\w./+@-]*$`)
)

// overHTTPS returns the address at which a host serves over HTTPS what is named for SSH.
func overHTTPS(address string) (*url.URL, error) {
	if err := checkCredentials(address); err != nil {
		return nil, err
	}
	address = scpAddress().ReplaceAllString(address, "ssh://$1/$2")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, errNoURL
	}
	if parsed.Scheme == "ssh" {
		parsed.Scheme, parsed.Host, parsed.User = "https", parsed.Hostname(), nil
	}
	parsed.RawQuery, parsed.Fragment, parsed.Path = "", "", strings.TrimSuffix(parsed.Path, "/")
	return parsed, nil
}

// Git returns a repository at a branch, tag or commit. An empty ref is its HEAD.
func (c *Cache) Git(address, ref string) (*source.Tree, error) {
	remote, err := overHTTPS(address)
	if err != nil {
		return nil, err
	}
	ref = cmp.Or(ref, "HEAD")
	if !validRef().MatchString(ref) {
		return nil, fmt.Errorf("%.100q is not the name of a branch, a tag or a commit", ref)
	}
	name := strings.TrimSuffix(remote.Host+remote.Path, ".git")
	opened := func(commit string) {
		if !releaseNumber().MatchString(ref) && !strings.HasPrefix(commit, ref) {
			c.NoteResolved(name, ref, history.Short(commit))
		}
	}
	if c.isOwn(address) {
		tree, err := once(&c.trees, "own "+ref, func() (*source.Tree, error) {
			tree, commit, err := c.options.Own.At(ref, name+"@"+ref)
			opened(commit)
			return tree, err
		})
		if err == nil { // a shallow clone may lack the ref
			return tree, nil
		}
	}
	at := func(fullRef string, moves bool) (*source.Tree, error) {
		return c.tree(entry{
			key: fmt.Sprintf("git %s %q %q", remote.Scheme, name, fullRef), label: name + "@" + ref, moves: moves, opened: opened,
			download: func(ctx context.Context) ([]byte, error) { return c.clone(ctx, remote, fullRef) },
		})
	}
	if releaseNumber().MatchString(ref) {
		tree, err := at("refs/tags/"+ref, false)
		mayBeBranch := errors.Is(err, errNoRef) || errors.Is(err, ErrNotCached)
		if !mayBeBranch {
			return tree, err
		}
	}
	return at(ref, !commitID().MatchString(ref))
}

var errNoRef = errors.New("the repository has no such branch or tag")

// finalAddress follows a repository's redirects here, where each can be checked. Git is then allowed none.
func (c *Cache) finalAddress(ctx context.Context, remote *url.URL) (string, error) {
	const listing = "/info/refs"
	response, err := c.send(ctx, request{address: remote.String() + listing + "?service=git-upload-pack"})
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	final := *response.Request.URL
	repository, isRepository := strings.CutSuffix(final.Path, listing)
	if !isRepository {
		return remote.String(), nil // a page to sign in at
	}
	final.Path, final.RawPath, final.RawQuery = repository, "", ""
	return final.String(), nil
}

func (c *Cache) clone(ctx context.Context, remote *url.URL, ref string) ([]byte, error) {
	address, err := c.finalAddress(ctx, remote)
	if err != nil {
		return nil, err
	}
	dir, err := c.scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go c.watchSize(ctx, dir, stop)

	commit, err := fetchCommit(ctx, dir, address, ref)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	files := newContents(c.options.MaxSize)
	id, _ := git(ctx, dir, "rev-parse", "--verify", commit+"^{commit}").Output() // export reports a commit that is not there
	files.version = strings.TrimSpace(string(id))
	err = export(ctx, dir, commit, files)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return files.pack(false)
}

// fetchCommit returns the name that a ref has in a new repository.
func fetchCommit(ctx context.Context, dir, address, ref string) (string, error) {
	err := runGit(ctx, dir, "init", "--bare", "--template=")
	if err != nil {
		return "", err
	}
	err = runGit(ctx, dir, "fetch", "--no-tags", "--depth=1", "--", address, ref)
	isShortID := len(ref) >= 7 && strings.Trim(ref, "0123456789abcdef") == ""
	if err == nil || !isShortID {
		return "FETCH_HEAD", err
	}
	// A server finds no commit by a part of its ID.
	return ref, runGit(ctx, dir, "fetch", "--", address, "+refs/heads/*:refs/heads/*")
}

// export reads a commit's files as they are, whatever its attributes ask of an archive.
func export(ctx context.Context, dir, commit string, files *contents) error {
	err := os.MkdirAll(filepath.Join(dir, "info"), 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "info", "attributes"), []byte("* -export-ignore -export-subst -filter -text -ident\n"), 0o600)
	}
	if err != nil {
		return cacheError(err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	command := git(ctx, dir, "archive", "--format=tar", commit)
	stream, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	err = files.addTar(stream)
	if err != nil {
		stop()
	}
	if command.Wait() != nil && (err == nil || command.ProcessState.ExitCode() > 0) { // it failed, and was not stopped
		return fmt.Errorf("the repository has no commit %s", commit)
	}
	return err
}

// git keeps the user's own credential helpers, which answer for one host each. It asks nothing at the terminal.
func git(ctx context.Context, dir string, arguments ...string) *exec.Cmd {
	settings := []string{
		"-c", "http.followRedirects=false", "-c", "http.extraHeader=", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.askPass=",
		"-c", "fetch.recurseSubmodules=false", "-c", "fetch.unpackLimit=1", "-c", "transfer.bundleURI=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}
	command := exec.CommandContext(ctx, "git", append(settings, arguments...)...)
	command.Dir, command.WaitDelay = dir, time.Second
	stopWithChildren(command)
	// A hook's own variables would lead to the user's repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		isKept := strings.HasPrefix(variable, "GIT_SSL_") || strings.HasPrefix(variable, "GIT_CONFIG_") || strings.HasPrefix(variable, "GIT_EXEC_PATH=")
		return strings.HasPrefix(variable, "GIT_") && !isKept || strings.HasPrefix(variable, "SSH_ASKPASS=")
	})
	// The dumb protocol can name other servers for its objects, but only where redirects are followed.
	command.Env = append(command.Env, "GIT_DIR=.", "GIT_ALLOW_PROTOCOL=https", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	return command
}

func runGit(ctx context.Context, dir string, arguments ...string) error {
	var complaints bytes.Buffer
	command := git(ctx, dir, arguments...)
	command.Stderr = &complaints
	err := command.Run()
	if err == nil {
		return nil
	}
	for line := range strings.Lines(complaints.String()) {
		reason, isFatal := strings.CutPrefix(strings.TrimSpace(line), "fatal: ")
		if strings.HasPrefix(reason, "couldn't find remote ref") {
			return errNoRef
		}
		if isFatal {
			return fmt.Errorf("git %s fails: %.200s", arguments[0], secret.InText(reason))
		}
	}
	return fmt.Errorf("git %s fails: %w", arguments[0], err)
}

// watchSize stops a fetch that has written too much, since Git has no such limit.
func (c *Cache) watchSize(ctx context.Context, dir string, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if sizeOf(dir) > c.options.MaxSize {
				stop(tooLarge(c.options.MaxSize))
			}
		}
	}
}

func sizeOf(dir string) (size int64) {
	// Files come and go meanwhile, so errors are skipped.
	_ = filepath.WalkDir(dir, func(_ string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			info, err := file.Info()
			if err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
