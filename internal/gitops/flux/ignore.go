package flux

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/gkeplan/gkeplan/internal/gitops"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// ignores decides which files source-controller leaves out of its artifact.
type ignores struct {
	revision *unit.Revision
	// own are the patterns of the source object, which come last.
	own      []gitignore.Pattern
	patterns map[string][]gitignore.Pattern
	// sparse holds the only folders that are checked out, or nothing.
	sparse []string
	source *krm.Object
	// files are the .sourceignore files that were read.
	files []string
}

func newIgnores(s *gitops.Scope, r *unit.Revision, from artifact) *ignores {
	i := &ignores{revision: r, patterns: map[string][]gitignore.Pattern{}}
	if from.object != nil {
		i.own = sourceignore.ReadPatterns(strings.NewReader(jsontree.String(from.object.Value, "spec.ignore")), nil)
		i.source = from.object
		for _, dir := range jsontree.Strings(from.object.Value, "spec.sparseCheckout") {
			i.sparse = append(i.sparse, s.Folder(from.Repository, dir))
		}
	}
	return i
}

// inForce returns the patterns of the .sourceignore files at and above a folder.
func (i *ignores) inForce(dir string) []gitignore.Pattern {
	if known, found := i.patterns[dir]; found {
		return known
	}
	var patterns []gitignore.Pattern
	var domain []string
	if dir != "." {
		patterns, domain = i.inForce(path.Dir(dir)), strings.Split(dir, "/")
	}
	if name := path.Join(dir, sourceignore.IgnoreFile); i.revision.IsFile(name) {
		i.files = append(i.files, name)
		patterns = slices.Concat(patterns, sourceignore.ReadPatterns(bytes.NewReader(i.revision.File(name).Text()), domain))
	}
	i.patterns[dir] = patterns
	return patterns
}

var defaultPatterns = sync.OnceValue(func() []gitignore.Pattern { return sourceignore.DefaultPatterns(nil) })

func (i *ignores) isCheckedOut(name string) bool {
	return i.sparse == nil || slices.ContainsFunc(i.sparse, func(dir string) bool { return source.Within(name, dir) || source.Within(dir, name) })
}

func (i *ignores) match(name string, isDir bool) bool {
	if !i.isCheckedOut(name) {
		return true
	}
	patterns := slices.Concat(i.inForce(path.Dir(name)), i.own)
	if len(patterns) == 0 {
		patterns = defaultPatterns()
	}
	return gitignore.NewMatcher(patterns).Match(strings.Split(name, "/"), isDir)
}

// checkInputs fails a build that lists a manifest which the artifact lacks.
func (i *ignores) checkInputs(u *unit.Unit) {
	r := i.revision
	isLacking := func(name string) bool { return isYAML(name) && r.IsFile(name) && i.match(name, false) }
	lacking := slices.IndexFunc(u.Inputs, isLacking)
	if lacking < 0 {
		return
	}
	name := u.Inputs[lacking]
	u.Then(func(result *unit.Rendered) {
		result.Objects = nil
		result.Broken = &plan.Gap{Position: r.Position(name, 1, 0), Reason: "Flux's source ignores " + r.Label(name) + ", which the kustomization needs"}
	})
}

// checkFolder fails a sync whose whole folder is not checked out.
func (i *ignores) checkFolder(u *unit.Unit, dir string) {
	if i.isCheckedOut(dir) {
		return
	}
	why := plan.Gap{Position: i.source.Locate("spec.sparseCheckout"), Reason: "Flux's source does not check out " + i.revision.Label(dir)}
	mentions := i.revision.MentionsBelow(dir)
	why.SuggestsGKE, why.Remedy = mentions.Any(krm.GKE), "Add the folder to sparseCheckout."
	u.Hint(func() krm.Mentions { return mentions })
	u.Then(func(result *unit.Rendered) { gitops.Fail(result, why) })
}

// checkChart qualifies a chart that Flux packs without some of its templates.
func (i *ignores) checkChart(u *unit.Unit, dir string) {
	r := i.revision
	isLacking := func(name string) bool {
		return isYAML(name) && r.File(name).Mentions.Any(krm.GKE) && i.match(name, false)
	}
	if lacking := slices.IndexFunc(u.Inputs, isLacking); lacking >= 0 {
		why := plan.Gap{
			Position: r.Position(u.Inputs[lacking], 1, 0), Remedy: "Delete the file, or let the source have it.",
			Reason: "Flux's source leaves " + r.Label(u.Inputs[lacking]) + " out of the chart, and it is planned as if it were there",
		}
		u.Then(func(result *unit.Rendered) { result.Skipped = append(result.Skipped, why) })
	}
	u.Inputs = append(u.Inputs, i.files...)
	i.checkFolder(u, dir)
}
