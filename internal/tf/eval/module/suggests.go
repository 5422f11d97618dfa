package module

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gkeplan/gkeplan/internal/tree/fetch"
)

var (
	kubernetesWords = []string{"kubernetes", "k8s", "kube", "cluster", "clusters", "nodepool", "nodepools", "pool", "pools", "autopilot"}
	// broadWords name a module that may make anything.
	broadWords = []string{"platform", "environment", "infra", "infrastructure", "stack"}
	// otherWords name what also has clusters or pools.
	otherWords = []string{
		"aws", "eks", "ecs", "rds", "aks", "azure", "azurerm", "alloydb", "dataproc", "redis", "kafka", "elasticsearch", "mongodb",
		"identity", "worker", "helm", "namespace", "iam",
	}
	// companions are the parts of terraform-google-modules/kubernetes-engine that make no cluster and no pool.
	companions = []string{"acm", "asm", "auth", "binary-authorization", "config-sync", "fleet-", "hub", "k8s-operator", "services", "workload-identity"}
	// gkeArguments are hardly ever given to a module for anything else.
	gkeArguments = []string{
		"node_pools", "nodepools", "ip_range_pods", "master_ipv4_cidr_block", "master_authorized_networks", "release_channel",
		"enable_private_nodes", "remove_default_node_pool", "min_master_version", "enable_autopilot", "initial_node_count",
	}
)

// SuggestsGKE reports whether a module that cannot be read looks as if it makes clusters or pools, from
// its address, the name by which it is called, and the names of its arguments.
func SuggestsGKE(address, name string, arguments []string) bool {
	address, _, _ = strings.Cut(strings.ToLower(address), "?")
	_, part, _ := strings.Cut(address, "//modules/")
	isCompanion := slices.ContainsFunc(companions, func(companion string) bool { return strings.HasPrefix(part, companion) })
	if isCompanion && strings.Contains(address, "kubernetes-engine") {
		return false
	}
	// In a repository of modules only the folder says what one makes. A public module's address says it
	// all, whatever its caller names it.
	own, broad := path.Base(address)+" "+strings.ToLower(name), broadWords
	if fetch.IsPublicRegistry(address) || isPublishedByGoogle(address) {
		own, broad = address, nil
	} else if strings.Count(strings.Replace(address, "://", "", 1), "//") == 0 {
		own = address + " " + own
	}
	switch {
	case strings.Contains(own, "gke") || strings.Contains(address, "kubernetes-engine"):
		return true
	case hasWord(address+" "+own, otherWords):
		return false
	}
	takesGKEArgument := slices.ContainsFunc(arguments, func(argument string) bool { return slices.Contains(gkeArguments, argument) })
	return hasWord(own, kubernetesWords) || hasWord(path.Base(address), broad) || takesGKEArgument
}

func isPublishedByGoogle(address string) bool {
	address = strings.Replace(address, "github.com:", "github.com/", 1)
	return strings.Contains(address, "github.com/terraform-google-modules/") || strings.Contains(address, "github.com/googlecloudplatform/")
}

func hasWord(text string, wanted []string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
