package fn

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// findDir returns the package's folder. kpt fn eval does not say, and runs the function in the user's own.
func (p *kptPackage) findDir(ctx context.Context, cfg *config.Config) (string, error) {
	if cfg.Path != "" || p.dir != "" || !p.hasPaths {
		return filepath.Clean(cmp.Or(cfg.Path, p.dir)), nil
	}
	here, err := source.Open(ctx, source.Options{})
	if err != nil {
		return "", err
	}
	defer here.Close()
	dirs := []string{here.WorkDir}
	if first := p.items[0].file; here.InRepository() {
		for _, found := range here.Head.Files(".", nil) {
			if dir, ok := strings.CutSuffix("./"+found.Name, "/"+first); ok && path.Clean(dir) != here.WorkDir {
				dirs = append(dirs, path.Clean(dir))
			}
		}
	}
	best, bestScore, tied := here.WorkDir, 0, false
	for _, dir := range dirs {
		switch score := p.likeness(here.Head, dir); {
		case score > bestScore:
			best, bestScore, tied = dir, score, false
		case score == bestScore && best != here.WorkDir:
			tied = true
		}
	}
	if tied {
		return "", errors.New("several folders hold these items: name the package's with path in the function's config")
	}
	return here.DiskPath(best), nil
}

// likeness is higher the more of the items a folder holds, and the more exactly.
func (p *kptPackage) likeness(files *source.Tree, dir string) (score int) {
	parsed := map[string][]document{}
	for _, it := range p.items {
		if _, ok := parsed[it.file]; !ok {
			data, _ := files.Read(path.Join(dir, it.file))
			parsed[it.file] = documents(data)
		}
		if real, ok := it.among(parsed[it.file]); ok {
			score++
			for _, field := range []string{"metadata.name", "metadata.namespace", "metadata.labels", "spec", "data"} {
				if jsontree.Equal(jsontree.Get(real.value, field), jsontree.Get(it.value, field)) {
					score++
				}
			}
		}
	}
	return score
}
