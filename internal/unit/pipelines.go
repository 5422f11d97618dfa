package unit

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/pipeline"
)

type pipelinesKey struct{}

// Pipelines returns what the revision's workflows, Makefiles and scripts would run. Those at the repository's root
// count even if they lie outside the paths.
func (r *Revision) Pipelines() *pipeline.Pipelines {
	return Memo(r, pipelinesKey{}, func() *pipeline.Pipelines {
		files := slices.Clone(r.Listing)
		for _, name := range []string{pipeline.WorkflowsDir, pipeline.GitLabFile, "Makefile"} {
			if r.Comparison.InRepository() && !r.Comparison.IsAsked(name) && !r.Config.Excludes(name) {
				files = append(files, r.Files(name, r.Config.Excludes)...)
			}
		}
		names := make([]string, len(files))
		for i, file := range files {
			names[i] = file.Name
		}
		return pipeline.Read(r.Tree, names, func(name string) bool { return r.File(name).Mentions.Any(krm.Steps) })
	})
}

type appliedKey struct{}

// IsApplied reports whether a pipeline gives a file or folder to kubectl apply, with -f or -k.
func (r *Revision) IsApplied(name string) bool {
	return Memo(r, appliedKey{}, func() map[string]bool {
		applied := map[string]bool{}
		for _, call := range r.Pipelines().Calls(pipeline.Kubectl) {
			for _, word := range call.Values("f", "filename", "k", "kustomize") {
				if call.Operand(0) == "apply" && call.MayChange() {
					applied[call.Path(word)] = true
				}
			}
		}
		return applied
	})[name]
}
