package roots

import (
	"path"
	"slices"
	"strings"

	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/tf/eval/module"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// side is the work of finding the deployments at one revision.
type side struct {
	*index
	terragrunt []*terragruntUnit
	projects   []project
	// runs holds the pipelines' runs of Terraform, by folder.
	runs map[string][]*run
	// claimed holds the variable files that a tool or the config names.
	claimed     map[string]bool
	deployments []*deployment
}

// roles say what a folder is. They are gathered from both revisions, so that a module does not turn
// into a root module by losing its last caller.
type roles struct {
	// called are modules, and shared are Terragrunt's files and folders that are no units.
	called, shared map[string]bool
	// excluded are the Terragrunt units that the head leaves out of a run, and the stacks that cannot be read.
	excluded map[string]bool
}

func (r *renderer) discover() []*pair {
	known := roles{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	var sides []*side
	for _, revision := range r.Revisions() {
		// Where the head is a stream, the base's files are not compared with it.
		if !revision.IsBase || !r.Partial {
			s := &side{index: r.newIndex(revision), claimed: map[string]bool{}}
			s.findRoles(known)
			sides = append(sides, s)
		}
	}
	for _, s := range sides {
		s.addTerragrunt(known)
		s.addRoots(known)
	}
	var base []*deployment
	if len(sides) > 1 {
		base = sides[1].deployments
	}
	return r.pairUp(base, sides[0].deployments)
}

func (s *side) findRoles(known roles) {
	for _, dir := range s.dirs {
		for _, c := range s.folder(dir).calls {
			// A module that is called by its repository's address is there for other repositories too.
			_, isPublished := s.loader.Remote.ModuleInRepository(c.source)
			for _, called := range s.calledBy(dir, c) {
				known.called[called] = known.called[called] || called != dir && !isPublished
			}
		}
	}
	s.outlineTerragrunt(known)
	s.readAtlantis()
	s.readPipelines()
}

// isRoot reports whether Terraform is run in a folder, and not through Terragrunt.
func (s *side) isRoot(dir string, known roles) bool {
	target, _ := s.Resolve(dir)
	stated, _ := s.Config.Deployments(dir)
	isStated := len(stated) > 0 || slices.ContainsFunc(s.projects, func(p project) bool { return p.dir == dir }) ||
		slices.ContainsFunc(s.runs[dir], (*run).applies)
	switch {
	case s.IsFile(path.Join(dir, "terragrunt.hcl")) && !known.shared[path.Join(dir, "terragrunt.hcl")], known.shared[dir]:
		return false
	case isStated || s.Config.Declares(dir):
		return true
	case known.called[dir] || known.called[target]:
		// Its examples or tests may call a module that is deployed by itself too.
		return s.folder(dir).hasBackend && !s.isRunByTerragrunt(dir)
	}
	return true
}

func (s *side) addRoots(known roles) {
	roots := slices.DeleteFunc(slices.Clone(s.dirs), func(dir string) bool { return !s.isRoot(dir, known) })
	stated, piped := map[string][]*deployment{}, map[string][]*deployment{}
	for _, dir := range roots {
		stated[dir] = s.declared(dir)
		if stated[dir] == nil {
			stated[dir] = s.inAtlantis(dir)
		}
		if stated[dir] == nil {
			piped[dir] = s.inPipelines(dir)
		}
	}
	files := s.assignVarFiles(roots)
	for _, dir := range roots {
		found := s.reconcile(stated[dir], besideLayout(piped[dir], s.byLayout(dir, files[dir])), files[dir])
		if len(found) == 1 {
			found[0].name = dir
		}
		s.deployments = append(s.deployments, found...)
	}
}

// reconcile prefers what is stated to what the layout suggests. A statement that leaves the variable files
// out, as an Atlantis workflow on the server does, takes them from the layout.
func (s *side) reconcile(stated, suggested []*deployment, unclaimed []string) []*deployment {
	if len(stated) == 0 {
		return suggested
	}
	for _, d := range stated {
		i := slices.IndexFunc(suggested, func(other *deployment) bool { return other.variant != "" && d.isNamedAs(stemOf(other.variant)) })
		if d.root.Guessed && i >= 0 {
			d.root.Values, d.inputs = suggested[i].root.Values, append(d.inputs, suggested[i].inputs...)
		} else if d.root.Guessed && len(stated) == 1 && len(unclaimed) > 0 {
			return suggested
		}
	}
	for _, name := range unclaimed {
		s.doubtVarFile(name)
	}
	return stated
}

func (d *deployment) isNamedAs(stem string) bool {
	return stem == d.root.Workspace || slices.Contains(wordsOf(d.variant), stem)
}

func (x *index) doubtVarFile(name string) {
	x.Note(name, plan.Gap{Reason: "it sets variables of a root module with GKE resources, but nothing says which deployment is given it", Remedy: "List it in varFiles, under units in .gkeplan.yaml."})
}

// newDeployment is a run of Terraform in a folder, with the files that it loads by itself and then others.
func (x *index) newDeployment(dir, variant string, values ...module.Values) *deployment {
	d := &deployment{index: x, dir: dir, variant: variant, name: dir, rank: unit.Package, format: "terraform", reach: x.reach(dir)}
	d.root.Dir, d.inputs = dir, []string{path.Join(dir, module.LockFile)}
	d.root.Values = slices.Concat(valuesIn(x.selfLoading(dir)), values)
	for _, values := range d.root.Values {
		if values.File != "" {
			d.inputs = append(d.inputs, values.File)
		}
	}
	return d
}

func valuesIn(files []string) []module.Values {
	values := make([]module.Values, len(files))
	for i, file := range files {
		values[i].File = file
	}
	return values
}

// declared returns the deployments that the config's units state for a folder.
func (s *side) declared(dir string) []*deployment {
	entries, configFile := s.Config.Deployments(dir)
	var found []*deployment
	for _, entry := range entries {
		var files []string
		for _, file := range entry.VarFiles {
			files = append(files, path.Join(dir, file))
			s.claimed[path.Join(dir, file)] = true
		}
		d := s.newDeployment(dir, entry.Workspace+" "+strings.Join(files, " "), valuesIn(files)...)
		d.rank, d.foundBy, d.settings, d.root.Workspace = unit.Declared, "units in the config lists it", entry.Settings, entry.Workspace
		d.inputs = append(d.inputs, configFile)
		if len(files) > 0 {
			d.name = files[len(files)-1]
		}
		if entry.Workspace != "" {
			d.name = inWorkspace(dir, entry.Workspace)
		}
		found = append(found, d)
	}
	return found
}

func inWorkspace(name, workspace string) string { return name + "@" + workspace }
