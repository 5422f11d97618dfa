package fieldtables

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Before the API had controlPlaneEndpointsConfig, the provider sent the same settings under other
// names. The model of GKE is given the new spelling, and the plan shows the old one.

const (
	endpoints          = "controlPlaneEndpointsConfig"
	authorizedNetworks = endpoints + ".ipEndpointsConfig.authorizedNetworksConfig"
	privateEndpoint    = "privateClusterConfig.enablePrivateEndpoint"
	globalAccess       = "privateClusterConfig.masterGlobalAccessConfig"
)

func withPrivateClusterRequests(p *fieldengine.Profile) {
	p.Steps[stepIndex(p, endpoints)] = endpointStep("masterAuthorizedNetworksConfig", "desiredMasterAuthorizedNetworksConfig", func(j *job) any {
		return jsontree.Get(j.Sent, authorizedNetworks)
	})
	insertAfter(p, "allowNetAdmin",
		endpointStep(privateEndpoint, "desiredEnablePrivateEndpoint", func(j *job) any { return firstOf(jsontree.Get(j.After, privateEndpoint), false) }),
		endpointStep(globalAccess, "desiredPrivateClusterConfig", func(j *job) any {
			return jsontree.Object{"masterGlobalAccessConfig": firstOf(jsontree.Get(j.After, globalAccess), jsontree.Object{})}
		}))
	p.CreateWire = createPrivateCluster
	first := slices.IndexFunc(p.AfterCreate, func(s step) bool { return slices.Contains(s.On, "addonsConfig") })
	p.AfterCreate[first].On = append(p.AfterCreate[first].On, privateEndpoint)
	p.AfterCreate[first].Build = driverOffAndPrivateEndpoint
	validate := p.Validate
	p.Validate = func(j *job) *failure { return cmp.Or(validate(j), validateControlPlaneRange(j)) }
}

func endpointStep(on, key string, value func(*job) any) step {
	return by(sets(on, endpoints), func(j *job, s step) ([]write, *failure) {
		update := j.Set(s, endpoints, j.Value(s))
		return []write{{Request: update.Request, Wire: jsontree.Object{"update": jsontree.Object{key: jsontree.Clone(value(j))}}}}, nil
	})
}

func createPrivateCluster(body, config jsontree.Object) jsontree.Object {
	cluster := jsontree.Child(body, "cluster")
	cluster["masterAuthorizedNetworksConfig"] = jsontree.Get(cluster, authorizedNetworks)
	delete(cluster, endpoints)
	jsontree.Delete(cluster, "networkConfig.defaultEnablePrivateNodes")
	declared := jsontree.Child(config, "privateClusterConfig")
	if declared == nil {
		return body
	}
	private := jsontree.Object{"enablePrivateEndpoint": false, "enablePrivateNodes": false, "masterIpv4CidrBlock": ""}
	for key, value := range declared {
		if !jsontree.IsZero(value) || key == "masterGlobalAccessConfig" {
			private[key] = jsontree.Clone(value)
		}
	}
	if closesEndpointLater(config) {
		private["enablePrivateEndpoint"] = false
	}
	cluster["privateClusterConfig"] = private
	return body
}

// closesEndpointLater reports whether a cluster with public nodes asks for a private endpoint, which it cannot be created with.
func closesEndpointLater(config jsontree.Object) bool {
	private := config["privateClusterConfig"]
	isPublic := jsontree.IsZero(jsontree.Get(private, "enablePrivateNodes")) && jsontree.IsZero(jsontree.Get(private, "masterIpv4CidrBlock"))
	return isPublic && jsontree.Bool(config, privateEndpoint)
}

func driverOffAndPrivateEndpoint(j *job, s step) ([]write, *failure) {
	writes, _ := driverOffAndSubnets(j, s)
	if !closesEndpointLater(j.After) {
		return writes, nil
	}
	if writes == nil {
		writes = []write{{Request: gke.NewRequest(gke.UpdateCluster, j.Address, jsontree.Object{})}}
	}
	writes[0].Wire = jsontree.Clone(writes[0].Body)
	jsontree.Set(writes[0].Wire, "update.desiredEnablePrivateEndpoint", true)
	return writes, nil
}

func validateControlPlaneRange(j *job) *failure {
	const field = "privateClusterConfig.masterIpv4CidrBlock"
	private := j.After["privateClusterConfig"]
	if j.Before != nil || jsontree.HasUnknown(private) {
		return nil
	}
	hasPrivateNodes, hasRange := jsontree.Bool(private, "enablePrivateNodes"), jsontree.String(j.After, field) != ""
	needsNoRange := !jsontree.IsZero(j.After["enableAutopilot"]) || jsontree.String(private, "privateEndpointSubnetwork") != ""
	switch {
	case hasRange && !hasPrivateNodes:
		return &failure{Field: field, Message: "can only be set with private nodes in this release of the provider",
			Remedy: "Set enable_private_nodes, or remove the range."}
	case hasPrivateNodes && !hasRange && !needsNoRange:
		return &failure{Field: field, Message: "must be set for private nodes in this release of the provider",
			Remedy: "Give the control plane a /28 range, or raise the provider to 6.11."}
	}
	return nil
}
