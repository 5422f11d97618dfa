package kcc

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

const (
	groupSuffix      = ".cnrm.cloud.google.com/"
	containerVersion = "container" + groupSuffix + "v1beta1"
)

// Interests are the kinds that Config Connector's plan reads.
var Interests = []*krm.Interest{
	planned("ContainerCluster", "metadata.name", "spec.resourceID"),
	planned("ContainerNodePool", "spec.clusterRef.name", "spec.clusterRef.external"),
	{Role: krm.GKE, Marker: krm.Words("container" + groupSuffix + "v")},
	// Any other kind of this group may be a cluster or a pool that is misspelt.
	{APIVersion: "container" + groupSuffix + "*", Kind: "*", Role: krm.Context, Checked: true},
	{APIVersion: "core" + groupSuffix + "*", Kind: "ConfigConnector", Role: krm.Context, ClusterScoped: true},
	operatorSettings, namespaces, ofProjects, newerPolicies, otherResources, releaseCarriers,
	{APIVersion: "apps/*", Kind: "StatefulSet", Names: carrierNames("StatefulSet"), Role: krm.Context},
}

var (
	namespaces = &krm.Interest{
		APIVersion: "v1", Kind: "Namespace", Role: krm.Context, Marker: krm.KindKey("Namespace"), ClusterScoped: true, Needs: projectNeeds,
	}

	operatorSettings = &krm.Interest{
		APIVersion: "core" + groupSuffix + "*", Kind: "*", Role: krm.Context, Marker: krm.Words("core" + groupSuffix + "v"),
		Served: []string{"core" + groupSuffix + "v1beta1"},
	}
	// releaseCarriers marks the files of every object that states Config Connector's release, whatever its kind.
	releaseCarriers = &krm.Interest{
		APIVersion: "apiextensions.k8s.io/*", Kind: crdKind, Names: carrierNames(crdKind), Role: krm.Context, ClusterScoped: true,
		Marker: krm.Words(versionAnnotation, operatorVersionAnnotation),
	}
	otherResources = &krm.Interest{
		APIVersion: "*" + groupSuffix + "*", Kind: "*", Role: krm.Context, Marker: namesAnotherGroup,
		Served: []string{"compute" + groupSuffix + "v1beta1", "iam" + groupSuffix + "v1beta1"},
	}
)

// planned covers a kind under any apiVersion, so that a slip there is reported and is no deletion.
func planned(kind string, clusterFields ...string) *krm.Interest {
	clusterNames := func(o *krm.Object) (names []string) {
		for _, field := range clusterFields {
			if name := jsontree.String(o.Value, field); name != "" {
				names = append(names, path.Base(name))
			}
		}
		return names
	}
	return &krm.Interest{
		Kind: kind, Role: krm.GKE, Marker: krm.Words(kind), Checked: true, Served: []string{containerVersion, containerVersion + "/" + kind},
		Needs: needsOf, Outline: outlineOf, ClusterNames: clusterNames, TakesCapitals: takesCapitals,
	}
}

// namesAnotherGroup finds Config Connector's API groups other than those of GKE and of the operator.
func namesAnotherGroup(text []byte) bool {
	for {
		before, after, found := bytes.Cut(text, []byte(groupSuffix+"v"))
		if !found {
			return false
		}
		if !bytes.HasSuffix(before, []byte("container")) && !bytes.HasSuffix(before, []byte("core")) {
			return true
		}
		text = after
	}
}

func needsOf(o *krm.Object) []krm.Ref {
	needs := []krm.Ref{
		{Name: "configconnector.core.cnrm.cloud.google.com", In: operatorSettings},
		{Namespace: o.Namespace, Name: "configconnectorcontext.core.cnrm.cloud.google.com", In: operatorSettings},
	}
	if o.Namespace != "" {
		needs = append(needs, krm.Ref{Name: o.Namespace, In: namespaces})
	}
	for _, carrier := range carriers {
		needs = append(needs, krm.Ref{Namespace: carrier.namespace, Name: carrier.name, In: releaseCarriers})
	}
	return appendReferences(append(needs, projectNeeds(o)...), o.Value["spec"], "", o.Namespace)
}

// appendReferences finds each reference by its key. It does not say its kind.
func appendReferences(needs []krm.Ref, value any, key, namespace string) []krm.Ref {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			needs = appendReferences(needs, item, key, namespace)
		}
	case jsontree.Object:
		isReference := strings.HasSuffix(key, "Ref") || strings.HasSuffix(key, "Refs")
		if name := jsontree.String(value, "name"); isReference && name != "" && key != "clusterRef" {
			needs = append(needs, krm.Ref{Namespace: cmp.Or(jsontree.String(value, "namespace"), namespace), Name: name, In: otherResources})
		}
		for key, child := range value {
			needs = appendReferences(needs, child, key, namespace)
		}
	}
	return needs
}

func outlineOf(o *krm.Object) any {
	noticeable := []any{jsontree.Get(o.Value, "metadata.annotations")}
	for _, field := range []string{"resourceID", "location", "clusterRef", "ipAllocationPolicy", "networkRef", "subnetworkRef"} {
		noticeable = append(noticeable, jsontree.Get(o.Value, "spec."+field))
	}
	return noticeable
}

var (
	enumField = lazyregexp.New(`(?i)(modes?|(image|reservation|stack|sandbox|instance)Type|\.type|channel|effect|state|provider|policy|profile|` +
		`strategy|variant|level|scope|access|components|dns|tier|events?|interval|threshold|operator|resolution|` +
		`recurrence|platform|driverVersion|auth|role|metadata\.annotations\..*state-into-spec)$`)
	freeTextField = lazyregexp.New(`\.labels\.|\.nodeConfig\.metadata\.|(?i:description|value|key)$`)
)

func takesCapitals(field string) bool {
	return enumField().MatchString(field) || freeTextField().MatchString(field)
}
