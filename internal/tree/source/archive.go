package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
)

// FromFS returns a tree of files that lie elsewhere, such as in an archive. They are shown after a label.
func FromFS(files fs.FS, label string) *Tree {
	display := func(name string) string { return label + "//" + path.Clean(name) }
	return &Tree{Paths: []string{"."}, store: fsStore{files}, display: display}
}

// fsStore holds no links.
type fsStore struct{ files fs.FS }

func (f fsStore) list(dir string) ([]entry, error) {
	found, err := fs.ReadDir(f.files, dir)
	entries := make([]entry, len(found))
	for i, e := range found {
		entries[i] = entry{name: e.Name(), kind: file}
		if e.IsDir() {
			entries[i].kind = folder
		}
	}
	return entries, withoutPath(err)
}

func (f fsStore) read(name string) ([]byte, error) {
	opened, err := f.files.Open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer opened.Close()
	return ReadAll(opened)
}

func (fsStore) readLink(string) (string, error) { return "", fs.ErrInvalid }

// WholeTar reads a tar archive that must go on to its end mark. Go's own reader takes one that is cut between
// two entries for whole, and the missing files would then look deleted.
func WholeTar(stream io.Reader) *tar.Reader { return tar.NewReader(endless{stream}) }

// endless fails at its end, which the reader of a whole archive never reaches.
type endless struct{ io.Reader }

func (e endless) Read(into []byte) (int, error) {
	n, err := e.Reader.Read(into)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
		if n > 0 {
			err = nil
		}
	}
	return n, err
}

// maxUnpacked is more than Helm unpacks of one chart.
const maxUnpacked = 256 << 20

// CheckTarball refuses a tar.gz archive that ends early or is damaged.
func CheckTarball(data []byte) error {
	damaged := errors.New("it is not a whole tar.gz archive")
	compressed, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return damaged
	}
	stream := io.LimitReader(compressed, maxUnpacked)
	for entries := WholeTar(stream); err == nil; {
		_, err = entries.Next()
	}
	if !errors.Is(err, io.EOF) {
		return damaged
	}
	if _, err := io.Copy(io.Discard, stream); err != nil { // the checksum comes last
		return damaged
	}
	return nil
}
