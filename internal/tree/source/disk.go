package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// sampleSize is how much is returned of a file that is too large: enough to tell what it is.
const sampleSize = 64 << 10

// diskStore reads a folder. The folder dir stands at the name mount, and nothing outside fence is read.
type diskStore struct {
	dir, mount, fence string
}

func (d diskStore) path(name string) string {
	return filepath.Join(d.dir, filepath.FromSlash(Relative(d.mount, name)))
}

func (d diskStore) list(dir string) ([]entry, error) {
	var entries []entry
	if inside(d.path(dir), d.fence) {
		found, err := os.ReadDir(d.path(dir))
		if err != nil {
			return nil, withoutPath(err)
		}
		entries = make([]entry, 0, len(found))
		for _, e := range found {
			switch {
			case e.Name() == ".git": // holds credentials, and no manifest
			case e.IsDir():
				entries = append(entries, entry{e.Name(), folder})
			case e.Type()&fs.ModeSymlink != 0:
				entries = append(entries, entry{e.Name(), link})
			case e.Type().IsRegular():
				entries = append(entries, entry{e.Name(), file})
			}
		}
	}
	if dir != d.mount && Within(d.mount, dir) {
		next, _, _ := strings.Cut(Relative(dir, d.mount), "/")
		i, found := find(entries, next)
		if !found {
			entries = slices.Insert(entries, i, entry{})
		}
		entries[i] = entry{next, folder}
	}
	return entries, nil
}

func (d diskStore) read(name string) ([]byte, error) {
	// The flag does nothing to a regular file, but spares package os four system calls to set and clear it.
	return readFile(d.path(name), os.O_RDONLY|syscall.O_NONBLOCK)
}

func (d diskStore) readLink(name string) (string, error) {
	target, err := os.Readlink(d.path(name))
	if err != nil {
		return "", withoutPath(err)
	}
	if filepath.IsAbs(target) {
		if !inside(target, d.fence) {
			return "", ErrOutside
		}
		target, err = filepath.Rel(d.path(path.Dir(name)), target)
	}
	return filepath.ToSlash(target), err
}

// ReadFile reads a file that the user named, up to MaxFileSize. Its errors do not repeat the path.
func ReadFile(path string) ([]byte, error) { return readFile(path, os.O_RDONLY) }

func readFile(path string, flags int) ([]byte, error) {
	f, err := os.OpenFile(path, flags, 0)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, withoutPath(err)
	}
	return readSized(f, info.Size())
}

// ReadAll reads a stream, up to MaxFileSize.
func ReadAll(r io.Reader) ([]byte, error) {
	return readSized(r, 0)
}

// ReadStream is ReadAll that gives up when the context is done, as a terminal or a pipe may never end.
func ReadStream(ctx context.Context, r io.Reader) ([]byte, error) {
	return interruptibly(ctx, func() ([]byte, error) { return ReadAll(r) })
}

func interruptibly(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func readSized(r io.Reader, size int64) ([]byte, error) {
	if size > MaxFileSize {
		sample, _ := io.ReadAll(io.LimitReader(r, sampleSize))
		return sample, ErrTooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r, MaxFileSize+1)); err != nil {
		return nil, withoutPath(err)
	}
	if buffer.Len() > MaxFileSize {
		return buffer.Bytes()[:sampleSize], ErrTooLarge
	}
	return buffer.Bytes(), nil
}

// withoutPath keeps the machine's own paths out of findings.
func withoutPath(err error) error {
	pathErr, ok := errors.AsType[*fs.PathError](err)
	if ok {
		return pathErr.Err
	}
	return err
}

func inside(file, dir string) bool {
	relative, err := filepath.Rel(dir, file)
	return err == nil && relative != ".." && !strings.HasPrefix(relative, ".."+string(filepath.Separator))
}
