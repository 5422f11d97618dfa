package fieldtables

import (
	"maps"
	"slices"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/gke"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// How earlier releases differ from the newest in what they send, which no schema or plan shows. The
// rows follow the provider's source back to 6.0. A step needs no row for the releases that lack its field.

// era changes a profile in some releases.
type era struct {
	span  string
	apply edit
}

type edit = func(*fieldengine.Profile)

const (
	dnsEndpoint = "controlPlaneEndpointsConfig.dnsEndpointConfig."
	cpuQuota    = "nodeConfig.kubeletConfig.cpuCfsQuota"
)

func poolHistory() []era {
	return []era{
		{"until 6.11", withoutStep("nodeConfig.containerdConfig")},
		{"until 7.6", withStep(orEmptyObject(withID("kubeletConfig")))},
		{"until 7.6", alwaysSending(cpuQuota)},
		{"until 7.41", withStep(sets("nodeConfig.imageType", "config.imageType"))},
		{"until 7.41", withStep(on(customImage, imageOnPool))},
	}
}

func clusterHistory() []era {
	cilium := sets("enableCiliumClusterwideNetworkPolicy", "networkConfig.enableCiliumClusterwideNetworkPolicy")
	return []era{
		{"until 5.0", withLegacyBinaryAuthorization},
		{"until 6.7", withStep(cilium)},
		{"until 6.10", withDefaultPoolSteps(by(sets("nodeConfig.imageType", "nodeConfig.imageType"), imageOfUnnamedPool))},
		{"since 5.44 until 6.0, since 6.2 until 6.5", after("nodeConfig.imageType", readOnlyPortOfDefaultPool())},
		{"since 5.44.1 until 6.0, since 6.4 until 6.10", before("notificationConfig", by(orEmptyObject(same("nodeConfig.gcfsConfig")), onDefaultPool))},
		{"since 6.5 until 6.10", after("nodeConfig.imageType", by(orEmptyObject(same("nodeConfig.kubeletConfig")), onDefaultPool))},
		{"until 6.11", withPrivateClusterRequests},
		{"until 6.15", moving("maintenancePolicy", "defaultSnatStatus")},
		{"since 6.4 until 6.18", creatingWithoutFalse(poolDefaults + "nodeKubeletConfig.insecureKubeletReadonlyPortEnabled")},
		{"until 6.38", neverSending("podAutoscaling")},
		{"until 6.48", withoutStep("userManagedKeysConfig")},
		{"until 7.6", alwaysSending(cpuQuota)},
		{"until 7.9", withoutFalse(dnsEndpoint+"enableK8sTokensViaDns", dnsEndpoint+"enableK8sCertsViaDns")},
		{"since 7.9 until 7.29", withoutFalse(dnsEndpoint+"enableK8sTokensViaDns", dnsEndpoint+"allowExternalTraffic")},
		{"until 7.13", creatingWithout(provisionedLinux)},
		{"until 7.18", func(p *fieldengine.Profile) { p.Root.Find("clusterAutoscaling").Reading(withoutIdleProvisioning) }},
		{"until 7.19", withStep(sets("clusterAutoscaling", "autoscaling"))},
	}
}

func stepIndex(p *fieldengine.Profile, on string) int {
	return slices.IndexFunc(p.Steps, func(s step) bool { return slices.Contains(s.On, on) })
}

func insertAfter(p *fieldengine.Profile, on string, steps ...step) {
	p.Steps = slices.Insert(p.Steps, stepIndex(p, on)+1, steps...)
}

func after(on string, s step) edit { return func(p *fieldengine.Profile) { insertAfter(p, on, s) } }

func before(on string, s step) edit {
	return func(p *fieldengine.Profile) { p.Steps = slices.Insert(p.Steps, stepIndex(p, on), s) }
}

// withStep puts a step in place of the one that the same field sets off.
func withStep(s step) edit {
	return func(p *fieldengine.Profile) { p.Steps[stepIndex(p, s.On[0])] = s }
}

func withoutStep(on string) edit {
	return func(p *fieldengine.Profile) {
		index := stepIndex(p, on)
		p.Steps = slices.Delete(p.Steps, index, index+1)
	}
}

// moving takes one field's step right after another's.
func moving(on, behind string) edit {
	return func(p *fieldengine.Profile) {
		moved := p.Steps[stepIndex(p, on)]
		withoutStep(on)(p)
		insertAfter(p, behind, moved)
	}
}

func alwaysSending(path string) edit {
	return func(p *fieldengine.Profile) {
		f := p.Root.Find(path)
		f.Traits = f.Traits&^sendIfSet | sendZero
	}
}

// neverSending is for a field that the provider accepts and reads back, but puts in no request.
func neverSending(path string) edit {
	return func(p *fieldengine.Profile) {
		gain(p.Root, unsent, path)
		withoutStep(path)(p)
	}
}

func dropFalse(object jsontree.Object, paths []string) {
	for _, path := range paths {
		if jsontree.Get(object, path) == false {
			jsontree.Delete(object, path)
		}
	}
}

// withoutFalse leaves API paths out of every request while they are false.
func withoutFalse(paths ...string) edit {
	return func(p *fieldengine.Profile) {
		finish := p.Finish
		p.Finish = func(object, config jsontree.Object, address gke.Address) {
			finish(object, config, address)
			dropFalse(object, paths)
		}
	}
}

func creatingWithoutFalse(paths ...string) edit {
	return amendingCreate(func(object jsontree.Object) { dropFalse(object, paths) })
}

func creatingWithout(path string) edit {
	return amendingCreate(func(object jsontree.Object) { jsontree.Delete(object, path) })
}

func amendingCreate(amend func(jsontree.Object)) edit {
	return func(p *fieldengine.Profile) {
		first := p.AmendCreate
		p.AmendCreate = func(object jsontree.Object) {
			first(object)
			amend(object)
		}
	}
}

// withDefaultPoolSteps takes the place of handing a cluster's whole node_config to the pool's steps.
func withDefaultPoolSteps(s step) edit {
	return func(p *fieldengine.Profile) { p.Steps[stepIndex(p, "nodeConfig")] = s }
}

func readOnlyPortOfDefaultPool() step {
	const port = "insecureKubeletReadonlyPortEnabled"
	return by(sets("nodeConfig.kubeletConfig."+port, "nodeConfig.kubeletConfig"), func(j *job, s step) ([]write, *failure) {
		writes, _ := onDefaultPool(j, s)
		writes[0].Body["kubeletConfig"] = jsontree.Object{port: firstOf(jsontree.Get(j.Value(s), port), false)}
		return writes, nil
	})
}

// withLegacyBinaryAuthorization has two spellings of one switch, of which the provider reads back the one in use.
func withLegacyBinaryAuthorization(p *fieldengine.Profile) {
	const legacy = "enableBinaryAuthorization"
	before("binaryAuthorization", by(sets(legacy, "binaryAuthorization"), legacyBinaryAuthorization))(p)
	p.Root.Find(legacy).SameIf(func(_, _ any, config jsontree.Object) bool { return config["binaryAuthorization"] != nil })
	p.Root.Find("binaryAuthorization").SameIf(func(old, next any, config jsontree.Object) bool {
		return next == nil && config[legacy] != nil || removedUnlessEnabled(old, next, config)
	})
}

// imageOnPool sends a custom image to the pool, where later releases send it to the cluster.
func imageOnPool(j *job, _ step) ([]write, *failure) {
	fields := jsontree.Object{"name": j.Address.Pool}
	maps.Copy(fields, jsontree.Child(j.Sent, "config.nodeImageConfig"))
	return []write{{Request: gke.NewRequest(gke.UpdateNodePool, j.Address, fields)}}, nil
}
