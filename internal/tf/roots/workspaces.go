package roots

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/gkeplan/gkeplan/internal/tf/eval/funcs"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
)

const maxWorkspaces = 50

// evidence is the workspaces that a root module knows by name.
type evidence struct {
	// required are the keys of maps and the files that terraform.workspace picks from, so that no other
	// workspace can be planned. mentioned are those that it is compared with, or looked up among with a fallback.
	required, mentioned map[string]bool
	// derived are the keys that something computed from it picks from.
	derived map[string]bool
}

// workspaces evaluates the deployment with its workspace unknown, and watches what that is used for.
func (d *deployment) workspaces() evidence {
	found := evidence{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	if d == nil || d.prepare != nil || d.root.Workspace != "" || !d.reach.usesWorkspace {
		return found
	}
	session := d.newSession()
	session.OnChoice = found.note
	session.Disk.OnUnknownPath = func(absolute string) {
		var files []string
		for _, name := range session.Disk.Candidates(absolute) {
			files = append(files, funcs.Absolute(name))
		}
		found.note(cty.StringVal(absolute), files, true)
	}
	d.evaluate(session, d.dir, nil)
	return found
}

func (e evidence) note(unknown cty.Value, choices []string, exhaustive bool) {
	if !value.HasTrait(unknown, value.FromWorkspace) {
		return
	}
	text, _ := value.String(unknown)
	workspace, _ := value.String(module.UnknownWorkspace())
	into, first := e.mentioned, ""
	if exhaustive {
		into = e.required
	}
	if !strings.Contains(text, workspace) {
		into, workspace = e.derived, ""
	}
	expression := value.ReplaceUnknown(regexp.QuoteMeta(text), func(token string) string {
		if first == "" && value.HasTrait(cty.StringVal(token), value.FromWorkspace) && (workspace == "" || token == workspace) {
			first = token
			return "([^/]+)"
		}
		return ".*"
	})
	pattern, err := regexp.Compile("^" + expression + "$")
	for _, choice := range choices {
		if err == nil && pattern.MatchString(choice) {
			into[pattern.FindStringSubmatch(choice)[1]] = true
		}
	}
}

// names returns the workspaces to plan. Where others are possible too, the default one stands for them.
func (e evidence) names(other evidence) []string {
	names := e.required
	if len(names) == 0 {
		names = map[string]bool{}
		for _, some := range []map[string]bool{e.mentioned, e.derived, other.required, other.mentioned, other.derived} {
			maps.Copy(names, some)
		}
		if len(e.mentioned)+len(other.mentioned) > 0 {
			names["default"] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// byWorkspace splits a pair whose workspace nothing states into one for each that its source knows.
func (p *pair) byWorkspace() []*pair {
	if !cmp.Or(p.head, p.base).needsWorkspace() && !cmp.Or(p.base, p.head).needsWorkspace() {
		return []*pair{p}
	}
	before, after := p.base.workspaces(), p.head.workspaces()
	baseNames, headNames := p.base.choose(before.names(after)), p.head.choose(after.names(before))
	if len(baseNames) <= 1 && len(headNames) <= 1 {
		return []*pair{{base: p.base.in(baseNames, false), head: p.head.in(headNames, false)}}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(baseNames, headNames))))
	if len(all) > maxWorkspaces {
		return []*pair{p}
	}
	var pairs []*pair
	for _, name := range all {
		split := &pair{}
		if slices.Contains(baseNames, name) || len(baseNames) == 0 {
			split.base = p.base.in([]string{name}, true)
		}
		if slices.Contains(headNames, name) || len(headNames) == 0 {
			split.head = p.head.in([]string{name}, true)
		}
		pairs = append(pairs, split)
	}
	return pairs
}

func (d *deployment) needsWorkspace() bool {
	return d.prepare == nil && d.root.Workspace == "" && d.reach.usesWorkspace
}

// choose picks among the known workspaces. A variable file is taken to go with the one of its own name.
func (d *deployment) choose(known []string) []string {
	switch {
	case d == nil:
		return nil
	case d.root.Workspace != "":
		return []string{d.root.Workspace}
	case d.variant == "" || isShared(d.variant):
		return known
	}
	stem := stemOf(d.variant)
	isOpen := len(known) == 0 || slices.Contains(known, "default")
	if slices.Contains(known, stem) || isOpen && len(known) != 1 {
		return []string{stem}
	}
	return known
}

// in returns the deployment in the first of some workspaces, or as it is if there is none.
func (d *deployment) in(workspaces []string, isOneOfSeveral bool) *deployment {
	if d == nil || len(workspaces) == 0 || !d.needsWorkspace() && !isOneOfSeveral {
		return d
	}
	copied := *d
	copied.root.Workspace, copied.root.Guessed = workspaces[0], true
	copied.foundBy += ", in the workspace " + workspaces[0]
	if isOneOfSeveral {
		copied.name = inWorkspace(d.name, workspaces[0])
	}
	return &copied
}
