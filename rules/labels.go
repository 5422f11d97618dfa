package rules

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/gkeplan/gkeplan/internal/judge/rulekit"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

var labelRules = []rulekit.Rule{
	{
		Name: "invalid-resource-label", Severity: plan.Error,
		Summary: "A Google Cloud label is not valid.",
		Explanation: "A resource has at most 64 labels. Keys and values have at most 63 lower-case letters, digits, underscores and hyphens, " +
			"and a key starts with a letter. Config Connector sends a cluster's Kubernetes labels, which allow more, as its Google Cloud labels.",
		Remedy:   "Use lower-case letters, digits, underscores and hyphens only.",
		Evidence: []string{gkeDocs + "how-to/creating-managing-labels"},
		Failing:  rulekit.Example{Head: pool + "  nodeConfig: {resourceLabels: {release: v1.2, goog-gke-node-pool-provisioning-model: on-demand}}\n"},
		Passing:  rulekit.Example{Head: pool + "  nodeConfig: {resourceLabels: {release: v1-2, goog-gke-node-pool-provisioning-model: on-demand}}\n"},
		Check: func(p *rulekit.Pass) {
			checkResourceLabels(p, block{object: p.Stated})
			checkNodeResourceLabels(p)
		},
	},
	{
		Name: "invalid-node-label", Severity: plan.Error,
		Summary: "A Kubernetes node label is not valid, or is reserved.",
		Explanation: "Node labels follow Kubernetes syntax and total at most 1,024 characters. GKE refuses keys under kubernetes.io, k8s.io and " +
			"node-role.kubernetes.io, and sandbox.gke.io/runtime. Other subdomains of the first two give a warning.",
		Remedy:   "Use a key under your own domain, and a value of letters, digits, dots, underscores and hyphens.",
		Evidence: []string{apiDefinition, providerDocs, "https://github.com/bitpoke/stack/issues/86", moduleIssues + "252"},
		Failing:  rulekit.Example{Head: pool + "  nodeConfig: {labels: {node-role.kubernetes.io/worker: 'true'}}\n"},
		Passing:  rulekit.Example{Head: pool + "  nodeConfig: {labels: {example.com/role: Worker, cloud.google.com/compute-class: batch}}\n"},
		Check:    onNodes(checkNodeLabels),
	},
	{
		Name: "invalid-taint", Severity: plan.Error,
		Summary:     "A taint is not valid, or is GKE's own.",
		Explanation: "GKE refuses the sandbox taint, which it sets itself. A key or a value outside the syntax of Kubernetes labels is a warning.",
		Remedy:      "Give the key, the value and the effect each in its own field, and leave GKE's taints to GKE.",
		Evidence:    []string{apiDefinition, "https://github.com/crossplane-contrib/provider-gcp/issues/491"},
		Failing:     rulekit.Example{Head: pool + "  nodeConfig: {taint: [{key: team=web, value: '', effect: NO_SCHEDULE}]}\n"},
		Passing:     rulekit.Example{Head: pool + "  nodeConfig: {taint: [{key: nvidia.com/gpu, value: present, effect: NO_SCHEDULE}]}\n"},
		Check:       onNodes(checkTaints),
	},
	{
		Name: "invalid-node-metadata", Severity: plan.Error,
		Summary: "A key of the nodes' instance metadata is reserved or not valid, or a value is too large.",
		Explanation: "GKE boots nodes through keys such as startup-script and user-data, and refuses them. A key has under 128 letters, digits, " +
			"underscores and hyphens. A value has at most 32 KB, and all together under 512 KB.",
		Remedy:   "Remove or rename the key. To run something on each node, use a DaemonSet.",
		Evidence: []string{apiDefinition},
		Failing:  rulekit.Example{Head: pool + "  nodeConfig: {metadata: {disable-legacy-endpoints: 'true', startup-script: date}}\n"},
		Passing:  rulekit.Example{Head: pool + "  nodeConfig: {metadata: {disable-legacy-endpoints: 'true', owner: web}}\n"},
		Check:    onNodes(checkNodeMetadata),
	},
}

const (
	longestLabel = 63
	alphanumeric = lowerCase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + digits
	sandboxKey   = "sandbox.gke.io/runtime"
)

var checkNodeResourceLabels = onNodes(checkResourceLabels)

func checkResourceLabels(p *rulekit.Pass, parent block) {
	const most = 64
	labels := jsontree.Child(parent.object, "resourceLabels")
	if len(labels) > most {
		p.Report(parent.at("resourceLabels"), "there are %d labels, and Google Cloud allows %d", len(labels), most).Remedy("Remove some labels.")
	}
	for key, value := range labels {
		if first, _ := utf8.DecodeRuneInString(key); !unicode.IsLetter(first) || !isCloudLabel(key) {
			p.Report(parent.at("resourceLabels."+key), "%q is not valid as the key of a Google Cloud label", key)
		} else if text, _ := value.(string); !isCloudLabel(text) {
			p.Report(parent.at("resourceLabels."+key), "%q is not valid as the value of the Google Cloud label %s", text, key)
		}
	}
}

