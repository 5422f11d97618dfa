package workloads

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// addon is a part of GKE that objects rely on.
type addon struct {
	name string
	// path is its setting in the cluster, and isOn reads the value there.
	path string
	isOn func(value any) bool
	// users finds what relies on it, and loss says what becomes of each.
	users func(*side) []*krm.Object
	loss  string
}

func isTrue(value any) bool    { return value == true }
func isNotTrue(value any) bool { return value != true }

func driverAddon(name, path, driver string) addon {
	return addon{name, path, isTrue, mounting(driver), "cannot start new Pods"}
}

var addons = []addon{
	driverAddon("the Persistent Disk driver", "addonsConfig.gcePersistentDiskCsiDriverConfig.enabled", diskDriver),
	driverAddon("the Filestore driver", "addonsConfig.gcpFilestoreCsiDriverConfig.enabled", filestoreDriver),
	driverAddon("the Cloud Storage driver", "addonsConfig.gcsFuseCsiDriverConfig.enabled", "gcsfuse.csi.storage.gke.io"),
	driverAddon("the Parallelstore driver", "addonsConfig.parallelstoreCsiDriverConfig.enabled", "parallelstore.csi.storage.gke.io"),
	driverAddon("the Lustre driver", "addonsConfig.lustreCsiDriverConfig.enabled", "lustre.csi.storage.gke.io"),
	driverAddon("the Secret Manager driver", "secretManagerConfig.enabled", "secrets-store-gke.csi.k8s.io"),
	{"HTTP load balancing", "addonsConfig.httpLoadBalancing.disabled", isNotTrue, loadBalancers, "is no longer served"},
	{"network policy", "networkPolicy.enabled", isTrue, enforcedPolicies, "has no effect"},
	{"the Gateway API", "networkConfig.gatewayApiConfig.channel", isChannel, gateways, "is no longer served"},
	{"managed Prometheus", "monitoringConfig.managedPrometheusConfig.enabled", isTrue, monitorings, "is no longer scraped"},
}

func isChannel(value any) bool { return value == "CHANNEL_STANDARD" || value == "CHANNEL_EXPERIMENTAL" }

// lostAddons finds the objects that rely on an add-on which the change turns off.
func (c *Change) lostAddons() []Harm {
	if c.before.cluster == nil {
		return nil
	}
	var harms []Harm
	for _, a := range addons {
		before, after := jsontree.Get(c.before.cluster.Object, a.path), jsontree.Get(c.after.cluster.Object, a.path)
		if !a.isOn(before) || a.isOn(after) || jsontree.IsUnknown(after) {
			continue
		}
		for _, o := range a.users(c.after) {
			message := fmt.Sprintf("%s %s, since the change turns off %s", nameOf(o), a.loss, a.name)
			harms = append(harms, Harm{Rule: ruleid.AddonInUse, Object: o, Position: o.Position, Message: message})
		}
	}
	return harms
}

func mounting(driver string) func(*side) []*krm.Object {
	return func(s *side) []*krm.Object {
		var users []*krm.Object
		for _, w := range s.running {
			if slices.ContainsFunc(s.volumesOf(w), func(v volume) bool { return v.driver == driver }) {
				users = append(users, w.Object)
			}
		}
		return users
	}
}

func loadBalancers(s *side) []*krm.Object {
	ingresses := slices.DeleteFunc(slices.Clone(s.byKind["Ingress"]), func(o *krm.Object) bool {
		class := jsontree.Child(o.Value, "metadata.annotations")["kubernetes.io/ingress.class"]
		if class == nil {
			class = jsontree.Get(o.Value, "spec.ingressClassName")
		}
		return class != nil && class != "gce" && class != "gce-internal"
	})
	return append(ingresses, gateways(s)...)
}

func gateways(s *side) []*krm.Object {
	return slices.DeleteFunc(slices.Clone(s.byKind["Gateway"]), func(o *krm.Object) bool {
		return !strings.HasPrefix(jsontree.String(o.Value, "spec.gatewayClassName"), "gke-")
	})
}

// enforcedPolicies returns none under Dataplane V2, which enforces them by itself.
func enforcedPolicies(s *side) []*krm.Object {
	datapath := jsontree.Get(s.cluster.Object, "networkConfig.datapathProvider")
	if datapath == "ADVANCED_DATAPATH" || jsontree.IsUnknown(datapath) {
		return nil
	}
	return s.byKind["NetworkPolicy"]
}

func monitorings(s *side) []*krm.Object {
	return slices.Concat(s.byKind["PodMonitoring"], s.byKind["ClusterPodMonitoring"])
}
