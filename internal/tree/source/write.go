package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// errNotReplaceable means that another file cannot take a file's place without losing its owner or its other names.
var errNotReplaceable = errors.New("the file must be written in place")

// writing is held while a file is half written, or a temporary one lies beside it.
var writing sync.Mutex

// StopWriting waits for the files that are being written, and lets no other be begun. The process can then end.
func StopWriting() { writing.Lock() }

// Content is what a file on disk is to hold.
type Content struct {
	Path string
	Data []byte
}

// WriteFile replaces a file, keeping its owner, its mode and any link to it. It does so in one step
// wherever that keeps them.
func WriteFile(path string, data []byte) error {
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0) // a pipe or a terminal
	}
	_, err := WriteFiles(context.Background(), []Content{{path, data}})
	return err
}

// WriteFiles is WriteFile for all the files or none: it changes the first only once each is ready. If the disk
// fails even so, written counts those that were changed.
func WriteFiles(ctx context.Context, files []Content) (written int, err error) {
	writing.Lock()
	defer writing.Unlock()
	temporaries := make([]string, len(files))
	defer func() {
		for _, temporary := range temporaries {
			_ = os.Remove(temporary) // it is gone once it has been renamed
		}
	}()
	for i, file := range files {
		temporaries[i], err = prepare(followLinks(file.Path), file.Data)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return 0, err
		}
	}
	for i, file := range files {
		if temporaries[i] == "" {
			err = overwrite(file.Path, file.Data)
		} else {
			err = os.Rename(temporaries[i], followLinks(file.Path))
		}
		if err != nil {
			return i, err
		}
	}
	return len(files), nil
}

// prepare writes a file that can take another's place, and returns its name. For one that must be written in
// place it returns "", having checked that it can be.
func prepare(path string, data []byte) (string, error) {
	temporary, err := os.CreateTemp(filepath.Dir(path), ".gkeplan-*")
	if err != nil {
		return "", &fs.PathError{Op: "write", Path: path, Err: withoutPath(err)}
	}
	mode := fs.FileMode(0o644)
	_, err = temporary.Write(data)
	if old, absent := os.Stat(path); err == nil && absent == nil {
		mode, err = old.Mode(), takePlace(temporary, old)
	}
	err = errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close())
	if !errors.Is(err, errNotReplaceable) {
		return temporary.Name(), err
	}
	_ = os.Remove(temporary.Name())
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	return "", file.Close()
}

// overwrite puts the old content back if the new cannot be written, as on a full disk.
func overwrite(path string, data []byte) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path, data, 0); err != nil {
		return errors.Join(err, os.WriteFile(path, old, 0))
	}
	return nil
}
