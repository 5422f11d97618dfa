package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// Find reads the given file or, if that is "", the nearest .gkeplan.yaml at or above the head's paths.
// With neither, it returns an empty config. It also reads the config that the base had in its place.
func Find(pair *source.Pair, file string) (*Config, error) {
	c, err := nearest(pair.Head, pair.Scope())
	if file != "" {
		c, err = readNamed(pair, file)
	}
	if err != nil {
		return nil, err
	}
	isOutside := file != "" && c.Name == "" // and so that of both revisions
	if pair.Base == nil || isOutside {
		return c, nil
	}
	old, err := nearest(pair.Base, pair.Scope())
	if file != "" && pair.Base.IsFile(c.Name) {
		old, err = readFrom(pair.Base, c.Name)
	}
	if err != nil {
		old = &Config{} // one that cannot be read stated nothing
	}
	c.Succeed(old)
	return c, nil
}

func readFrom(tree *source.Tree, name string) (*Config, error) {
	data, err := tree.Read(name)
	c, err := parseIn(path.Dir(name), tree.Display(name), data, err)
	if err == nil {
		c.Name = name
	}
	return c, err
}

func nearest(tree *source.Tree, dir string) (*Config, error) {
	for ; ; dir = path.Dir(dir) {
		for _, base := range []string{".gkeplan.yaml", ".gkeplan.yml"} {
			c, err := readFrom(tree, path.Join(dir, base))
			if !errors.Is(err, fs.ErrNotExist) {
				return c, err
			}
		}
		if dir == "." {
			return &Config{}, nil
		}
	}
}

func readNamed(pair *source.Pair, file string) (*Config, error) {
	name := pair.Name(file)
	if name == "" {
		data, err := pair.ReadFile(file)
		return parseIn(pair.WorkDir, file, data, err)
	}
	data, err := pair.Head.Read(name)
	if errors.Is(err, fs.ErrNotExist) { // it need not be staged
		data, err = pair.ReadFile(file)
		return parseIn(path.Dir(name), file, data, err)
	}
	c, err := parseIn(path.Dir(name), file, data, err)
	if err == nil {
		c.Name = name
	}
	return c, err
}

func parseIn(dir, file string, data []byte, readErr error) (*Config, error) {
	if readErr != nil {
		return nil, fmt.Errorf("cannot read the config %s: %w", file, readErr)
	}
	c, err := Parse(file, data)
	if err == nil {
		c.Dir = dir
	}
	return c, err
}

// local returns a name as the config's globs see it, and false if it lies outside their folder.
func (c *Config) local(name string) (string, bool) {
	dir := cmp.Or(c.Dir, ".")
	return source.Relative(dir, name), source.Within(name, dir)
}
