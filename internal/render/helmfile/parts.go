package helmfile

import (
	"strings"
	"sync"

	"github.com/gkeplan/gkeplan/internal/krm/yamldoc"
	"github.com/gkeplan/gkeplan/internal/support/lazyregexp"
	"github.com/gkeplan/gkeplan/internal/unit"
)

// part is a file, or a stretch of a helmfile between two separators. It is parsed once for all environments, so
// that work does not grow with the square of their number.
type part struct {
	text string
	// offset counts the lines above it.
	offset     int
	hasActions bool
	asWritten  func() ([]yamldoc.Tree, error)
	// rendered holds what each output of its template parses to.
	rendered sync.Map
}

func newPart(text string, offset int) *part {
	return &part{text: text, offset: offset, hasActions: strings.Contains(text, "{{"), asWritten: parseOnce(text)}
}

func parseOnce(text string) func() ([]yamldoc.Tree, error) {
	return sync.OnceValues(func() ([]yamldoc.Tree, error) { return yamldoc.Trees([]byte(text)) })
}

// parseOutput parses what the part came to as a template.
func (p *part) parseOutput(output string) ([]yamldoc.Tree, error) {
	parse, _ := p.rendered.LoadOrStore(output, parseOnce(output))
	return parse.(func() ([]yamldoc.Tree, error))()
}

type (
	partsKey string
	wholeKey string
)

var separator = lazyregexp.New(`(?m)^---[ \t]*$`)

func partsOf(r *unit.Revision, name string) []*part {
	return unit.Memo(r, partsKey(name), func() []*part {
		var parts []*part
		offset := 0
		for _, text := range separator().Split(string(r.File(name).Text()), -1) {
			parts = append(parts, newPart(text, offset))
			offset += strings.Count(text, "\n")
		}
		return parts
	})
}

func wholeFile(r *unit.Revision, name string) *part {
	return unit.Memo(r, wholeKey(name), func() *part { return newPart(string(r.File(name).Text()), 0) })
}
