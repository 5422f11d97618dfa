package run

import (
	"github.com/gkeplan/gkeplan/internal/controller/kcc"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/gke/live"
	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/simulate"
)

// controllers lists every controller.
func (in *job) controllers() []simulate.Controller {
	return []simulate.Controller{
		kcc.Controller{},
		in.terraform,
	}
}

// Fields describes every field of every controller.
func Fields() []simulate.FieldFacts {
	var all []simulate.FieldFacts
	for _, controller := range (&job{}).controllers() {
		all = append(all, controller.Fields()...)
	}
	return all
}

// work hands the change to every controller. state may be nil.
func (in *job) work(state *gke.Live) rulekit.Work {
	return simulate.Work(in.deployed(), state, in.controllers()...)
}

// targets lists the clusters whose live state the controllers would look for.
func (in *job) targets() []live.Target {
	var targets []live.Target
	indexes := map[gke.Address]int{}
	for _, controller := range in.controllers() {
		for _, address := range simulate.Clusters(in.deployed(), controller) {
			index, listed := indexes[address]
			if !listed {
				index = len(targets)
				indexes[address] = index
				targets = append(targets, live.Target{Address: address})
			}
			// The beta API's answer serves every controller.
			targets[index].Beta = targets[index].Beta || controller.Traits().Beta
		}
	}
	return targets
}
