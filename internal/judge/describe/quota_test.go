package describe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestThePeakOfARollout(t *testing.T) {
	upgraded := func(settings, image string) string {
		return cluster + pool("apps", "nodeCount: 2, upgradeSettings: "+settings+", nodeConfig: {machineType: n2-standard-4, imageType: "+image+"}")
	}
	reimaged := func(settings string) change {
		return change{base: upgraded(settings, "COS_CONTAINERD"), head: upgraded(settings, "UBUNTU_CONTAINERD")}
	}
	for name, test := range map[string]struct {
		change change
		want   string
	}{
		"surge":          {reimaged("{maxSurge: 2, maxUnavailable: 0}"), "n2 24 24 32"},
		"no surge":       {reimaged("{maxSurge: 0, maxUnavailable: 1}"), ""},
		"blue-green":     {reimaged("{strategy: BLUE_GREEN}"), "n2 24 24 48"},
		"larger nodes":   {change{base: hclPool("2", "n2-standard-4"), head: hclPool("2", "n2-standard-8")}, "n2 24 48 52"},
		"another family": {change{base: hclPool("2", "n2-standard-4"), head: hclPool("2", "c2-standard-4")}, "c2 0 24 24"},
		"smaller":        {change{base: hclPool("2", "n2-standard-4"), head: hclPool("1", "n2-standard-4")}, ""},
		"GPUs":           {change{base: cluster, head: cluster + pool("gpu", gpuPoolYAML)}, "n1 0 96 96, nvidia-tesla-t4 0 24 24"},
	} {
		var got []string
		for _, quota := range test.change.plan(t).Quotas {
			got = append(got, fmt.Sprint(quota.Family, " ", quota.Before, quota.After, quota.Peak))
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAQuotaIsSharedWithPoolsThatTheChangeDoesNotReach(t *testing.T) {
	other := strings.ReplaceAll(cluster+pool("web", autoscaledN2), "name: main", "name: second")
	for quotas, want := range map[string][]string{
		"{region: europe-west1, family: N2, limit: 112}": nil,
		"{region: europe-west1, family: n2, limit: 110}": {
			"warning: the pools in europe-west1 of acme need up to 112 N2 vCPUs while the change rolls out, and the quota is 110"},
		"{region: europe-west1, family: n2, limit: 1}, {project: acme, region: europe-west1, family: n2, limit: 200}": nil,
		"{region: us-east1, family: n2, limit: 1}": nil,
	} {
		p := change{
			base: hclPool("2", "n2-standard-4"), head: hclPool("2", "n2-standard-8"),
			config: "quotas: [" + quotas + "]\n", files: map[string]string{"other/gke.yaml": other},
		}.plan(t)
		if diff := cmp.Diff(want, messages(p, "quota-exceeded")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", quotas, diff)
		}
	}
}

func TestWorkloadsThatSelectALostLabelAreFound(t *testing.T) {
	const job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: etl}\nspec: {template: {spec: {containers: [{name: etl, image: etl}], %s}}}\n"
	const affinity = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"{nodeSelectorTerms: [{matchExpressions: [{key: team, operator: In, values: [%s]}]}]}}}"
	const found = "warning: the nodes of the pool lose the label team=web, so Pods that select it are not scheduled there again"
	const unseen = "info: the nodes of the pool lose the label team=web, so Pods that select it are not scheduled there again"
	labelled := func(team string) string {
		return cluster + pool("apps", "nodeCount: 1, nodeConfig: {labels: {team: "+team+"}}")
	}
	selecting := func(pod string) map[string]string { return map[string]string{"app/job.yaml": fmt.Sprintf(job, pod)} }
	patched := selecting("")
	patched["app/kustomization.yaml"] = "resources: [job.yaml]\npatches: [{path: patch.yaml}]\n"
	patched["app/patch.yaml"] = fmt.Sprintf(job, "nodeSelector: {team: web}")
	for name, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"a selector":          {selecting("nodeSelector: {team: web}"), found},
		"an affinity":         {selecting(fmt.Sprintf(affinity, "web, data")), found},
		"a kustomize patch":   {patched, found},
		"the new value suits": {selecting(fmt.Sprintf(affinity, "web, shop")), unseen},
		"another value":       {selecting("nodeSelector: {team: data}"), unseen},
	} {
		p := change{base: labelled("web"), head: labelled("shop"), files: test.files}.plan(t)
		if diff := cmp.Diff([]string{test.want}, messages(p, "node-label-removed")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
