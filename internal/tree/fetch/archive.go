package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ulikunitz/xz"

	"github.com/gkeplan/gkeplan/internal/tree/source"
)

const (
	maxFiles = 100_000
	// maxLinkRounds bounds a chain of links.
	maxLinkRounds = 8
)

// contents is the files of an archive. The cache keeps them as a zip file with no links.
type contents struct {
	files map[string][]byte
	links map[string]string
	// version is kept as the comment of the packed files.
	version string
	// size counts bytes up to limit.
	size, limit int64
}

func newContents(limit int64) *contents {
	return &contents{files: map[string][]byte{}, links: map[string]string{}, limit: limit}
}

func (c *contents) add(name string, mode fs.FileMode, content io.Reader) error {
	name = cleanPath(name)
	if !fs.ValidPath(name) {
		return fmt.Errorf("it holds the path %.100q, which leads out of it", name)
	}
	if len(c.files)+len(c.links) >= maxFiles {
		return fmt.Errorf("it holds more than the limit of %d files", maxFiles)
	}
	data, err := io.ReadAll(io.LimitReader(content, c.limit-c.size+1))
	c.size += int64(len(data))
	switch {
	case c.size > c.limit:
		return tooLarge(c.limit)
	case err != nil:
		return errNoArchive
	case mode&fs.ModeSymlink != 0 && !path.IsAbs(string(data)):
		c.links[name] = path.Join(path.Dir(name), string(data))
	case mode.IsRegular():
		c.files[name] = data
	}
	return nil
}

func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

var errNoArchive = errors.New("it is not a whole zip or tar archive")

func (c *contents) addTar(stream io.Reader) error {
	// Headers take room too, and a stream may hold nothing else.
	bounded := &io.LimitedReader{R: stream, N: 2*c.limit + 1<<20}
	err := c.addEntries(source.WholeTar(bounded))
	if err != nil && bounded.N > 0 {
		return err
	}
	// Only its end shows whether a compressed stream was damaged.
	_, err = io.Copy(io.Discard, bounded)
	switch {
	case bounded.N == 0:
		return tooLarge(c.limit)
	case err != nil:
		return errNoArchive
	}
	return nil
}

func (c *contents) addEntries(archive *tar.Reader) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return errNoArchive
		}
		switch header.Typeflag {
		case tar.TypeReg:
			err = c.add(header.Name, 0, archive)
		case tar.TypeSymlink:
			err = c.add(header.Name, fs.ModeSymlink, strings.NewReader(header.Linkname))
		case tar.TypeLink:
			// A hard link names an earlier file, from the archive's root.
			data, isHeld := c.files[cleanPath(header.Linkname)]
			if isHeld {
				err = c.add(header.Name, 0, bytes.NewReader(data))
			}
		}
		if err != nil {
			return err
		}
	}
}

func (c *contents) addZip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return errNoArchive
	}
	for _, file := range archive.File {
		content, err := file.Open()
		if err != nil {
			return errNoArchive
		}
		err = errors.Join(c.add(file.Name, file.Mode(), content), content.Close())
		if err != nil {
			return err
		}
	}
	return nil
}

// unpack reads a zip archive, or a tar archive that is plain or compressed with gzip, bzip2 or xz.
func unpack(data []byte, limit int64) (*contents, error) {
	c := newContents(limit)
	var stream io.Reader = bytes.NewReader(data)
	var err error
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		return c, c.addZip(data)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		stream, err = gzip.NewReader(stream)
	case bytes.HasPrefix(data, []byte("BZh")):
		stream = bzip2.NewReader(stream)
	case bytes.HasPrefix(data, []byte("\xfd7zXZ")):
		stream, err = xz.NewReader(stream)
	}
	if err != nil {
		return nil, errNoArchive
	}
	return c, c.addTar(stream)
}

// copyLinks puts in each link's place what it leads to. One that leads outside or to a folder above it is dropped.
// A folder may itself hold links, so the rounds go on until one adds nothing.
func (c *contents) copyLinks() error {
	for range maxLinkRounds {
		names := slices.Sorted(maps.Keys(c.files))
		for _, link := range slices.Sorted(maps.Keys(c.links)) {
			err := c.copyLink(link, names)
			if err != nil {
				return err
			}
		}
		if len(c.files) == len(names) {
			break
		}
	}
	return nil
}

// copyLink copies those of the files, which are sorted, that a link leads to.
func (c *contents) copyLink(link string, names []string) error {
	target := c.links[link]
	if source.Within(link, target) {
		return nil
	}
	start, _ := slices.BinarySearch(names, target)
	for _, name := range names[start:] {
		below, hasPrefix := strings.CutPrefix(name, target)
		if !hasPrefix {
			break
		}
		_, isCopied := c.files[link+below]
		if isCopied || !source.Within(name, target) {
			continue
		}
		err := c.add(link+below, 0, bytes.NewReader(c.files[name]))
		if err != nil {
			return err
		}
	}
	return nil
}

// pack returns the cache's form of the files. With stripsTop their outermost folder is left out of their names.
func (c *contents) pack(stripsTop bool) ([]byte, error) {
	err := c.copyLinks()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		data := c.files[name]
		if stripsTop {
			name = name[strings.Index(name, "/")+1:]
		}
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write(data)
		}
		if err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.SetComment(c.version), archive.Close())
	return packed.Bytes(), err
}

// downloadArchive returns the cache's form of an archive on the web.
func (c *Cache) downloadArchive(ctx context.Context, r request, stripsTop bool) ([]byte, error) {
	got, err := c.download(ctx, r, c.options.MaxSize)
	if err != nil {
		return nil, err
	}
	files, err := unpack(got.body, c.options.MaxSize)
	if err != nil {
		return nil, err
	}
	return files.pack(stripsTop)
}
