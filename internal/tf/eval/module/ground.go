package module

import (
	"slices"

	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
)

// projectAttributes are all that is read of a project, so that its folder and its billing account are not evaluated.
var projectAttributes = []string{"project_id", "deletion_policy", "skip_delete"}

// visitGround adds the module's projects and organization policies. One instance with unknown values stands for a
// count that is not known.
func (s *scope) visitGround() {
	for _, b := range s.ofType["resource"] {
		if len(b.Labels) == 0 || !slices.Contains(tfconfig.GroundTypes, b.Labels[0]) {
			continue
		}
		x, isProject := s.expand(b), b.Labels[0] == tfconfig.ProjectType
		for _, i := range x.instances {
			if s.Meter.Fault != nil || x.unknown != nil && !isProject {
				break
			}
			s.config.Ground = append(s.config.Ground, i.declareGround(isProject))
		}
	}
}

func (i *instance) declareGround(isProject bool) *tfconfig.Resource {
	r := &tfconfig.Resource{Address: i.fullAddress(), Type: i.Labels[0], Positions: positions{"": syntax.Position(i.scope.own(i.TypeRange))}}
	content := value.ObjectIn(i.value()).(*resource).content
	if !isProject {
		r.Attributes = content.tree("", nil)
		return r
	}
	r.Attributes = map[string]any{}
	for _, name := range projectAttributes {
		if content.Attributes[name] != nil {
			r.Attributes[name] = value.ToTree(content.member(name))
		}
	}
	return r
}
