package source

import (
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// errNotReplaceable means that another file cannot take a file's place without losing its owner or its other names.
var errNotReplaceable = errors.New("the file must be written in place")

// WriteFile replaces a file, keeping its owner, its mode and any link to it. It does so in one step
// wherever that keeps them.
func WriteFile(path string, data []byte) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0) // a pipe or a terminal
	}
	defer postponeInterrupts()()
	err = replace(followLinks(path), data, old)
	if errors.Is(err, errNotReplaceable) {
		return os.WriteFile(path, data, 0)
	}
	return err
}

// replace writes a file beside the old one, which is nil if there is none, and renames it.
func replace(path string, data []byte, old fs.FileInfo) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), ".gkeplan-*")
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: withoutPath(err)}
	}
	defer os.Remove(temporary.Name())
	mode := fs.FileMode(0o644)
	_, err = temporary.Write(data)
	if err == nil && old != nil {
		mode, err = old.Mode(), takePlace(temporary, old)
	}
	if err := errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

// postponeInterrupts holds back a signal until release is called, so that no temporary file is left.
func postponeInterrupts() (release func()) {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, os.Interrupt, syscall.SIGTERM)
	return func() {
		signal.Stop(caught)
		if len(caught) == 0 {
			return
		}
		self, err := os.FindProcess(os.Getpid())
		if err == nil {
			_ = self.Signal(<-caught)
		}
	}
}
