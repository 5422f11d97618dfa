package kcc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/plan/ruleid"
	"github.com/gkeplan/gkeplan/internal/support/hint"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// outOfSight starts the text of the unknown that a reference to an object of no unit stands for.
const outOfSight = "out of sight: "

func (a *admitted) resolveReference(f *fieldengine.Field, ref jsontree.Object) any {
	if ref["external"] != nil {
		return ref["external"]
	}
	id := target(a.crd.References[f], ref, a.Object)
	if a.scope.objects[id] != nil {
		return a.scope.valueOf(a.scope.objects[id])
	}
	// A target that the change brings into sight is taken to have existed elsewhere, as it is.
	if head := a.scope.head; head != nil && head.objects[id] != nil && id.kind != clusterKind {
		return head.valueOf(head.objects[id])
	}
	isKnown := !jsontree.HasUnknown(ref)
	if isKnown {
		a.reportMissing(f.Source+".name", id)
	}
	fingerprint := id.kind + "/" + id.namespace + "/" + id.name
	switch {
	case id.kind == clusterKind:
		return ref["name"]
	case isKnown:
		return jsontree.Unknown(outOfSight + fingerprint)
	}
	return jsontree.Unknown(fingerprint)
}

// reportMissing reports a reference whose target the unit does not contain.
func (a *admitted) reportMissing(field string, id identity) {
	switch {
	case !isObjectName(id.name):
		a.reportImpossible(field, id)
	case a.scope.removed[id]:
		a.block(plan.Waiting, ruleid.MissingReference, field, "this change removes %s %q, so the object waits for it forever", id.kind, id.name).
			Remedy = "Keep the object that is referred to, or remove this one too."
	default:
		a.reportOutOfSight(field, id)
	}
}

func (a *admitted) reportImpossible(field string, id identity) {
	finding := a.block(plan.Waiting, ruleid.ImpossibleReference, field, "%s is %q, which no Kubernetes object can be named, so the object waits forever", field, id.name)
	looksExternal := strings.ContainsAny(id.name, "@/")
	switch {
	case id.kind == clusterKind:
		finding.Remedy = "Give the name of the ContainerCluster object, or the cluster's bare name under external."
	case !looksExternal:
		finding.Remedy = "Give the name of the " + id.kind + " object, or the resource's own name under external."
	case id.namespace != a.Namespace:
		finding.Remedy = "Put the value under external instead of name, and remove namespace."
	default:
		finding.Fix = &plan.Fix{Rename: "external"}
	}
}

func (a *admitted) reportOutOfSight(field string, id identity) {
	var near []string
	for _, other := range a.scope.byKind()[id.kind] {
		if other.namespace == id.namespace {
			near = append(near, other.name)
		} else if other.name == id.name {
			a.reportOtherNamespace(field, id, other.namespace)
			return
		}
	}
	meant := hint.Closest(id.name, near)
	switch {
	case meant != "":
		a.report(ruleid.MissingReference, field, "there is no %s %q in this unit; did you mean %q?", id.kind, id.name, meant)
	case id.kind == clusterKind && len(near) > 0:
		a.report(ruleid.MissingReference, field, "this unit declares clusters, but none named %q", id.name)
	default:
		a.report(ruleid.MissingReference, field, "%s %q is not in this unit, so it is taken to exist elsewhere", id.kind, id.name).Severity = plan.Info
	}
}

func (a *admitted) reportOtherNamespace(field string, id identity, namespace string) {
	if namespace == "" || id.namespace == "" {
		finding := a.report(ruleid.MissingReference, field, "%s %q is found only if the object that names no namespace is applied to %q",
			id.kind, id.name, id.namespace+namespace)
		finding.Severity, finding.Remedy = plan.Info, "Write the namespace into both objects."
		return
	}
	a.report(ruleid.MissingReference, field, "there is no %s %q in the namespace %q, but there is one in another", id.kind, id.name, id.namespace).
		Remedy = "If you mean that one, give the reference the namespace " + namespace + "."
}

