package load

import (
	"path"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tree"
)

const originAnnotation = "config.kubernetes.io/origin"

type patch struct{}

func (*patch) locate(string, tree.Object) (plan.Position, bool) { return plan.Position{}, false }

func isKustomizationFile(base string) bool { return base == "kustomization.yaml" }

func (s *side) kustomizationFile(dir string) string {
	if name := path.Join(dir, "kustomization.yaml"); s.tree.IsFile(name) {
		return name
	}
	return ""
}

func (s *side) buildKustomizations(*side) map[string]bool { return nil }
