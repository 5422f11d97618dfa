package gitops

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/coverage/signs"
	"github.com/gkeplan/gkeplan/internal/krm"
	"github.com/gkeplan/gkeplan/internal/plan"
	"github.com/gkeplan/gkeplan/internal/support/jsontree"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/support/secret"
	"github.com/gkeplan/gkeplan/internal/tree/fetch"
	"github.com/gkeplan/gkeplan/internal/tree/source"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// Repository is a source as a sync object names it.
type Repository struct {
	// URL is "" where the object that holds it is not in this repository.
	URL string
	// Ref is a branch, a tag or a commit, or "" for the default branch.
	Ref string
	// RefIs is set where the sync says what kind of ref that is.
	RefIs RefKind
	// IsMadeInCluster marks an artifact that a controller puts together, perhaps from this repository.
	IsMadeInCluster bool
	// NotGit marks a registry or a bucket.
	NotGit bool
	// Name stands for the URL where that is not known.
	Name string
	// Position is where the sync names it.
	Position plan.Position
}

// RefKind says whether a ref moves when a change is merged into it.
type RefKind int

// The kinds.
const (
	AnyRef RefKind = iota
	Branch
	Pinned // a tag, a range of tags or a commit
)

var looksPinned = lazyregexp.New(`^([0-9a-f]{7,40}|.*\d+\.[\dx*]+.*)$`)

// isPinned goes by the name of the ref where the sync does not say, as Argo CD's does not.
func (r Repository) isPinned() bool {
	isUnsaid := r.RefIs == AnyRef && !strings.HasPrefix(r.Ref, "refs/heads/")
	return r.RefIs == Pinned || isUnsaid && (strings.HasPrefix(r.Ref, "refs/tags/") || looksPinned().MatchString(r.Ref))
}

type addressesKey struct{}

// IsHere reports whether a source is this repository, by its remotes and the config. Where either side has
// no address, it is if the folder that the sync asks for exists.
func (s *Scope) IsHere(repository Repository, dir string) bool {
	c := s.Comparison
	own := unit.Memo(c.After, addressesKey{}, func() []string {
		addresses := slices.Clone(c.After.Config.Repositories)
		if s.Top() == "." {
			addresses = append(addresses, c.Remotes()...)
		}
		for i, url := range addresses {
			addresses[i] = fetch.Canonical(url)
		}
		return addresses
	})
	if slices.Contains(own, fetch.Canonical(repository.URL)) {
		return true
	}
	cannotTell := repository.URL == "" || len(own) == 0
	return cannotTell && !repository.NotGit && s.existsAnywhere(dir)
}

func (s *Scope) existsAnywhere(dir string) bool {
	return slices.ContainsFunc(s.Comparison.Revisions(), func(r *unit.Revision) bool { return r.IsDir(dir) })
}

// Top returns the folder that stands for this repository's root. A copy without Git starts at the path
// that is planned.
func (s *Scope) Top() string {
	c, scope := s.Comparison, s.Comparison.Scope()
	isCopy := !c.InRepository() || c.Before != nil && c.Before.Display(scope) != c.After.Display(scope)
	if isCopy {
		return scope
	}
	return "."
}

// Name returns the name for a path from this repository's root.
func (s *Scope) Name(text string) string { return path.Join(s.Top(), path.Clean("/"+text)) }

// Folder returns the name for a path from the root of a source, here or elsewhere.
func (s *Scope) Folder(repository Repository, text string) string {
	if s.IsHere(repository, s.Name(text)) {
		return s.Name(text)
	}
	return path.Join(".", path.Clean("/"+text))
}

// From returns the unit that describe makes of a folder of a source, here or elsewhere.
func (s *Scope) From(repository Repository, dir string, describe func(*unit.Revision) *unit.Unit) *unit.Unit {
	if !s.IsHere(repository, dir) {
		return s.Fetched(s.Remote(repository, dir), describe)
	}
	if !s.IsDir(dir) {
		return s.missingFolder(repository, dir)
	}
	u := describe(s.Revision)
	u.Dir = dir
	return s.AtRef(repository, u)
}

