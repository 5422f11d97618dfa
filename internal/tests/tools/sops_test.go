package tools

import (
	"strings"
	"testing"
)

// encrypted writes a value as SOPS does. Each row edits the ciphertext b2xk.
func encrypted(dataType string) string {
	return "ENC[AES256_GCM,data:b2xk,iv:aXY=,tag:dGFn,type:" + dataType + "]"
}

const (
	mac      = `"ENC[AES256_GCM,data:bWFj,iv:aXY=,tag:dGFn,type:str]"`
	metadata = "sops:\n  mac: " + mac + "\n"
)

func TestSOPS(t *testing.T) {
	const oldText, newText, leak = "b2xk", "bmV3", "!AES256"
	secretPool := pool + "  nodeConfig:\n    labels:\n      token: " + encrypted("str") + "\n" + metadata
	decrypting := folder.with("sync.yaml", fluxKustomization("decryption: {provider: sops}"), "gke/pool.yaml", secretPool)
	built := decrypting.with("gke/kustomization.yaml", "resources: [cluster.yaml, pool.yaml]\n")
	whole := `{"data": "` + encrypted("str") + `", "sops": {"mac": ` + mac + "}}\n"
	hiddenKind := "apiVersion: " + encrypted("str") + "\nkind: " + encrypted("str") + "\nmetadata:\n  name: " + encrypted("str") + "\nspec:\n  size: 1\n" + metadata
	release := func(secrets string) files {
		template := chart["chart/templates/pool.yaml"] + "  nodeConfig: {labels: {token: {{ .Values.token | quote }} }}\n"
		return chart.with("helmfile.yaml", helmfile("secrets: [secrets.yaml]"), "secrets.yaml", secrets+"\n"+metadata, "chart/templates/pool.yaml", template,
			"chart/values.yaml", two+"\ntoken: plain\n")
	}
	variables := files{"main.tf": "variable \"nodes\" {}\n" + strings.Replace(terraformPool, "= 2", "= var.nodes", 1)}
	check(t,
		edit("a plain value beside one", decrypting, two, five, resized, noGap, "!error"),
		edit("the value itself", decrypting, oldText, newText, "does update", leak, "!error"),
		edit("through kustomize", built, oldText, newText, "does update", leak, "!error"),
		edit("with no tool", folder.with("gke/pool.yaml", secretPool), two, five, resized, "!error"),
		edit("a Kustomization that does not decrypt", decrypting, "decryption: {provider: sops}", "", "error sync-fails"),
		edit("a whole manifest", folder.with("gke/more.yaml", whole), oldText, newText, "is encrypted whole", "!error"),
		edit("a whole manifest, as it was", folder.with("gke/more.yaml", whole), two, five, resized, noGap),
		edit("a kind, in a sync", decrypting.with("gke/pool.yaml", hiddenKind), oldText, newText, "is encrypted whole", "!error"),
		edit("a kind, in a kustomization", built.with("gke/pool.yaml", hiddenKind), "size: 1", "size: 2", "is encrypted whole", "!error"),
		row{"a manifest that comes to be encrypted", folder, folder.with("gke/pool.yaml", whole), []string{noCall, "is encrypted whole"}},
		edit("a Helm value that is printed", release("token: "+encrypted("str")), oldText, newText, "does update", noGap, leak),
		edit("a Helm value that is not used", release("other: "+encrypted("str")), oldText, newText, noCall, noGap),
		edit("a Helm value that is a number", release("nodeCount: "+encrypted("int")), oldText, newText, "gap: the chart may depend on values that are encrypted"),
		edit("a variable", variables.with("terraform.tfvars.json", `{"nodes": "`+encrypted("float")+`", "sops": {"mac": `+mac+"}}"), oldText, newText,
			"does update", leak, "!error", "!value-ignored"),
		edit("a whole variable file", variables.with("secret.auto.tfvars", whole), oldText, newText, "is encrypted whole", "!error"),
		edit("a whole variable file beside another", variables.with("secrets.enc.tfvars", whole, "prod.tfvars", "nodes = 2\n"), "nodes = 2", "nodes = 5", resized, noGap),
	)
}
