package krm

import (
	"bytes"
	"slices"
)

// Mentions says what a text names. It is found without parsing, and decides what is worth rendering.
type Mentions uint8

// What a text can name.
const (
	GKE        Mentions = 1 << iota // Config Connector's cluster or pool
	Terraform                       // the Google provider's cluster or pool
	Namespaces                      // a Namespace
	Operator                        // Config Connector's own settings
	Resources                       // another of Config Connector's kinds
	Syncs                           // an object of Flux, Argo CD or Config Sync
	Data                            // a ConfigMap or a Secret
	Foreign                         // a GKE cluster or pool as another tool declares it

	// Context is what a cluster or pool can depend on.
	Context = Namespaces | Operator | Resources
)

// Any reports whether one of the wanted is among them.
func (m Mentions) Any(wanted Mentions) bool { return m&wanted != 0 }

// Scan returns what a text names.
func Scan(text []byte) Mentions {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
	}
	found := connectorGroups(text)
	if found.Any(GKE) || has(ClusterKind, PoolKind) {
		found |= GKE
	}
	if has("google_container_cluster", "google_container_node_pool") {
		found |= Terraform
	}
	if NamesKind(text, "Namespace") {
		found |= Namespaces
	}
	if has(".toolkit.fluxcd.io/v", "configsync.gke.io/v", "configmanagement.gke.io/v") || has("argoproj.io/v") && has("Application") {
		found |= Syncs
	}
	if NamesKind(text, "ConfigMap") || NamesKind(text, "Secret") || has("MapGenerator") {
		found |= Data
	}
	// Crossplane, Cluster API, Pulumi's YAML, Deployment Manager and Ansible.
	if has("container.gcp.", "GCPManaged", "gcp:container", "native:container", "container.v1.", "gcp_container_") {
		found |= Foreign
	}
	return found
}

// mayWrapGKE reports whether a text has ytt's mark, or names a GKE kind other than as a document's own.
func mayWrapGKE(text []byte) bool {
	isNested := func(kind string) bool {
		return bytes.Count(text, []byte(kind)) > bytes.Count(text, []byte("\nkind: "+kind))
	}
	return isNested(ClusterKind) || isNested(PoolKind) || bytes.Contains(text, []byte("#@"))
}

// connectorGroups finds Config Connector's API groups by what stands before their common ending.
func connectorGroups(text []byte) Mentions {
	var found Mentions
	for {
		before, after, more := bytes.Cut(text, []byte(connectorGroup+"v"))
		switch {
		case !more:
			return found
		case bytes.HasSuffix(before, []byte("container")):
			found |= GKE
		case bytes.HasSuffix(before, []byte("core")):
			found |= Operator
		default:
			found |= Resources
		}
		text = after
	}
}

// NamesKind reports whether a text gives the key "kind" a value that starts with the word.
func NamesKind(text []byte, word string) bool {
	for {
		before, after, found := bytes.Cut(text, []byte(word))
		if !found {
			return false
		}
		if bytes.HasSuffix(bytes.TrimRight(before, ":\"' \t\n"), []byte("kind")) {
			return true
		}
		text = after
	}
}
