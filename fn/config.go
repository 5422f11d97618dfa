package fn

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/render/kpt"
	"github.com/gkeplan/gkeplan/internal/render/kustomize"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// recallBaseConfig gives a config that the package itself holds the one that the base held, so that a change cannot
// loosen its own checks. One from the command line is that of both revisions.
func (p *kptPackage) recallBaseConfig(cfg *config.Config) {
	if p.disk.Base == nil {
		return
	}
	dir := p.disk.WorkDir
	isSame := func(other *config.Config) bool { return jsontree.Equal(other.Tree(), cfg.Tree()) }
	before := storedConfigs(p.disk.Base, dir)
	if !slices.ContainsFunc(storedConfigs(p.disk.Head, dir), isSame) || slices.ContainsFunc(before, isSame) {
		return
	}
	old := &config.Config{Function: config.Function{Base: cfg.Base}}
	if len(before) > 0 {
		old = before[0]
	}
	old.Dir = dir
	cfg.Succeed(old)
}

// storedConfigs returns the configs with which a folder's Kptfile or kustomization calls the function.
func storedConfigs(files *source.Tree, dir string) []*config.Config {
	read := func(name string) *yaml.Node {
		data, _ := files.Read(name)
		root, _ := yamldoc.One(data) // a file that cannot be read states nothing
		return root
	}
	var stated []*yaml.Node
	pipeline := yamldoc.Get(read(path.Join(dir, kpt.Kptfile)), "pipeline")
	for _, step := range slices.Concat(yamldoc.Items(yamldoc.Get(pipeline, "mutators")), yamldoc.Items(yamldoc.Get(pipeline, "validators"))) {
		if kpt.FunctionName(yamldoc.String(step, "image")+yamldoc.String(step, "exec")) != "gkeplan" {
			continue
		}
		if file := yamldoc.String(step, "configPath"); file != "" {
			stated = append(stated, read(path.Join(dir, file)))
		} else if data := yamldoc.Get(step, "configMap"); data != nil {
			configMap := yamldoc.Node(jsontree.Object{"kind": "ConfigMap"})
			yamldoc.Set(configMap, "data", data)
			stated = append(stated, configMap)
		}
	}
	for _, entry := range yamldoc.Items(yamldoc.Get(read(kustomize.In(files, dir)), "transformers")) {
		if root := read(path.Join(dir, entry.Value)); yamldoc.String(root, "apiVersion") == config.APIVersion {
			stated = append(stated, root)
		}
	}
	var configs []*config.Config
	for _, root := range stated {
		if cfg, err := config.ForFunction(root); err == nil {
			configs = append(configs, cfg)
		}
	}
	return configs
}
