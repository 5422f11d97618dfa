package releases

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"

	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
)

// Choice is the release that terraform init would install.
type Choice struct {
	Provider string
	// Release may be one that the table lacks. Nearest gives the one that stands in for it.
	Release Release
	// Locked means that a lock file gave it.
	Locked bool
	// Constraint is what all the modules ask for together, or "".
	Constraint string
	// Allowed holds the known releases that may be in use, oldest first. One before or after all those may be too.
	Allowed                []Release
	MayBeOlder, MayBeNewer bool
	// StaleLock is a locked release that does not meet the constraint, and Impossible means that none can.
	StaleLock  Release
	Impossible bool
}

// lastUnknown is the last release before those of the table.
const lastUnknown = "3.90.1"

// Choose takes the locked release, or else the newest known one that meets every constraint. It passes
// over a version or a constraint that cannot be read.
func Choose(provider, locked string, constraints []string) Choice {
	key := [3]string{provider, locked, strings.Join(constraints, ",")}
	made, _ := choices.LoadOrStore(key, sync.OnceValue(func() Choice { return choose(key[0], key[1], key[2]) }))
	return made.(func() Choice)()
}

// choices holds those that were made, since the roots of a repository mostly ask for the same.
var choices sync.Map

func choose(provider, locked, constraints string) Choice {
	wanted, named := parseConstraints(constraints)
	meets := func(release Release) bool { return wanted.Check(version.Must(version.NewVersion(release.String()))) }
	choice := Choice{Provider: provider, Constraint: strings.ReplaceAll(wanted.String(), ",", ", ")}
	lock, _ := Parse(locked)
	if lock != 0 && meets(lock) {
		choice.Release, choice.Locked, choice.Allowed, choice.MayBeNewer = lock, true, []Release{Nearest(lock)}, lock > Newest()
		return choice
	}
	choice.StaleLock = lock
	choice.Allowed = slices.DeleteFunc(slices.Clone(Known()), func(release Release) bool { return !meets(release) })
	// Outside the table, only the releases at or next to a bound need trying.
	unknown := slices.DeleteFunc(append(named, mustParse(lastUnknown), Newest()+1), func(release Release) bool { return !meets(release) })
	choice.MayBeNewer = slices.ContainsFunc(unknown, func(release Release) bool { return release > Newest() })
	choice.MayBeOlder = slices.ContainsFunc(unknown, func(release Release) bool { return release < Known()[0] })
	switch {
	case len(choice.Allowed) > 0:
		choice.Release = slices.Max(choice.Allowed)
	case len(unknown) > 0:
		choice.Release = slices.Min(unknown)
	default:
		choice.Impossible, choice.Release, choice.StaleLock = true, Newest(), 0
	}
	return choice
}

var (
	// Terraform takes "~> 6" to mean "~> 6.0", where the library would take any later major too.
	bareMajor     = lazyregexp.New(`^(~>\s*v?\d+)$`)
	operatorStart = lazyregexp.New(`^[\s<>=!~]*`)
)

// parseConstraints returns each distinct constraint, and the releases that they name with the one after each.
func parseConstraints(text string) (all version.Constraints, named []Release) {
	seen := map[string]bool{}
	for part := range strings.SplitSeq(text, ",") {
		part = bareMajor().ReplaceAllString(strings.TrimSpace(part), "${1}.0")
		parsed, err := version.NewConstraint(part)
		bound, boundErr := Parse(operatorStart().ReplaceAllString(part, ""))
		if err != nil || boundErr != nil || seen[part] {
			continue
		}
		seen[part] = true
		all, named = append(all, parsed...), append(named, bound, bound+1)
	}
	return all, named
}

// IsOlder reports whether the release comes before all that the table describes.
func (c Choice) IsOlder() bool { return c.Release < Known()[0] }

// IsNewer reports whether it comes after them.
func (c Choice) IsNewer() bool { return c.Release > Newest() }

// IsNewMajor reports whether it is so new that anything may have changed.
func (c Choice) IsNewMajor() bool { return c.Release.Major() > Newest().Major() }

// Describe words the known releases that pass a test, such as "5.44 to 5.45.2 and 6.2 or later".
// It returns "" for none.
func Describe(among []Release, holds func(Release) bool) string {
	var runs []string
	for start := 0; start < len(among); start++ {
		if !holds(among[start]) {
			continue
		}
		end := start
		for end+1 < len(among) && holds(among[end+1]) {
			end++
		}
		switch {
		case among[end] == Newest():
			runs = append(runs, among[start].Short()+" or later")
		case end == start:
			runs = append(runs, among[start].Short())
		default:
			runs = append(runs, among[start].Short()+" to "+among[end].Short())
		}
		start = end
	}
	return strings.Join(runs, " and ")
}
