package layouts

import "testing"

const (
	applyWorkflow = ".github/workflows/apply.yml"
	prodVariables = "envs/prod.tfvars"
)

func TestPipelinesDeclareTerraformDeployments(t *testing.T) {
	const apply = "terraform apply -auto-approve -var-file=../envs/${{ matrix.stage }}.tfvars"
	checkStories(t, "pipelines", []story{
		{"a variable file", nil, replace(prodVariables, "e2-standard-4", "e2-standard-8"),
			"update acme-prod/google_container_node_pool.apps UpdateNodePool; warning disruptive-update envs/prod.tfvars:2"},
		{"a value of the matrix", nil, replace(applyWorkflow, "nodes: 5", "nodes: 6"), "update acme-prod/google_container_node_pool.apps SetNodePoolSize"},
		{"a -var over the environment", nil, replace(applyWorkflow, apply, apply+" -var nodes=5"), "update acme-dev/google_container_node_pool.apps SetNodePoolSize"},
		{"a value that becomes a secret", nil, replace(applyWorkflow, "nodes: 5", "nodes: '${{ secrets.NODES }}'"),
			"update acme-prod/google_container_node_pool.apps SetNodePoolSize?"},
		{"an option that is not followed", nil, replace(applyWorkflow, apply, apply+" -replace=google_container_node_pool.apps"), "gap " + applyWorkflow},
		{"another backend", nil, replace(applyWorkflow, "prefix=gke", "prefix=clusters"), "gap " + applyWorkflow},
		{"a destroy", nil, appendTo(applyWorkflow, "    - run: terraform destroy\n"), "gap " + applyWorkflow},
		{"a variable file that a step writes", nil, replace(applyWorkflow, "    - run: terraform init", "    - run: echo nodes=1 > x.auto.tfvars\n    - run: terraform init"),
			"gap " + applyWorkflow},
		{"the job's name, trigger and harmless flags", nil,
			all(replace(applyWorkflow, "  apply:", "  deploy:"), replace(applyWorkflow, "on: push", "on: release"), replace(applyWorkflow, "-auto-approve", "-auto-approve -no-color")), ""},
		{"a variable that the root does not declare", nil, replace(applyWorkflow, "    env:\n", "    env:\n      TF_VAR_other: 1\n"), ""},
		{"another root's job", nil, write(".github/workflows/dns.yml", "jobs: {a: {steps: [run: terraform -chdir=dns destroy -var nodes=1]}}\n"), ""},
		{"a file that no job is given", write("envs/sample.tfvars", "project = \"acme-lab\"\nmachine = \"e2-small\"\n"), replace("envs/sample.tfvars", "small", "medium"),
			"update acme-lab/google_container_node_pool.apps UpdateNodePool; warning disruptive-update envs/sample.tfvars:2"},
		{"a folder that is not known", write("run.sh", "cd \"$1\"\nTF_VAR_nodes=3 terraform apply\n"), raise("run.sh"), "gap run.sh"},
		{"a system with no reader", write("Jenkinsfile", "def N = '3'\nsh \"terraform -chdir=gke apply -var nodes=${N}\"\n"), raise("Jenkinsfile"), "gap Jenkinsfile"},
	})
}

func TestPipelinesDeclareHelmReleases(t *testing.T) {
	const install = "helm upgrade --install prod charts/platform -f charts/platform/values-prod.yaml"
	script := write("deploy.sh", install+" --set apps.nodes=7\n")
	checkStories(t, "helm", []story{
		{"a --set", script, replace("deploy.sh", "=7", "=8"), "update acme-prod/apps SetNodePoolSize"},
		{"a value that the --set overrides", script, replace("charts/platform/values-prod.yaml", "nodes: 5", "nodes: 6"), ""},
		{"a script for a release that was guessed", nil, write("deploy.sh", install+" --wait\n"), ""},
		{"the releases that it does not install", script, replace("charts/platform/values.yaml", "nodes: 2", "nodes: 3"), "update acme-dev/apps SetNodePoolSize"},
		{"an option that is not followed", script, replace("deploy.sh", "--install", "--install --force"), "gap deploy.sh"},
		{"an uninstall", script, appendTo("deploy.sh", "helm uninstall prod\n"), "gap deploy.sh"},
		{"a remote chart with a sign", write("deploy.sh", "helm install a oci://charts.example.com/gke --version 1.0.3\n"), raise("deploy.sh"), "gap deploy.sh"},
		{"a remote chart with none", write("deploy.sh", "helm install a oci://charts.example.com/shop --version 1.0.3\n"), raise("deploy.sh"), ""},
	})
}
