// Package yamldoc reads YAML and JSON the way kubectl does, and remembers where each value was written.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gkeplan/gkeplan/internal/tree/source"
)

// maxEntries bounds the parser's memory, which a file's size alone does not: "[a,a,a" takes 80 times its size.
const maxEntries = 1_000_000

// Error is a fault in a file. Its message never quotes a value.
type Error struct {
	// Line is 0 for a fault of the whole file.
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// Errorf returns an *Error at a node.
func Errorf(node *yaml.Node, format string, args ...any) error {
	return &Error{node.Line, fmt.Sprintf(format, args...)}
}

// Text returns a file as UTF-8 with plain line feeds, which the parser needs to place comments rightly.
func Text(data []byte) []byte {
	text := source.Text(data)
	// Files that were joined with cat bring their byte order marks along.
	for _, ending := range []string{"\r\n", "\n\ufeff"} {
		if bytes.Contains(text, []byte(ending)) {
			text = bytes.ReplaceAll(text, []byte(ending), []byte("\n"))
		}
	}
	return text
}

// Each calls visit with the root of each document that is not empty, until one fails.
func Each(text []byte, visit func(root *yaml.Node) error) error {
	if err := CheckSize(text); err != nil {
		return err
	}
	text = jsonAsYAML(text)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return syntaxError(text, err)
		}
		root := document.Content[0]
		if IsNull(root) {
			continue
		}
		if err := visit(root); err != nil {
			return err
		}
	}
}

// One returns the root of a file's only document, or nil if it has none.
func One(data []byte) (only *yaml.Node, err error) {
	err = Each(Text(data), func(root *yaml.Node) error {
		if only != nil {
			return Errorf(root, "a second document starts here, but the file may hold only one")
		}
		only = root
		return nil
	})
	return only, err
}

// CheckSize refuses a text that would take too much memory to parse.
func CheckSize(text []byte) error {
	if len(text) <= maxEntries {
		return nil
	}
	count := 0
	for _, opener := range []string{"\n", "\r", "\u0085", "\u2028", "\u2029", ",", "[", "{", "- -", "? ?", "- ?", "? -"} {
		count += bytes.Count(text, []byte(opener))
	}
	if count > maxEntries {
		return &Error{Message: fmt.Sprintf("it has more than the limit of %d lines and list items", maxEntries)}
	}
	return nil
}

// maxSearch is the size of the largest file in which the line of an error is searched for.
const maxSearch = 1 << 20

// syntaxError finds the line at fault. The parser names the line where the enclosing block began, or
// none, so the answer is the fewest lines from there on that give the same error.
func syntaxError(text []byte, cause error) error {
	fault := &Error{Line: 1, Message: strings.TrimPrefix(cause.Error(), "yaml: ")}
	if rest, ok := strings.CutPrefix(fault.Message, "line "); ok {
		var number string
		number, fault.Message, _ = strings.Cut(rest, ": ")
		fault.Line, _ = strconv.Atoi(number)
	}
	if strings.HasPrefix(fault.Message, "exceeded max depth") {
		fault.Message = fmt.Sprintf(tooDeep, maxDepth)
	}
	if strings.HasPrefix(fault.Message, "unknown anchor") {
		fault.Message = "a value starts with * but names no anchor; quote it if it is text"
	}
	if len(text) > maxSearch {
		return fault
	}
	ends := []int{0}
	for line := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	last := len(ends) - 1
	first := min(fault.Line, last)
	fault.Line = first + sort.Search(last-first, func(i int) bool {
		return firstError(text[:ends[first+i]]).Error() == cause.Error()
	})
	line := text[ends[max(fault.Line, 1)-1]:ends[fault.Line]]
	indent, isJSON := line[:len(line)-len(bytes.TrimLeft(line, " \t"))], bytes.HasPrefix(text, []byte("{"))
	if bytes.ContainsRune(indent, '\t') && !isJSON {
		fault.Message = "the line is indented with a tab, and YAML allows only spaces"
	} else if bytes.Contains(text, []byte("\n<<<<<<< ")) {
		fault.Message = "it contains the markers of a merge conflict"
	} else if bytes.HasPrefix(line, []byte("```")) {
		fault.Message = "the line is a Markdown code fence; remove it and its pair"
	} else if before, _, found := bytes.Cut(text[:ends[fault.Line]], []byte(":\u00a0")); found {
		fault.Line, fault.Message = 1+bytes.Count(before, []byte("\n")), "a no-break space follows the colon, where YAML needs a plain one"
	}
	return fault
}

func firstError(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			return err
		}
	}
}
