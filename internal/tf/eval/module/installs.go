package module

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// endpointOf marks a value that is made from the address of a cluster's API.
type endpointOf struct{ cluster *resource }

// endpointAttributes are those of a cluster that hold such an address.
var endpointAttributes = []string{"endpoint", "private_cluster_config", "control_plane_endpoints_config"}

// Installs evaluates what the root module applies to Kubernetes. It is called in place of Finish.
func (e *Evaluation) Installs() []tfconfig.Install {
	if e.top == nil {
		return nil
	}
	e.marksEndpoints = true
	installs := e.top.installs()
	if e.Meter.Fault != nil {
		return nil
	}
	return installs
}

func (s *scope) installs() []tfconfig.Install {
	var found []tfconfig.Install
	for _, b := range s.ofType["resource"] {
		if !slices.Contains(tfconfig.InstallTypes, b.Labels[0]) {
			continue
		}
		x := s.expand(b)
		for _, i := range x.instances {
			s.Meter.Grant(resourceSteps)
			found = append(found, i.install(x.unknown != nil))
		}
	}
	for _, call := range s.ofType["module"] {
		if s.callee(call).err != nil || s.expand(call).unknown != nil {
			continue
		}
		for _, i := range s.expand(call).instances {
			if s.Meter.Fault == nil && len(found) < maxResources {
				found = append(found, i.enter().installs()...)
			}
		}
	}
	return found
}

func (i *instance) install(isUncounted bool) tfconfig.Install {
	install := tfconfig.Install{
		Address: i.fullAddress(), Type: i.Labels[0], Position: syntax.Position(i.scope.own(i.TypeRange)),
		Cluster: i.provider().cluster(), IsUncounted: isUncounted,
	}
	if !i.scope.foreign {
		install.Positions = positions{}
	}
	install.Attributes = i.body().tree("", install.Positions)
	return install
}

// cluster returns what a Kubernetes or Helm provider talks to.
func (p *provider) cluster() string {
	setting := p.member
	// Helm's provider has the settings in a block, and from its version 3 in an object.
	if nested := value.Expand(p.member("kubernetes")); !nested.IsNull() {
		if value.IsSequence(nested) && len(value.Entries(nested)) > 0 {
			nested = value.Entries(nested)[0].Value
		}
		setting = func(name string) cty.Value {
			if member, found := value.Member(nested, name); found {
				return member
			}
			return value.Null()
		}
	}
	var clusters []string
	for mark := range setting("host").Marks() {
		if endpoint, isEndpoint := mark.(endpointOf); isEndpoint {
			clusters = append(clusters, endpoint.cluster.resourceName())
		}
	}
	slices.Sort(clusters)
	if len(slices.Compact(clusters)) == 1 {
		return clusters[0]
	}
	return plainText(setting("config_context"))
}

func (r *resource) resourceName() string {
	part := func(name string) string { return cmp.Or(plainText(r.attribute(name)), "{"+name+"}") }
	return fmt.Sprintf("projects/%s/locations/%s/clusters/%s", part("project"), part("location"), part("name"))
}

// plainText returns "" for what is unknown or sensitive.
func plainText(v cty.Value) string {
	if v.HasMark(value.Sensitive{}) {
		return ""
	}
	return value.KnownString(v)
}
