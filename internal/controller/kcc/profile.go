// Package kcc models Config Connector: what its API server and webhooks admit, how it resolves a
// manifest, and what it sends to GKE on each reconcile.
package kcc

import (
	"sync"

	"github.com/gkeplan/gkeplan/internal/controller/fieldengine"
	"github.com/gkeplan/gkeplan/internal/controller/fieldtables"
	"github.com/gkeplan/gkeplan/internal/simulate"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// The API of the two kinds.
const (
	apiGroup    = "container.cnrm.cloud.google.com"
	apiVersion  = apiGroup + "/v1beta1"
	clusterKind = "ContainerCluster"
	poolKind    = "ContainerNodePool"
)

// crd is the provider's profile as one custom resource presents it.
type crd struct {
	*simulate.Schema
	// keys finds the fields of a block by the key that a manifest uses.
	keys map[*fieldengine.Field]map[string]*fieldengine.Field
}

// reference is a provider field that a manifest gives as a reference to another object.
type reference struct{ key, kind string }

// references are keyed by the provider's name for the field, or by its path where a name has two spellings.
var references = map[string]reference{
	"bootDiskKmsKey": {"bootDiskKMSCryptoKeyRef", "KMSCryptoKey"},
	"clusterAutoscaling.autoProvisioningDefaults.bootDiskKmsKey": {"bootDiskKMSKeyRef", "KMSCryptoKey"},
	"cluster":                   {"clusterRef", clusterKind},
	"gcpSecretManagerSecretUri": {"secretRef", "SecretManagerSecretVersion"},
	"network":                   {"networkRef", "ComputeNetwork"},
	"nodeGroup":                 {"nodeGroupRef", "ComputeNodeGroup"},
	"policyName":                {"policyNameRef", "ComputeResourcePolicy"},
	"privateEndpointSubnetwork": {"privateEndpointSubnetworkRef", "ComputeSubnetwork"},
	"secretUri":                 {"secretRef", "SecretManagerSecretVersion"},
	"serviceAccount":            {"serviceAccountRef", "IAMServiceAccount"},
	"subnetwork":                {"subnetworkRef", "ComputeSubnetwork"},
	"topic":                     {"topicRef", "PubSubTopic"},
}

// fromMetadata holds the cluster's provider fields that come from outside its spec.
var fromMetadata = map[string]string{
	"resourceLabels":        "metadata.labels",
	"removeDefaultNodePool": annotationField(removeDefaultPool),
}

const (
	legacyWorkloadPool = "workloadIdentityConfig.identityNamespace"
	workloadPool       = "workloadIdentityConfig.workloadPool"
)

// crds holds the kinds that a run has needed, by crdKey.
var crds sync.Map

type crdKey struct {
	kind    string
	release release
}

func crdFor(kind string, release release) *crd {
	key := crdKey{kind, release}
	known, built := crds.Load(key)
	if !built {
		profile := profileOf(kind)
		release.rewind(profile)
		known, _ = crds.LoadOrStore(key, newCRD(kind, profile))
	}
	return known.(*crd)
}

func clusterCRD() *crd { return crdFor(clusterKind, newest) }
func poolCRD() *crd    { return crdFor(poolKind, newest) }

func profileOf(kind string) *fieldengine.Profile {
	if kind == poolKind {
		return fieldtables.Pool()
	}
	profile := fieldtables.Cluster()
	profile.Root.Remove("nodeConfig.windowsNodeConfig")
	identity := profile.Root.Find("workloadIdentityConfig")
	identity.Fields = append(identity.Fields, fieldengine.New("identityNamespace", fieldengine.String, 0).At(fieldengine.Local))
	return profile
}

func newCRD(kind string, profile *fieldengine.Profile) *crd {
	schema := &simulate.Schema{Profile: profile, Name: kind, References: map[*fieldengine.Field]string{}}
	c := &crd{Schema: schema, keys: map[*fieldengine.Field]map[string]*fieldengine.Field{}}
	schema.Spell = c.spell
	profile.Root.Source = "spec"
	profile.Compile(func(f *fieldengine.Field) string {
		ref, isReference := references[f.Path]
		if !isReference {
			ref, isReference = references[f.Name]
		}
		switch {
		case isReference:
			c.References[f] = ref.kind
			return ref.key
		case f.Path == "name":
			return "resourceID"
		}
		return f.Name
	})
	c.index(profile.Root)
	return c
}

func (c *crd) index(block *fieldengine.Field) {
	c.keys[block] = map[string]*fieldengine.Field{}
	for _, f := range block.Fields {
		if fromMetadata[f.Path] != "" {
			f.Source = fromMetadata[f.Path]
			continue
		}
		c.keys[block][f.Key] = f
		if f.Fields != nil {
			c.index(f)
		}
	}
}

// requires reports whether the CRD demands a field. It is laxer than the provider in two places.
func requires(f *fieldengine.Field) bool {
	return f.Is(fieldengine.Required) && !jsontree.Within(f.Path, "nodeConfig.containerdConfig") && f.Path != "queuedProvisioning.enabled"
}
