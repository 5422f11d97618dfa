package module_test

import (
	"testing"

	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
)

func TestWhichUnreadModulesSuggestGKE(t *testing.T) {
	const fabric = "github.com/GoogleCloudPlatform/cloud-foundation-fabric//modules/"
	for _, test := range []struct {
		address, name, argument string
		want                    bool
	}{
		{"terraform-google-modules/kubernetes-engine/google", "main", "", true},
		{"terraform-google-modules/kubernetes-engine/google//modules/workload-identity", "gke", "", false},
		{"terraform-google-modules/network/google", "gke_network", "", false},
		{"terraform-aws-modules/eks/aws", "cluster", "", false},
		{fabric + "gke-nodepool?ref=v1", "main", "", true},
		{fabric + "iam-service-account?ref=v1", "gke_nodes", "", false},
		{"git::https://github.com/GoogleCloudPlatform/terraform-google-secret-manager.git?ref=v1", "gke-token", "", false},
		{"git::https://example.com/modules.git//compute", "gke", "", true},
		{"git::https://example.com/modules.git//compute", "main", "node_pools", true},
		{"git::https://example.com/modules.git//dns", "main", "zone", false},
	} {
		if got := module.SuggestsGKE(test.address, test.name, []string{test.argument}); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