// spell shows a reference whose target is out of sight as it was written, since its value is unknown.
func (c *crd) spell(f *fieldengine.Field, value any) any {
	kind := c.References[f]
	place, isOutOfSight := strings.CutPrefix(written(value), outOfSight+kind+"/")
	if kind == "" || !jsontree.IsUnknown(value) || !isOutOfSight {
		return value
	}
	namespace, name, _ := strings.Cut(place, "/")
	ref := jsontree.Object{"name": name}
	if namespace != "" {
		ref["namespace"] = namespace
	}
	return ref
}

// indexByKind lists the scope's objects of each kind, in order.
func (s *scope) indexByKind() map[string][]identity {
	index := map[string][]identity{}
	for id := range s.objects {
		index[id.kind] = append(index[id.kind], id)
	}
	for _, ids := range index {
		slices.SortFunc(ids, func(a, b identity) int {
			return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.namespace, b.namespace))
		})
	}
	return index
}

const computeAPI = "https://www.googleapis.com/compute/v1/"

// valueOf returns what a reference to an object stands for. If a part of that is unknown, so is the
// whole, with all the parts as its fingerprint.
func (s *scope) valueOf(object *krm.Object) any {
	parts := s.partsOf(object)
	var value strings.Builder
	for _, part := range parts {
		text, known := part.(string)
		if !known {
			return jsontree.Unknown(fmt.Sprintf("%s %#v", object.ID(), parts))
		}
		value.WriteString(text)
	}
	return value.String()
}

func (s *scope) partsOf(object *krm.Object) []any {
	name, region := resourceID(object), jsontree.Get(object.Value, "spec.region")
	var project any
	project, _ = s.projectOf(object)
	if project == "" {
		project = jsontree.Unknown(written(s.inherited(object, projectID)))
	}
	switch object.Kind {
	case "ComputeNetwork":
		return []any{computeAPI, "projects/", project, "/global/networks/", name}
	case "ComputeSubnetwork":
		return []any{computeAPI, "projects/", project, "/regions/", region, "/subnetworks/", name}
	case "ComputeResourcePolicy":
		return []any{computeAPI, "projects/", project, "/regions/", region, "/resourcePolicies/", name}
	case "IAMServiceAccount":
		return []any{name, "@", project, ".iam.gserviceaccount.com"}
	case "PubSubTopic":
		return []any{"projects/", project, "/topics/", name}
	case "KMSKeyRing":
		return []any{"projects/", project, "/locations/", jsontree.Get(object.Value, "spec.location"), "/keyRings/", name}
	case "KMSCryptoKey":
		return []any{s.keyRingOf(object), "/cryptoKeys/", name}
	case "SecretManagerSecretVersion":
		return []any{nil} // Secret Manager numbers the version
	}
	return []any{name}
}

func (s *scope) keyRingOf(key *krm.Object) any {
	ref := jsontree.Child(key.Value, "spec.keyRingRef")
	if ref["external"] != nil {
		return ref["external"]
	}
	id := target("KMSKeyRing", ref, key)
	if s.objects[id] == nil {
		return jsontree.Unknown(id.namespace + "/" + id.name)
	}
	return s.valueOf(s.objects[id])
}

// onCustomNetwork reports whether the unit declares a cluster's network, and in custom mode.
func (a *admitted) onCustomNetwork() bool {
	ref := jsontree.Child(a.spec(), "networkRef")
	if ref["name"] == nil || a.config == nil {
		return false
	}
	object := a.scope.objects[target("ComputeNetwork", ref, a.Object)]
	return object != nil && jsontree.Get(object.Value, "spec.autoCreateSubnetworks") == false
}

// subnet describes a cluster's subnetwork as Compute Engine would, if the unit declares it.
func (a *admitted) subnet() jsontree.Object {
	ref := jsontree.Child(a.spec(), "subnetworkRef")
	if ref["name"] == nil || a.config == nil {
		return nil
	}
	object := a.scope.objects[target("ComputeSubnetwork", ref, a.Object)]
	if object == nil {
		return nil
	}
	spec := object.Value["spec"]
	return jsontree.Object{"ipCidrRange": jsontree.Get(spec, "ipCidrRange"), "secondaryIpRanges": jsontree.Get(spec, "secondaryIpRange")}
}
