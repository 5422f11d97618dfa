package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// jsonAsYAML returns one JSON value, or several in a row as jq prints them, as documents that the parser
// accepts. It returns any other text as it is.
func jsonAsYAML(text []byte) []byte {
	start := bytes.TrimLeft(text, " \t\n")
	if !bytes.HasPrefix(start, []byte("{")) && !bytes.HasPrefix(start, []byte("[")) {
		return text
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	var documents []byte
	for end := 0; ; {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return documents
		}
		if err != nil {
			return text
		}
		space := text[end : int(decoder.InputOffset())-len(value)]
		if end > 0 {
			// The separator takes no line of its own, so that the lines keep their numbers.
			space = []byte(strings.Repeat("\n", max(bytes.Count(space, []byte("\n")), 1)) + "--- ")
		}
		documents, end = append(append(documents, space...), yamlEscapes(value)...), int(decoder.InputOffset())
	}
}

// yamlEscapes rewrites the escapes that JSON has and the parser lacks: \/, and the surrogate pair that Python
// writes for an emoji. Spaces after the string keep the columns of what follows.
func yamlEscapes(text []byte) []byte {
	if !bytes.ContainsRune(text, '\\') {
		return text
	}
	escapes := regexp.MustCompile(`\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\.`)
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).ReplaceAllFunc(text, func(literal []byte) []byte {
		joined := escapes.ReplaceAllFunc(literal, func(escape []byte) []byte {
			if string(escape) == `\/` {
				return []byte("/")
			}
			var character string
			if len(escape) == 2 || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &character) != nil {
				return escape
			}
			return fmt.Appendf(nil, `\U%08X`, []rune(character)[0])
		})
		return append(joined, bytes.Repeat([]byte(" "), len(literal)-len(joined))...)
	})
}
