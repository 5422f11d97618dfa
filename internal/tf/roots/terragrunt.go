package roots

import (
	"cmp"
	"path"
	"slices"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/parallel"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/tf/eval/syntax"
	"github.com/gkeplan/gkeplan/internal/tf/eval/value"
	"github.com/gkeplan/gkeplan/internal/tf/terragrunt"
	"github.com/gkeplan/gkeplan/internal/tf/tfconfig"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

type terragruntUnit struct {
	*terragrunt.Unit
	terragrunt.Outline
	repository *terragrunt.Repository
}

// file is the one that makes it a unit.
func (u *terragruntUnit) file() string { return cmp.Or(u.Stack, path.Join(u.Dir, "terragrunt.hcl")) }

func (s *side) outlineTerragrunt(known roles) {
	repository := terragrunt.Find(s.loader, s.Tree, s.terragruntFiles)
	s.terragrunt = parallel.Map(repository.Units, func(u *terragrunt.Unit) *terragruntUnit { return &terragruntUnit{u, u.Outline(), repository} })
	for _, template := range repository.Templates {
		known.shared[template] = true
	}
	for name, fault := range repository.Faults {
		s.Note(name, plan.Gap{Reason: "the stack cannot be read: " + fault.Message, Remedy: "Fix the file."})
		known.excluded[name] = true
	}
	for _, u := range s.terragrunt {
		for _, included := range u.Includes {
			known.shared[included] = true
		}
		for _, name := range u.Reads {
			s.claimed[name] = true
		}
		if u.Outline.Root.Runner != nil && u.Outline.Root.Remote == "" {
			target, _ := s.Resolve(u.Outline.Root.Dir)
			known.called[target] = true
		}
		if u.Excluded && !s.IsBase {
			known.excluded[u.Dir] = true
		}
	}
}

func (s *side) isRunByTerragrunt(dir string) bool {
	return slices.ContainsFunc(s.terragrunt, func(u *terragruntUnit) bool { return u.Outline.Root.Dir == dir })
}

func (s *side) addTerragrunt(known roles) {
	byDir := map[string]*terragruntUnit{}
	for _, u := range s.terragrunt {
		byDir[u.Dir] = u
	}
	for _, u := range s.terragrunt {
		isTemplate := u.Stack == "" && known.shared[u.Dir] || u.Stack != "" && known.shared[path.Dir(u.Stack)]
		switch {
		case isTemplate || known.shared[u.file()] || known.excluded[u.Stack]:
			continue
		case u.Excluded || known.excluded[u.Dir]:
			s.passOverExcluded(u)
			continue
		}
		d := &deployment{index: s.index, dir: u.Dir, name: u.Dir, rank: unit.Sync, format: "terragrunt", prepare: u.Unit.Root}
		d.foundBy = "it has a terragrunt.hcl"
		if u.Stack != "" {
			d.foundBy = "a unit of " + s.Comparison.Label(u.Stack)
		} else if s.Config.Declares(u.Dir) {
			d.rank = unit.Declared
		}
		d.reach, d.inputs, d.upstream = s.reachOf(u), s.inputsOf(u), s.upstreamOf(u, byDir)
		s.deployments = append(s.deployments, d)
	}
}

func (s *side) passOverExcluded(u *terragruntUnit) {
	for _, name := range append(s.reachOf(u).files, u.file()) {
		s.PassOver(name, "Terragrunt leaves its unit out of a run")
	}
}

// inputsOf returns the files that a unit reads besides its modules' source.
func (s *side) inputsOf(u *terragruntUnit) []string {
	inputs := slices.Clone(u.Reads)
	root := u.Outline.Root
	if root.Runner != nil {
		inputs = slices.Concat(inputs, s.selfLoading(root.Dir), s.selfLoading(root.Runner.Dir), []string{path.Join(root.Runner.Dir, module.LockFile)})
	}
	for _, values := range root.Values {
		if values.File != "" {
			inputs = append(inputs, values.File)
		}
	}
	return inputs
}

func (s *side) reachOf(u *terragruntUnit) *reach {
	root := u.Outline.Root
	r := &reach{}
	if root.Runner == nil {
		// It is broken, and only its words can say whether that matters.
		text, _ := s.loader.Store.Text(s.Tree, u.file())
		outline := syntax.OutlineOf(text, u.file())
		r.add(s.reach(u.Dir))
		for _, block := range outline.Blocks {
			r.suggestsGKE = r.suggestsGKE || signs.InModule(block.Attributes["source"], path.Base(u.Dir), nil)
		}
		r.suggestsGKE = r.suggestsGKE || signs.InModule("", path.Base(u.Dir), nil)
		r.mayHoldGKE = r.mayHoldGKE || r.suggestsGKE
		return r
	}
	r.add(s.reach(root.Runner.Dir))
	if root.Remote == "" && root.Dir != root.Runner.Dir {
		r.add(s.reach(root.Dir))
	}
	if own, isHere := s.loader.Remote.ModuleInRepository(root.Remote); isHere {
		r.add(s.reach(own))
	}
	isElsewhere := root.Remote != "" || root.Dir != root.Runner.Dir && len(s.folder(root.Dir).files) == 0
	if isElsewhere {
		suggestsGKE := signs.InModule(cmp.Or(root.Remote, root.Dir), path.Base(u.Dir), inputNames(root))
		r.add(&reach{mayHoldGKE: true, suggestsGKE: suggestsGKE})
	}
	for _, generated := range root.Runner.Generated {
		for _, block := range generated.File.Body.Blocks {
			isGKE := block.Type == "resource" && len(block.Labels) > 0 && tfconfig.IsGKE(block.Labels[0])
			r.add(&reach{mayHoldGKE: isGKE || block.Type == "module", suggestsGKE: isGKE, open: block.Type == "module"})
		}
	}
	return r
}

func inputNames(root module.Root) []string {
	var names []string
	for _, values := range root.Values {
		if values.File == "" {
			for _, entry := range value.Entries(values.Object) {
				names = append(names, value.KnownString(entry.Key))
			}
		}
	}
	return names
}

// upstreamOf gathers what a unit's dependencies read, and theirs in turn. It is nil where there are none.
func (s *side) upstreamOf(u *terragruntUnit, byDir map[string]*terragruntUnit) *reach {
	if len(u.Dependencies) == 0 {
		return nil
	}
	upstream := &reach{}
	seen := map[string]bool{}
	for pending := slices.Clone(u.Dependencies); len(pending) > 0; pending = pending[1:] {
		dir := pending[0]
		if byDir[dir] == nil && u.repository.At(dir) != nil {
			other := u.repository.At(dir)
			byDir[dir] = &terragruntUnit{other, other.Outline(), u.repository}
		}
		if seen[dir] || byDir[dir] == nil {
			continue
		}
		seen[dir], pending = true, append(pending, byDir[dir].Dependencies...)
		upstream.add(s.reachOf(byDir[dir]))
		upstream.files = append(upstream.files, s.inputsOf(byDir[dir])...)
	}
	return upstream
}

// doubtIfTerragruntMayTake doubts a variable file where a unit with GKE resources is given one whose name is unknown.
func (s *side) doubtIfTerragruntMayTake(file string) {
	for _, u := range s.terragrunt {
		root := u.Outline.Root
		isNear := source.Within(u.Dir, path.Dir(file)) || source.Within(file, u.Dir)
		if root.Guessed && s.reachOf(u).suggestsGKE && (isNear || s.taken(file, root.Dir) > 0) {
			s.doubtVarFile(file)
		}
	}
}
