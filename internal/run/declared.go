package run

import (
	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Declared reads the objects and the Terraform of open files, as a plan does.
func Declared(pair *source.Pair, cfg *config.Config, options Options) (*unit.Change, error) {
	in, err := read(pair, cfg, options)
	if err != nil {
		return nil, err
	}
	return in.change, nil
}

// Bindings says on which clusters the head's workloads run.
func Bindings(pair *source.Pair, cfg *config.Config, options Options) ([]plan.Binding, error) {
	in, err := read(pair, cfg, options)
	if err != nil {
		return nil, err
	}
	return in.bindings(), nil
}
