package kustomize

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/render/kpt"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/secret"
)

// builtinPlugins returns, inline, the plugin configs that kustomize runs by itself from local files.
func (k *kustomization) builtinPlugins(entries []string, generates bool) []string {
	var kept []string
	for _, entry := range entries {
		isNoFile := isRemote(entry) || k.revision.IsDir(path.Join(k.dir, entry))
		if !isInline(entry) && isNoFile {
			k.skip(entry, generates, "the plugins in "+secret.Address(entry)+" were not run")
			continue
		}
		for _, config := range k.documents(entry) {
			if isOwnFunction(config.Value) {
				continue
			}
			if !isSafe(config.Value) {
				k.skip(entry, generates, fmt.Sprintf("the kustomize plugin %.60s was not run", jsontree.String(config.Value, "kind")))
				k.skipped[len(k.skipped)-1].Fingerprint = jsontree.Fingerprint(config.Value)
				continue
			}
			text, _ := json.Marshal(config.Value)
			kept, k.hasPlugins = append(kept, string(text)), true
			k.notePluginFiles(config.Value)
		}
	}
	return kept
}

// isSafe reports whether a plugin neither runs a program nor fetches.
func isSafe(config any) bool {
	isBuiltin := jsontree.String(config, "apiVersion") == konfig.BuiltinPluginApiVersion
	return isBuiltin && !mayFetch(config, "") && !strings.HasPrefix(jsontree.String(config, "kind"), "Helm")
}

// mayFetch reports whether a builtin plugin's config has a URL where kustomize would load a file.
func mayFetch(value any, key string) bool {
	switch value := value.(type) {
	case jsontree.Object:
		return slices.ContainsFunc(jsontree.Keys(value), func(key string) bool { return mayFetch(value[key], key) })
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return mayFetch(item, key) })
	case string:
		isPath := func(name string) bool { return strings.EqualFold(name, key) }
		text := strings.ToLower(value)
		return (strings.Contains(text, "http:") || strings.Contains(text, "https:")) &&
			slices.ContainsFunc([]string{"path", "paths", "targetFilePath", "files", "env", "envs"}, isPath)
	}
	return false
}

func isOwnFunction(config any) bool {
	declaration, _ := jsontree.Child(config, "metadata.annotations")["config.kubernetes.io/function"].(string)
	root, _ := yamldoc.One([]byte(declaration))
	return strings.HasPrefix(jsontree.String(config, "apiVersion"), "gkeplan.dev/") ||
		kpt.FunctionName(yamldoc.String(root, "exec", "path")+yamldoc.String(root, "container", "image")) == "gkeplan"
}

func (k *kustomization) notePluginFiles(config any) {
	inline := jsontree.String(config, "patch") + jsontree.String(config, "patches") + jsontree.String(config, "jsonOp")
	if inline != "" {
		k.inlineDocuments(inline, nil)
	}
	for _, entry := range append(jsontree.Strings(config, "paths"), jsontree.String(config, "path")) {
		if entry != "" {
			k.addPatches(k.documents(entry), jsontree.String(config, "target.kind"), jsontree.Get(config, "target") != nil)
		}
	}
}
