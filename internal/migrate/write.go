package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ReadmeName is the file that stands beside the patches.
const ReadmeName = "README.md"

// Write puts the patches and their README into a folder, all or none. It overwrites no file, and refuses a folder
// with other patches, which would be taken for steps.
func (m *Migration) Write(dir string) (err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == ReadmeName || filepath.Ext(entry.Name()) == ".patch" {
			return fmt.Errorf("%s exists already: give --out a new folder", filepath.Join(dir, entry.Name()))
		}
	}
	if err = os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var created []string
	create := func(name string, data []byte) {
		if err != nil {
			return
		}
		var file *os.File
		if file, err = os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
			created = append(created, file.Name())
			_, err = file.Write(data)
			err = errors.Join(err, file.Close())
		}
	}
	for _, step := range m.Steps {
		create(step.File, step.Patch)
	}
	create(ReadmeName, m.Readme())
	if err != nil {
		for _, name := range created {
			err = errors.Join(err, os.Remove(name))
		}
	}
	return err
}
