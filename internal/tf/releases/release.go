// Package releases knows the releases of Terraform's Google provider, and what each says of the
// arguments of a cluster and a node pool. The facts are in table.txt, which ./generate writes.
package releases

import (
	"fmt"
	"strings"

	"github.com/hashicorp/go-version"
)

// Release is a version of the provider. Later ones are greater, and the zero value is none.
type Release int

// partSize is more than any part of a version.
const partSize = 10_000

// Parse reads a version such as 6.20 or 6.20.1.
func Parse(text string) (Release, error) {
	parsed, err := version.NewVersion(text)
	if err != nil {
		return 0, err
	}
	var release Release
	for _, part := range parsed.Segments()[:3] {
		if part >= partSize {
			return 0, fmt.Errorf("%s is not a release of the provider", text)
		}
		release = release*partSize + Release(part)
	}
	return release, nil
}

func mustParse(text string) Release {
	release, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return release
}

// Major is the first part of the version.
func (r Release) Major() int { return int(r / partSize / partSize) }

func (r Release) String() string {
	return fmt.Sprintf("%d.%d.%d", r.Major(), r/partSize%partSize, r%partSize)
}

// Short leaves out a patch number of 0.
func (r Release) Short() string { return strings.TrimSuffix(r.String(), ".0") }

// Span is some of the releases, as runs in rising order.
type Span []run

// run starts with one release and stops before another. Zero leaves an end open.
type run struct{ since, until Release }

// Unrun follows a release in a span where only the provider's source shows the change.
const Unrun = "*"

// In reads a span such as "since 5.44 until 6.0, since 6.2". The empty text is every release.
// It is for the project's own tables, and panics at a mistake.
func In(text string) Span {
	var span Span
	for part := range strings.SplitSeq(text, ",") {
		var next run
		for words := strings.Fields(part); len(words) > 0; words = words[2:] {
			bound := mustParse(strings.TrimSuffix(words[1], Unrun))
			switch words[0] {
			case "since":
				next.since = bound
			case "until":
				next.until = bound
			default:
				panic("not a span of releases: " + text)
			}
		}
		span = append(span, next)
	}
	return span
}

// Has reports whether a release is in the span.
func (s Span) Has(r Release) bool {
	for _, run := range s {
		if r >= run.since && (run.until == 0 || r < run.until) {
			return true
		}
	}
	return false
}