func isCloudLabel(text string) bool {
	return utf8.RuneCountInString(text) <= longestLabel && !strings.ContainsFunc(text, func(r rune) bool {
		isLowerCase := unicode.IsLetter(r) && !unicode.IsUpper(r)
		isSeparator := r == '-' || r == '_'
		return !isLowerCase && !isSeparator && !unicode.IsNumber(r)
	})
}

func checkNodeLabels(p *rulekit.Pass, nodes block) {
	const mostCharacters = 1024
	total := 0
	for key, value := range jsontree.Child(nodes.object, "labels") {
		text, _ := value.(string)
		total += len(key) + len(text)
		domain, _, prefixed := strings.Cut(key, "/")
		switch {
		case !isLabelKey(key):
			p.Report(nodes.at("labels."+key), "%q is not valid as the key of a Kubernetes label", key)
		case !isLabelValue(text):
			p.Report(nodes.at("labels."+key), "%q is not valid as the value of the Kubernetes label %s", text, key)
		case !prefixed, domain == "node-restriction.kubernetes.io":
			continue // Kubernetes sets this one aside for administrators.
		case key == sandboxKey, domain == "kubernetes.io", domain == "k8s.io", domain == "node-role.kubernetes.io":
			p.Report(nodes.at("labels."+key), "the node label %s is reserved", key)
		case strings.HasSuffix(domain, ".kubernetes.io"), strings.HasSuffix(domain, ".k8s.io"):
			p.Report(nodes.at("labels."+key), "the node label %s is in a namespace that Kubernetes reserves", key).AtMost(plan.Warning)
		}
	}
	if total > mostCharacters {
		p.Report(nodes.at("labels"), "the node labels have %d characters, and GKE allows %d", total, mostCharacters).Remedy("Remove or shorten some labels.")
	}
}

func isLabelKey(key string) bool { return len(validation.IsQualifiedName(key)) == 0 }

func isLabelValue(text string) bool { return len(validation.IsValidLabelValue(text)) == 0 }

func checkTaints(p *rulekit.Pass, nodes block) {
	for i, taint := range jsontree.List(nodes.object, "taints") {
		key, known := jsontree.Get(taint, "key").(string)
		if value := jsontree.String(taint, "value"); !isLabelValue(value) {
			p.Report(itemPath(nodes.at("taints"), i)+".value", "%q is not valid as the value of a taint", value).AtMost(plan.Warning)
		} else if known && !isLabelKey(key) {
			p.Report(itemPath(nodes.at("taints"), i)+".key", "%q is not valid as the key of a taint", key).AtMost(plan.Warning)
		} else if key == sandboxKey && p.IsNew() {
			p.Report(itemPath(nodes.at("taints"), i)+".key", "GKE sets the taint %s itself, and refuses it in a request", key).Remedy("Remove the taint.")
		}
	}
}

var reservedMetadata = []string{
	"cluster-location", "cluster-name", "cluster-uid", "common-psm1", "configure-sh", "containerd-configure-sh",
	"disable-address-manager", "enable-os-login", "enable-oslogin", "gci-ensure-gke-docker", "gci-metrics-enabled", "gci-update-strategy",
	"install-ssh-psm1", "instance-template", "k8s-node-setup-psm1", "kube-env", "startup-script", "user-data",
	"user-profile-psm1", "windows-startup-script-ps1",
}

func checkNodeMetadata(p *rulekit.Pass, nodes block) {
	const keyLimit, largestValue, totalLimit = 128, 32 << 10, 512 << 10
	total := 0
	for key, value := range jsontree.Child(nodes.object, "metadata") {
		text, _ := value.(string)
		total += len(key) + len(text)
		switch {
		case slices.Contains(reservedMetadata, key):
			p.Report(nodes.at("metadata."+key), "the metadata key %s is reserved by GKE", key)
		case key == "" || len(key) >= keyLimit || strings.TrimLeft(key, alphanumeric+"_-") != "":
			p.Report(nodes.at("metadata."+key), "the metadata key %q must have under %d letters, digits, underscores and hyphens", key, keyLimit)
		case len(text) > largestValue:
			p.Report(nodes.at("metadata."+key), "the metadata value of %s is over 32 KB", key).Remedy("Keep large data elsewhere.")
		}
	}
	if total >= totalLimit {
		p.Report(nodes.at("metadata"), "the metadata must total under 512 KB").Remedy("Keep large data elsewhere.")
	}
}
