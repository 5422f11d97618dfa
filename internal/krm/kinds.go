package krm

import (
	"slices"
	"strings"
)

const connectorGroup = ".cnrm.cloud.google.com/"

// IsGKE reports whether the object is a cluster or a node pool.
func (o *Object) IsGKE() bool { return isGKEKind(o.Kind) }

func isGKEKind(kind string) bool { return kind == ClusterKind || kind == PoolKind }

// Matters reports whether the object is planned, or can be referred to by one that is.
func (o *Object) Matters() bool { return matters(o.APIVersion, o.Kind) }

func matters(apiVersion, kind string) bool {
	isNamespace := kind == "Namespace" && apiVersion == "v1"
	isConnectors := kind != "" && strings.Contains(apiVersion, connectorGroup)
	return isGKEKind(kind) || isNamespace || isConnectors
}

// IsNamespaced reports whether an object of a kind that is kept lives in a namespace.
func (o *Object) IsNamespaced() bool {
	return !slices.Contains([]string{"Namespace", "ConfigConnector", "ConfigManagement"}, o.Kind)
}

// Is reports whether the object is of a kind of an API group, in any version. The core group is "".
func (o *Object) Is(group, kind string) bool {
	return o.Kind == kind && groupOf(o.APIVersion) == group
}

func groupOf(apiVersion string) string {
	return apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)]
}

// IsKept reports whether objects of a type matter, or can steer a sync.
func IsKept(apiVersion, kind string) bool {
	return matters(apiVersion, kind) || isSync(apiVersion, kind) || isData(apiVersion, kind)
}

func isSync(apiVersion, kind string) bool {
	group := groupOf(apiVersion)
	if group == "argoproj.io" {
		return strings.HasPrefix(kind, "Application")
	}
	return strings.HasSuffix(group, ".toolkit.fluxcd.io") || group == "configsync.gke.io" || group == "configmanagement.gke.io"
}

func isData(apiVersion, kind string) bool {
	return apiVersion == "v1" && (kind == "ConfigMap" || kind == "Secret")
}
