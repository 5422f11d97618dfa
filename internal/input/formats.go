package input

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/kcc"
	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/gitops/argo"
	"github.com/gkeplan/gkeplan/internal/gitops/configsync"
	"github.com/gkeplan/gkeplan/internal/gitops/flux"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/pipeline"
	"github.com/gkeplan/gkeplan/internal/render/helm"
	"github.com/gkeplan/gkeplan/internal/render/helmfile"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/render/plain"
	"github.com/gkeplan/gkeplan/internal/tf/roots"
	"github.com/gkeplan/gkeplan/internal/unit"
	"github.com/gkeplan/gkeplan/internal/unit/pairing"
	"github.com/gkeplan/gkeplan/internal/workloads"
	"github.com/gkeplan/gkeplan/internal/workloads/binding"
)

// interests are the kinds of Kubernetes object that every plan reads, as their readers declare them.
var interests = krm.NewInterests(kcc.Interests, gitops.Interests, pipeline.Interests, signs.Interests, []*krm.Interest{workloads.Mark, binding.Mark})

// format is one kind of source.
type format struct {
	new func(*unit.Comparison) unit.Renderer
	// inPackages means that kpt or kustomize reads it too, and so the function does.
	inPackages bool
	// gathersFiles means that its units are only loose files, which need not go to one cluster.
	gathersFiles bool
}

// kubernetesFormats take their turns in this order. Each sees the units of those before it and the files
// that these read. What none takes is left to package plain.
var kubernetesFormats = []format{
	{new: helm.NewDeclared},
	{new: helmfile.New},
	{new: kustomize.New, inPackages: true},
	{new: helm.New},
	{new: configsync.NewHierarchies},
	{new: gitops.Following(flux.Follow, argo.Follow, configsync.Follow)},
	{new: plain.NewDeclared, inPackages: true, gathersFiles: true},
	{new: kpt.New, inPackages: true, gathersFiles: true},
}

// terraformFormats take no file from the others, since a manifest that Terraform reads is still one.
var terraformFormats = []format{
	{new: roots.New},
}

// discover finds the units at both revisions.
func discover(c *unit.Comparison, options Options) pairing.Found {
	found := pairing.Found{Kubernetes: map[*unit.Revision][]*unit.Unit{}, Terraform: map[*unit.Revision][]*unit.Unit{}}
	c.Scan()
	for _, each := range kubernetesFormats {
		if options.AsPackage && !each.inPackages || options.leavesFilesLoose && each.gathersFiles {
			continue
		}
		for r, units := range unitsOf(c, each) {
			r.Take(units)
		}
	}
	for _, r := range c.Revisions() {
		found.Kubernetes[r] = slices.DeleteFunc(slices.Clone(r.Found), r.GivesWay)
	}
	if options.ObjectsOnly {
		return found
	}
	for _, each := range terraformFormats {
		for r, units := range unitsOf(c, each) {
			found.Terraform[r] = append(found.Terraform[r], units...)
		}
	}
	return found
}

func unitsOf(c *unit.Comparison, f format) map[*unit.Revision][]*unit.Unit {
	renderer, units := f.new(c), map[*unit.Revision][]*unit.Unit{}
	for _, r := range c.Revisions() {
		units[r] = renderer.Units(r)
	}
	return units
}