// missingFolder is the unit of a path that does not exist. A sync then fails, and so prunes nothing.
func (s *Scope) missingFolder(repository Repository, dir string) *unit.Unit {
	s.node.lacksFolder = true
	if s.IsBase { // what the head puts there is new
		return &unit.Unit{Dir: dir, Render: func() *unit.Rendered { return &unit.Rendered{} }}
	}
	u := unit.Hidden(plan.Gap{
		Position: repository.Position, Reason: "the folder " + dir + " does not exist, so the sync fails, and neither applies nor prunes",
		Remedy: "Fix the path, or remove the sync with its folder.",
	})
	u.Dir = dir
	return u
}

// AtRef qualifies a unit whose sync follows another ref of this repository than the usual branch.
func (s *Scope) AtRef(repository Repository, u *unit.Unit) *unit.Unit {
	ref := strings.TrimPrefix(repository.Ref, "refs/heads/")
	if fetch.IsUsualBranch(ref) {
		return u
	}
	if repository.isPinned() && len(s.Comparison.Touched(u.Inputs)) > 0 {
		s.node.heldBack = &unit.Cause{Position: repository.Position, Says: "the sync stays at " + ref + " until that is moved"}
	}
	return u.Then(func(result *unit.Rendered) {
		result.Assumed = append(result.Assumed, plan.Gap{
			Kind: plan.MattersIfEdited, Position: repository.Position, Fingerprint: ref,
			Reason: "the sync changes the ref that it follows, and only this one is read",
			Remedy: "Plan the two refs against each other, as in gkeplan plan --base OLD...NEW.",
		})
	})
}

// Remote describes a folder of a source that is not this repository.
func (s *Scope) Remote(repository Repository, dir string) unit.Remote {
	o, name := s.node.object, cmp.Or(secret.Address(repository.URL), repository.Name)
	remote := unit.Remote{What: "the source " + name, Version: repository.Ref + " " + dir, File: o.File(), Position: repository.Position}
	remote.Open = func(cache *fetch.Cache) (*source.Tree, error) {
		if strings.HasPrefix(repository.URL, "oci://") {
			return cache.Artifact(repository.URL, repository.Ref)
		}
		if repository.NotGit || repository.URL == "" {
			return nil, errors.New("only a Git repository or an OCI artifact whose address is known can be fetched")
		}
		return cache.Git(repository.URL, repository.Ref)
	}
	isLookalike := dir != "." && s.MentionsBelow(s.Name(dir)).Any(krm.GKE)
	mayBeCopy := repository.IsMadeInCluster && s.MentionsBelow(s.Top()).Any(krm.GKE)
	if isLookalike {
		remote.Remedy = "If it is this repository, list its address under repositories in .gkeplan.yaml."
	}
	remote.SuggestsGKE = sync.OnceValue(func() bool {
		names := strings.Join([]string{path.Base(name), path.Base(dir), path.Base(path.Dir(dir)), o.Name}, " ")
		return isLookalike || mayBeCopy || signs.InSource(names, []byte(jsontree.Format(o.Value["spec"])))
	})
	return remote
}

// Assume adds to a unit what its rendering takes on trust.
func Assume(u *unit.Unit, assumed ...plan.Gap) *unit.Unit {
	return u.Then(func(result *unit.Rendered) { result.Assumed = append(result.Assumed, assumed...) })
}

// AppliedTo qualifies a unit with the Kubernetes cluster that its sync applies it to, in any words.
func AppliedTo(u *unit.Unit, cluster string, at plan.Position) {
	Assume(u, plan.Gap{
		Kind: plan.MattersIfEdited, Position: at, Fingerprint: cluster,
		Reason: "the sync now applies to another Kubernetes cluster, whose Config Connector adopts the resources while the old one may go on managing them",
		Remedy: "Abandon the objects in the old cluster first.",
	})
}
