package workloads

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

const (
	claimTemplates = "spec.volumeClaimTemplates"

	diskDriver       = "pd.csi.storage.gke.io"
	inTreeDiskDriver = "kubernetes.io/gce-pd"
	filestoreDriver  = "filestore.csi.storage.gke.io"
)

// volume is what is known of one of a Pod's volumes.
type volume struct {
	// name is the volume's, and field is where the workload has it.
	name, field string
	storage
	// nodes says which nodes can reach it, or is nil.
	nodes *corev1.NodeSelector
}

// storage is what a class makes. Its parts are "" where they are not known.
type storage struct{ class, driver, diskType string }

// builtInClasses are those that GKE installs.
var builtInClasses = []storage{
	{"standard", inTreeDiskDriver, "pd-standard"},
	{"standard-rwo", diskDriver, "pd-balanced"},
	{"premium-rwo", diskDriver, "pd-ssd"},
	{"standard-rwx", filestoreDriver, ""},
	{"premium-rwx", filestoreDriver, ""},
	{"zonal-rwx", filestoreDriver, ""},
	{"enterprise-rwx", filestoreDriver, ""},
	{"enterprise-multishare-rwx", filestoreDriver, ""},
}

const gkeDefaultClass = "standard-rwo"

func (w *workload) claimNames() []string {
	var names []string
	for _, written := range jsontree.List(w.get("volumes"), "") {
		if name := jsontree.String(written, "persistentVolumeClaim.claimName"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// volumesOf leaves out those of which nothing is known.
func (r *Residents) volumesOf(w *workload) []volume {
	var volumes []volume
	add := func(v volume, name, field string) {
		v.name, v.field = name, field
		volumes = append(volumes, v)
	}
	for i, written := range jsontree.List(w.get("volumes"), "") {
		name, field := jsontree.String(written, "name"), w.field(fmt.Sprintf("volumes[%d]", i))
		claim := r.find("PersistentVolumeClaim", w.Namespace, jsontree.String(written, "persistentVolumeClaim.claimName"))
		switch {
		case claim != nil:
			add(r.claimed(claim.Value), name, field)
		case jsontree.Get(written, "ephemeral") != nil:
			add(r.claimed(jsontree.Get(written, "ephemeral.volumeClaimTemplate")), name, field)
		case jsontree.Get(written, "csi") != nil:
			add(volume{storage: storage{driver: jsontree.String(written, "csi.driver")}}, name, field)
		}
	}
	for i, claim := range jsontree.List(w.Value, claimTemplates) {
		add(r.claimed(claim), jsontree.String(claim, "metadata.name"), fmt.Sprintf("%s[%d].spec.storageClassName", claimTemplates, i))
	}
	return volumes
}

// claimed returns the volume that a claim gets.
func (r *Residents) claimed(claim any) volume {
	if jsontree.Get(claim, "spec.volumeName") != nil {
		return existing(r.find("PersistentVolume", "", jsontree.String(claim, "spec.volumeName")))
	}
	for _, o := range r.byKind["PersistentVolume"] {
		name := jsontree.String(o.Value, "spec.claimRef.name")
		if name != "" && name == jsontree.String(claim, "metadata.name") {
			return existing(o)
		}
	}
	class := jsontree.Get(claim, "spec.storageClassName")
	if older := jsontree.Child(claim, "metadata.annotations")["volume.beta.kubernetes.io/storage-class"]; older != nil {
		class = older
	}
	if class == nil {
		class = r.defaultClass()
	}
	return r.provisioned(jsontree.String(class, ""))
}

// existing describes a PersistentVolume, which may be nil.
func existing(o *krm.Object) volume {
	if o == nil {
		return volume{}
	}
	v := volume{storage: storage{driver: jsontree.String(o.Value, "spec.csi.driver")}}
	required, nodes := jsontree.Get(o.Value, "spec.nodeAffinity.required"), &corev1.NodeSelector{}
	if required != nil && isPlain(required) && decode(required, nodes) == nil {
		v.nodes = nodes
	}
	return v
}

func isDefaultClass(o *krm.Object) bool {
	return o.Annotation("storageclass.kubernetes.io/is-default-class") == "true"
}

func (r *Residents) defaultClass() string {
	classes := r.byKind["StorageClass"]
	if i := slices.IndexFunc(classes, isDefaultClass); i >= 0 {
		return classes[i].Name
	}
	return gkeDefaultClass
}

// provisioned describes a volume that a class makes.
func (r *Residents) provisioned(class string) volume {
	o := r.find("StorageClass", "", class)
	if o == nil {
		if i := slices.IndexFunc(builtInClasses, func(s storage) bool { return s.class == class }); i >= 0 {
			return volume{storage: builtInClasses[i]}
		}
		return volume{}
	}
	v := volume{storage: storage{class: class, driver: jsontree.String(o.Value, "provisioner")}, nodes: allowedNodes(o)}
	makesDisks := v.driver == diskDriver || v.driver == inTreeDiskDriver
	if makesDisks && isPlain(o.Value["parameters"]) {
		v.diskType = cmp.Or(jsontree.String(o.Value, "parameters.type"), "pd-standard")
	}
	return v
}

// allowedNodes turns a class's topologies into a selector of nodes.
func allowedNodes(class *krm.Object) *corev1.NodeSelector {
	written := class.Value["allowedTopologies"]
	var topologies []corev1.TopologySelectorTerm
	if !isPlain(written) || decode(written, &topologies) != nil || len(topologies) == 0 {
		return nil
	}
	nodes := &corev1.NodeSelector{}
	for _, topology := range topologies {
		var term corev1.NodeSelectorTerm
		for _, label := range topology.MatchLabelExpressions {
			requirement := corev1.NodeSelectorRequirement{Key: label.Key, Operator: corev1.NodeSelectorOpIn, Values: label.Values}
			term.MatchExpressions = append(term.MatchExpressions, requirement)
		}
		nodes.NodeSelectorTerms = append(nodes.NodeSelectorTerms, term)
	}
	return nodes
}
