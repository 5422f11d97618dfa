package run

import (
	"context"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/input"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// open finds the files. The caller must close the pair.
func (o Options) open(ctx context.Context) (*source.Pair, error) {
	return source.Open(ctx, source.Options{Dir: o.Dir, Paths: o.Paths, Stdin: o.Stdin, Base: o.Base, ExactBase: o.ExactBase, Staged: o.Staged})
}

// workTree returns the files on disk where the pair's head is not they, and else nil.
func workTree(pair *source.Pair) *source.Tree {
	if !pair.HeadIsStored() {
		return nil
	}
	return pair.WorkTree()
}

// Everything returns the head's units, which render objects of every kind.
func Everything(pair *source.Pair, cfg *config.Config, options Options) []*unit.Unit {
	in := &job{Options: options, pair: pair, config: cfg}
	return input.Everything(pair, input.Options{Config: cfg, Remote: in.remote()})
}
