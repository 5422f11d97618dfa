package yamldoc

import (
	"strconv"
	"strings"

	"github.com/gkeplan/gkeplan/internal/support/jsontree"
)

// Spots say where each key and list item of a document was written. They are its entries in reading
// order, which takes a tenth of the memory of the parser's nodes.
type Spots []spot

type spot struct {
	key          string
	line, column int32
	// end is the index after the entry's last descendant.
	end  int32
	list bool
}

// Find returns the place of a field such as spec.taint[0].key, in which keys may hold dots. If the field
// is absent, it returns the place of its nearest parent, and false.
func (s Spots) Find(field string) (line, column int, found bool) {
	if len(s) == 0 {
		return 0, 0, false
	}
	at := 0
	for field != "" {
		next, rest := s.step(at, field)
		if next == 0 {
			break
		}
		at, field = next, strings.TrimPrefix(rest, ".")
	}
	return int(s[at].line), int(s[at].column), field == ""
}

// step returns the child of an entry with which field begins, or 0, and the rest of field.
func (s Spots) step(parent int, field string) (child int, rest string) {
	for i, index := parent+1, 0; i < int(s[parent].end); i, index = int(s[i].end), index+1 {
		name := s.name(parent, i, index)
		if name != "" && jsontree.Within(field, name) && (child == 0 || len(field)-len(name) < len(rest)) {
			child, rest = i, field[len(name):]
		}
	}
	return child, rest
}

func (s Spots) name(parent, child, index int) string {
	if s[parent].list {
		return "[" + strconv.Itoa(index) + "]"
	}
	return s[child].key
}

// FieldAt returns the outermost field that starts on a line, or "".
func (s Spots) FieldAt(line int) string {
	return s.fieldAt(0, "", line)
}

func (s Spots) fieldAt(parent int, prefix string, line int) string {
	for i, index := parent+1, 0; i < int(s[parent].end); i, index = int(s[i].end), index+1 {
		field := prefix + s.name(parent, i, index)
		if !s[parent].list {
			field = jsontree.Join(prefix, s[i].key)
		}
		if int(s[i].line) == line {
			return field
		}
		if below := s.fieldAt(i, field, line); below != "" {
			return below
		}
	}
	return ""
}
