package input

import (
	"cmp"
	"slices"

	"github.com/gkeplan/gkeplan/internal/config"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/render/plain"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Deployed renders the head for the objects of more kinds. It is a pass of its own, so that a plan pays for
// such kinds only if a rule asks for them. What cannot be rendered is left out.
func Deployed(pair *source.Pair, options Options, wanted []*krm.Interest) []*krm.Object {
	cfg := cmp.Or(options.Config, &config.Config{})
	c := unit.Compare(pair.Only(pair.Head), nil, cfg, interests.With(wanted...))
	c.Remote, options.ObjectsOnly = options.Remote, true
	var mentions krm.Mentions
	for _, interest := range wanted {
		mentions |= c.Interests.Mention(interest)
	}
	var objects []*krm.Object
	for _, u := range slices.Concat(discover(c, options).Kubernetes[c.After], plain.Read(c, false).Units[c.After]) {
		if !c.After.Holds(u).Any(mentions) {
			continue
		}
		for _, o := range u.Result().Objects {
			if slices.Contains(wanted, o.Interest()) {
				objects = append(objects, o)
			}
		}
	}
	return objects
}
