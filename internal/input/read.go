// Package input turns files at two revisions into units of rendered objects, and accounts for every file
// that differs.
package input

import (
	"cmp"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/coverage"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/unit/pairing"
)

// Options are what reading needs besides the files.
type Options struct {
	Config *config.Config
	// Short renders only what the change can reach.
	Short bool
	// ObjectsOnly leaves out Terraform.
	ObjectsOnly bool
	// AsPackage reads the files as kpt and kustomize do: it follows no sync and renders no chart by itself.
	AsPackage bool
	// Survey fills Change.PassedOver.
	Survey bool
	Remote *fetch.Cache
	// WorkTree is set where the head is Git's index, which lacks what tools install.
	WorkTree *source.Tree

	leavesFilesLoose bool
}

// Objects reads a package's Kubernetes objects, as the function does. The config may be nil.
func Objects(pair *source.Pair, cfg *config.Config) (*unit.Change, error) {
	return Read(pair, Options{Config: cfg, ObjectsOnly: true, AsPackage: true})
}

// Files is Objects for files that are held in memory. A nil base means that there is none.
func Files(base, head map[string][]byte, cfg *config.Config) (*unit.Change, error) {
	return Objects(source.Memory(base, head), cfg)
}

// Read renders both revisions. Faults in files are findings; the error is for input beyond the limits, or an interrupt.
func Read(pair *source.Pair, options Options) (*unit.Change, error) {
	change, _, err := ReadWithWorkloads(pair, options)
	return change, err
}

// ReadWithWorkloads also returns a way to the workloads.
func ReadWithWorkloads(pair *source.Pair, options Options) (*unit.Change, *Workloads, error) {
	cfg := cmp.Or(options.Config, &config.Config{})
	oldConfig := cfg.AtBase()
	c := compare(pair, oldConfig, cfg)
	c.Remote, c.WorkTree = options.Remote, cmp.Or(options.WorkTree, pair.Head)

	found := discover(c, options)
	paired := pairing.Render(c, found, options.Short)
	if options.Short && paired.ReachesFurther() {
		paired = pairing.Render(c, found, false)
	}
	if err := c.Budget().Stopped(); err != nil {
		return nil, nil, err
	}
	change := paired.Change()
	change.Short, change.Coverage.Resolved = options.Short, c.Remote.Resolved()
	if options.Short {
		change.Widen = func(also unit.Reach) (*unit.Change, error) {
			c.Also = also
			wider := pairing.Render(c, found, true).Change()
			wider.Short, wider.Sharing = true, also.Sharing
			return wider, c.Budget().Stopped()
		}
	}

	ledger := coverage.New(c, paired.Readers(), oldConfig, cfg)
	ledger.Settle(change)
	if options.Survey {
		change.PassedOver = ledger.PassedOver()
	}
	return change, &Workloads{c, found}, c.Budget().Stopped()
}

// compare opens both revisions under the head's config, but for its units, of which each keeps its own.
func compare(pair *source.Pair, oldConfig, cfg *config.Config) *unit.Comparison {
	before := *cfg
	before.Units = oldConfig.WithUnitsOf(cfg).Units
	return unit.Compare(pair, &before, cfg.WithUnitsOf(oldConfig), interests)
}
