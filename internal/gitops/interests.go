package gitops

import "github.com/gkeplan/gkeplan/internal/krm"

// Interests are the sync objects and their sources, and the kinds from which syncs take values.
var Interests = []*krm.Interest{
	{APIVersion: "*.toolkit.fluxcd.io/*", Kind: "*", Role: krm.Syncs, Marker: krm.Words(".toolkit.fluxcd.io/v")},
	{APIVersion: "argoproj.io/*", Kind: "Application*", Role: krm.Syncs, Marker: krm.Words("argoproj.io/v").And(krm.Words("Application"))},
	{APIVersion: "configsync.gke.io/*", Kind: "*", Role: krm.Syncs, Marker: krm.Words("configsync.gke.io/v")},
	{APIVersion: "configmanagement.gke.io/*", Kind: "ConfigManagement", Role: krm.Syncs, ClusterScoped: true},
	{APIVersion: "configmanagement.gke.io/*", Kind: "*Selector", Role: krm.Syncs, ClusterScoped: true},
	{APIVersion: "clusterregistry.k8s.io/*", Kind: "Cluster", Role: krm.Syncs, Marker: krm.Words("clusterregistry.k8s.io/v"), ClusterScoped: true},
	{APIVersion: "configmanagement.gke.io/*", Kind: "*", Role: krm.Syncs, Marker: krm.Words("configmanagement.gke.io/v")},
	{APIVersion: "v1", Kind: "ConfigMap", Role: krm.Data, Marker: krm.KindKey("ConfigMap").Or(krm.Words("MapGenerator"))},
	{APIVersion: "v1", Kind: "Secret", Role: krm.Data, Marker: krm.KindKey("Secret")},
}
