package source

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/tree/history"
)

// repository runs git in one work tree.
type repository struct {
	ctx       context.Context
	dir       string
	submodule bool
	// gitDir is set for a submodule that has objects and no work tree.
	gitDir string

	mutex               sync.Mutex
	objects, attributes *batch
	filters             map[string]bool
	submodules          []*repository
	// ahead holds, by ID, the blobs that were read before anyone asked.
	ahead sync.Map
}

func (r *repository) command(args ...string) *exec.Cmd {
	if r.gitDir != "" {
		args = append([]string{"--git-dir", r.gitDir, "--work-tree", r.dir}, args...)
	}
	cmd := exec.CommandContext(r.ctx, "git", args...)
	cmd.Dir = r.dir
	if r.submodule {
		// In a hook these point at the outer repository.
		cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return name == "GIT_DIR" || name == "GIT_INDEX_FILE" || name == "GIT_WORK_TREE"
		})
	}
	return cmd
}

// run returns git's output, or an error that holds the first line of its complaint.
func (r *repository) run(args ...string) (string, error) {
	output, err := r.command(args...).Output()
	return string(output), history.Explain(args[0], err)
}

// names runs ls-files, and returns the files and folders that it lists.
func (r *repository) names(args ...string) (map[string]bool, error) {
	output, err := r.run(append([]string{"ls-files", "-z"}, args...)...)
	names := map[string]bool{}
	for name := range records(output) {
		names[strings.TrimSuffix(name, "/")] = true
	}
	return names, err
}

// object returns the ID of a revision's "commit" or "tree", or "" if there is none.
func (r *repository) object(revision, kind string) (string, error) {
	id, err := r.run("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{"+kind+"}")
	_, silent := errors.AsType[*exec.ExitError](err)
	if silent {
		return "", r.ctx.Err()
	}
	return strings.TrimSpace(id), err
}

// file returns a blob as a checkout would write it at a name, so that one under git-crypt is plain text.
func (r *repository) file(id, name string) ([]byte, error) {
	if !r.isFiltered(name) {
		return r.blob(id)
	}
	smudged, err := r.run("cat-file", "--filters", "--path="+name, id)
	if err != nil {
		return r.blob(id) // it may date from before the filter
	}
	return ReadAll(strings.NewReader(smudged))
}

// gatherSources compares the index with nothing, since a diff downloads what it lacks in one request.
// Where that fails, each file is still asked for, and reports its own error.
func (r *repository) gatherSources() {
	promisors, _ := r.run("config", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`)
	if promisors == "" {
		return
	}
	nothing, _ := r.run("hash-object", "-t", "tree", "--stdin")
	args := []string{"diff-index", "--cached", "--shortstat", strings.TrimSpace(nothing), "--"}
	for _, extension := range sourceExtensions {
		args = append(args, "*"+extension)
	}
	_, _ = r.run(args...)
}

// isFiltered leaves out Git LFS, whose filter downloads what it is given.
func (r *repository) isFiltered(name string) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.filters == nil {
		r.filters = r.configuredFilters()
	}
	// Few clones have one, and asking about each file takes as long as reading it.
	if len(r.filters) == 0 {
		return false
	}
	replies, err := r.ask(&r.attributes, name+"\x00", "check-attr", "--stdin", "-z", "filter")
	if err != nil {
		return false
	}
	var field string
	for range 3 { // the name, the attribute and its value
		field, _ = replies.ReadString(0)
	}
	return r.filters[strings.TrimSuffix(field, "\x00")]
}

func (r *repository) configuredFilters() map[string]bool {
	keys, _ := r.run("config", "-z", "--name-only", "--get-regexp", `^filter\..+\.(smudge|process)$`)
	filters := map[string]bool{}
	for key := range records(keys) {
		filters[key[len("filter."):strings.LastIndex(key, ".")]] = true
	}
	delete(filters, "lfs")
	return filters
}

const batchFormat = "--batch=%(objecttype) %(objectsize)"

func (r *repository) blob(id string) ([]byte, error) {
	if data, isAtHand := r.ahead.LoadAndDelete(id); isAtHand {
		return data.([]byte), nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	replies, err := r.ask(&r.objects, id+"\n", "cat-file", batchFormat)
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return nextBlob(replies, id)
}

func nextBlob(replies *bufio.Reader, id string) ([]byte, error) {
	header, err := replies.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	var size int64
	if _, err := fmt.Sscanf(header, "blob %d", &size); err != nil {
		return nil, fmt.Errorf("this clone lacks Git object %s", id)
	}
	body := &io.LimitedReader{R: replies, N: size}
	data, readErr := readSized(body, size)
	if _, err := replies.Discard(int(body.N) + len("\n")); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return data, readErr
}

// batch is a git process that answers many requests. It ends by itself when this one does, because its
// input closes.
type batch struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

// ask sends a request to a process, which it starts with the arguments on first use.
func (r *repository) ask(process **batch, request string, args ...string) (*bufio.Reader, error) {
	if *process == nil {
		started, err := startBatch(r.command(args...))
		if err != nil {
			return nil, err
		}
		*process = started
	}
	_, err := io.WriteString((*process).requests, request)
	return (*process).replies, err
}

func startBatch(cmd *exec.Cmd) (*batch, error) {
	cmd.Env = append(cmd.Environ(), "GIT_FLUSH=1")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &batch{cmd, requests, bufio.NewReader(replies)}, cmd.Start()
}

func (b *batch) stop() {
	if b != nil {
		b.requests.Close()
		_ = b.cmd.Wait() // every reply has been read and checked
	}
}

func (r *repository) close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.objects.stop()
	r.attributes.stop()
	r.objects, r.attributes = nil, nil
	for _, submodule := range r.submodules {
		submodule.close()
	}
}
